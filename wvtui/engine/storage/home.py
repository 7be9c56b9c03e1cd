"""Where things are kept, and what they may be called."""

import os
import re
from contextlib import suppress
from pathlib import Path

import platformdirs

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.limits import MAX_NAME_CHARACTERS
from wvtui.engine.storage.permissions import PRIVATE, is_open, is_readable, take_away

PACKAGE_DATA = Path(__file__).parents[2] / "data"

_NAME = re.compile(r"\w[\w.+=,-]*")

BUNDLED_MODEL = "wiki-mini"


def home() -> Path:
    """The workspace that this user writes to."""
    chosen = os.environ.get("WVTUI_HOME") or platformdirs.user_data_dir("wvtui")
    return Path(chosen).expanduser().absolute()


def workspaces() -> list[Path]:
    """Every workspace to read from: the user's own, then those of WVTUI_PATH."""
    shared = filter(None, os.environ.get("WVTUI_PATH", "").split(os.pathsep))
    return list(dict.fromkeys([home(), *(Path(path).expanduser().absolute() for path in shared)]))


def make_folder(folder: Path) -> None:
    """Make it, and any that are missing above it. In the workspace, each is its owner's alone."""
    protect_cached_text()
    for path in reversed([path for path in (folder, *folder.parents) if not path.exists()]):
        path.mkdir(PRIVATE if path.is_relative_to(home()) else 0o777, exist_ok=True)


def protect_cached_text() -> None:
    """Close the cache of a workspace from before it was private. Models stay as they are."""
    cache = home() / "cache"
    with suppress(OSError):  # there is none, or it is not this user's
        if not is_open(cache):
            return
        for folder in (*cache.iterdir(), *(home() / "models").glob("*/inputs")):
            # Those who can read a model still find its index, which has its random fingerprint.
            take_away(folder, 0o066 if folder.name == "indexes" else 0o077)
        take_away(cache, 0o066)


def is_name(text: str) -> bool:
    return len(text) <= MAX_NAME_CHARACTERS and _NAME.fullmatch(text) is not None


def own_folder(name: str) -> Path:
    """Where the user's model or run of this name is, or would be."""
    if not is_name(name):
        raise WvtuiError(
            f"'{name}' cannot be a name. A name has no spaces, begins with a letter, a digit or _, "
            f"and has up to {MAX_NAME_CHARACTERS} letters, digits and the signs . , _ - + =."
        )
    return home() / "models" / name


def find_folder(name: str) -> Path | None:
    """The folder of the model or run of this name, in the first workspace that has one."""
    if not is_name(name):
        return None
    candidates = (workspace / "models" / name for workspace in workspaces())
    return next(filter(_is_usable, candidates), None)


def refuse_unshared(name: str) -> None:
    """Say so if a name that was not found may be private to a workspace of WVTUI_PATH."""
    for workspace in workspaces()[1:] if is_name(name) else ():
        try:
            (workspace / "models" / name / "current").stat()
        except PermissionError as error:
            raise WvtuiError(
                f"'{name}' is not in your workspace, and {workspace} does not share it with you. "
                f"If it is there, its owner can run `wvtui share {name}`."
            ) from error
        except OSError:
            continue


def named_folders() -> dict[str, Path]:
    """The folder of every model and run that a name reaches."""
    found: dict[str, Path] = {}
    for workspace in workspaces():
        models = workspace / "models"
        for folder in sorted(models.iterdir()) if _is_usable(models) else ():
            if is_name(folder.name) and _is_usable(folder):
                found.setdefault(folder.name, folder)
    return found


def _is_usable(folder: Path) -> bool:
    return is_readable(folder) and os.path.isdir(folder)  # noqa: PTH112 (Path's version may raise)


def own_cache(kind: str, key: str) -> Path:
    """Where the user's cache entry of this kind and key is, or would be."""
    return home() / "cache" / kind / key


def find_cache(kind: str, key: str) -> Path | None:
    """The cache entry in the first workspace that has it."""
    candidates = (workspace / "cache" / kind / key for workspace in workspaces())
    return next(filter(is_readable, candidates), None)


def stored_folder(reference: str) -> Path | None:
    """The model's folder that a name or a path stands for, the bundled model's included."""
    if folder := find_folder(reference):
        return folder
    if reference == BUNDLED_MODEL:
        return PACKAGE_DATA / BUNDLED_MODEL
    path = Path(os.path.expanduser(reference))  # noqa: PTH111 (Path's version raises on `~typo`)
    return path.resolve() if reference and os.path.isfile(path / "current") else None  # noqa: PTH113
