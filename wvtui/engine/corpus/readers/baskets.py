"""Baskets, playlists and the like: a row of items for each, in no fixed columns."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.corpus.languages import has_unspaced
from wvtui.engine.corpus.readers.base import Document, ReadingLog
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.corpus.tokenizer import given_text
from wvtui.engine.io.decoding import Text
from wvtui.engine.io.tables import SUFFIXES
from wvtui.engine.io.tables.delimited import delimited_table
from wvtui.engine.io.tables.json_records import is_json
from wvtui.engine.io.tables.rows import Hints, Row, Table, number, title_notes

_HINTS = Hints()
_SEPARATED = re.compile(r'[,;|\t](?:[^\W\d]|"\w|(?<!\d,)\d|\d+,\d+,)')
_NUMBERED_HEADING = re.compile(r"(item|product|v|x|column)?[ _]?\d+", re.IGNORECASE)
_LONGEST_ITEM = 60


def recognises(text: Text) -> bool:
    """In prose, a blank follows a comma, unless the script has none. A .csv file is no prose."""
    if not (_SEPARATED.search(text.beginning, 0, 200) or text.source.suffix in SUFFIXES):
        return False
    with suppress(WvtuiError):
        table = delimited_table(text.preview(), _HINTS)
        if table.separator and not is_json(text):
            spaced = 2 * text.beginning.count(f"{table.separator} ")
            is_prose = spaced > text.beginning.count(table.separator) or has_unspaced(
                text.beginning[:999]
            )
            return (not is_prose or text.source.suffix in SUFFIXES) and are_baskets(table)
    return False


def are_baskets(table: Table) -> bool:
    """A table's values keep to their columns. Items turn up in any, and leave no gaps."""
    first, is_indexed = _layout(table.sample)
    rows = [Row(row.line, row.cells[is_indexed:]) for row in table.sample[first:]]
    if table.has_header or len(rows) < 2 or any("" in row.cells[: row.filled] for row in rows):
        return False
    columns: dict[str, set[int]] = defaultdict(set)
    for row in rows:
        for column, item in enumerate(row.cells[: row.filled]):
            columns[item].add(column)
    items = Counter(item for row in rows for item in row.cells[: row.filled])
    if (
        not items
        or sum(len(item) > _LONGEST_ITEM or item[-1] in ".?!" for item in items) > len(items) / 10
    ):
        return False
    moving = sum(count for item, count in items.items() if len(columns[item]) > 1) / items.total()
    widths = Counter(row.filled for row in rows)
    # Single cells between rows of one width are remarks, as in tagged text.
    if len(widths.keys() - {1}) > 1 or max(widths) == 2:
        return moving > 0.3 or len(widths) > 4  # of a large catalogue, few items recur so early
    return moving > 0.8 and any(len(columns[i]) > 1 and number(i) is None for i in rows[0].cells)


def read(text: Text, options: TextOptions, log: ReadingLog) -> Iterator[Document]:
    yield from basket_documents(delimited_table(text, _HINTS), log)


def basket_documents(table: Table, log: ReadingLog) -> Iterator[Document]:
    first, is_indexed = _layout(table.sample)
    above = table.sample[:first]
    log.remarks += title_notes(table.source.name, above)
    rows = (row for row in table.rows() if row.cells and not (above and row.line <= above[-1].line))
    for row_number, row in enumerate(rows, 1):
        if row.filled:
            own_id = row.cells[0] if is_indexed else ""
            yield Document(given_text(row.spread().cells[is_indexed:]), row_number, own_id)


def _layout(rows: list[Row]) -> tuple[int, bool]:
    """The place of the first basket, and whether each has its number before its items."""
    first = _first_basket(rows)
    for start in (first, first + 1):  # a header such as `id,items` may stand above the numbers
        ids = [int(row.cells[0][:20]) for row in rows[start:] if row.cells[0].isdecimal()]
        if len(ids) == len(rows) - start > 2 and all(a < b for a, b in pairwise(ids)):
            return start, True
    return first, False


def _first_basket(rows: list[Row]) -> int:
    """Below a header such as `Item 1, Item 2`, or a title that an empty row sets apart."""
    for place, (row, following) in enumerate(pairwise(rows[:4])):
        named = [cell for cell in row.cells if cell]
        if len(named) > 1 and all(map(_NUMBERED_HEADING.fullmatch, named)):
            numbers = [int(re.sub(r"\D", "", cell)) for cell in named]
            if numbers[0] <= 1 and numbers == list(range(numbers[0], numbers[0] + len(named))):
                return place + 1
        if len(named) > 1 or any(named[0] in other.cells for other in rows[place + 1 :]):
            break
        if following.line > row.line + 1 or (
            named[0][:2] == "# " and following.cells[0][:1] != "#"
        ):
            return place + 1
    return 0
