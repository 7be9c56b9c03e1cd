"""Opening a model, a run or a download to the users of WVTUI_PATH, and closing it again."""

import grp
import os
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from wvtui.engine.corpus import stream
from wvtui.engine.corpus.kept import keep_with_model
from wvtui.engine.runs.control import require_own
from wvtui.engine.runs.events import create_logs
from wvtui.engine.runs.run import Run, is_run, sweep_named
from wvtui.engine.search import index
from wvtui.engine.vectors.store import current_snapshot, open_store
from wvtui.engine.vectors.trained import has_table
from wvtui.engine.workspace import permissions
from wvtui.engine.workspace.catalogue import items
from wvtui.engine.workspace.errors import UsageError, WvtuiError, explained
from wvtui.engine.workspace.home import find_folder, home, named_folders, own_cache

_NEVER_SHARED = ("inputs", "log.txt")
"""Piped text, and tracebacks that may quote it."""


@dataclass(frozen=True)
class Access:
    name: str
    shared: bool
    text: bool
    """Whether others can read the cached text too."""
    group: str | None
    workspace: str
    notices: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        if not self.shared:
            return f"{self.name} and its text are private."
        who = f"The group {self.group}" if self.group else "Every user here"
        text = "They can read its text too." if self.text else "Its text stays private."
        return f"{who} can use {self.name}, with WVTUI_PATH={shlex.quote(self.workspace)}. {text}"


def share(name: str, *, text: bool = False, group: str | None = None) -> Access:
    """For everyone, or for one Unix group. A sweep's name stands for all its runs."""
    group_id = None if group is None else _group_id(group)
    with explained():
        places = _places(name)
        texts = list(dict.fromkeys(filter(None, map(own_text, places))))
        if text and not texts:
            raise WvtuiError(f"{name} has no cached text in this workspace. Leave out --text.")
        for place in places:
            _complete(place)
        for path in (*places, *_indexes(places), *(texts if text else ())):
            _open(path, group_id)
        notices = _barrier_notices(places[0], group_id)
        return Access(name, True, any(map(_is_reachable, texts)), group, str(home()), notices)


def unshare(name: str) -> Access:
    with explained():
        places = _places(name)
        for path in (*places, *_indexes(places), *filter(None, map(own_text, places))):
            permissions.take_away(path)
    return Access(name, False, False, None, str(home()))


def share_like(path: Path, model_folder: Path) -> None:
    """Give a cache entry the readers that its model has, if that is the user's and shared."""
    if model_folder.parent == home() / "models" and permissions.is_open(model_folder):
        is_for_all = permissions.mode_of(model_folder) & permissions.OTHER_BITS
        _open(path, None if is_for_all else model_folder.stat().st_gid)


def share_if_public(download: Path) -> None:
    """Published data needs no guard in a workspace that its owner has opened, as for a class."""
    if permissions.is_open(home()):
        _open(download, None)


def own_text(folder: Path) -> Path | None:
    """The stream that a model or a run learns from, if it lies in the user's own cache."""
    with suppress(WvtuiError, OSError):  # a download, or damaged
        found = stream.model_stream(open_store(folder).about) if current_snapshot(folder) else None
        key = found.key if found else Run(folder).recipe().stream
        if key and own_cache(stream.CACHE, key).exists():
            return own_cache(stream.CACHE, key)
    return None


def users_of(text: Path) -> list[Path]:
    return [folder for folder in named_folders().values() if own_text(folder) == text]


def _places(name: str) -> list[Path]:
    folder = find_folder(name)
    if folders := [folder] if folder else [run.folder for run in sweep_named(name)]:
        require_own(Run(folders[0]))
        return folders
    if (item := items().get(name)) and item.own_file.exists():
        return [item.own_file]
    raise WvtuiError(f"You have no model, run or download named '{name}'. Try `wvtui list`.")


def _complete(folder: Path) -> None:
    """Others cannot reach the cache, or files that a private umask would make later."""
    if is_run(folder):
        create_logs(folder)
        (folder / "log.txt").touch()
    if current_snapshot(folder) and (text := stream.model_stream((m := open_store(folder)).about)):
        keep_with_model(text, folder, with_ids=has_table(m, "documents"))


def _indexes(folders: list[Path]) -> Iterator[Path]:
    for folder in filter(current_snapshot, folders):
        with suppress(WvtuiError):  # a damaged model can still be closed
            yield from (home() / "cache" / index.CACHE).glob(f"{open_store(folder).fingerprint}*")


def _open(path: Path, group: int | None) -> None:
    for folder in reversed([folder for folder in path.parents if folder.is_relative_to(home())]):
        is_owners_choice = folder == home() and permissions.mode_of(folder) & 0o011
        if not is_owners_choice:
            permissions.allow_passing(folder, listing=folder == home() / "models")
    if (catalogue := home() / "catalogue.tsv").exists() and path.parent.name == "downloads":
        permissions.make_readable(catalogue)  # it gives the download its name
    permissions.admit(path, group, except_for=_NEVER_SHARED)


def _is_reachable(text: Path) -> bool:
    return permissions.is_open(text) and bool(permissions.mode_of(text.parent) & 0o011)


def _group_id(name: str) -> int:
    try:
        group = grp.getgrnam(name).gr_gid
    except KeyError:
        raise UsageError(f"There is no group '{name}'. `groups` lists yours.") from None
    if os.geteuid() and group not in (os.getegid(), *os.getgroups()):
        raise UsageError(f"You are not in the group '{name}'. `groups` lists yours.")
    return group


def _barrier_notices(path: Path, group: int | None) -> list[str]:
    """Folders outside the workspace are not ours to open."""
    if not (barrier := permissions.first_barrier(path, group)):
        return []
    return [
        f"Not all of them can pass through {barrier}. `chmod go+x` on it lets them, though also "
        "into whatever else is readable there. Or hand over `wvtui export --format wvtui`."
    ]
