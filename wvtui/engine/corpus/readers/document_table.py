"""Tables and JSON: a document for each row, with the other columns as its fields."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.corpus.readers.base import Document, ReadingLog
from wvtui.engine.corpus.readers.baskets import are_baskets, basket_documents
from wvtui.engine.corpus.readers.layout import Layout
from wvtui.engine.corpus.readers.table_lines import TableLines
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.corpus.tokenizer import given_text
from wvtui.engine.io.decoding import Text
from wvtui.engine.io.tables import SUFFIXES, text_table
from wvtui.engine.io.tables.json_records import is_json
from wvtui.engine.io.tables.rows import (
    MOST_ROWS_AHEAD,
    Absent,
    Hints,
    Items,
    Row,
    Table,
    number,
    usual_width,
)
from wvtui.engine.jobs.workers import Workers
from wvtui.engine.storage.vocabulary import fold

_NAME = r'"?[\w#][\w .()/-]{0,40}"?'
_HEADER = re.compile(
    rf'^(?:(?:{_NAME}|"")?(?:[\t,;|](?:{_NAME})?+)++|"\w+"(?: "\w+")+|\d+\t.*|.*\t[\d.]+'
    r"|(?:\w+[,;] )+text\b.*)$",
    re.MULTILINE,
)
_BETWEEN_ITEMS = re.compile(r"""^\[['"]|['"], ['"]|['"]\]$|[,;|]""")
"""Of a basket in one cell, which pandas writes as `['a', 'b']`."""
_NO_VALUE = re.compile(r"#.*|n\W?[ad]\W?|na[nt]|null|none|un(known|dated)|missing|[ko]\.? ?[aj]\.?")
_LONGEST_NAME = 40
_USUAL_NAMES = {"id", "text", "label", "sentence", "body", "title", "content", "review", "tweet"}
_MISSING = "NA"
"""What R writes for a text that is missing."""


def recognises(text: Text) -> bool:
    """By its name or, as for a pipe, by a header above rows that are as wide."""
    if is_json(text) or text.source.suffix in SUFFIXES:
        return True
    if not _HEADER.search(text.beginning[:300].rpartition("\n")[0] or text.beginning[:300]):
        return False
    with suppress(WvtuiError):
        return _looks_like_table(text_table(text.preview(), Hints()))
    return False


def read(
    text: Text, options: TextOptions, log: ReadingLog, workers: Workers | None = None
) -> Iterator[Document]:
    """With workers, a large table's regular rows come as a `RowRun`."""
    is_plain = not (options.metadata or options.unit == "file" or options.reader == "baskets")
    is_large = is_plain and options.text_field and not text.is_whole
    lines = TableLines(text, workers) if workers and is_large else None
    yield from table_documents(text_table(text, table_hints(options), lines), options, log, lines)


def table_hints(options: TextOptions) -> Hints:
    return Hints(names=[name for name in (options.text_field, options.id_field) if name][:1])


def needs_text_field(table: Table, options: TextOptions) -> bool:
    """JSON's bare strings and lists have no columns, and neither have baskets."""
    if not table.sample or table.has_header is False:
        return False
    return options.reader == "table" or (options.reader != "baskets" and not are_baskets(table))


def find_header(table: Table, field: str | None) -> tuple[Row, bool]:
    """The row that names the columns or, failing that, the first; and whether it names them."""
    if header := table.header_with([field] if field and not field.isdecimal() else []):
        return header, True
    first = table.first_full_row()
    assert first
    is_named = bool(field and not field.isdecimal())
    return first, is_named or _is_header(first, table.sample) or _heads_digits(first, table.sample)


def table_documents(
    table: Table, options: TextOptions, log: ReadingLog, lines: TableLines | None = None
) -> Iterator[Document]:
    if table.has_header is False and options.text_field not in (None, "1"):
        raise WvtuiError(f"{table.source} holds bare texts, and no fields. Leave out --text-field.")
    if table.has_header is False or not table.sample:
        text_of, rows = _cell_reader(table, 0, options), enumerate(table.rows(), 1)
        yield from (Document(text_of(row.cell(0)), row_number) for row_number, row in rows)
    elif options.text_field:
        yield from _rows(table, options.text_field, options, lines)
    elif needs_text_field(table, options):
        raise WvtuiError(
            f"{table.source} is a table whose first row is {find_header(table, None)[0].shown()}. "
            "Name the column that holds the text with --text-field. If it is something else, use "
            "--reader baskets, --reader text or --metadata."
        )
    else:
        yield from basket_documents(table, log)
    log.remarks += table.notices


def _rows(
    table: Table, text_field: str, options: TextOptions, lines: TableLines | None
) -> Iterator[Document]:
    header, is_header = find_header(table, text_field)
    column_of, id_field = partial(table.column, header, is_header=is_header), options.id_field
    text_column = column_of(text_field, "--text-field")
    id_column = column_of(id_field, "--id-field") if id_field else None
    names = header.cells if is_header else [str(n + 1) for n in range(len(header.cells))]
    text_of = _cell_reader(table, text_column, options)
    if is_header and text_field.isdecimal() and not _is_header(header, table.sample):
        table.notices.append(f"Took {header.shown()} in {table.source.name} for the header.")
    columns, width, row_number, is_narrow = [], 0, 0, len(names) == 1
    layout: Layout | None = None
    for row in table.body(header, is_header=is_header):
        if len(names) != width:  # JSON can bring new fields at any time
            width, apart = len(names), (text_column, id_column)
            columns = [(name, c) for c, name in enumerate(names) if name and c not in apart]
        # A blank line is no row, as in pandas and R, unless it is the only column's empty cell.
        row_number += bool(row.cells or is_narrow)
        if not any(row.cells) and not (table.has_header or (is_narrow and row.cells)):
            continue
        cells = row.cells + [""] * (width - len(row.cells))
        if isinstance(cells[text_column], Absent):
            present = [n for n, cell in zip(names, cells, strict=True) if type(cell) is not Absent]
            raise WvtuiError(
                f"Line {row.line} of {table.source} has no text in '{text_field}'. "
                f"Its fields are: {', '.join(present)}. Name one with --text-field."
            )
        fields = {name: cells[column] for name, column in columns}
        own_id = "" if id_column is None else cells[id_column]
        yield Document(text_of(cells[text_column]), row_number, own_id, fields)
        if lines and lines.number and row_number > MOST_ROWS_AHEAD:
            if not layout or len(layout.names) != width:
                layout = Layout(table.dialect, tuple(names), text_column, id_column, dict(columns))
            for run in lines.runs(layout):
                run.row, row_number = row_number + 1, row_number + run.count
                yield run


def _cell_reader(table: Table, column: int, options: TextOptions) -> Callable[[str], str]:
    """A column's lists hold either tokens or sentences, and its first rows tell which."""
    cells = (row.cell(column) for row in table.sample)
    items = [item for cell in cells if isinstance(cell, Items) for item in cell.items]
    are_sentences = 4 * sum(map(_is_sentence, items)) > len(items) and options.reader != "baskets"

    def text_of(cell: str) -> str:
        if isinstance(cell, Items):
            return " ".join(cell.items) if are_sentences else given_text(cell.items)
        if cell == _MISSING:
            return ""
        return given_text(_BETWEEN_ITEMS.split(cell)) if options.reader == "baskets" else cell

    return text_of


def _is_sentence(item: str) -> bool:
    return item.count(" ") > 3 or (" " in item and item[-1] in ".?!")


def _looks_like_table(table: Table) -> bool:
    first = table.first_full_row()
    if not (table.separator and first):
        return False
    body = table.sample[table.sample.index(first) + 1 :]
    if not body or sum(len(row.cells) == len(first.cells) for row in body) < 0.9 * len(body):
        return False
    if usual_width(body, 1) < 2:  # indented lines
        return False
    has_numbers = any(
        all(number(row.cell(column)) is not None for row in body)
        for column in range(len(first.cells))
    )
    has_text = any(" " in cell for row in body for cell in row.cells)
    if table.separator == "\t" and has_numbers and has_text:
        return True
    if not _is_header(first, table.sample):
        return False
    if has_numbers or _USUAL_NAMES.intersection(map(str.lower, first.cells)):
        return True
    # Tabs also stand between a sentence and its translation, or a speaker and a line.
    return table.separator != "\t" and has_text and len(body) > 2


def _is_header(first: Row, rows: list[Row]) -> bool:
    """Names are short, are no numbers, and do not come again as values."""
    below = {cell for row in rows if row.cells != first.cells for cell in row.cells}
    names = [cell for cell in first.cells if cell]
    is_pandas = not first.cells[0] and names == list(map(str, range(len(names))))
    return is_pandas or all(
        len(name) <= _LONGEST_NAME
        and name.count(" ") < 3
        and (name[-1] not in ".!" or (name is names[0] and fold(name) in ("nr.", "no.")))
        and number(name) is None
        and name not in below
        for name in names
    )


def _heads_digits(first: Row, rows: list[Row]) -> bool:
    """Words above a column of numbers or dates. The other names may be a survey's questions."""
    below = [row for row in rows[rows.index(first) + 1 :] if row.cells != first.cells]
    if len(below) < 2 or any(number(cell) is not None for cell in first.cells):
        return False
    return any(
        len(name) <= _LONGEST_NAME
        and re.search(r"[^\W\d]", name)
        and not re.search(r"\d", name)
        and not _NO_VALUE.fullmatch(fold(name))
        and all(re.fullmatch(r"\d[\d\WT]*([AP]M.*|Z)?", row.cell(column)) for row in below)
        for column, name in enumerate(first.cells)
    )
