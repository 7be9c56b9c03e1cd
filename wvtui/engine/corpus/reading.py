"""A corpus's files as one sequence of documents, with their ids and fields."""

import re
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import pairwise
from typing import NamedTuple

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.progress import Progress, silent
from wvtui.engine.corpus import readers
from wvtui.engine.corpus.files import CorpusFile
from wvtui.engine.corpus.metadata import Metadata
from wvtui.engine.corpus.readers import document_table
from wvtui.engine.corpus.readers.base import Document, Pieces, ReadingLog, RowRun
from wvtui.engine.corpus.readers.document_table import table_documents, table_hints
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.io import compression, tables
from wvtui.engine.io.decoding import Text, decoded, detect_encoding
from wvtui.engine.io.signatures import ZIP_MARKS, Unreadable, is_tar, refuse_known
from wvtui.engine.io.sources import Opened, Source, open_source, read_small, sources_in
from wvtui.engine.jobs.workers import Workers

_SAMPLE_CHARACTERS = 1 << 16
_FEWEST_LINES = 10
_WIDTHS = range(40, 161)
_SENTENCE_END = re.compile(r"[.!?।۔]\W*$")
_INNER_SENTENCE_END = re.compile(r"\w[.!?।۔]\W* \w")

_SMALL_BYTES, _BATCH_BYTES, _BATCH_FILES = 1 << 16, 1 << 18, 1000
_WHOLE_BYTES, _UNPACKED_BYTES = 1 << 22, 1 << 24
"""Up to these sizes, a worker reads a file whole. Larger ones are read piece by piece."""
_DOCUMENT_BYTES = 300
_ASIDE = re.compile(r"(readme|licen[cs]e|citation)(\.(md|txt|rst|cff))?$", re.IGNORECASE)
_PACKED = (*compression.MARKS, *ZIP_MARKS)


class _Entry(NamedTuple):
    """A file, or a member of an archive."""

    source: Source
    name: str
    is_required: bool
    """A file that the user named must be readable. One in a folder or an archive is skipped."""
    start: float
    share: float
    """Where it lies in the corpus, for the progress."""


_Files = list[tuple[_Entry, bytes | None]]
"""Each with its content as it is stored, unless that is large."""


class _Batch(NamedTuple):
    files: _Files
    skipped: list[tuple[_Entry, Unreadable]]
    """Those among them that cannot even be opened."""


class _Read(NamedTuple):
    """A batch that a worker has read."""

    documents: list[list[Document]]
    """Of each file."""
    log: ReadingLog
    checked_before: int


def read_documents(
    files: Sequence[CorpusFile],
    options: TextOptions,
    log: ReadingLog,
    progress: Progress,
    workers: Workers | None = None,
) -> Generator[Document, None, None]:
    """A document's text must be gone through before the next document is asked for.

    Workers read files ahead, and give the regular rows of a large table as a `RowRun`.
    """
    entries = _entries(files, options, log)
    metadata = Metadata(options, [e.name for e in entries]) if options.metadata else None
    reader = _Reader(options, log, progress, workers, is_alone=len(entries) == 1)
    batches = _batches(entries)
    for batch, read in _read_ahead(batches, options, log, workers if len(entries) > 1 else None):
        for entry, error in batch.skipped:
            _skip(entry, error, log)
        found: Iterable[Iterable[Document]] = read.documents if read else reader.of_batch(batch)
        if read:
            progress("reading", batch.files[0][0].start)
            log.extend(read.log, checked_before=read.checked_before)
        for (entry, _), documents in zip(batch.files, found, strict=True):
            fields, file_id = metadata.of(entry.name) if metadata else ({}, "")
            prefix, row = f"{entry.name}:" if len(entries) > 1 else "", 0
            for document in documents:
                if isinstance(document, RowRun):
                    document.id, row = prefix, row + document.count
                elif document.row:
                    document.skipped_rows, row = document.row - row - 1, document.row
                    document.id = document.id or f"{prefix}{row}"
                else:
                    document.id = file_id or entry.name
                document.name = entry.name
                if fields:
                    document.fields = {**fields, **document.fields}
                yield document
    log.remarks += metadata.notices() if metadata else []


