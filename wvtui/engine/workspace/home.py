"""Where things are kept, and what they may be called."""

import os
import re
from pathlib import Path

import platformdirs

from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.limits import MAX_NAME_CHARACTERS

PACKAGE_DATA = Path(__file__).parents[2] / "data"

_NAME = re.compile(r"\w[\w.+=,-]*")


def home() -> Path:
    """The workspace that this user writes to."""
    chosen = os.environ.get("WVTUI_HOME") or platformdirs.user_data_dir("wvtui")
    return Path(chosen).expanduser().absolute()


def workspaces() -> list[Path]:
    """Every workspace to read from: the user's own, then those of WVTUI_PATH."""
    shared = filter(None, os.environ.get("WVTUI_PATH", "").split(os.pathsep))
    return list(dict.fromkeys([home(), *(Path(path).expanduser().absolute() for path in shared)]))


def is_name(text: str) -> bool:
    return len(text) <= MAX_NAME_CHARACTERS and _NAME.fullmatch(text) is not None


def own_folder(name: str) -> Path:
    """Where the user's model or run of this name is, or would be."""
    if not is_name(name):
        raise WvtuiError(
            f"'{name}' cannot be a name. Use up to {MAX_NAME_CHARACTERS} letters, digits "
            "and . _ - + = , and begin with a letter or a digit."
        )
    return home() / "models" / name


def find_folder(name: str) -> Path | None:
    """The folder of the model or run of this name, in the first workspace that has one."""
    if not is_name(name):
        return None
    candidates = (workspace / "models" / name for workspace in workspaces())
    return next(filter(os.path.isdir, candidates), None)


def named_folders() -> dict[str, Path]:
    """The folder of every model and run that a name reaches."""
    found: dict[str, Path] = {}
    for workspace in workspaces():
        for folder in sorted((workspace / "models").glob("*/")):
            if is_name(folder.name):
                found.setdefault(folder.name, folder)
    return found


def own_cache(kind: str, key: str) -> Path:
    """Where the user's cache entry of this kind and key is, or would be."""
    return home() / "cache" / kind / key


def find_cache(kind: str, key: str) -> Path | None:
    """The cache entry in the first workspace that has it."""
    candidates = (workspace / "cache" / kind / key for workspace in workspaces())
    return next(filter(os.path.exists, candidates), None)
