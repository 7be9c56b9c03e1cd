"""One column of a CSV or TSV file, as spreadsheets and scripts write them."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice

from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.sources import Source
from wvtui.engine.workspace.words import fold

_MOST_TITLE_ROWS = 20
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')


class _Lines:
    """Counts the lines taken, and shows the next one."""

    def __init__(self, lines: Iterator[str], before: int) -> None:
        self.number, self._lines = before, lines
        self.following = next(lines, "")

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        if not self.following:
            raise StopIteration
        line, self.following = self.following, next(self._lines, "")
        self.number += 1
        return line


def column_texts(source: Source, text: Iterator[str], field: str, first: int) -> Iterator[str]:
    csv.field_size_limit(2**31 - 1)
    lines = _Lines(text, first - 1)
    delimiter, names = _header(source, lines, field)
    column = names.index(field) if field in names else list(map(fold, names)).index(fold(field))
    for line in lines:
        number = lines.number
        try:
            row = _row(line, lines, delimiter, len(names))
            if len(names) > 1 and any(cell.strip() for cell in row[len(names) :]):
                raise csv.Error(f"{len(row)} columns, and the header has {len(names)}")
        except csv.Error as error:
            raise WvtuiError(
                f"Cannot read line {number} of {source} ({error}). "
                "Put text that holds separators or quotes in quotes."
            ) from error
        if [cell.strip() for cell in row] != names:  # files joined by `cat` repeat the header
            yield ",".join(row) if len(names) == 1 else "".join(row[column : column + 1])


def _header(source: Source, lines: _Lines, field: str) -> tuple[str, list[str]]:
    """The first row that names the field, and the separator under which it does."""
    first_row = lines.following.strip()
    for line in islice(lines, _MOST_TITLE_ROWS):
        for delimiter in "\t;|,":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            names = [cell.strip() for cell in cells]
            if fold(field) in map(fold, names) and (len(names) > 1 or delimiter == ","):
                return delimiter, names
    raise WvtuiError(
        f"{source} has no column '{field}': its first row is {first_row[:200]!r}. "
        "Name one of these with --text-field."
    )


def _row(line: str, lines: _Lines, delimiter: str, columns: int) -> list[str]:
    """The cells of the row that begins with this line."""
    cells = line.removesuffix("\n").split(delimiter)
    if '"' not in line:
        return cells
    # Scripts write tab-separated text unquoted, where a stray quote must not swallow the next rows.
    if delimiter == "\t" and len(cells) == columns:
        goes_on = line.count('"') % 2 and lines.following.count("\t") < columns - 1
        if not (goes_on and lines.following and cells[-1].startswith('"')):
            return [_unquoted(cell) for cell in cells]
    rows = csv.reader(chain([line], lines), delimiter=delimiter, skipinitialspace=True, strict=True)
    return next(rows)


def _unquoted(cell: str) -> str:
    return match[1].replace('""', '"') if (match := _QUOTED.fullmatch(cell)) else cell
