"""Vectors in a table, as pandas, R, numpy and spreadsheets write them, with or without keys."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from wvtui.engine.io import tables
from wvtui.engine.io.cell_values import number
from wvtui.engine.io.decoding import decoded, detect_encoding
from wvtui.engine.io.sources import Opened, Source, open_source
from wvtui.engine.io.tables.json_records import MAX_DOCUMENT_CHARACTERS, is_json, json_document
from wvtui.engine.io.tables.table import BLANKS, Hints, Items, Row, Table, title_notes
from wvtui.engine.vectors.formats.bare import keyed
from wvtui.engine.vectors.formats.lines import header_of
from wvtui.engine.vectors.formats.table_layout import Layout, find_layout
from wvtui.engine.vectors.formats.table_writing import header_for, unescaped
from wvtui.engine.vectors.intake import BLOCK_BYTES, Intake, Rows
from wvtui.engine.workspace.errors import WvtuiError

_HINTS = Hints(more_separators=BLANKS, longest_line=BLOCK_BYTES)
_DECIMAL = r"[-+]?\d*\.\d+(?:[eE][-+]?\d+)?"
_JSON_NUMBERS = re.compile(rf'[\[:,]\s*{_DECIMAL}\s*,\s*(?:"[^"\n]*"\s*:\s*)?{_DECIMAL}')
_WORD_TO_VECTOR = re.compile(r'\s*\{\s*"(?:[^"\\\n]|\\.)*"\s*:\s*\[\s*-?\d')
_PACKED = re.compile(r"[\[(]?\s*(?:[-+\d.eE]+(?:,\s*|\s+))+[-+\d.eE]+\s*[\])]?")
_NAME = re.compile(r"[^\W\d][\w .]*")
_KEY_AND_NUMBER = re.compile(rf".+[ \t]{_DECIMAL}")

Unpacking = Callable[[Row], Row]


def recognises(beginning: bytes) -> bool:
    if tables.is_binary_table(beginning):
        return True
    opened = Opened(Source(Path()), io.BytesIO(beginning), beginning, float)
    with suppress(WvtuiError):
        text = decoded(opened, detect_encoding(beginning))  # leniently: reading names the faults
        if is_json(text):
            return bool(_JSON_NUMBERS.search(text.beginning))
        table = tables.text_table(text.preview(), _HINTS)
        rows = list(map(_unpacking(table), table.sample))
        try:
            return find_layout(rows, "", has_header=None, bare=False) is not None
        except WvtuiError:  # which reading it will name
            return True
    return False


def read(intake: Intake) -> Iterator[Rows]:
    if mapping := _word_to_vector(intake):
        yield from mapping
        return
    is_bare = intake.words is not None
    with tables.open_table(intake.opened, _HINTS, intake.encoding) as table:
        unpack, name = _unpacking(table), intake.source.name
        sample = list(map(unpack, table.sample))
        if any("..." in row.cells[2:-2] for row in sample):
            raise WvtuiError(
                f"{intake.source} has `...` in place of most numbers, as numpy prints long arrays. "
                "Save the vectors again, with a column for each dimension, or as Parquet."
            )
        layout = find_layout(sample, name, has_header=table.has_header, bare=is_bare)
        if not layout:
            raise WvtuiError(f"{intake.source} holds no vectors: rows of a key and its numbers.")
        _refuse_decimal_commas(intake, table, sample, layout)
        promise = header_of(intake.beginning) if layout.first else None
        intake.expect(promise[0] if promise else 0, len(layout.values))
        titles = [row for row in sample[bool(promise) : layout.first] if row != layout.header]
        intake.notices += title_notes(name, titles) + layout.notes
        blocks = _blocks(intake, _body(table, layout), layout)
        if layout.header and layout.header.cells == header_for(len(layout.values)):
            blocks = (replace(rows, words=list(map(unescaped, rows.words))) for rows in blocks)
        if layout.key is None:
            yield from keyed(intake, (block.vectors for block in blocks), lambda: _count(intake))
        else:
            intake.refuse_words()
            yield from blocks
    intake.notices += table.notices
    if promise and promise[0] != intake.found:
        raise intake.miscounted(promise[0], intake.found)


def _word_to_vector(intake: Intake) -> list[Rows]:
    """JSON that maps each word to its vector, which as a table would lie on its side."""
    if not _WORD_TO_VECTOR.match(intake.beginning[:2000].decode(errors="ignore").lstrip("\ufeff")):
        return []
    with open_source(intake.source) as opened:
        values = json_document(decoded(opened, intake.encoding), MAX_DOCUMENT_CHARACTERS)
    with suppress(ValueError, TypeError, OverflowError):
        if (
            len(values) == 1
            and (matrix := np.array(list(values[0].values()), np.float32)).ndim == 2
        ):
            intake.expect(*matrix.shape)
            return [Rows([key.encode(errors="replace").decode() for key in values[0]], matrix)]
    return []


def _unpacking(table: Table) -> Unpacking:
    """A vector may share one cell, as in `cat "[0.1, 0.2]"`, or begin in its key's."""
    rows = table.sample[len(table.sample) // 2 :]
    for column in range(len(rows[0].cells) if rows else 0):
        cells = [row.cell(column) for row in rows]
        is_packed = all(map(_PACKED.fullmatch, cells)) and any("." in cell for cell in cells)
        if is_packed or all(isinstance(cell, Items) for cell in cells):
            return partial(_with_cell_split, column, len(_items(cells[0])))
    if table.separator == "," and all(_KEY_AND_NUMBER.fullmatch(row.cells[0]) for row in rows):
        return lambda row: Row(row.line, row.cell(0).rsplit(None, 1) + row.cells[1:])
    return lambda row: row


def _with_cell_split(column: int, dim: int, row: Row) -> Row:
    cell = row.cell(column)
    if isinstance(cell, Items) or _PACKED.fullmatch(cell):
        parts = _items(cell)
    else:  # the header's name for all of them
        parts = [f"v{n}" for n in range(dim)] if _NAME.fullmatch(cell) else [cell]
    return Row(row.line, row.cells[:column] + parts + row.cells[column + 1 :])


def _items(cell: str) -> list[str]:
    return cell.items if isinstance(cell, Items) else cell.strip("[]()").replace(",", " ").split()


def _refuse_decimal_commas(intake: Intake, table: Table, rows: list[Row], layout: Layout) -> None:
    cells = [[row.cell(column) for column in layout.values] for row in rows[layout.first :]]
    wholes = all(re.fullmatch(r"-?\d", cell) for row in cells for cell in row[::2])
    fractions = [cell for row in cells for cell in row[1::2]]
    is_split = wholes and all(map(str.isdecimal, fractions)) and any(len(f) > 3 for f in fractions)
    if table.separator == "," and is_split:
        raise WvtuiError(
            f"{intake.source} seems to have commas both between its numbers and inside them. "
            "Save it with decimal points, or with semicolons."
        )


def _body(table: Table, layout: Layout) -> Iterator[Row]:
    unpack, line = _unpacking(table), table.sample[layout.first].line
    heading = layout.header and layout.header.cells
    rows = (unpack(row) for row in table.rows() if row.line >= line and any(row.cells))
    return (row for row in rows if row.cells != heading)  # files joined by `cat` repeat it


def _count(intake: Intake) -> int:
    with (
        open_source(intake.source) as opened,
        tables.open_table(opened, _HINTS, intake.encoding) as table,
    ):
        sample = list(map(_unpacking(table), table.sample))
        layout = find_layout(sample, "", has_header=table.has_header, bare=True)
        return sum(1 for _ in _body(table, layout)) if layout else 0


def _blocks(intake: Intake, rows: Iterator[Row], layout: Layout) -> Iterator[Rows]:
    low, high = layout.values[0], layout.values[-1] + 1
    columns = [column - low for column in layout.values]
    while block := list(islice(rows, max(1, BLOCK_BYTES // 64 // layout.width))):
        intake.progress("reading", intake.opened.done())
        try:
            if any(len(row.cells) != layout.width for row in block):
                raise ValueError
            vectors = np.array([row.cells[low:high] for row in block], np.float64)[:, columns]
        except ValueError:
            vectors = np.array([_numbers(intake, row, layout) for row in block])
        keys = [] if layout.key is None else [row.cell(layout.key) for row in block]
        yield Rows(list(map(str, keys)), vectors.astype(np.float32))


def _numbers(intake: Intake, row: Row, layout: Layout) -> list[float]:
    """Slowly, with decimal commas, and with the place of any fault."""
    if any(row.cells[layout.width :]) or len(row.cells) <= layout.values[-1]:
        raise intake.bad_line(row.line, f"has {len(row.cells):,} cell(s), not {layout.width:,}")
    numbers = []
    for column in layout.values:
        if (value := number(cell := row.cells[column])) is None:
            raise intake.bad_line(row.line, f"has '{cell[:40]}' where a number is expected")
        numbers.append(value)
    return numbers
