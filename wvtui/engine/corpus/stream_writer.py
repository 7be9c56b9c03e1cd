"""Reads a corpus into a stream's folder, with its documents."""

import shutil
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.limits import MAX_TOKEN_CHARACTERS
from wvtui.engine.common.progress import Progress
from wvtui.engine.corpus import documents, languages
from wvtui.engine.corpus.blocks import Block, blocks_of
from wvtui.engine.corpus.document_writer import DocumentWriter
from wvtui.engine.corpus.encoder import Encoder
from wvtui.engine.corpus.files import CorpusFile
from wvtui.engine.corpus.kernels import SKIPPED
from wvtui.engine.corpus.ranking import rank_words
from wvtui.engine.corpus.readers.base import ReadingLog
from wvtui.engine.corpus.reading import read_documents
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.corpus.tokenizer import GIVEN, LEMMA, VERSION
from wvtui.engine.corpus.word_lines import WordLines
from wvtui.engine.io.decoding import first_bad_byte, misread_error, misread_utf8
from wvtui.engine.jobs.workers import Workers
from wvtui.engine.storage.arrays import ArrayWriter
from wvtui.engine.storage.records import Record, write_record

_WORKERS_FOR_A_READER, _BLOCKS_AHEAD = 4, 16
"""With this many workers, one does nothing but read, unpack and decode."""
_REFUSED_UNSPACED_SHARE = 0.3
_MISREAD_OF_FOREIGN, _MISREAD_OF_ALL = 0.5, 0.002


def write_stream(
    folder: Path,
    files: Sequence[CorpusFile],
    options: TextOptions,
    content: Callable[[], Record],
    notices: list[str],
    progress: Progress,
    workers: Workers,
) -> None:
    """`content` gives the files' digests, which are only needed at the end."""
    try:
        _write(folder, files, options, content, notices, progress, workers)
    except _LanguageFound as found:
        shutil.rmtree(folder / documents.FOLDER)
        notice = f"Detected the language '{found.language}'. If that is wrong, set --language."
        options = replace(options, language=found.language)
        _write(folder, files, options, content, [*notices, notice], progress, workers)


def _write(
    folder: Path,
    files: Sequence[CorpusFile],
    options: TextOptions,
    content: Callable[[], Record],
    notices: list[str],
    progress: Progress,
    workers: Workers,
) -> None:
    encoder, log, is_given = Encoder(options, workers), ReadingLog(options), False
    with ExitStack() as stack:
        ids = stack.enter_context(ArrayWriter(folder / "ids.npy", np.uint32))
        writer = DocumentWriter(folder, stack)
        blocks = stack.enter_context(
            closing(_blocks(files, options, log, writer, progress, workers))
        )
        for block, block_ids, breaks in encoder.encode(blocks):
            is_given = is_given or GIVEN.encode() in block.text
            if not ids.rows and len(block_ids) and not options.language:
                if options.lemmas and LEMMA.encode() not in block.text:
                    raise _LanguageFound(
                        languages.language_for_lemmas(block.text.decode().replace(GIVEN, ""))
                    )
                if not is_given:  # early, since the clauses of a large text would fill the memory
                    _check_spacing(encoder.words(), encoder.counts, options, is_final=False)
            ids.append(block_ids)
            writer.add_lines(writer.store(block), breaks)

    counts, words = encoder.counts, encoder.words()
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
    keep_whole = options.unit == "file" or bool(options.metadata)
    described = workers.submit(partial(writer.finish, workers, keep_whole=keep_whole))
    totals = rank_words(folder, words, counts, progress, workers)
    record, more = workers.result(described)
    about = record | {
        **content(),
        "tokenizer_version": VERSION,
        "options": options.values(),
        "encodings": sorted(log.encodings),
        "hard_wrapped": log.hard_wrapped,
        "notices": notices + more,
    }
    write_record(folder / "stream.json", about | totals)


def _blocks(
    files: Sequence[CorpusFile],
    options: TextOptions,
    log: ReadingLog,
    writer: DocumentWriter,
    progress: Progress,
    workers: Workers,
) -> Generator[Block, None, None]:
    def read(report: Progress, shared: Workers | None) -> Generator[Block, None, None]:
        with closing(read_documents(files, options, log, report, shared)) as found:
            blocks = blocks_of(found, options.unit)
            yield from map(writer.store, blocks) if shared else blocks

    if options.max_tokens:  # what lies beyond the last token must leave no notice or document
        return read(progress, None)
    if workers.count < _WORKERS_FOR_A_READER:
        return read(progress, workers)
    return workers.prefetched(lambda report: read(report, workers), progress, _BLOCKS_AHEAD)


class _LanguageFound(Exception):
    """The tokens so far have shown a language that has rules of its own."""

    def __init__(self, language: str) -> None:
        self.language = language


def _detects(options: TextOptions) -> bool:
    return options.tokenizer == "words" and not options.language


def _check_spacing(
    words: WordLines, counts: np.ndarray, options: TextOptions, *, is_final: bool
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
