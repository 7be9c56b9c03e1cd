"""Labelled texts from a TSV or CSV file, with or without a header."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from wvtui.engine.analysis.labelled_layout import find_layout
from wvtui.engine.analysis.tables import number
from wvtui.engine.analysis.user_files import as_file, read_text
from wvtui.engine.corpus.tables import column_texts
from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.sources import Source
from wvtui.engine.workspace.words import fold

MAX_CHARACTERS = 200_000_000


@dataclass(frozen=True)
class Labelled:
    texts: list[str]
    labels: list[str]
    notes: list[str]
    """What was assumed in reading the file."""


def read_labelled(
    reference: str, text_field: str | None = None, label_field: str | None = None
) -> Labelled:
    """A field is a column's name, or its number from 1."""
    if not (path := as_file(reference)):
        raise WvtuiError(f"There is no file '{reference}'. Give a TSV or CSV file.")
    lines = [f"{line}\n" for line in read_text(path, MAX_CHARACTERS).split("\n")]
    layout = find_layout(lines, path.name, text_field, label_field)

    def column(place: int) -> Iterator[str]:
        """By the corpus's reader, under a header of numbers, since the file may have none."""
        header = layout.delimiter.join(f"#{n}" for n in range(len(layout.first_row))) + "\n"
        body = chain([header], islice(lines, layout.start, None))
        return map(str.strip, column_texts(Source(path), body, f"#{place}", layout.start))

    rows = [row for row in zip(column(layout.text), column(layout.label), strict=True) if any(row)]
    notes = list(layout.notes)
    if layout.is_named or _begins_with_header(rows):
        notes += [f"Took line {layout.start + 1} of {path.name} for the header."] * (
            not layout.is_named
        )
        rows = [row for row in rows if row != rows[0]]  # files joined by `cat` repeat it
    if not rows:
        raise WvtuiError(f"{path} has a header, but no texts.")
    if (bare := next((text for text, label in rows if not label), None)) is not None:
        raise WvtuiError(f"A text in {path} has no label: {bare[:80]!r}. Label or remove its row.")
    spellings = {label: _plain(label) for label in {label for _, label in rows}}
    return Labelled([text for text, _ in rows], [spellings[label] for _, label in rows], notes)


def _begins_with_header(rows: list[tuple[str, str]]) -> bool:
    """A heading is no number and no other text's label, and only joined files repeat it."""
    alike = [row for row in rows if row[1] == rows[0][1]]
    is_rare = len(alike) <= max(1, len(rows) // 10)
    return number(rows[0][1]) is None and len(set(alike)) == 1 and is_rare


def _plain(label: str) -> str:
    """`1.0` is `1`, and `Positive` is `positive`."""
    value = number(label)
    return fold(label) if value is None else f"{value:.15g}"
