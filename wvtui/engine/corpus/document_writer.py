"""Stores a stream's documents while its text is read."""

from contextlib import ExitStack
from dataclasses import asdict
from itertools import chain
from pathlib import Path

import numpy as np

from wvtui.engine.corpus import documents as stored
from wvtui.engine.corpus.blocks import Block
from wvtui.engine.corpus.documents import Field, column_bytes, field_file, read_column
from wvtui.engine.corpus.readers.document import Document
from wvtui.engine.workspace.arrays import ArrayWriter
from wvtui.engine.workspace.records import Record

MAX_FIELDS = 200
MAX_VALUE_CHARACTERS = 1000
"""A column with longer values is another text, and no field."""


class DocumentWriter:
    def __init__(self, stream_folder: Path, files: ExitStack) -> None:
        self._folder, self._files = stream_folder / stored.FOLDER, files
        self._folder.mkdir()
        self._ids = self._writer(self._folder / stored.IDS, np.uint8)
        self._line_numbers = self._writer(self._folder / stored.LINE_NUMBERS, np.int64)
        self._line_documents = self._writer(self._folder / stored.LINE_DOCUMENTS, np.int64)
        self._fields: dict[str, ArrayWriter] = {}
        self._too_long: set[str] = set()
        self._has_too_many = self._begins_with_row = False
        self._documents = self._numbered = 0

    def add(self, block: Block, breaks: np.ndarray) -> None:
        """`breaks` tells for each newline of the block whether a unit ended there."""
        ends = np.flatnonzero(breaks)
        # Lines are numbered as in the file, empty ones too. Paragraphs are just counted.
        numbers = np.arange(len(ends)) if block.by_paragraph else ends
        self._line_numbers.append(self._numbered + numbers + 1)
        self._numbered += len(ends if block.by_paragraph else breaks)
        begun = np.searchsorted(block.starts, ends, side="right") if block.starts else 0 * ends
        self._line_documents.append(self._documents + begun - 1)
        if block.documents:
            self._begins_with_row |= bool(block.documents[0].row)
            self._ids.append(column_bytes([document.id for document in block.documents]))
            self._add_fields(block.documents)
            self._documents += len(block.documents)

    def finish(self, *, keep_whole: bool) -> tuple[Record, list[str]]:
        """Once the files are closed: the stream's record of its documents, and notices.

        Unless it is to be kept whole, a corpus of one text has its lines for documents.
        """
        if self._documents == 1 and not (keep_whole or self._begins_with_row):
            (self._folder / stored.IDS).unlink()
            (self._folder / stored.LINE_DOCUMENTS).unlink()
            return {"documents": self._numbered, "fields": []}, []
        fields: list[Record] = []
        for number, name in enumerate(self._fields):
            path = field_file(self._folder, number)
            if name in self._too_long:
                path.unlink()
            else:
                fields.append(asdict(Field(name, len(set(read_column(path)) - {""}))))
                path.rename(field_file(self._folder, len(fields) - 1))
        return {"documents": self._documents, "fields": fields}, self._notices()

    def _add_fields(self, documents: list[Document]) -> None:
        for name in dict.fromkeys(chain.from_iterable(d.fields for d in documents)):
            if name not in self._fields and len(self._fields) < MAX_FIELDS:
                path = field_file(self._folder, len(self._fields))
                self._fields[name] = self._writer(path, np.uint8)
                self._fields[name].append(np.zeros(self._documents, np.uint8))
            self._has_too_many |= name not in self._fields
        for name, writer in self._fields.items():
            values = [document.fields.get(name, "") for document in documents]
            if max(map(len, values)) > MAX_VALUE_CHARACTERS:
                self._too_long.add(name)
            if name not in self._too_long:
                writer.append(column_bytes(values))

    def _notices(self) -> list[str]:
        notices, ids = [], read_column(self._folder / stored.IDS)
        if repeated := len(ids) - len(set(ids)):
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
