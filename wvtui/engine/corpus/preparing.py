"""The way from a corpus to its stream, which reads any text only once."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from wvtui.engine.corpus.files import CorpusFile, as_files, files_in
from wvtui.engine.corpus.options import TextOptions
from wvtui.engine.corpus.phrasing import write_phrased_stream
from wvtui.engine.corpus.stream import CACHE, Stream, find_stream, open_stream
from wvtui.engine.corpus.tokenizer import VERSION
from wvtui.engine.workspace.digests import digest, file_digest
from wvtui.engine.workspace.home import own_cache
from wvtui.engine.workspace.progress import Progress, silent
from wvtui.engine.workspace.writing import building


def prepare_stream(
    corpus: Sequence[str | Path], options: TextOptions, progress: Progress = silent
) -> Stream:
    """The cached stream of this text, which is made first if need be."""
    options = TextOptions.among(options.values())
    plain = replace(options, phrases=False, phrase_threshold=TextOptions.phrase_threshold)
    with as_files(corpus) as paths:
        files = files_in(paths)
        content = content_digest(files, progress)

        def read(folder: Path) -> None:
            from wvtui.engine.corpus.writing import write_stream  # brings numba

            write_stream(folder, files, plain, content, progress)

        def join(folder: Path) -> None:
            write_phrased_stream(folder, _cached(content, plain, read), options, progress)

        return _cached(content, options, join) if options.phrases else _cached(content, plain, read)


def content_digest(files: Sequence[CorpusFile], progress: Progress = silent) -> str:
    return digest([file_digest(file.path, progress) for file in files])


def prepare_job(corpus: list[str], options: dict[str, object], progress: Progress) -> str:
    """`prepare_stream` for a child process. Returns the stream's folder."""
    return str(prepare_stream(corpus, TextOptions.among(options), progress).folder)


def _cached(content: str, options: TextOptions, write: Callable[[Path], None]) -> Stream:
    key = digest(content, VERSION, options.values())
    if stream := find_stream(key):
        return stream
    with building(own_cache(CACHE, key), any_copy_serves=True) as folder:
        write(folder)
    return open_stream(own_cache(CACHE, key))
