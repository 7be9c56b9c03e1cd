"""Rows of cells, whatever file they came from, and the rules for titles and headers."""

import math
import re
import sys
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from itertools import chain
from typing import Any, NamedTuple, Self

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.io.sources import Source
from wvtui.engine.storage.vocabulary import fold

BETWEEN_ITEMS = " | "

MOST_TITLE_ROWS = 20
BLANKS = " "
"""The separator of a table that has any run of blanks between its cells."""

_SAMPLED_ROWS, _SAMPLED_CHARACTERS = 500, 1 << 20
MOST_ROWS_AHEAD = 1000
"""Past this many rows, a table takes no line before the row is asked for."""

_DEEPEST = 3


@dataclass(frozen=True)
class Hints:
    """What the caller knows of the table that it expects."""

    names: Collection[str] = ()
    """Columns that the user has named. The row that has one is the header."""
    fewest_cells: int = 2
    more_separators: str = ""
    """Besides tab, semicolon, bar and comma."""
    remarks: re.Pattern[str] | None = None
    """Lines that are no rows, such as comments. Each comes as a single cell."""
    most_characters: int = sys.maxsize
    longest_line: int = sys.maxsize


@dataclass(frozen=True)
class Dialect:
    separator: str | None
    """None for a single column."""
    width: int = 1
    is_r_table: bool = False
    """Blanks between the cells, and all text in quotes."""
    quotes_all: bool = False
    """Even the header is in quotes, so none is stray."""


class Lines:
    """Counts the lines taken, and can take them back."""

    def __init__(self, lines: Iterator[str]) -> None:
        self.number, self._lines = 0, lines
        self._returned: list[str] = []

    def __iter__(self) -> "Lines":
        return self

    def __next__(self) -> str:
        line = self._returned.pop() if self._returned else next(self._lines)
        self.number += 1
        return line

    def give_back(self, lines: list[str]) -> None:
        self._returned += reversed(lines)
        self.number -= len(lines)


class Items(str):
    """A cell that holds a list, as in JSON and Parquet."""

    items: list[str]

    def __new__(cls, items: list[str]) -> Self:
        cell = super().__new__(cls, BETWEEN_ITEMS.join(items))
        cell.items = items
        return cell


class Absent(str):
    """The empty cell of a JSON record that lacks the field altogether."""


class Row(NamedTuple):
    line: int
    cells: list[str]
    """Without the blanks around them."""

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def spread(self) -> "Row":
        """With each list's items as cells of their own."""
        parts = (cell.items if isinstance(cell, Items) else [cell] for cell in self.cells)
        return Row(self.line, list(chain.from_iterable(parts)))

    def shown(self) -> str:
        return ", ".join(repr(cell[:30]) for cell in self.cells[:20] if cell)


