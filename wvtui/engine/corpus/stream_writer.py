"""Reads a corpus into a stream's folder, with its documents."""

import shutil
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict, replace
from itertools import chain
from pathlib import Path

import numpy as np

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.limits import MAX_TOKEN_CHARACTERS
from wvtui.engine.common.progress import Progress
from wvtui.engine.corpus import documents, languages
from wvtui.engine.corpus.blocks import Block, blocks_of
from wvtui.engine.corpus.documents import Field, column_bytes, field_file, read_column
from wvtui.engine.corpus.encoder import Encoder
from wvtui.engine.corpus.files import CorpusFile
from wvtui.engine.corpus.kernels import SKIPPED
from wvtui.engine.corpus.readers.base import Document, ReadingLog
from wvtui.engine.corpus.reading import read_documents
from wvtui.engine.corpus.stream import finish_stream
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.corpus.tokenizer import GIVEN, LEMMA, VERSION
from wvtui.engine.io.decoding import first_bad_byte, misread_error, misread_utf8
from wvtui.engine.storage.arrays import ArrayWriter
from wvtui.engine.storage.records import Record

MAX_FIELDS = 200
MAX_VALUE_CHARACTERS = 1000
"""A column with longer values is another text, and no field."""

_REFUSED_UNSPACED_SHARE = 0.3
_MISREAD_OF_FOREIGN, _MISREAD_OF_ALL = 0.5, 0.002


def write_stream(
    folder: Path,
    files: Sequence[CorpusFile],
    options: TextOptions,
    content: str,
    notices: list[str],
    progress: Progress,
) -> None:
    try:
        _write(folder, files, options, content, notices, progress)
    except _LanguageFound as found:
        shutil.rmtree(folder / documents.FOLDER)
        notice = f"Took the language for '{found.language}'. --language names another."
        options = replace(options, language=found.language)
        _write(folder, files, options, content, [*notices, notice], progress)


def _write(
    folder: Path,
    files: Sequence[CorpusFile],
    options: TextOptions,
    content: str,
    notices: list[str],
    progress: Progress,
) -> None:
    encoder, log, is_given = Encoder(options), ReadingLog(options), False
    with ExitStack() as stack:
        ids = stack.enter_context(ArrayWriter(folder / "ids.npy", np.uint32))
        writer = _DocumentWriter(folder, stack)
        read = stack.enter_context(closing(read_documents(files, options, log, progress)))
        for block, block_ids, breaks in encoder.encode(blocks_of(read, options.unit)):
            is_given = is_given or GIVEN.encode() in block.text
            if not ids.rows and len(block_ids) and not options.language:
                if options.lemmas and LEMMA.encode() not in block.text:
                    raise _LanguageFound(
                        languages.language_for_lemmas(block.text.decode().replace(GIVEN, ""))
                    )
                if not is_given:  # early, since the clauses of a large text would fill the memory
                    _check_spacing(list(encoder.words), encoder.counts, options, is_final=False)
            ids.append(block_ids)
            writer.add(block, breaks)

    counts, words = encoder.counts, list(encoder.words)
    notices = notices + log.notices() + _check_encoding(encoder, log, options)
    del encoder
    if not is_given:
        notices += _check_spacing(words, counts, options, is_final=True)
    too_long, counts[SKIPPED] = int(counts[SKIPPED]), 0
    if _detects(options) and not options.keep_case and languages.is_turkic(words, counts):
        raise _LanguageFound("tr")
    notices += _check_lengths(too_long, int(counts.sum()))
    if not counts.any():
        others = " or the files after it" if len(files) > 1 else ""
        where = f"{files[0].label or files[0].path}{others}"
        raise WvtuiError(" ".join([f"There are no words in {where}.", *notices]))
    record, more = writer.finish(keep_whole=options.unit == "file" or bool(options.metadata))
    about = record | {
        "content": content,
        "tokenizer_version": VERSION,
        "options": options.values(),
        "encodings": sorted(log.encodings),
        "hard_wrapped": log.hard_wrapped,
        "notices": notices + more,
    }
    finish_stream(folder, words, counts, about, progress)


