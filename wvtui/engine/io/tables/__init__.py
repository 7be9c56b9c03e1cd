"""The one reader of tables: CSV, TSV, spreadsheets, JSON, JSON Lines and Parquet.

It gives rows of cells. Which column means what is for corpora, benchmarks, word lists, labelled
texts and vector tables to say.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wvtui.engine.io.decoding import Text, decoded, decoding_notices
from wvtui.engine.io.sources import Opened, only_source, open_source
from wvtui.engine.io.tables import json_records, parquet, spreadsheets
from wvtui.engine.io.tables.delimited import delimited_table
from wvtui.engine.io.tables.rows import Hints, Lines, Table

SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx", ".xls", ".ods", ".parquet", *json_records.SUFFIXES)


def is_binary_table(beginning: bytes) -> bool:
    return beginning.startswith((parquet.MARK, *spreadsheets.MARKS))


@contextmanager
def open_table(opened: Opened, hints: Hints, encoding: str | None = None) -> Iterator[Table]:
    """The table's notices are complete when the block ends."""
    if is_binary_table(opened.beginning):
        kind = parquet if opened.beginning.startswith(parquet.MARK) else spreadsheets
        with kind.open_table(opened, hints) as table:
            yield table
        return
    text = decoded(opened, encoding)
    yield (table := text_table(text, hints))
    table.notices[:0] = decoding_notices(text, encoding)


@contextmanager
def table_in(path: Path, hints: Hints, encoding: str | None = None) -> Iterator[Table]:
    with open_source(only_source(path)) as opened, open_table(opened, hints, encoding) as table:
        yield table


def text_table(text: Text, hints: Hints, lines: Lines | None = None) -> Table:
    """`lines` are those of the text, for a caller that takes some of them itself."""
    read = json_records.json_table if json_records.is_json(text) else delimited_table
    return read(text, hints, lines)
