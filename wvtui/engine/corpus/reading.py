"""A corpus's files as one sequence of documents, with their ids and fields."""

import re
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import NamedTuple

from wvtui.engine.common.display import named
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.progress import Progress
from wvtui.engine.corpus import readers
from wvtui.engine.corpus.files import CorpusFile
from wvtui.engine.corpus.readers.base import NAMED_FILES, Document, Pieces, ReadingLog
from wvtui.engine.corpus.readers.document_table import table_documents, table_hints
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.io import compression, tables
from wvtui.engine.io.compression import SUFFIXES
from wvtui.engine.io.decoding import Text, decoded, detect_encoding
from wvtui.engine.io.signatures import ZIP_MARKS, Unreadable, is_tar, refuse_known
from wvtui.engine.io.sources import Opened, Source, file_at, open_source, read_small, sources_in
from wvtui.engine.io.tables import table_in
from wvtui.engine.io.tables.rows import Hints, Row
from wvtui.engine.storage.vocabulary import fold

_SAMPLE_CHARACTERS = 1 << 16
_FEWEST_LINES = 10
_WIDTHS = range(40, 161)
_SENTENCE_END = re.compile(r"[.!?।۔]\W*$")
_INNER_SENTENCE_END = re.compile(r"\w[.!?।۔]\W* \w")

_SMALL_BYTES, _BATCH_BYTES, _BATCH_FILES = 1 << 16, 1 << 18, 1000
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


def read_documents(
    files: Sequence[CorpusFile], options: TextOptions, log: ReadingLog, progress: Progress
) -> Generator[Document, None, None]:
    """A document's text must be gone through before the next document is asked for."""
    entries = _entries(files, options, log)
    metadata = _Metadata(options, [e.name for e in entries]) if options.metadata else None
    reader = _Reader(options, log, progress, is_alone=len(entries) == 1)
    for entry, content, text in _small_texts(entries, options, log):
        documents = reader.documents(entry, content, text)
        if options.unit == "file":
            documents = _as_one(documents)
        prefix, row = f"{entry.name}:" if len(entries) > 1 else "", 0
        fields, file_id = metadata.of(entry.name) if metadata else ({}, "")
        try:
            for document in documents:
                if document.row:
                    document.skipped_rows, row = document.row - row - 1, document.row
                    document.id = document.id or f"{prefix}{row}"
                else:
                    document.id = file_id or entry.name
                document.name = entry.name
                if fields:
                    document.fields = {**fields, **document.fields}
                yield document
        except Unreadable as error:
            _skip(entry, error, log)
        finally:
            documents.close()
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


def _small_texts(
    entries: Iterable[_Entry], options: TextOptions, log: ReadingLog
) -> Iterator[tuple[_Entry, bytes | None, Text | None]]:
    """Each entry with its content if that is small, and its text if that is simply UTF-8.

    Small files are decoded in batches, since opening a stream and recognising an encoding takes
    twenty times as long as reading a page.
    """
    batch: list[tuple[_Entry, bytes]] = []
    size = 0
    for entry in entries:
        try:
            content = read_small(entry.source, _SMALL_BYTES)
        except Unreadable as error:
            _skip(entry, error, log)
            continue
        if content is not None:
            batch.append((entry, content))
            size += len(content)
        if content is None or size >= _BATCH_BYTES or len(batch) >= _BATCH_FILES:
            yield from _decoded_together(batch, options)
            batch, size = [], 0
        if content is None:
            yield entry, None, None
    yield from _decoded_together(batch, options)


def _decoded_together(
    batch: list[tuple[_Entry, bytes]], options: TextOptions
) -> Iterator[tuple[_Entry, bytes, Text | None]]:
    plain = [not content.startswith(_PACKED) and b"\0" not in content for _, content in batch]
    joined = b"".join(c + b"\n" for (_, c), is_plain in zip(batch, plain, strict=True) if is_plain)
    is_utf8 = len(batch) > 1 and (options.encoding or detect_encoding(joined)) == "utf-8"
    for (entry, content), is_plain in zip(batch, plain, strict=True):
        text = content.decode(errors="replace") if is_utf8 and is_plain else "\ufffd"
        yield entry, content, None if "\ufffd" in text else Text(entry.source, "utf-8", text)


