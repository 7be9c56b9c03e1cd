"""Every model and run that a name reaches."""

from dataclasses import dataclass
from pathlib import Path

from wvtui.engine.runs.run import Run, is_run
from wvtui.engine.runs.status import State
from wvtui.engine.vectors.store import current_snapshot, open_store
from wvtui.engine.workspace.errors import WvtuiError, explained
from wvtui.engine.workspace.home import named_folders


@dataclass(frozen=True)
class Entry:
    name: str
    state: State
    """An imported model counts as finished, and a damaged one as failed."""
    progress: float = 1.0
    words: int | None = None
    """None while there is no snapshot to open."""
    dim: int | None = None
    algorithm: str | None = None
    shared: bool = False
    """It lies in a workspace of WVTUI_PATH."""
    error: str | None = None


def entries() -> list[Entry]:
    return [_entry(folder) for folder in named_folders().values()]


def _entry(folder: Path) -> Entry:
    run = Run(folder)
    try:
        with explained():
            model = open_store(folder) if current_snapshot(folder) or not is_run(folder) else None
            words, dim = (len(model), model.dim) if model else (None, None)
            if not is_run(folder):
                return Entry(run.name, State.FINISHED, 1.0, words, dim, shared=not run.is_own)
            status, algorithm = run.status(), run.recipe().asked.algorithm
    except WvtuiError as error:  # one bad folder must not hide the others
        return Entry(run.name, State.FAILED, 0.0, shared=not run.is_own, error=str(error))
    return Entry(
        run.name, status.state, status.progress, words, dim, algorithm, not run.is_own, status.error
    )
