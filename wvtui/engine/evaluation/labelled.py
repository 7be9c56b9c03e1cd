"""Labelled texts from a table, with or without a header."""

from dataclasses import dataclass

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.io.sources import file_at
from wvtui.engine.io.tables import table_in
from wvtui.engine.io.tables.rows import BETWEEN_ITEMS, Hints, Items, Row, Table, number, usual_width
from wvtui.engine.storage.vocabulary import fold

MAX_CHARACTERS = 200_000_000

_TEXT_NAMES = ("text", "sentence", "review", "tweet", "message", "comment", "content", "document")
_LABEL_NAMES = ("label", "labels", "class", "category", "sentiment", "target", "polarity")


@dataclass(frozen=True)
class Labelled:
    texts: list[str]
    labels: list[str]
    notes: list[str]
    """What was assumed in reading the file."""


def read_labelled(
    reference: str,
    text_field: str | None = None,
    label_field: str | None = None,
    encoding: str | None = None,
) -> Labelled:
    """A field is a column's name, or its number from 1."""
    if not (path := file_at(reference)):
        raise WvtuiError(
            f"There is no file '{reference}'. Give a table, such as a TSV or CSV file."
        )
    names = [field for field in (text_field, label_field) if field and not field.isdecimal()]
    with table_in(path, Hints(names, most_characters=MAX_CHARACTERS), encoding) as table:
        header = table.header_with([*_TEXT_NAMES, *_LABEL_NAMES, *names])
        if not (first := header or table.first_full_row()) or not usual_width(table.sample, 2):
            raise WvtuiError(
                f"{path.name} is not a TSV or CSV table. Each row needs a text and its label, "
                "with a tab, comma or semicolon between them."
            )
        text, label = _columns(table, first, bool(header), text_field, label_field)
        body = table.body(first, is_header=bool(header))
        rows = [
            (row.cell(text), row.cell(label)) for row in body if row.cell(text) or row.cell(label)
        ]
    if not header and rows and _begins_with_header(rows):
        table.notices.append(f"Took line {first.line} of {path.name} for the header.")
        rows = [row for row in rows if row != rows[0]]  # files joined by `cat` repeat it
    if not rows:
        raise WvtuiError(f"{path} has a header, but no texts.")
    if (bare := next((text for text, label in rows if not label), None)) is not None:
        raise WvtuiError(f"A text in {path} has no label: {bare[:80]!r}. Label or remove its row.")
    spellings = {label: _plain(label) for label in {label for _, label in rows}}
    texts, labels = (
        [text.replace(BETWEEN_ITEMS, " ") if isinstance(text, Items) else text for text, _ in rows],
        [spellings[label] for _, label in rows],
    )
    return Labelled(texts, labels, table.notices)


def _columns(
    table: Table, first: Row, is_header: bool, text_field: str | None, label_field: str | None
) -> tuple[int, int]:
    """Those of the texts and of the labels: as given, by their usual names, or by their content."""
    body = [row for row in table.sample if row.line > first.line] or [first]
    columns = [[row.cell(column) for row in body] for column in range(len(first.cells))]
    names = list(map(fold, first.cells)) if is_header else []

    def chosen(field: str | None, usual: tuple[str, ...], option: str) -> int | None:
        if field:
            return table.column(first, field, option, is_header=is_header or not field.isdecimal())
        return next((names.index(known) for known in usual if known in names), None)

    text = chosen(text_field, _TEXT_NAMES, "--text-field")
    label = chosen(label_field, _LABEL_NAMES, "--label-field")
    is_guess = None in (text, label)
    if text is None:
        others = [place for place in range(len(columns)) if place != label] or [0]
        text = max(others, key=lambda place: sum(map(len, set(columns[place]))))
    if label is None or label == text:
        label = _label_column(columns, text, table.source.name, first)
    if is_guess and len(columns) > 2:
        table.notices.append(
            f"Took the texts of {table.source.name} from column {text + 1}, "
            f"and labels from {label + 1}."
        )
    return text, label


def _label_column(columns: list[list[str]], text: int, name: str, first: Row) -> int:
    others = [place for place, cells in enumerate(columns) if place != text and any(cells)]
    repeating = [place for place in others if len(set(columns[place])) < len(columns[place])]
    for candidates in (others, repeating):
        if len(candidates) == 1:
            return candidates[0]
    raise WvtuiError(
        f"Which column of {name} holds the labels? Its first row is {first.shown()}. "
        "Head it `label`, or give its name or number with --label-field."
    )


def _begins_with_header(rows: list[tuple[str, str]]) -> bool:
    """A heading is no number and no other text's label, and only joined files repeat it."""
    alike = [row for row in rows if row[1] == rows[0][1]]
    is_rare = len(alike) <= max(1, len(rows) // 10)
    return number(rows[0][1]) is None and len(set(alike)) == 1 and is_rare


def _plain(label: str) -> str:
    """`1.0` is `1`, and `Positive` is `positive`."""
    value = number(label)
    return fold(label) if value is None else f"{value:.15g}"
