"""The stored models: which there are, how each was made, and whether it is intact."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from wvtui.engine.common.errors import WvtuiError, explained
from wvtui.engine.common.progress import Progress, silent
from wvtui.engine.runs.run import Run, is_run
from wvtui.engine.runs.status import State
from wvtui.engine.storage.home import home, named_folders
from wvtui.engine.storage.records import Record
from wvtui.engine.vectors.model import Model, sides_of
from wvtui.engine.vectors.store import current_snapshot, open_store

_INTERNAL = ("checkpoint", "run", "has_counts", "has_checksums", "fingerprint")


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
    bytes: int | None = None


def entries(*, sizes: bool = False) -> list[Entry]:
    """Every model and run. `sizes` looks at every file, so a screen that polls leaves it off."""
    return [
        replace(_entry(folder), bytes=disk_bytes(folder) if sizes else None)
        for folder in named_folders().values()
    ]


def description(model: Model) -> Record:
    """What a model is and how it was made."""
    assert model.folder
    return {
        "name": model.name,
        "words": len(model),
        "dim": model.dim,
        "settings": {},
        **{key: value for key, value in model.about.to_record().items() if key not in _INTERNAL},
        "side": model.side,
        "sides": sides_of(model),
        "dtype": str(model.vectors.dtype),
        "bytes": disk_bytes(model.folder.parents[1]),
        "folder": str(model.folder.parents[1]),
        "fingerprint": model.fingerprint,
    }


def verify(model: Model, progress: Progress = silent) -> str:
    """Raises an error that names a damaged file. Returns a sentence on how sure the result is."""
    from wvtui.engine.corpus import saved_with_model  # it would slow `list` and `info`

    assert model.folder
    with explained():
        model.check.everything(progress)
        saved_with_model.require_present(model.about, model.folder)
        saved_with_model.checked_folder(model.folder)
    if model.folder.is_relative_to(home() / "cache") and model.about.source:
        return f"The converted copy of {model.name} is intact. The file itself has no checksums."
    if model.check.method == "checksums":
        return f"{model.name} is intact: all its arrays match their checksums."
    return (
        f"No damage was found in {model.name}. It has storage format 1, without checksums, so its "
        "vectors were compared with their norms, which a changed sign or last digit escapes."
    )


def disk_bytes(folder: Path) -> int:
    """A file with several names counts once, and a link for itself alone."""
    if folder.is_file():
        return folder.lstat().st_size
    sizes = {}
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):  # a run replaces its files as it goes
                status = Path(parent, name).lstat()
                sizes[status.st_ino] = status.st_size
    return sum(sizes.values())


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
