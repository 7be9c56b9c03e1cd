"""A table's first rows, for choosing its columns before it is read."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from wvtui.engine.corpus.files import files_in, locate
from wvtui.engine.corpus.readers import reader_for
from wvtui.engine.corpus.readers.document_table import find_header, needs_text_field, table_hints
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.io import tables
from wvtui.engine.io.decoding import decoded
from wvtui.engine.io.signatures import Unreadable
from wvtui.engine.io.sources import Source, open_source, sources_in
from wvtui.engine.io.tables.rows import Table
from wvtui.engine.storage.vocabulary import fold

_ROWS, _CELL_CHARACTERS = 30, 200


@dataclass(frozen=True)
class TablePreview:
    name: str
    columns: list[str]
    """Their names or, where they have none, their numbers."""
    rows: list[list[str]]
    text_field: str
    id_field: str | None
    """The columns that most likely hold the text and the id."""


def preview_table(corpus: Sequence[str | Path], options: TextOptions) -> TablePreview | None:
    """Of the corpus's first file, if that is a table with columns to choose from."""
    first = files_in(locate(corpus)[:1])[0]
    if not first.is_file or first.is_metadata(options.metadata):
        return None
    with suppress(Unreadable):  # reading the corpus will tell
        return next((_of_source(source, options) for source in sources_in(first.path)), None)
    return None


def _of_source(source: Source, options: TextOptions) -> TablePreview | None:
    with open_source(source) as opened:
        if tables.is_binary_table(opened.beginning):
            with tables.open_table(opened, table_hints(options)) as table:
                return _of_table(table, options)
        text = decoded(opened, options.encoding)
        if reader_for(text, options) != "table":
            return None
        return _of_table(tables.text_table(text, table_hints(options)), options)


def _of_table(table: Table, options: TextOptions) -> TablePreview | None:
    if not needs_text_field(table, options):
        return None
    header, is_header = find_header(table, options.text_field)
    body = table.sample[table.sample.index(header) + is_header :]
    names = [
        name if is_header and name and name not in header.cells[:column] else str(column + 1)
        for column, name in enumerate(header.cells)
    ]
    cells = {name: [row.cell(column) for row in body] for column, name in enumerate(names)}
    names = list(cells)  # a column that is called `1` hides the unnamed first one
    text = max(names, key=lambda name: sum(map(len, set(cells[name]))))
    ids = (
        n
        for n in names
        if n != text and fold(n).replace(" ", "_").rpartition("_")[2] in ("id", "docid")
    )
    return TablePreview(
        table.source.name,
        names,
        [[_beginning(cells[n][row]) for n in names] for row in range(min(len(body), _ROWS))],
        text,
        next((name for name in ids if len(set(cells[name])) == len(body)), None),
    )


def _beginning(cell: str) -> str:
    return " ".join(cell[:_CELL_CHARACTERS].split())
