"""Stores a stream's documents while its text is read: their ids, their fields and their lines."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict, replace
from itertools import chain, groupby
from pathlib import Path

import numpy as np

from wvtui.engine.corpus import documents
from wvtui.engine.corpus.blocks import Block
from wvtui.engine.corpus.documents import Field, column_bytes, field_file
from wvtui.engine.corpus.readers.base import Document, RowRun
from wvtui.engine.corpus.string_table import Spans, StringTable
from wvtui.engine.jobs.workers import Workers
from wvtui.engine.storage.arrays import ArrayWriter, map_array
from wvtui.engine.storage.records import Record

MAX_FIELDS = 200
MAX_VALUE_CHARACTERS = 1000
"""A column with longer values is another text, and no field."""

_BLOCK = 1 << 20
_COLUMNS_AT_ONCE = 4
_SWAPPED = bytes.maketrans(b"\0\n", b"\n\0")


class DocumentWriter:
    def __init__(self, stream_folder: Path, files: ExitStack) -> None:
        self._folder, self._files = stream_folder / documents.FOLDER, files
        self._folder.mkdir()
        self._ids = self._writer(self._folder / documents.IDS, np.uint8)
        self._line_numbers = self._writer(self._folder / documents.LINE_NUMBERS, np.int64)
        self._line_documents = self._writer(self._folder / documents.LINE_DOCUMENTS, np.int64)
        self._fields: dict[str, ArrayWriter] = {}
        self._too_long: set[str] = set()
        self._has_too_many = self._begins_with_row = False
        self._documents = self._begun = self._numbered = 0
        self._starts = np.zeros(0, np.int64)
        """The lines of a run's rows that begin in later blocks."""

    def store(self, block: Block) -> Block:
        """Returns the block with only its documents' starts, so that their fields can be freed."""
        if not block.documents:
            return block
        for run in _runs(block.documents):
            self._add_run(run)
        return replace(block, documents=[], starts=_starts(block))

    def add_lines(self, block: Block, breaks: np.ndarray) -> None:
        """Of a stored block. `breaks` tells for each newline whether a unit ended there."""
        ends = np.flatnonzero(breaks)
        # Lines are numbered as in the file, empty ones too. Paragraphs are just counted.
        numbers = np.arange(len(ends)) if block.by_paragraph else ends
        self._line_numbers.append(self._numbered + numbers + 1)
        self._numbered += len(ends if block.by_paragraph else breaks)
        starts = np.append(self._starts, np.asarray(block.starts, np.int64))
        self._line_documents.append(self._begun + np.searchsorted(starts, ends, side="right") - 1)
        self._starts = starts[starts > len(breaks)] - len(breaks)
        self._begun += len(starts) - len(self._starts)

    def finish(self, workers: Workers, *, keep_whole: bool) -> tuple[Record, list[str]]:
        """Once the files are closed: the stream's record of its documents, and notices.

        Unless it is to be kept whole, a corpus of one text has its lines for documents.
        """
        if self._documents == 1 and not (keep_whole or self._begins_with_row):
            (self._folder / documents.IDS).unlink()
            (self._folder / documents.LINE_DOCUMENTS).unlink()
            return {"documents": self._numbered, "fields": []}, []
        fields: list[Record] = []
        kept = (n for n, name in enumerate(self._fields) if name not in self._too_long)
        paths = [self._folder / documents.IDS, *(field_file(self._folder, n) for n in kept)]
        ids, *found = workers.map(_distinct, paths, ahead=_COLUMNS_AT_ONCE)
        for number, name in enumerate(self._fields):
            path = field_file(self._folder, number)
            if name in self._too_long:
                path.unlink()
            else:
                fields.append(asdict(Field(name, found[len(fields)])))
                path.rename(field_file(self._folder, len(fields) - 1))
        return {"documents": self._documents, "fields": fields}, self._notices(ids)

    def _add_run(self, run: RowRun) -> None:
        self._begins_with_row |= bool(run.row)
        self._ids.append(np.frombuffer(run.ids or _numbers(run), np.uint8))
        for name in run.columns:
            if name not in self._fields and len(self._fields) < MAX_FIELDS:
                path = field_file(self._folder, len(self._fields))
                self._fields[name] = self._writer(path, np.uint8)
                self._fields[name].append(np.zeros(self._documents, np.uint8))
            self._has_too_many |= name not in self._fields
        for name, writer in self._fields.items():
            values = np.frombuffer(run.columns.get(name) or bytes(run.count), np.uint8)
            if name in self._too_long or _has_long_value(values):
                self._too_long.add(name)
            else:
                writer.append(values)
        self._documents += run.count

    def _notices(self, distinct_ids: int) -> list[str]:
        notices = []
        if repeated := self._documents - distinct_ids:
            notices.append(f"{repeated:,} document(s) have the same id as an earlier one.")
        if self._too_long:
            notices.append(
                f"Not kept as fields, since they have values of over {MAX_VALUE_CHARACTERS:,} "
                f"characters: {', '.join(sorted(self._too_long))}."
            )
        if self._has_too_many:
            notices.append(f"Only the first {MAX_FIELDS} columns were kept as fields.")
        return notices

    def _writer(self, path: Path, dtype: type) -> ArrayWriter:
        return self._files.enter_context(ArrayWriter(path, dtype))