class Table:
    """Its rows can be gone through once. A blank line is a row without cells."""

    def __init__(
        self,
        source: Source,
        rows: Iterable[Row],
        hints: Hints,
        *,
        dialect: Dialect | None = None,
        has_header: bool | None = None,
    ) -> None:
        self.source, self.dialect = source, dialect
        self.separator = dialect.separator if dialect else None
        self.has_header = has_header
        """Whether the first row names the columns, where the format tells."""
        self.notices: list[str] = []
        self._rest = _limited(source, rows, hints.most_characters)
        self._first, size = list[Row](), 0
        for row in self._rest:
            self._first.append(row)
            size += sum(map(len, row.cells))
            is_plenty = size > _SAMPLED_CHARACTERS and len(self._first) > MOST_TITLE_ROWS
            if is_plenty or len(self._first) == _SAMPLED_ROWS:
                break
        self.sample = [row for row in self._first if row.filled]
        """The first rows that are not empty."""

    def rows(self) -> Iterator[Row]:
        return chain(self._first, self._rest)

    def header_with(self, names: Iterable[str]) -> Row | None:
        """The first row with one of these names. A value of its column, or a title, is none."""
        if self.has_header is not None:
            return self.sample[0] if self.has_header and self.sample else None
        wanted, fewest = set(map(fold, names)), min(2, usual_width(self.sample, 1) - 1)
        for row in self.sample[:MOST_TITLE_ROWS]:
            for column, cell in enumerate(row.cells):
                others = (other.cell(column) for other in self.sample if other.cells != row.cells)
                if fold(cell) in wanted and row.filled >= fewest and cell not in others:
                    return row
        return None

    def first_full_row(self) -> Row | None:
        """The header or the first item: what stands above it is a title."""
        if self.has_header is not None or usual_width(self.sample, 1) < 2:
            return next(iter(self.sample), None)
        for row in self.sample[:MOST_TITLE_ROWS]:
            if row.filled > 1 or (len(row.cells) > 1 and not row.cells[0]):
                return row
        return self.sample[0]

    def body(self, first: Row, *, is_header: bool) -> Iterator[Row]:
        """The rows from `first` on. One that overflows the header is an error, not a shift."""
        self.notices += title_notes(self.source.name, self.sample[: self.sample.index(first)])
        rows = self.rows()
        if next(row for row in rows if row is first) and not is_header:
            yield first
        for row in rows:
            if self.separator and any(row.cells[len(first.cells) :]):
                raise WvtuiError(
                    f"Cannot read line {row.line} of {self.source} ({len(row.cells)} columns, "
                    f"and line {first.line} has {len(first.cells)}). "
                    "Put text that holds separators or quotes in quotes."
                )
            # Files that were joined by `cat` repeat the header.
            if not (is_header and self.has_header is None and row.cells == first.cells):
                yield row

    def column(self, header: Row, field: str, option: str, *, is_header: bool = True) -> int:
        """The column of this name, in any letter case, or of this number from 1."""
        names = header.cells if is_header else []
        numbers = [str(number + 1) for number in range(len(header.cells))]
        for known, wanted in ((names, field), (list(map(fold, names)), fold(field))):
            if wanted in known:
                return known.index(wanted)
        if field in numbers:
            return numbers.index(field)
        raise WvtuiError(
            f"{self.source} has no column '{field}': its first row is {header.shown()}. "
            f"Give {option} one of these names, or a number from 1."
        )


def number(cell: str) -> float | None:
    """A finite number, with a decimal point or comma. `nan` and `infinity` are words."""
    try:
        value = float(cell.replace(",", ".").replace("−", "-").replace("_", "?"))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def usual_width(rows: Sequence[Row], fewest: int) -> int:
    """How many cells most rows fill, among those that fill at least `fewest`."""
    widths = Counter(row.filled for row in rows if row.filled >= fewest)
    return max(reversed(widths), key=widths.__getitem__, default=0)


def title_notes(name: str, rows: Sequence[Row]) -> list[str]:
    return [f"Took line {row.line} of {name} for a title." for row in rows[:3]]


def _limited(source: Source, rows: Iterable[Row], most: int) -> Iterator[Row]:
    if most == sys.maxsize:
        yield from rows
        return
    size = 0
    for row in rows:
        if (size := size + sum(map(len, row.cells)) + (len(row.cells) or 1)) > most:
            raise too_large(source, most)
        yield row


def too_large(source: Source, most: int) -> WvtuiError:
    return WvtuiError(f"{source} has over {most:,} characters. Use a part of it.")


def cell_of(value: Any, depth: int = 0) -> str:
    if isinstance(value, str):
        return value.replace("\0", " ").strip()
    if isinstance(value, float):
        return "" if value != value else repr(value).removesuffix(".0")
    if isinstance(value, list) and depth < _DEEPEST:
        return _listed([cell_of(item, depth + 1) for item in value])
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, bytes):
        return cell_of(value.decode(errors="replace"))
    return "" if value is None or isinstance(value, dict | list) else str(value)


def flattened(record: dict[str, Any], prefix: str = "", depth: int = 0) -> dict[str, str]:
    """A field inside another is named as in `meta.year`. Within a list, it is a list."""
    cells: dict[str, str] = {}
    for name, value in record.items():
        if isinstance(value, dict) and depth < _DEEPEST:
            cells |= flattened(value, f"{prefix}{name}.", depth + 1)
        elif (
            isinstance(value, list)
            and value
            and all(isinstance(v, dict) for v in value)
            and depth < _DEEPEST
        ):
            inner = [flattened(item, f"{prefix}{name}.", depth + 1) for item in value]
            for key in dict.fromkeys(chain.from_iterable(inner)):
                cells[key] = _listed([item.get(key, "") for item in inner])
        else:
            cells[prefix + name] = cell_of(value)
    return cells


def _listed(cells: list[str]) -> Items:
    return Items([item for c in cells for item in (c.items if isinstance(c, Items) else [c])])
