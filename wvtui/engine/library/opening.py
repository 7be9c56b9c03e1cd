"""From what the user calls a model or a corpus to the thing itself. Slow parts run as jobs."""

import os
from collections.abc import Sequence
from pathlib import Path

from wvtui.engine.common.errors import UsageError, explained
from wvtui.engine.common.progress import Progress, silent
from wvtui.engine.corpus.options import TextOptions
from wvtui.engine.corpus.stream import Stream, open_stream
from wvtui.engine.storage.home import PACKAGE_DATA, find_folder
from wvtui.engine.vectors.model import Model
from wvtui.engine.vectors.store import open_store

BUNDLED_MODEL = "wiki-mini"


def open_model(
    reference: str,
    *,
    limit: int | None = None,
    vectors: str | None = None,
    encoding: str | None = None,
    progress: Progress = silent,
) -> Model:
    """Open a name in a workspace, the bundled model, a path or a catalogue name, in that order."""
    if limit is not None and limit < 1:
        raise UsageError(f"--limit must be at least 1, not {limit}.")
    with explained():
        if folder := stored_folder(reference):
            return open_store(folder, side=vectors, limit=limit)

        from wvtui.engine.library.converting import converted  # a lookup by name needs none of it

        folder, name = converted(reference, limit, encoding, progress)
        return open_store(folder, name, side=vectors, limit=limit)


def stored_folder(reference: str) -> Path | None:
    if folder := find_folder(reference):
        return folder
    if reference == BUNDLED_MODEL:
        return PACKAGE_DATA / BUNDLED_MODEL
    path = Path(os.path.expanduser(reference))  # noqa: PTH111 (Path's version raises on `~typo`)
    return path.resolve() if reference and os.path.isfile(path / "current") else None  # noqa: PTH113


def open_corpus(
    corpus: Sequence[str | Path], options: TextOptions, progress: Progress = silent
) -> Stream:
    from wvtui.engine.corpus.files import locate
    from wvtui.engine.jobs.child import run_job

    folder = run_job(
        "wvtui.engine.corpus.preparing:prepare_job",
        progress,
        corpus=list(map(str, locate(corpus))),
        options=options.values(),
    )
    return open_stream(Path(folder))
