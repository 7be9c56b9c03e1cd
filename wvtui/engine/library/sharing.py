"""Opening a model, a run or a download to the users of WVTUI_PATH, and closing it again."""

import grp
import os
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from wvtui.engine.common.errors import UsageError, WvtuiError, explained
from wvtui.engine.corpus import stream
from wvtui.engine.corpus.saved_with_model import add_to_format_1
from wvtui.engine.io.catalogue import items
from wvtui.engine.library.members import folders_of
from wvtui.engine.runs.control import require_own
from wvtui.engine.runs.events import create_logs
from wvtui.engine.runs.run import Run, is_run
from wvtui.engine.search import index
from wvtui.engine.storage import permissions
from wvtui.engine.storage.home import home, is_name, named_folders, own_cache
from wvtui.engine.vectors.store import current_snapshot, open_store

_NEVER_SHARED = ("inputs", "log.txt")
"""Piped text, and tracebacks that may quote it."""
_TEXT_MARK = "shared-text"
"""In a model's folder, the key of the stream that was shared with it."""
_OWN_NAMES = ("models", "cache", "downloads", "lists", "catalogue.tsv", "workbench.json")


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
            return f"{self.name} is private" + ("." if self.text else ", and so is its text.")
        who = f"The group {self.group}" if self.group else "Every user here"
        text = "Its text is shared too." if self.text else "Its text stays private."
        return f"{who} can use {self.name}, with WVTUI_PATH={shlex.quote(self.workspace)}. {text}"


def share(name: str, *, text: bool = False, group: str | None = None) -> Access:
    """For everyone, or for one Unix group. A set's name stands for all its runs."""
    group_id = None if group is None else _group_id(group)
    with explained():
        places = _places(name)
        texts = {place: found for place in places if (found := own_text(place))}
        if text and not texts:
            raise WvtuiError(f"{name} has no cached text in this workspace. Leave out --text.")
        notices = _foreign_file_notices()
        for place in places:
            _complete(place)
        for place in texts if text else ():
            (place / _TEXT_MARK).write_text(texts[place].name)
        for path in (*places, *_indexes(places)):
            _open(path, group_id)
        readers = [settle_text(one) for one in set(texts.values())]
        notices += _text_notices(places, readers) + _barrier_notices(places[0], group_id)
        return Access(name, True, any(readers), group, str(home()), notices)


def unshare(name: str) -> Access:
    with explained():
        places = _places(name)
        texts = set(filter(None, map(own_text, places)))
        for path in (*places, *_indexes(places)):
            permissions.take_away(path)
        for place in filter(Path.is_dir, places):
            (place / _TEXT_MARK).unlink(missing_ok=True)
        readers = list(map(settle_text, texts))
    return Access(name, False, any(readers), None, str(home()), _text_notices(places, readers))


def settle_text(text: Path) -> list[Path]:
    """Give a stream the readers of the models that it was shared with. Returns those models."""
    marks = ((f, f / _TEXT_MARK) for f in named_folders().values() if Run(f).is_own)
    folders = [f for f, mark in marks if mark.exists() and mark.read_text() == text.name]
    if groups := [_group_of(folder) for folder in folders if permissions.is_open(folder)]:
        _open(text, None if None in groups else groups[0])
        return folders
    permissions.take_away(text)
    return []


def share_like(path: Path, model_folder: Path) -> None:
    """Give a cache entry the readers that its model has, if that is the user's and shared."""
    if Run(model_folder).is_own and is_shared(model_folder):
        _open(path, _group_of(model_folder))


def is_shared(model_folder: Path) -> bool:
    above = model_folder.parents[:2]
    return permissions.is_open(model_folder) and all(map(permissions.is_passable, above))


def is_name_shared(name: str) -> bool:
    """Whether others can use the model, or any run of the set."""
    return any(map(is_shared, folders_of(name)))


def share_if_public(download: Path) -> None:
    """Published data needs no guard in a workspace that its owner has opened, as for a class."""
    if permissions.is_open(home()):
        _open(download, None)


def own_text(folder: Path) -> Path | None:
    """The stream that a model or a run learns from, if it lies in the user's own cache."""

    def by_model() -> str | None:
        found = stream.model_stream(open_store(folder).about)
        return found.key if found else None

    # Several records name it, and a damaged one must not leave the text open.
    for source in ((folder / _TEXT_MARK).read_text, by_model, lambda: Run(folder).recipe().stream):
        with suppress(WvtuiError, OSError):
            if (key := source()) and is_name(key) and own_cache(stream.CACHE, key).exists():
                return own_cache(stream.CACHE, key)
    return None


def _places(name: str) -> list[Path]:
    if folders := folders_of(name):
        require_own(Run(folders[0]))
        return folders
    if (item := items().get(name)) and item.own_file.exists():
        return [item.own_file]
    raise WvtuiError(f"You have no model, run or download named '{name}'. Try `wvtui list`.")


def _complete(folder: Path) -> None:
    """Add what others could not read later: phrases in the cache, and logs not yet created."""
    if is_run(folder):
        create_logs(folder)
        for name in ("log.txt", "lock"):
            (folder / name).touch()
    if current_snapshot(folder) and (model := open_store(folder)).folder:
        add_to_format_1(model.about, model.folder, folder)


def _indexes(folders: list[Path]) -> Iterator[Path]:
    for folder in filter(current_snapshot, folders):
        with suppress(WvtuiError):  # a damaged model can still be closed
            yield from (home() / "cache" / index.CACHE).glob(f"{open_store(folder).fingerprint}*")


def _open(path: Path, group: int | None) -> None:
    for folder in reversed([folder for folder in path.parents if folder.is_relative_to(home())]):
        is_owners_choice = folder == home() and permissions.is_passable(folder)
        if not is_owners_choice:
            permissions.allow_passing(folder, listing=folder == home() / "models")
    if (catalogue := home() / "catalogue.tsv").exists() and path.parent.name == "downloads":
        permissions.make_readable(catalogue)  # it gives the download its name
    permissions.admit(path, group, except_for=_NEVER_SHARED)


def _group_of(shared: Path) -> int | None:
    """None if it is open to everyone."""
    return None if permissions.mode_of(shared) & permissions.OTHER_BITS else shared.stat().st_gid


def _text_notices(places: list[Path], readers: list[list[Path]]) -> list[str]:
    others = sorted(
        {folder.name for folders in readers for folder in folders if folder not in places}
    )
    return [f"The same text is shared with {', '.join(others)}."] if others else []


def _foreign_file_notices() -> list[str]:
    names = sorted(path.name for path in home().iterdir() if path.name not in _OWN_NAMES)
    if not names or permissions.is_passable(home()):
        return []
    return [f"So that they stay hidden, {', '.join(names[:5])} in {home()} were made private."]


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
