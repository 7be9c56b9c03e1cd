"""From what the user calls a model or a corpus to the thing itself. Slow parts run as jobs."""

from collections.abc import Sequence
from pathlib import Path

from wvtui.engine.corpus.files import locate
from wvtui.engine.corpus.options import TextOptions
from wvtui.engine.corpus.stream import Stream, open_stream
from wvtui.engine.runs.jobs import run_job
from wvtui.engine.vectors.model import Model
from wvtui.engine.vectors.store import open_store
from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.home import PACKAGE_DATA, find_folder
from wvtui.engine.workspace.progress import Progress, silent

BUNDLED_MODEL = "wiki-mini"


def open_model(reference: str, *, limit: int | None = None, progress: Progress = silent) -> Model:
    """Open a name in a workspace, the bundled model, or a model's folder, in that order."""
    if folder := find_folder(reference):
        return open_store(folder)
    if reference == BUNDLED_MODEL:
        return open_store(PACKAGE_DATA / BUNDLED_MODEL)
    if (Path(reference) / "current").is_file():
        return open_store(Path(reference).resolve())
    raise WvtuiError(
        f"There is no model or file '{reference}'. "
        f"`wvtui list` shows your models, and {BUNDLED_MODEL} is always there."
    )


def open_corpus(
    corpus: Sequence[str | Path], options: TextOptions, progress: Progress = silent
) -> Stream:
    folder = run_job(
        "wvtui.engine.corpus.preparing:prepare_job",
        progress,
        corpus=list(map(str, locate(corpus))),
        options=options.values(),
    )
    return open_stream(Path(folder))