class _Reader:
    def __init__(
        self, options: TextOptions, log: ReadingLog, progress: Progress, *, is_alone: bool
    ) -> None:
        self._options, self._log, self._progress = options, log, progress
        self._files, self._is_alone = 0, is_alone

    def documents(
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
        with open_source(entry.source, content) as opened, self._of_file(opened) as documents:
            for number, document in enumerate(documents):
                if not isinstance(document.text, str):
                    document.text = self._reported(document.text, entry, opened)
                elif not number % 256 or len(document.text) > _SMALL_BYTES:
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


class _Metadata:
    """The table of --metadata. It is joined on the column that names the most files."""

    def __init__(self, options: TextOptions, names: Sequence[str]) -> None:
        if not (path := file_at(options.metadata or "")):
            raise WvtuiError(f"There is no file '{options.metadata}' for --metadata.")
        with table_in(path, Hints()) as table:
            if not (header := table.first_full_row()):
                raise WvtuiError(f"{path} is empty.")
            rows = [row for row in table.body(header, is_header=True) if row.filled]
            is_named = options.id_field and not options.text_field
            self._id = (
                table.column(header, str(options.id_field), "--id-field") if is_named else None
            )
        self._path, self._header, self._notices = path, header, table.notices
        owners = _owners(names)
        joins = [_joined(rows, column, owners) for column in range(len(header.cells))]
        # A column of row numbers may fit files such as 1.txt by chance.
        self._key = max(
            range(len(joins)), key=lambda c: (len(joins[c]), bool(header.cell(c)), c == self._id)
        )
        self._rows = joins[self._key]
        if not self._rows:
            raise WvtuiError(
                f"No column of {path} names the corpus's files, such as '{''.join(names[:1])}'. "
                f"Its header is {header.shown()}."
            )
        for name, found in self._rows.items():
            if any(row.cells[1:] != found[0].cells[1:] for row in found):
                raise WvtuiError(
                    f"Lines {found[0].line} and {found[-1].line} of {path} are both about {name}. "
                    "Give each file one row."
                )
        used = {row.line for found in self._rows.values() for row in found}
        self._unused = [row.cell(self._key) for row in rows if row.line not in used]
        self._lacking = [name for name in names if name not in self._rows]

    def of(self, name: str) -> tuple[dict[str, str], str]:
        """A file's fields, and its id if a column gives one."""
        if name not in self._rows:
            return {}, ""
        row, apart = self._rows[name][0], (self._key, self._id)
        fields = {f: row.cell(c) for c, f in enumerate(self._header.cells) if f and c not in apart}
        return fields, "" if self._id is None else row.cell(self._id)

    def notices(self) -> list[str]:
        table, notices = self._path.name, list(self._notices)
        if self._lacking:
            lacking = named(self._lacking, NAMED_FILES)
            notices.append(f"{table} has no row for {lacking}, so no fields.")
        if self._unused:
            unused = named(self._unused, NAMED_FILES)
            notices.append(f"{table} has rows for files that are not there: {unused}.")
        return notices


def _owners(names: Sequence[str]) -> dict[str, str | None]:
    """The file that each way of naming one stands for, or None where several would fit."""
    owners: dict[str, str | None] = {}
    for name in names:
        parts = fold(name).split("/")
        unpacked = parts[-1].rpartition(".")[0] if parts[-1].endswith(SUFFIXES) else parts[-1]
        stems = {parts[-1], unpacked, unpacked.rpartition(".")[0] or unpacked}
        stems |= {stem.lstrip("0") for stem in stems if stem.isdecimal()}  # as a spreadsheet has it
        for key in {"/".join([*parts[n:-1], stem]) for n in range(len(parts)) for stem in stems}:
            owners[key] = None if key in owners else name
    return owners | {fold(name): name for name in names}


def _joined(rows: list[Row], column: int, owners: dict[str, str | None]) -> dict[str, list[Row]]:
    """A cell may hold a longer path than the file's name in the corpus."""
    found: dict[str, list[Row]] = {}
    for row in rows:
        key = fold(row.cell(column)).replace("\\", "/")
        while key and key not in owners:
            key = key.partition("/")[2]
        if owner := owners.get(key):
            found.setdefault(owner, []).append(row)
    return found
