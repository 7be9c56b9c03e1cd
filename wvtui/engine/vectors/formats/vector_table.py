"""Vectors in a table, as pandas, R, spreadsheets and the Embedding Projector have them."""

import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path, PurePath

import numpy as np

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.io import tables
from wvtui.engine.io.decoding import decoded, detect_encoding
from wvtui.engine.io.sources import Opened, Source, open_source
from wvtui.engine.io.tables.json_records import MAX_DOCUMENT_CHARACTERS, is_json, json_document
from wvtui.engine.io.tables.rows import BLANKS, Hints, Items, Row, Table, number, title_notes
from wvtui.engine.storage.vocabulary import fold, to_bytes
from wvtui.engine.vectors.formats.key_files import KEY_HEADING, keyed
from wvtui.engine.vectors.formats.text import header_of
from wvtui.engine.vectors.reader import BLOCK_BYTES, Rows, VectorReader
from wvtui.engine.vectors.writer import VectorWriter, decimal_rows

_NUMBERED = re.compile(r"(\D*)(\d+)")
_NOT_FINITE = ("nan", "inf", "-inf", "na", "")

_HINTS = Hints(more_separators=BLANKS, longest_line=BLOCK_BYTES)
_DECIMAL = r"[-+]?\d*\.\d+(?:[eE][-+]?\d+)?"
_JSON_NUMBERS = re.compile(rf'[\[:,]\s*{_DECIMAL}\s*,\s*(?:"[^"\n]*"\s*:\s*)?{_DECIMAL}')
_WORD_TO_VECTOR = re.compile(r'\s*\{\s*"(?:[^"\\\n]|\\.)*"\s*:\s*\[\s*-?\d')
_PACKED = re.compile(r"[\[(]?\s*(?:[-+\d.eE]+(?:,\s*|\s+))+[-+\d.eE]+\s*[\])]?")
_NAME = re.compile(r"[^\W\d][\w .]*")
_KEY_AND_NUMBER = re.compile(rf".+[ \t]{_DECIMAL}")

_Unpacking = Callable[[Row], Row]

_UNFIT_FOR_CSV = re.compile(r"[\0-\x08\n-\x1f\ufeff\udc80-\udcff]|\A\s|\s\Z|\A\Z")
_FORMULA = re.compile(r"'*[=+@-]")
"""A key that has quotes before the sign gets one more too, so that each can be told again."""

# The Projector skips blank lines, which would shift every later label.
_UNFIT_FOR_PROJECTOR = re.compile(r"[\t\n\r]|\A[\s\ufeff]*\Z")


@dataclass(frozen=True)
class _Layout:
    first: int
    """The place, in the sample, of the first row of numbers."""
    header: Row | None
    width: int
    key: int | None
    values: list[int]
    notes: list[str]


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
            return _find_layout(rows, "", has_header=None, bare=False) is not None
        except WvtuiError:  # which reading it will name
            return True
    return False


def read(reader: VectorReader) -> Iterator[Rows]:
    if mapping := _word_to_vector(reader):
        yield from mapping
        return
    is_bare = reader.words is not None
    with tables.open_table(reader.opened, _HINTS, reader.encoding) as table:
        unpack, name = _unpacking(table), reader.source.name
        sample = list(map(unpack, table.sample))
        if any("..." in row.cells[2:-2] for row in sample):
            raise WvtuiError(
                f"{reader.source} has `...` in place of most numbers, as numpy prints long arrays. "
                "Save the vectors again, with a column for each dimension, or as Parquet."
            )
        layout = _find_layout(sample, name, has_header=table.has_header, bare=is_bare)
        if not layout:
            raise WvtuiError(f"{reader.source} holds no vectors: rows of a key and its numbers.")
        _refuse_decimal_commas(reader, table, sample, layout)
        promise = header_of(reader.beginning) if layout.first else None
        reader.expect(promise[0] if promise else 0, len(layout.values))
        titles = [row for row in sample[bool(promise) : layout.first] if row != layout.header]
        reader.notices += title_notes(name, titles) + layout.notes
        blocks = _blocks(reader, _body(table, layout), layout)
        if layout.header and layout.header.cells == _header_for(len(layout.values)):
            blocks = (replace(rows, words=list(map(_unescaped, rows.words))) for rows in blocks)
        if layout.key is None:
            yield from keyed(reader, (block.vectors for block in blocks), lambda: _count(reader))
        else:
            reader.refuse_words()
            yield from blocks
    reader.notices += table.notices
    if promise and promise[0] != reader.found:
        raise reader.miscounted(promise[0], reader.found)


