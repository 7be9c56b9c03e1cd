"""Tables and JSON: a document for each row, with the other columns as its fields."""

import re
from collections.abc import Iterator
from contextlib import suppress

from wvtui.engine.corpus.findings import Findings
from wvtui.engine.corpus.options import TextOptions
from wvtui.engine.corpus.readers.baskets import are_baskets, basket_documents
from wvtui.engine.corpus.readers.document import Document
from wvtui.engine.corpus.tokenizer import given_text
from wvtui.engine.io.decoding import Text
from wvtui.engine.io.numbers import number
from wvtui.engine.io.tables import SUFFIXES, text_table
from wvtui.engine.io.tables.json_records import is_json
from wvtui.engine.io.tables.table import Absent, Hints, Items, Row, Table, usual_width
from wvtui.engine.workspace.errors import WvtuiError

_NAME = r'"?[\w#][\w .()/-]{0,40}"?'
_HEADER = re.compile(
    rf'^(?:(?:{_NAME}|"")?(?:[\t,;|](?:{_NAME}|, ?)?)+|"\w+"(?: "\w+")+|\d+\t.*|.*\t[\d.]+'
    r"|(?:\w+[,;] )+text\b.*)$",
    re.MULTILINE,
)
_LONGEST_NAME = 40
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


def read(text: Text, options: TextOptions, findings: Findings) -> Iterator[Document]:
    yield from table_documents(text_table(text, table_hints(options)), options, findings)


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
    return first, bool(field and not field.isdecimal()) or _is_header(first, table.sample)


def table_documents(table: Table, options: TextOptions, findings: Findings) -> Iterator[Document]:
    if table.has_header is False and options.text_field not in (None, "1"):
        raise WvtuiError(f"{table.source} holds bare texts, and no fields. Leave out --text-field.")
    if table.has_header is False or not table.sample:
        rows = enumerate(table.rows(), 1)
        yield from (Document(_text(row.cell(0)), row_number) for row_number, row in rows)
    elif options.text_field:
        yield from _rows(table, options.text_field, options.id_field)
    elif needs_text_field(table, options):
        raise WvtuiError(
            f"{table.source} is a table whose first row is {find_header(table, None)[0].shown()}. "
            "Name the column that holds the text with --text-field. If each row is a list of "
            "items, add --reader baskets; if it is plain text, --reader text."
        )
    else:
        yield from basket_documents(table, findings)
    findings.remarks += table.notices


def _rows(table: Table, text_field: str, id_field: str | None) -> Iterator[Document]:
    header, is_header = find_header(table, text_field)
    text_column = table.column(header, text_field, "--text-field")
    id_column = table.column(header, id_field, "--id-field") if id_field else None
    names = header.cells if is_header else [str(n + 1) for n in range(len(header.cells))]
    columns, width, row_number, is_narrow = [], 0, 0, len(names) == 1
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
        yield Document(_text(cells[text_column]), row_number, own_id, fields)


def _text(cell: str) -> str:
    if isinstance(cell, Items):
        # A list of sentences is no list of tokens.
        return cell if cell.count(" ") >= 5 * len(cell.items) else given_text(cell.items)
    return "" if cell == _MISSING else cell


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
    return _is_header(first, table.sample) and (has_numbers or has_text or len(first.cells) < 4)


def _is_header(first: Row, rows: list[Row]) -> bool:
    """Names are short, are no numbers, and do not come again as values."""
    below = {cell for row in rows if row.cells != first.cells for cell in row.cells}
    names = [cell for cell in first.cells if cell]
    is_pandas = not first.cells[0] and names == list(map(str, range(len(names))))
    return is_pandas or all(
        len(name) <= _LONGEST_NAME
        and name.count(" ") < 3
        and name[-1] not in ".!"
        and number(name) is None
        and name not in below
        for name in names
    )
