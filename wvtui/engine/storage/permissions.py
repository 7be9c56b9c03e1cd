"""Who may read what. A folder's mode decides for all that lies in it."""

import os
import stat
from collections.abc import Collection
from pathlib import Path

PRIVATE = 0o700
GROUP_BITS, OTHER_BITS = 0o070, 0o007
_READ, _WRITE, _ENTER = 0o044, 0o022, 0o011


def mode_of(path: Path) -> int:
    return stat.S_IMODE(path.stat().st_mode)


def is_readable(path: Path) -> bool:
    """By this user. What another user keeps private counts as absent."""
    return os.access(path, os.R_OK)


def is_open(path: Path) -> bool:
    """Whether its own mode lets anyone but its owner read it."""
    return bool(mode_of(path) & _READ)


def is_passable(folder: Path) -> bool:
    return bool(mode_of(folder) & _ENTER)


def take_away(path: Path, bits: int = GROUP_BITS | OTHER_BITS) -> None:
    if (mode := mode_of(path)) & bits:
        path.chmod(mode & ~bits)


def make_readable(path: Path, *, except_for: Collection[str] = ()) -> None:
    """A file, or a folder with all in it, for whoever gets that far, and only for reading."""
    if path.is_symlink():
        return
    try:
        if path.is_dir():
            open_contents(path, except_for=except_for)
        path.chmod(mode_of(path) & ~_WRITE | _READ | (_ENTER if path.is_dir() else 0))
    except FileNotFoundError:  # a run replaces its files as it goes
        pass


def open_contents(folder: Path, *, except_for: Collection[str] = ()) -> None:
    for path in folder.iterdir():
        if path.name in except_for:
            take_away(path)
        else:
            make_readable(path)


def admit(path: Path, group: int | None, *, except_for: Collection[str] = ()) -> None:
    """Let everyone read a file or a folder or, if a group is given, only its members."""
    take_away(path, _WRITE if group is None else GROUP_BITS | OTHER_BITS)
    if group is not None:
        os.chown(path, -1, group)
    if path.is_dir():
        open_contents(path, except_for=except_for)
    bits = _READ | (_ENTER if path.is_dir() else 0)
    path.chmod(mode_of(path) | (bits if group is None else bits & GROUP_BITS))


def allow_passing(folder: Path, *, listing: bool = False) -> None:
    """Let everyone reach what is opened in a folder. All that its mode has hidden stays hidden."""
    mode = mode_of(folder)
    hidden_from = sum(bits for bits in (GROUP_BITS, OTHER_BITS) if not mode & bits & _ENTER)
    for path in folder.iterdir() if hidden_from else ():
        if not path.is_symlink():
            take_away(path, hidden_from)
    folder.chmod(mode & ~_WRITE | _ENTER | (_READ if listing else 0))


def first_barrier(path: Path, group: int | None) -> Path | None:
    """The outermost folder above a path that everyone, or that group, cannot pass through."""
    for folder in reversed(path.resolve().parents):
        status = folder.stat()
        if not status.st_mode & _ENTER & (GROUP_BITS if status.st_gid == group else OTHER_BITS):
            return folder
    return None
