"""The way from a corpus to its stream, which reads any text only once."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from wvtui.engine.corpus.files import CorpusFile, as_files, files_in
from wvtui.engine.corpus.options import TextOptions
from wvtui.engine.corpus.phrases import phrase_tables
from wvtui.engine.corpus.phrasing import write_phrased_stream
from wvtui.engine.corpus.stream import Stream, cached_stream
from wvtui.engine.corpus.tokenizer import VERSION
from wvtui.engine.workspace.digests import digest, file_digest, file_stamp
from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.progress import Progress, silent


def prepare_stream(
    corpus: Sequence[str | Path],
    options: TextOptions,
    progress: Progress = silent,
    phrases_of: Stream | None = None,
) -> Stream:
    """The cached stream of this text, which is made first if need be.

    With `phrases_of`, it joins the phrases of that stream, and learns none of its own.
    """
    options = TextOptions.among(options.values())
    plain = replace(options, phrases=False, phrase_threshold=TextOptions.phrase_threshold)
    with as_files(corpus) as paths:
        files = files_in(paths)
        stamps = {file.path: file_stamp(file.path) for file in files}
        content = content_digest(files, progress)

        def read(folder: Path) -> None:
            from wvtui.engine.corpus.writing import write_stream  # brings numba

            write_stream(folder, files, plain, content, progress)
            _require_unchanged(stamps)

        def join(folder: Path) -> None:
            given = phrase_tables(phrases_of) if phrases_of else []
            write_phrased_stream(folder, cached_stream(plain_key, read), options, given, progress)

        plain_key = digest(content, VERSION, plain.values())
        if not options.phrases:
            return cached_stream(plain_key, read)
        teacher = [phrases_of.key] if phrases_of else []
        return cached_stream(digest(content, VERSION, options.values(), *teacher), join)


def content_digest(files: Sequence[CorpusFile], progress: Progress = silent) -> str:
    return digest([file_digest(file.path, progress) for file in files])


def prepare_job(corpus: list[str], options: dict[str, object], progress: Progress) -> str:
    """`prepare_stream` for a child process. Returns the stream's folder."""
    return str(prepare_stream(corpus, TextOptions.among(options), progress).folder)


def _require_unchanged(stamps: dict[Path, str]) -> None:
    """Else the cache would hold one text under the name of another."""
    for path, stamp in stamps.items():
        if file_stamp(path) != stamp:
            raise WvtuiError(f"{path} changed while it was read. Try again once it is complete.")