class _DocumentWriter:
    def __init__(self, stream_folder: Path, files: ExitStack) -> None:
        self._folder, self._files = stream_folder / documents.FOLDER, files
        self._folder.mkdir()
        self._ids = self._writer(self._folder / documents.IDS, np.uint8)
        self._line_numbers = self._writer(self._folder / documents.LINE_NUMBERS, np.int64)
        self._line_documents = self._writer(self._folder / documents.LINE_DOCUMENTS, np.int64)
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
            (self._folder / documents.IDS).unlink()
            (self._folder / documents.LINE_DOCUMENTS).unlink()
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

    def _add_fields(self, added: list[Document]) -> None:
        for name in dict.fromkeys(chain.from_iterable(document.fields for document in added)):
            if name not in self._fields and len(self._fields) < MAX_FIELDS:
                path = field_file(self._folder, len(self._fields))
                self._fields[name] = self._writer(path, np.uint8)
                self._fields[name].append(np.zeros(self._documents, np.uint8))
            self._has_too_many |= name not in self._fields
        for name, writer in self._fields.items():
            values = [document.fields.get(name, "") for document in added]
            if max(map(len, values)) > MAX_VALUE_CHARACTERS:
                self._too_long.add(name)
            if name not in self._too_long:
                writer.append(column_bytes(values))

    def _notices(self) -> list[str]:
        notices, ids = [], read_column(self._folder / documents.IDS)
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


class _LanguageFound(Exception):
    """The tokens so far have shown a language that has rules of its own."""

    def __init__(self, language: str) -> None:
        self.language = language


def _detects(options: TextOptions) -> bool:
    return options.tokenizer == "words" and not options.language


def _check_spacing(
    words: Sequence[str], counts: np.ndarray, options: TextOptions, *, is_final: bool
) -> list[str]:
    """Text without blanks is read again with segmentation or, if the options forbid, named."""
    if options.tokenizer == "words" and options.language in languages.UNSPACED:
        return []
    language, share = languages.unspaced_language(words, counts)
    if language and _detects(options):
        raise _LanguageFound(language)
    if not (language and is_final):
        return []
    notice = (
        f"{share:.0%} of the corpus lies in tokens as long as sentences, and needs segmentation "
        f"into words. --tokenizer words with --language {language} does that."
    )
    if share > _REFUSED_UNSPACED_SHARE:
        raise WvtuiError(notice)
    return [notice]


def _check_lengths(too_long: int, others: int) -> list[str]:
    if too_long > others:
        raise WvtuiError(
            f"Most of the corpus's tokens have over {MAX_TOKEN_CHARACTERS} characters. If its "
            "language has no blanks, segmentation needs its name, as in --language zh."
        )
    notice = f"Left out {too_long:,} token(s) of over {MAX_TOKEN_CHARACTERS} characters."
    return [notice] if too_long else []


def _check_encoding(encoder: Encoder, log: ReadingLog, options: TextOptions) -> list[str]:
    """UTF-8 that was misread, here or by whoever saved the file, shows in the words."""
    misread = misread_utf8(encoder.foreign_chunks, "cp1252")
    if not misread.count:
        return []
    example = misread.example.lstrip(GIVEN)
    is_usual = misread.share > _MISREAD_OF_FOREIGN
    if is_usual and misread.count > _MISREAD_OF_ALL * encoder.chunks_when_sampled:
        for source in log.guessed.get("cp1252", [])[:1]:
            if first_bad_byte(source, "utf-8"):
                raise misread_error(source, example)
        if not options.encoding:
            raise WvtuiError(
                f"The corpus has words such as '{example}'{log.place_of(example)}: it is "
                "UTF-8 that was once read as Windows-1252, and saved again. Get the original, or "
                "mend it with a tool such as ftfy. --encoding utf-8 takes it as it is."
            )
    return [f"{misread.count:,} word(s) look like misread UTF-8, such as '{example}'."]
