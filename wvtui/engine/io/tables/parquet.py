"""Parquet files, a batch of rows at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from wvtui.engine.io.sources import Opened, damaged, seekable_file
from wvtui.engine.io.tables.rows import Hints, Row, Table, cell_of

MARK = b"PAR1\x15"
_BATCH_ROWS = 1024


@contextmanager
def open_table(opened: Opened, hints: Hints) -> Iterator[Table]:
    from pyarrow import ArrowException, parquet  # slow to import

    try:
        with seekable_file(opened) as path, parquet.ParquetFile(path) as file:
            yield Table(opened.source, _rows(file), hints, has_header=True)
    except (ArrowException, UnicodeError, OverflowError) as error:
        raise damaged(opened.source, error) from error


def _rows(file: Any) -> Iterator[Row]:
    import pyarrow

    names = file.schema_arrow.empty_table().flatten().column_names
    # pandas stores its index last. In front and without a name, it is as in a CSV file.
    order = sorted(range(len(names)), key=lambda column: not _is_index(names[column]))
    yield Row(0, ["" if _is_index(names[column]) else names[column] for column in order])
    line = 0
    for batch in file.iter_batches(_BATCH_ROWS):
        columns = pyarrow.table(batch).flatten().columns
        for cells in zip(*(_cells(columns[column]) for column in order), strict=True):
            yield Row(line := line + 1, list(cells))


def _cells(column: Any) -> list[str]:
    from pyarrow import types

    if types.is_float32(column.type) or types.is_float64(column.type):
        cells: list[str] = column.cast("string").fill_null("").to_pylist()  # ten times as fast
        return cells
    return list(map(cell_of, column.to_pylist()))


def _is_index(name: str) -> bool:
    return name.startswith("__index_level_")