def _starts(block: Block) -> np.ndarray:
    """The line of each document, where a run stands for many."""
    counts = np.array([d.count if isinstance(d, RowRun) else 1 for d in block.documents])
    before = counts.cumsum() - counts
    return np.repeat(np.asarray(block.starts) - before, counts) + np.arange(counts.sum())


def _runs(added: list[Document]) -> Iterator[RowRun]:
    """Single documents are stored by column too."""
    for kind, alike in groupby(added, type):
        if kind is RowRun:
            yield from (run for run in alike if isinstance(run, RowRun))
            continue
        group = list(alike)
        names = dict.fromkeys(chain.from_iterable(document.fields for document in group))
        columns = {n: column_bytes([d.fields.get(n, "") for d in group]).tobytes() for n in names}
        ids = column_bytes([document.id for document in group]).tobytes()
        yield RowRun("", group[0].row, count=len(group), ids=ids, columns=columns)


def _numbers(run: RowRun) -> bytes:
    pattern = run.id.encode(errors="surrogatepass").replace(b"%", b"%%") + b"%d\0"
    return pattern * run.count % tuple(range(run.row, run.row + run.count))


def _has_long_value(column: np.ndarray) -> bool:
    def is_long(values: np.ndarray) -> bool:
        lengths = np.diff(np.flatnonzero(values == 0), prepend=-1) - 1
        return bool(lengths.max() > MAX_VALUE_CHARACTERS)

    # UTF-8's continuation bytes are no characters.
    return is_long(column) and is_long(column[column & 0xC0 != 0x80])


def _distinct(path: Path) -> int:
    """How many values a stored column has, besides the empty one."""
    hashes = []
    for values in _values(path):  # mostly, either many repeat, or none does
        hashes.append(values.hashes())
        if _has_repeats(hashes[-1]):
            break
    else:
        if not _has_repeats(every := np.concatenate([np.zeros(0, np.uint64), *hashes])):
            return len(every)
    table = StringTable()
    for values in _values(path):
        table.add(values)
    return len(table)


def _has_repeats(hashes: np.ndarray) -> bool:
    hashes.sort()
    return bool((hashes[1:] == hashes[:-1]).any())


def _values(path: Path) -> Iterator[Spans]:
    """Those that are not empty. A newline in one becomes a NUL, which none holds."""
    column, rest = map_array(path), b""
    for first in range(0, len(column), _BLOCK):
        values, _, rest = (rest + column[first : first + _BLOCK].tobytes()).rpartition(b"\0")
        text, begins, ends = Spans.of_lines(values.translate(_SWAPPED) + b"\n")
        yield Spans(text, begins[ends > begins], ends[ends > begins])