def write_csv(writer: VectorWriter) -> None:
    escaped = 0
    with writer.file() as file:
        # Excel needs the mark to read UTF-8. pandas and R's readr drop it.
        file.write((",".join(_header_for(writer.model.dim)) + "\n").encode("utf-8-sig"))
        for words, vectors in writer.blocks(_UNFIT_FOR_CSV):
            keys = [f"'{word}" if _FORMULA.match(word) else word for word in words]
            escaped += sum(map(str.__ne__, keys, words))
            cells = (key.replace('"', '""').encode() for key in keys)
            rows = zip(cells, decimal_rows(vectors, b","), strict=True)
            file.write(b"".join(b'"%b",%b\n' % row for row in rows))
    if escaped:
        writer.notes.append(
            f"{escaped:,} key(s) that begin with =, +, - or @ have a ' before them, so that a "
            "spreadsheet does not run them as formulas. `wvtui import` takes it off."
        )


def write_projector(writer: VectorWriter) -> None:
    labels: list[bytes] = []
    with writer.file() as file:
        for words, vectors in writer.blocks(_UNFIT_FOR_PROJECTOR):
            file.write(b"".join(row + b"\n" for row in decimal_rows(vectors, b"\t")))
            labels.append(b"".join(to_bytes(word) + b"\n" for word in words))
    with writer.file(f"{PurePath(writer.name).stem}.metadata.tsv") as file:
        file.writelines(labels)  # a single column has no header


