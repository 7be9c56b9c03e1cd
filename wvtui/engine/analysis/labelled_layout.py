"""Where a table has its texts and its labels."""

import csv
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.words import fold

_TEXT_NAMES = ("text", "sentence", "review", "tweet", "message", "comment", "content", "document")
_LABEL_NAMES = ("label", "labels", "class", "category", "sentiment", "target", "polarity")
_SAMPLED_LINES, _MOST_TITLE_ROWS = 500, 20

_Rows = dict[int, list[str]]
"""Cells, by the index of the line on which their row begins."""


@dataclass(frozen=True)
class Layout:
    delimiter: str
    start: int
    """The index of the first line below any title."""
    first_row: list[str]
    is_named: bool
    """That row names a column, so it is surely a header."""
    text: int
    label: int
    notes: list[str]


def find_layout(
    lines: list[str], name: str, text_field: str | None, label_field: str | None
) -> Layout:
    tables = {delimiter: _sample(lines, delimiter) for delimiter in "\t;|,"}
    delimiter = max(tables, key=lambda delimiter: _usual_width(tables[delimiter])[1])
    rows, (width, _) = tables[delimiter], _usual_width(tables[delimiter])
    if not rows or next(filter(str.strip, lines)).lstrip().startswith(('{"', "[{")):
        raise WvtuiError(
            f"{name} is not a TSV or CSV table. Each row needs a text and its label, "
            "with a tab, comma or semicolon between them."
        )
    fields = [fold(field) for field in (text_field, label_field) if field and not field.isdecimal()]
    header = _header(rows, {*_TEXT_NAMES, *_LABEL_NAMES, *fields})
    start = next(n for n in rows if len(rows[n]) == width) if header is None else header
    first = rows[start]
    body = [row for n, row in rows.items() if n > start and len(row) == len(first)] or [first]
    columns = dict(enumerate(zip(*body, strict=True)))
    names = [] if header is None else list(map(fold, first))

    def chosen(field: str | None, usual: tuple[str, ...], option: str) -> int | None:
        if not field:
            return next((names.index(known) for known in usual if known in names), None)
        if fold(field) in names:
            return names.index(fold(field))
        if field in (numbers := [str(place + 1) for place in columns]):
            return numbers.index(field)
        raise WvtuiError(
            f"{name} has no column '{field}': its first row is {_shown(first)}. "
            f"Give {option} one of these names, or a number from 1."
        )

    text = chosen(text_field, _TEXT_NAMES, "--text-field")
    label = chosen(label_field, _LABEL_NAMES, "--label-field")
    is_guess = None in (text, label)
    if text is None:
        others = [place for place in columns if place != label]
        text = max(others, key=lambda place: sum(map(len, set(columns[place]))))
    if label is None or label == text:
        label = _label_column(columns, text, name, first)
    notes = [f"Took the texts of {name} from column {text + 1}, and labels from {label + 1}."]
    notes *= is_guess and len(first) > 2
    above = [n + 1 for n, line in enumerate(lines[:start]) if line.strip('\t;|," \n')]
    notes += [f"Took line {line} of {name} for a title." for line in above[:3]]
    return Layout(delimiter, start, first, header is not None, text, label, notes)


def _sample(lines: list[str], delimiter: str) -> _Rows:
    """The first rows that fill two cells."""
    # Scripts write tab-separated text unquoted, with stray quotes in it.
    quote = None if delimiter == "\t" else '"'
    csv.field_size_limit(2**31 - 1)
    reader = csv.reader(
        lines[:_SAMPLED_LINES], delimiter=delimiter, quotechar=quote, skipinitialspace=True
    )
    rows, start = {}, 0
    with suppress(csv.Error):
        for cells in reader:
            row = [cell.strip().strip('"') for cell in cells]
            if len(row) - row.count("") >= 2:
                rows[start] = row
            start = reader.line_num
    return rows


def _usual_width(rows: _Rows) -> tuple[int, int]:
    """The most common number of cells, and how many rows have it."""
    return next(iter(Counter(map(len, rows.values())).most_common(1)), (0, 0))


def _header(rows: _Rows, names: set[str]) -> int | None:
    """The first row with a column's name that is not also a label, as `review` may be."""
    for start, row in list(rows.items())[:_MOST_TITLE_ROWS]:
        for place, cell in enumerate(row):
            below = (other[place : place + 1] for other in rows.values() if other != row)
            if fold(cell) in names and [cell] not in below:
                return start
    return None


def _label_column(
    columns: dict[int, tuple[str, ...]], text: int, name: str, first: list[str]
) -> int:
    others = [place for place in columns if place != text and any(columns[place])]
    repeating = [place for place in others if len(set(columns[place])) < len(columns[place])]
    for candidates in (others, repeating):
        if len(candidates) == 1:
            return candidates[0]
    raise WvtuiError(
        f"Which column of {name} holds the labels? Its first row is {_shown(first)}. "
        "Head it `label`, or give its name or number with --label-field."
    )


def _shown(row: list[str]) -> str:
    return ", ".join(repr(cell[:30]) for cell in row[:20])