def _is_hard_wrapped(text: str) -> bool:
    """Whether lines end where the next word would not fit, and sentences end elsewhere."""
    lines = [line.rstrip() for line in text[-_SAMPLE_CHARACTERS:].split("\n")]
    pairs = [(line, following) for line, following in pairwise(lines) if line and following]
    if len(pairs) < _FEWEST_LINES:
        return False
    width = sorted(map(len, lines))[len(lines) * 19 // 20]
    if width not in _WIDTHS:
        return False
    # Text that was wrapped by hand is ragged, so nearly full counts as full.
    broken_off = sum(
        len(line) + len(following.split()[0]) >= 0.85 * width
        and not _SENTENCE_END.search(line[-8:])
        for line, following in pairs
    )
    # Tokenised sentences of one length end in no full stop either, but hold none.
    inner_ends = sum(bool(_INNER_SENTENCE_END.search(line[:width])) for line, _ in pairs)
    return broken_off > len(pairs) / 2 and inner_ends > len(pairs) / 10


def _entries(files: Sequence[CorpusFile], options: TextOptions, log: ReadingLog) -> list[_Entry]:
    sizes = [file.path.stat().st_size if file.is_file else 0 for file in files]
    entries, before, total = [], 0, sum(sizes) or 1
    for file, size in zip(files, sizes, strict=True):
        if not file.is_file:
            kind = "a link to nowhere" if file.path.is_symlink() else "a device or a pipe"
            log.skipped[kind].append(file.name)
        elif not file.is_metadata(options.metadata):
            is_archive = size > _SMALL_BYTES or _may_be_archive(file)
            whole = Source(file.path, label=file.label)
            sources = sources_in(file.path, file.label) if is_archive else [whole]
            share = size / total / (len(sources) or 1)
            for number, source in enumerate(sources):
                name = source.member or file.label or file.name
                if source.member and len(files) > 1:
                    name = f"{file.name}/{name}"
                is_required = file.named and len(sources) == 1
                entries.append(
                    _Entry(source, name, is_required, before / total + number * share, share)
                )
        before += size
    return entries


def _may_be_archive(file: CorpusFile) -> bool:
    with open(file.path, "rb", buffering=0) as opened:  # noqa: PTH123 (once for every file)
        return (beginning := opened.read(512)).startswith(_PACKED) or is_tar(beginning)


def _batches(entries: Iterable[_Entry]) -> Iterator[_Batch]:
    """Small files together, and each other file by itself.

    Small files are decoded in batches, since opening a stream and recognising an encoding takes
    twenty times as long as reading a page.
    """
    batch, size = _Batch([], []), 0
    for entry in entries:
        try:
            content = read_small(entry.source, _SMALL_BYTES)
        except Unreadable as error:
            batch.skipped.append((entry, error))
            continue
        if content is not None:
            batch.files.append((entry, content))
            size += len(content)
        if content is None or size >= _BATCH_BYTES or len(batch.files) >= _BATCH_FILES:
            yield batch
            batch, size = _Batch([], []), 0
        if content is None:
            yield _Batch([(entry, None)], [])
    yield batch


def _read_ahead(
    batches: Iterable[_Batch], options: TextOptions, log: ReadingLog, workers: Workers | None
) -> Iterator[tuple[_Batch, _Read | None]]:
    """Each batch with its documents, or with None if it is left to the caller."""
    if not workers or workers.count == 1:
        return ((batch, None) for batch in batches)

    def loaded(batch: _Batch) -> _Batch:
        """Not by a worker, so that a tar is read in one pass."""
        files = [
            (e, read_small(e.source, _WHOLE_BYTES) if c is None else c) for e, c in batch.files
        ]
        return _Batch(files, batch.skipped)

    def read(batch: _Batch) -> tuple[_Batch, _Read | None]:
        if not batch.files or batch.files[0][1] is None:
            return batch, None
        return batch, workers.in_process(_read_whole, batch.files, options, list(log.wrapped))

    return workers.map(read, map(loaded, batches))


def _read_whole(files: _Files, options: TextOptions, wrapped: list[bool]) -> _Read | None:
    """None if they unpack to too much, or have a fault. The caller then meets it in its turn."""
    log, found, size = ReadingLog(options, wrapped), [], 0
    reader = _Reader(options, log, silent, Workers(1), is_alone=False)
    try:
        for documents in reader.of_batch(_Batch(files, [])):
            found.append(kept := list[Document]())
            for document in documents:
                kept.append(document)
                size += _DOCUMENT_BYTES + sum(map(len, document.fields.values()))
                if isinstance(document, RowRun):
                    size += len(document.lines) + sum(map(len, document.columns.values()))
                elif isinstance(document.text, str):
                    size += len(document.text)
                else:
                    pieces, document.text = document.text, (taken := list[str | bytes]())
                    for piece in pieces:
                        taken.append(piece)
                        if (size := size + len(piece)) > _UNPACKED_BYTES:
                            break
                if size > _UNPACKED_BYTES:
                    return None
    except WvtuiError:
        return None
    return _Read(found, log, len(wrapped))


def _decoded_together(
    files: _Files, options: TextOptions
) -> Iterator[tuple[_Entry, bytes | None, Text | None]]:
    """Each entry with its content, and with its text if that is simply UTF-8."""
    if len(files) == 1:
        yield *files[0], None
        return
    batch = [(entry, content or b"") for entry, content in files]
    plain = [not content.startswith(_PACKED) and b"\0" not in content for _, content in batch]
    joined = b"".join(c + b"\n" for (_, c), is_plain in zip(batch, plain, strict=True) if is_plain)
    is_utf8 = bool(batch) and (options.encoding or detect_encoding(joined)) == "utf-8"
    for (entry, content), is_plain in zip(batch, plain, strict=True):
        text = content.decode(errors="replace") if is_utf8 and is_plain else "\ufffd"
        yield entry, content, None if "\ufffd" in text else Text(entry.source, "utf-8", text)


class _Reader:
    def __init__(
        self,
        options: TextOptions,
        log: ReadingLog,
        progress: Progress,
        workers: Workers | None,
        *,
        is_alone: bool,
    ) -> None:
        self._options, self._log, self._progress = options, log, progress
        self._files, self._workers, self._is_alone = 0, workers, is_alone

    def of_batch(self, batch: _Batch) -> Iterator[Iterable[Document]]:
        """Each file's documents."""
        for entry, content, text in _decoded_together(batch.files, self._options):
            with closing(self._unless_skipped(entry, content, text)) as documents:
                yield documents

    def _unless_skipped(
        self, entry: _Entry, content: bytes | None, text: Text | None
    ) -> Generator[Document, None, None]:
        documents = self._documents(entry, content, text)
        try:
            yield from _as_one(documents) if self._options.unit == "file" else documents
        except Unreadable as error:
            _skip(entry, error, self._log)

    def _documents(
        self, entry: _Entry, content: bytes | None, text: Text | None
    ) -> Generator[Document, None, None]:
        self._files += 1
        if self._options.text_field and not entry.is_required and _ASIDE.match(entry.source.name):
            raise Unreadable(entry.source, "no table", "")
        if not text or self._files % 256 == 1:
            self._progress("reading", entry.start)
        if text:
            refuse_known(entry.source, content or b"")
            yield from self._of_text(text)
            return
        share = self._workers.map if self._workers and self._workers.count > 1 else None
        with (
            open_source(entry.source, content, share) as opened,
            self._of_file(opened) as documents,
        ):
            for number, document in enumerate(documents):
                if not isinstance(document.text, str):
                    document.text = self._reported(document.text, entry, opened)
                elif (
                    not number % 256
                    or len(document.text) > _SMALL_BYTES
                    or isinstance(document, RowRun)
                ):
                    self._progress("reading", entry.start + entry.share * opened.done())
                yield document

    @contextmanager
    def _of_file(self, opened: Opened) -> Iterator[Iterable[Document]]:
        if tables.is_binary_table(opened.beginning):
            with tables.open_table(opened, table_hints(self._options)) as table:
                yield table_documents(table, self._options, self._log)
        else:
            yield self._of_text(decoded(opened, self._options.encoding))

    def _of_text(self, text: Text) -> Iterator[Document]:
        name = readers.reader_for(text, self._options, is_alone=self._is_alone)
        if name == "text" and self._log.checks_wrapping:
            self._log.wrapped.append(_is_hard_wrapped(text.beginning))
        try:
            if name == "table":
                yield from document_table.read(text, self._options, self._log, self._workers)
            else:
                yield from readers.READERS[name].read(text, self._options, self._log)
        finally:
            self._log.note(text, name)

    def _reported(self, pieces: Pieces, entry: _Entry, opened: Opened) -> Pieces:
        for piece in pieces:
            self._progress("reading", entry.start + entry.share * opened.done())
            yield piece


def _as_one(documents: Generator[Document, None, None]) -> Generator[Document, None, None]:
    """All of a file's documents as one text."""

    def pieces(first: Document) -> Pieces:
        document: Document | None = first
        while document:
            yield from [document.text] if isinstance(document.text, str) else document.text
            yield " "
            document = next(documents, None)

    try:
        if first := next(documents, None):
            yield Document(pieces(first))
    finally:
        documents.close()


def _skip(entry: _Entry, error: Unreadable, log: ReadingLog) -> None:
    if entry.is_required:
        raise WvtuiError(str(error)) from error
    log.skipped[error.kind].append(entry.name)
