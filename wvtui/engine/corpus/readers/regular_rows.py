"""The regular rows in a piece of a table, by column, with no Python object for a row."""

import json
from bisect import bisect_left
from collections.abc import Callable
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from wvtui.engine.corpus.readers import row_kernels
from wvtui.engine.corpus.readers.base import RowRun
from wvtui.engine.corpus.readers.layout import Layout
from wvtui.engine.corpus.readers.row_kernels import BEGIN, END, LINES, PADDING, RAW, gather_column
from wvtui.engine.io.tables.rows import cell_of

FEWEST_ROWS = 8
"""Fewer rows in a run, unless they are long, are read sooner one by one."""

_LONG_RUN_BYTES = 1 << 13
_decode: Callable[[str], object] = json.JSONDecoder(strict=False).decode


class _Column(NamedTuple):
    data: np.ndarray
    offsets: np.ndarray

    def between(self, first: int, last: int) -> bytes:
        return self.data[self.offsets[first] : self.offsets[last]].tobytes()


class RegularRows:
    def __init__(
        self, rows: np.ndarray, text: _Column, ids: _Column | None, fields: dict[str, _Column]
    ) -> None:
        self._rows, self._text, self._ids, self._fields = rows, text, ids, fields
        self._begins = np.ascontiguousarray(rows[:, BEGIN]).data
        gaps = np.flatnonzero(rows[1:, BEGIN] != rows[:-1, END]) + 1
        self._run_ends = [*gaps.tolist(), len(rows)]

    def run_at(self, place: int) -> tuple[RowRun, int, int] | None:
        """The rows that follow each other from this byte on, their end, and how many lines."""
        first = bisect_left(self._begins, place)
        if first == len(self._rows) or self._begins[first] != place:
            return None
        last = self._run_ends[bisect_left(self._run_ends, first + 1)]
        end = self._rows.item(last - 1, END)
        if last - first < FEWEST_ROWS and end - place < _LONG_RUN_BYTES:
            return None
        run = RowRun(
            "",
            count=last - first,
            lines=self._text.between(first, last),
            ids=self._ids.between(first, last) if self._ids else None,
            columns={name: column.between(first, last) for name, column in self._fields.items()},
        )
        return run, end, int(self._rows[first:last, LINES].sum())


def regular_rows(piece: bytes, layout: Layout) -> RegularRows | None:
    text, width = np.frombuffer(piece + b"\n" * PADDING, np.uint8), len(layout.names)
    most = min(int(np.count_nonzero(text == ord("\n"))), len(piece) // width + 1)
    content = np.empty(len(text), np.uint8)
    rows, cells = np.empty((most, 3), np.int64), np.empty((most, width, 3), np.int32)
    wanted = (layout.text_column, -1 if layout.id_column is None else layout.id_column)
    common = (text, len(piece), *wanted, content, rows, cells)
    if dialect := layout.dialect:
        separator = ord(dialect.separator or "\0")
        is_loose = dialect.separator == "\t" and not dialect.quotes_all
        name = np.frombuffer(layout.names[layout.text_column].encode(), np.uint8)
        count = row_kernels.parse_delimited(*common, separator, is_loose, name)
    else:
        count = row_kernels.parse_json_lines(*common, *_keys(layout.names))

    def column(number: int, end: str = "\0") -> _Column:
        spans = np.ascontiguousarray(cells[:count, number])
        size = int((spans[:, END] - spans[:, BEGIN]).sum()) + count
        found = _Column(np.empty(size, np.uint8), np.empty(count + 1, np.int64))
        gather_column(content, spans, ord(end), *found)
        return _with_decoded(found, raw) if len(raw := np.flatnonzero(spans[:, RAW])) else found

    try:
        fields = {name: column(number) for name, number in layout.fields.items()}
    except (ValueError, RecursionError):  # no valid JSON after all, and the table reader says where
        return None
    ids = None if layout.id_column is None else column(layout.id_column)
    return RegularRows(rows[:count], column(layout.text_column, "\n"), ids, fields)


def _keys(names: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The columns' names, and then those of their objects, as `meta` is for `meta.year`."""
    paths = (accumulate(name.split("."), "{}.{}".format) for name in names)
    known = dict.fromkeys([*names, *(path for nested in paths for path in nested)])
    keys = [key.encode(errors="surrogatepass") for key in known]
    return np.frombuffer(b"".join(keys), np.uint8), np.cumsum([0, *map(len, keys)])


def _with_decoded(column: _Column, raw: np.ndarray) -> _Column:
    """Decimal numbers and lists have many spellings, and are stored as Python writes them."""
    values = column.between(0, len(column.offsets) - 1).decode().split("\0")
    for row in raw.tolist():
        values[row] = cell_of(_decode(values[row]))
    data = np.frombuffer("\0".join(values).encode(errors="surrogatepass"), np.uint8)
    return _Column(data, np.append(0, np.flatnonzero(data == 0) + 1))
