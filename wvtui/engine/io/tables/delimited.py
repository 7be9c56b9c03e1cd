"""CSV and TSV, as pandas, R, spreadsheets and scripts write them."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.io.decoding import Text
from wvtui.engine.io.tables.rows import BLANKS, MOST_TITLE_ROWS, Dialect, Hints, Lines, Row, Table
from wvtui.engine.storage.vocabulary import fold

SEPARATORS = "\t;|,"
"""The rarer in prose comes first, and wins a tie."""

_SAMPLED_LINES = 500
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[\t;,]*\n')
_QUOTED = r'"(?:[^"]|"")*+"'
_ESCAPED = r'"(?:[^"\\]|\\.)*+"'
"""R's `write.table` puts a backslash before a quote, where the others double it."""
_QUOTED_CELL = re.compile(
    rf'(?<![^\n\t;|, ])(?:(?:{_QUOTED}|{_ESCAPED})(?![^\n\t;|, ])|(?!\A)"(?:[^"\0]|"")*+"?\0)'
)
_WHOLE_QUOTED, _WHOLE_ESCAPED = re.compile(_QUOTED), re.compile(_ESCAPED)
_BETWEEN_BLANKS = re.compile(rf"{_ESCAPED}(?![^ \t\n])|[^ \t\n]+")
_R_TABLE = re.compile(r'"[^"\n]*"(?:(?: "[^"\n]*")+ ?\n|\n"[^"\n]*" \S)')
_QUOTED_NAMES = re.compile(r'"[^"\n]*"(?:[\t;|, ]"[^"\n]*")*\n')


def delimited_table(text: Text, hints: Hints, lines: Lines | None = None) -> Table:
    lines = lines or Lines(text.lines(min(hints.most_characters, hints.longest_line)))
    csv.field_size_limit(2**31 - 1)
    quotes_all = bool(_QUOTED_NAMES.match(text.beginning.lstrip("\n")))
    dialect = replace(_sniff(text, hints), quotes_all=quotes_all)
    rows = _rows(text, dialect, hints, lines)
    first = list(islice(rows, MOST_TITLE_ROWS))
    if _lacks_first_name(dialect, filled := [row for row in first if row.filled]):
        filled[0].cells.insert(0, "")
    return Table(text.source, chain(first, rows), hints, dialect=dialect)


def _sniff(text: Text, hints: Hints) -> Dialect:
    if _R_TABLE.match(text.beginning.lstrip("\n")):
        return Dialect(BLANKS, is_r_table=True)
    hint = _EXCEL_HINT.match(text.beginning)
    separators = hint[1] if hint else SEPARATORS + hints.more_separators.replace(BLANKS, "")
    raw = _sample(text.beginning[hint.end() if hint else 0 :], text.is_whole, hints)
    if named := _by_header(raw, separators, hints):
        return named
    # The NUL lets a quoted cell pass that the beginning cuts in two.
    ending = "" if text.is_whole else "\0"
    bare = _sample(_QUOTED_CELL.sub("x", text.beginning + ending), text.is_whole, hints)
    # Scripts write tab-separated text unquoted, so a quote there may mean nothing.
    fits = {
        separator: max(
            _fit([line.count(separator) + 1 for line in lines], hints.fewest_cells)
            for lines in ([bare, raw] if separator == "\t" else [bare])
        )
        for separator in separators
    }
    best = max(fits, key=lambda separator: fits[separator][0])
    share, width = fits[best]
    if BLANKS in hints.more_separators and not hint:
        # Blanks also split titles and names of several words, so a real separator goes first.
        by_blanks, words = _fit([len(line.split()) for line in bare], hints.fewest_cells)
        if 2 * share < by_blanks:
            return Dialect(BLANKS, words)
    return Dialect(best, width) if share or hint else Dialect(None)


def _sample(beginning: str, is_whole: bool, hints: Hints) -> list[str]:
    lines = beginning.split("\n", _SAMPLED_LINES)
    if len(lines) > _SAMPLED_LINES or (len(lines) > 2 and not is_whole):
        lines.pop()
    is_remark = hints.remarks.match if hints.remarks else lambda _: False
    return [line for line in lines if line.strip() and not is_remark(line)]


def _by_header(lines: list[str], separators: str, hints: Hints) -> Dialect | None:
    """The separator under which an early line has a column that the user has named."""
    wanted, alone = {fold(name) for name in hints.names if not name.isdecimal()}, False
    for line in lines[:MOST_TITLE_ROWS] if wanted else ():
        for separator in separators:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            if wanted.intersection(fold(cell.strip()) for cell in cells):
                if len(cells) > 1 and (not alone or all(separator in x for x in lines[1:])):
                    return Dialect(separator, len(cells))
                alone = True
    return Dialect(None) if alone and not _has_row_names(lines) else None


