"""Giving a model or a run another name, with all that refers to its folder."""

from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path

from wvtui.engine.common.errors import WvtuiError, explained
from wvtui.engine.runs.control import locked, require_own
from wvtui.engine.runs.run import Run, all_runs, is_run, members_of, require_free_name
from wvtui.engine.search import index
from wvtui.engine.storage.home import find_folder, home, own_folder
from wvtui.engine.storage.records import read_record, write_record
from wvtui.engine.vectors.store import current_snapshot


def rename(name: str, new_name: str) -> list[str]:
    """Returns what the user should know."""
    with explained():
        folder, target = _own_model(name), own_folder(new_name)
        require_free_name(new_name)
        _refuse_if_awaited(folder)
        with locked(Run(folder)) if is_run(folder) else nullcontext():
            folder.rename(target)
            _move_indexes(folder, target)
            return _move_recipe(Run(folder), Run(target)) if is_run(target) else []


def _own_model(name: str) -> Path:
    if folder := find_folder(name):
        require_own(Run(folder))
        return folder
    if runs := members_of(name):
        raise WvtuiError(f"{name} is a sweep. Rename one of its runs, such as {runs[0].name}.")
    raise WvtuiError(f"You have no model or run named '{name}'. `wvtui list` shows them all.")


def _refuse_if_awaited(folder: Path) -> None:
    for run in all_runs():
        if run.is_own and _awaited_base(run) == folder:
            raise WvtuiError(
                f"{run.name} has yet to read {folder.name}, which it fine-tunes. "
                "Let it begin to train, or remove it."
            )


def _awaited_base(run: Run) -> Path | None:
    with suppress(WvtuiError):  # a damaged run waits for nothing
        if not current_snapshot(run.folder) and (base := run.recipe().base):
            return Path(base["snapshot"]).parents[1]
    return None


def _move_indexes(folder: Path, target: Path) -> None:
    """An index whose snapshot cannot be found would be freed as stale."""
    for path in (home() / "cache" / index.CACHE).glob(f"[!.]*/{index.RECORD}"):
        with suppress(WvtuiError, OSError, KeyError):
            record = read_record(path)
            if (snapshot := Path(record["snapshot"])).parents[1] == folder:
                moved = target / snapshot.relative_to(folder)
                write_record(path, record | {"snapshot": str(moved)})


def _move_recipe(before: Run, run: Run) -> list[str]:
    recipe = run.recipe()
    paths = [
        run.inputs / p.name if p.parent == before.inputs else p for p in map(Path, recipe.corpus)
    ]
    run.write_recipe(replace(recipe, corpus=list(map(str, paths)), sweep=None))
    return [f"{run.name} has left the sweep {recipe.sweep.name}."] if recipe.sweep else []
