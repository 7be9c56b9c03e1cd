"""The way from a corpus to its stream, which reads any text only once."""

import gc
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.progress import Progress, silent
from wvtui.engine.corpus.files import CorpusFile, as_files, content_digest, files_in, locate
from wvtui.engine.corpus.phrases import GivenPhrases, write_phrased_stream
from wvtui.engine.corpus.stream import Stream, cached_stream, open_stream
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.corpus.tokenizer import VERSION
from wvtui.engine.corpus.views import write_filtered, write_frequent
from wvtui.engine.io.sources import Source, file_at
from wvtui.engine.io.word_lists import word_list
from wvtui.engine.storage.digests import digest, file_digest, file_state

_LATER_STEPS = ("where", "phrases", "phrase_threshold", "max_words")


def prepare_stream(
    corpus: Sequence[str | Path],
    options: TextOptions,
    progress: Progress = silent,
    phrases: GivenPhrases | None = None,
) -> Stream:
    """The cached stream of this text, which is made first if need be.

    The text is read whole. Choosing documents, joining phrases and dropping rare words then each
    make a stream from the one before. With `phrases`, it joins those, and learns none of its own.
    """
    plain = TextOptions.from_values(options.values() | dict.fromkeys(_LATER_STEPS))
    notices: list[str] = []
    if plain.stop_words:  # the words themselves are kept, since a model outlives their file
        listed = word_list(plain.stop_words)
        plain = replace(plain, stop_words=json.dumps(sorted(set(listed.words)), ensure_ascii=False))
        notices = listed.notes
        if listed.words == [options.stop_words]:  # perhaps meant as a list's name, such as english
            notices = [f"There is no file '{options.stop_words}', so that is the only stop word."]
    with as_files(corpus) as paths:
        files = files_in(paths)
        states = [file.is_file and file_state(file.path) for file in files]
        content = content_digest(files, progress)

        def read(folder: Path) -> None:
            with _collecting_seldom():
                from wvtui.engine.corpus.stream_writer import write_stream  # brings numba

                write_stream(folder, files, plain, content, notices, progress)
            _require_unchanged(files, states)

        def join(folder: Path, before: Stream) -> None:
            given = phrases.tables if phrases else []
            write_phrased_stream(folder, before, options, given, progress)

        key = digest(content, VERSION, plain.values(), _surroundings(files, plain))
        step = _Step(key, read)
        if where := options.where:
            step = step.then(where, partial(write_filtered, where=where, progress=progress))
        if options.phrases:
            step = step.then([options.phrase_threshold, phrases and phrases.key], join)
        if words := options.max_words:
            step = step.then(words, partial(write_frequent, words=words, progress=progress))
        return step.stream()


def open_corpus(
    corpus: Sequence[str | Path], options: TextOptions, progress: Progress = silent
) -> Stream:
    """`prepare_stream` in a child process, for a caller that must not import numba."""
    from wvtui.engine.jobs.child import run_job  # a command reads in its own process

    folder = run_job(
        f"{__name__}:prepare_job",
        progress,
        corpus=list(map(str, locate(corpus))),
        options=options.values(),
    )
    return open_stream(Path(folder))


def prepare_job(corpus: list[str], options: dict[str, object], progress: Progress) -> str:
    """`prepare_stream` for a child process. Returns the stream's folder."""
    return str(prepare_stream(corpus, TextOptions.from_values(options), progress).folder)


class _Step:
    """A stream that is only made if it, or one that builds on it, is missing from the cache."""

    def __init__(self, key: str, write: Callable[[Path], None]) -> None:
        self._key, self._write = key, write

    def stream(self) -> Stream:
        return cached_stream(self._key, self._write)

    def then(self, settings: object, write: Callable[[Path, Stream], None]) -> "_Step":
        return _Step(digest(self._key, settings), lambda folder: write(folder, self.stream()))


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """Imports and word tables make many objects that last, and collecting finds none to free."""
    usual = gc.get_threshold()
    gc.set_threshold(1_000_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _surroundings(files: Sequence[CorpusFile], options: TextOptions) -> object:
    """What shapes the stream besides the files' content: names that are ids, and metadata."""
    table = file_at(options.metadata) if options.metadata else None
    if len(files) > 1 or table or options.unit == "file":
        return [(file.name, file.is_file) for file in files], table and file_digest(table)
    return Source(files[0].path).suffix


def _require_unchanged(files: Sequence[CorpusFile], states: Sequence[object]) -> None:
    """Refuse a file that changed while it was read: the cache would hold it under a wrong key."""
    for file, state in zip(files, states, strict=True):
        if file.is_file and file_state(file.path) != state:
            raise WvtuiError(
                f"{file.path} changed while it was read. Try again once it is complete."
            )