def _has_row_names(lines: list[str]) -> bool:
    return len(lines) > 1 and bool(re.match(r'"1"[\t;,]|1\t', lines[1]))


def _fit(widths: list[int], fewest: int) -> tuple[float, int]:
    """The share of the lines that have the usual width, and that width."""
    counts = Counter(width for width in widths if width >= fewest)
    if 3 * counts.total() < len(widths) or not counts:
        return 0, 1
    width, count = counts.most_common(1)[0]
    return count / len(widths), width


def _lacks_first_name(dialect: Dialect, rows: list[Row]) -> bool:
    """R's `write.table` gives its column of row names no place in the header."""
    if len(rows) < 2 or any(len(row.cells) != len(rows[0].cells) + 1 for row in rows[1:]):
        return False
    names = [row.cells[0] for row in rows[1:]]
    if dialect.quotes_all:
        return len(set(names)) == len(names) and any(row.cells[-1] for row in rows[1:])
    is_counted = names == [str(number) for number in range(1, len(rows))]
    return is_counted and dialect.separator == "\t" and all(row.cells[-1] for row in rows[1:])


def _rows(text: Text, dialect: Dialect, hints: Hints, lines: Lines) -> Iterator[Row]:
    if _EXCEL_HINT.match(text.beginning):
        next(lines)
    for line in lines:
        number = lines.number
        if hints.remarks and hints.remarks.match(line):
            yield Row(number, [line.strip()])
            continue
        try:
            cells = _cells(line, lines, dialect) if line.strip(" \n") else []
        except csv.Error as error:
            if text.is_in_memory and not text.is_whole and "end of data" in str(error):
                return
            raise WvtuiError(
                f"Cannot read line {number} of {text.source} ({error}). Put text that holds "
                "separators or quotes in quotes, and double the quotes inside it."
            ) from error
        yield Row(number, list(map(str.strip, cells)))


def _cells(line: str, lines: Lines, dialect: Dialect) -> list[str]:
    """The cells of the row that begins with this line."""
    separator = dialect.separator
    if separator is None:
        try:
            return _parsed(line, lines, "\0")[0] if line.lstrip(" ").startswith('"') else [line]
        except csv.Error:  # a quotation, or the word `"`
            return [line]
    if dialect.is_r_table:
        return _parsed(line.rstrip(" \n") + "\n" if _is_closed(line) else line, lines, BLANKS)[0]
    if separator == BLANKS:
        return list(map(_unquoted, _BETWEEN_BLANKS.findall(line))) if '"' in line else line.split()
    cells = line.removesuffix("\n").split(separator)
    if '"' not in line:
        return cells
    if separator == "\t" and len(cells) == dialect.width and not dialect.quotes_all:
        return _between_tabs(line, lines, cells)
    return _parsed(line, lines, separator)[0]


def _between_tabs(line: str, lines: Lines, cells: list[str]) -> list[str]:
    """Scripts write tab-separated text unquoted, where a stray quote must not swallow rows."""
    with suppress(csv.Error):
        quoted, taken = _parsed(line, lines, "\t")
        are_rows = all(x.count("\t") == len(cells) - 1 and x[0] != "\t" for x in taken if x.strip())
        if len(quoted) == len(cells) and not (taken and are_rows):
            return quoted
        lines.give_back(taken)
    return list(map(_unquoted, cells))


def _is_closed(line: str) -> bool:
    return (line.count('"') - line.count('\\"')) % 2 == 0


def _parsed(line: str, lines: Lines, separator: str) -> tuple[list[str], list[str]]:
    """The cells, with doubled quotes or else with R's backslashes; and the further lines taken."""
    failure = None
    for escape in ("\\", None) if separator == BLANKS else (None, "\\"):
        taken: list[str] = []
        more = (taken.append(later) or later for later in lines)  # type: ignore[func-returns-value]
        reader = csv.reader(
            chain([line], more),
            delimiter=separator,
            escapechar=escape,
            skipinitialspace=separator != BLANKS,
            strict=True,
        )
        try:
            return next(reader), taken
        except csv.Error as error:
            lines.give_back(taken)
            failure = failure or error
    raise failure or csv.Error


def _unquoted(cell: str) -> str:
    if _WHOLE_QUOTED.fullmatch(cell):
        return cell[1:-1].replace('""', '"')
    return cell[1:-1].replace('\\"', '"') if _WHOLE_ESCAPED.fullmatch(cell) else cell