def _find_layout(
    rows: list[Row], name: str, *, has_header: bool | None, bare: bool
) -> _Layout | None:
    """`bare` says that the keys are in another file. None means that these are no vectors."""
    widths = Counter(len(row.cells) for row in rows[has_header or 0 :] if _has_numbers(row))
    if 2 * widths.total() < len(rows) - 2 or not widths:
        return None
    width = max(widths, key=lambda width: (widths[width], width))
    places = (p for p in range(has_header or 0, len(rows)) if _is_vector(rows[p], width))
    if (first := next((p for p in places if not _counts(rows[p], rows[p:])), None)) is None:
        return None
    header = rows[first - 1] if first and len(rows[first - 1].cells) >= width - 1 else None
    if header and header.filled < min(2, width - 1):
        header = None
    body = [row.cells for row in rows[first:] if len(row.cells) == width]
    columns = list(zip(*body, strict=True)) or [()] * width
    names = [""] * (width - len(header.cells)) + header.cells[:width] if header else [""] * width
    used = [column for column in range(width) if any(columns[column])]
    texts = [column for column in used if not _is_numeric(columns[column])]
    values = _dimensions([column for column in used if column not in texts], names)
    if not values:
        return None
    if not header and texts and texts[0] < values[-1]:  # an index stands before the keys
        values = [column for column in values if column > texts[0]]
    if len(used) == len(values) > 1 and _are_keys(columns[values[0]], columns[values[1]], bare):
        del values[0]
    for edge in (0, -1):
        while len(values) > 2 and not _NUMBERED.fullmatch(names[values[edge]]):
            if not _is_count_column(columns[values[edge]], columns[values[len(values) // 2]]):
                break
            del values[edge]
    aside = [column for column in used if column not in values]
    keys = [c for c in aside if c < values[0] or names[c]]
    key = _key_column(name, texts, keys if header else keys[-1:], names, bare)
    unused = [
        names[column] or f"number {column + 1}"
        for column in aside
        if column != key and (names[column] or not header) and "Unnamed" not in names[column]
    ]
    notes = [f"Left out the column(s) {', '.join(unused[:10])} of {name}."] if unused else []
    if (
        header
        and not has_header
        and key is not None
        and not KEY_HEADING.fullmatch(fold(names[key]) or "x")
    ):
        notes.append(f"Took line {header.line} of {name} for the header.")
    if header and key is not None and not names[key] and columns[key][0] in ("0", "1"):
        notes.append(f"The keys of {name} are its row numbers. --words FILE gives them names.")
    return _Layout(first, header, width, key, values, notes)


def _are_keys(first: tuple[str, ...], second: tuple[str, ...], bare: bool = False) -> bool:
    """Whether a first column of numbers names the rows, as a graph's nodes do."""
    if not all(map(str.isdecimal, first)) or 10 * len(set(first)) < 9 * len(first):
        return False
    counts = [int(cell[:20]) - int(first[0][:20]) for cell in first] == list(range(len(first)))
    has_fractions = not all(cell.lstrip("-").isdecimal() for cell in second)
    return (counts and len(first) > 2 and has_fractions) if bare else counts or has_fractions


def _is_count_column(cells: tuple[str, ...], inner: tuple[str, ...]) -> bool:
    """Whole numbers beside columns of fractions are an index, ids or counts."""
    are_whole = all(map(str.isdecimal, cells)) and len(set(cells)) > 2
    return are_whole and 2 * sum(cell.lstrip("-").isdecimal() for cell in inner) < len(inner)


def _key_column(
    name: str, texts: list[int], aside: list[int], names: list[str], bare: bool
) -> int | None:
    if bare and not texts:
        return None
    candidates = texts or [column for column in aside if names[column]] or aside
    named = [c for c in candidates if names[c] and KEY_HEADING.fullmatch(fold(names[c]))]
    named.sort(key=lambda column: not fold(names[column]).startswith(("wor", "token", "term")))
    if len(candidates) > 1 and not named and names[candidates[0]]:
        raise WvtuiError(
            f"Several columns of {name} could hold the keys: "
            f"{', '.join(names[c] for c in candidates[:10])}. Head the right one `word`."
        )
    return next(iter(named + candidates), None)


def _dimensions(numeric: list[int], names: list[str]) -> list[int]:
    """Where most are numbered, as in V1, V2, V3, another column is an index or a count."""
    stems = {c: match[1] for c in numeric if (match := _NUMBERED.fullmatch(names[c]))}
    if all(number(names[column]) is not None for column in numeric):
        return numeric
    stem, count = next(iter(Counter(stems.values()).most_common(1)), ("", 0))
    if count > 1 and 2 * count >= len(numeric):
        return [column for column in numeric if stems.get(column) == stem]
    return [column for column in numeric if names[column] or not any(names)] or numeric


def _counts(row: Row, rest: list[Row]) -> bool:
    """Whether a row is a header such as pandas's `,0,1,2`, above others."""
    cells = [value for value in map(number, row.cells) if value is not None]
    counts = any(cells == list(range(start, start + len(cells))) for start in (0, 1))
    if not counts or not any(_is_vector(other, len(row.cells)) for other in rest[1:]):
        return False
    labels = [cell for cell in row.cells if number(cell) is None]
    is_labelled = any(not cell or KEY_HEADING.fullmatch(fold(cell)) for cell in labels)
    is_whole = len(cells) > 1 and not _has_decimals(row)
    return is_labelled or (is_whole and any(map(_has_decimals, rest[1:])))


def _is_vector(row: Row, width: int) -> bool:
    """A faulty one counts too, so that it is reported, and not dropped as a title."""
    numbers = sum(number(cell) is not None for cell in row.cells)
    is_full = len(row.cells) == width and numbers and 2 * numbers >= width - 3
    return bool(is_full and (width < 3 or row.filled > 2)) or _has_decimals(row)


def _has_decimals(row: Row) -> bool:
    return (
        sum(not cell.lstrip("-").isdecimal() and number(cell) is not None for cell in row.cells) > 1
    )


def _has_numbers(row: Row) -> bool:
    return 2 * sum(number(cell) is not None for cell in row.cells) >= row.filled > 0


def _is_numeric(cells: tuple[str, ...]) -> bool:
    """Mostly so: a stray text among numbers is reported with its line."""
    numbers = sum(number(cell) is not None or cell.lower() in _NOT_FINITE for cell in cells)
    decimals = any(not cell.isdecimal() and number(cell) is not None for cell in cells)
    return numbers == len(cells) or (decimals and 3 * numbers >= 2 * len(cells))


def _word_to_vector(reader: VectorReader) -> list[Rows]:
    """JSON that maps each word to its vector, which as a table would lie on its side."""
    if not _WORD_TO_VECTOR.match(reader.beginning[:2000].decode(errors="ignore").lstrip("\ufeff")):
        return []
    with open_source(reader.source) as opened:
        values = json_document(decoded(opened, reader.encoding), MAX_DOCUMENT_CHARACTERS)
    with suppress(ValueError, TypeError, OverflowError):
        if (
            len(values) == 1
            and (matrix := np.array(list(values[0].values()), np.float32)).ndim == 2
        ):
            reader.expect(*matrix.shape)
            return [Rows([key.encode(errors="replace").decode() for key in values[0]], matrix)]
    return []


def _unpacking(table: Table) -> _Unpacking:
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


def _refuse_decimal_commas(
    reader: VectorReader, table: Table, rows: list[Row], layout: _Layout
) -> None:
    cells = [[row.cell(column) for column in layout.values] for row in rows[layout.first :]]
    wholes = all(re.fullmatch(r"-?\d", cell) for row in cells for cell in row[::2])
    fractions = [cell for row in cells for cell in row[1::2]]
    is_split = wholes and all(map(str.isdecimal, fractions)) and any(len(f) > 3 for f in fractions)
    if table.separator == "," and is_split:
        raise WvtuiError(
            f"{reader.source} seems to have commas both between its numbers and inside them. "
            "Save it with decimal points, or with semicolons."
        )


def _body(table: Table, layout: _Layout) -> Iterator[Row]:
    unpack, line = _unpacking(table), table.sample[layout.first].line
    heading = layout.header and layout.header.cells
    rows = (unpack(row) for row in table.rows() if row.line >= line and any(row.cells))
    return (row for row in rows if row.cells != heading)  # files joined by `cat` repeat it


def _count(reader: VectorReader) -> int:
    with (
        open_source(reader.source) as opened,
        tables.open_table(opened, _HINTS, reader.encoding) as table,
    ):
        sample = list(map(_unpacking(table), table.sample))
        layout = _find_layout(sample, "", has_header=table.has_header, bare=True)
        return sum(1 for _ in _body(table, layout)) if layout else 0


def _blocks(reader: VectorReader, rows: Iterator[Row], layout: _Layout) -> Iterator[Rows]:
    low, high = layout.values[0], layout.values[-1] + 1
    columns = [column - low for column in layout.values]
    while block := list(islice(rows, max(1, BLOCK_BYTES // 64 // layout.width))):
        reader.progress("reading", reader.opened.done())
        try:
            if any(len(row.cells) != layout.width for row in block):
                raise ValueError
            vectors = np.array([row.cells[low:high] for row in block], np.float64)[:, columns]
        except ValueError:
            vectors = np.array([_numbers(reader, row, layout) for row in block])
        keys = [] if layout.key is None else [row.cell(layout.key) for row in block]
        yield Rows(list(map(str, keys)), vectors.astype(np.float32))


def _numbers(reader: VectorReader, row: Row, layout: _Layout) -> list[float]:
    """Slowly, with decimal commas, and with the place of any fault."""
    if any(row.cells[layout.width :]) or len(row.cells) <= layout.values[-1]:
        raise reader.bad_line(row.line, f"has {len(row.cells):,} cell(s), not {layout.width:,}")
    numbers = []
    for column in layout.values:
        if (value := number(cell := row.cells[column])) is None:
            raise reader.bad_line(row.line, f"has '{cell[:40]}' where a number is expected")
        numbers.append(value)
    return numbers


def _header_for(dim: int) -> list[str]:
    return ["word", *(f"dim_{number}" for number in range(1, dim + 1))]


def _unescaped(key: str) -> str:
    return key.removeprefix("'") if _FORMULA.match(key) else key
