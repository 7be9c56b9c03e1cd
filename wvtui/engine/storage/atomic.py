"""Writes that a reader sees whole or not at all, and the locks that keep writers apart."""

import errno
import os
import re
import shutil
import stat
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from wvtui.engine.common.display import size
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.progress import Progress
from wvtui.engine.storage.home import make_folder
from wvtui.engine.storage.permissions import GROUP_BITS, is_open, make_readable

if TYPE_CHECKING:  # filelock imports asyncio, which lookups do without
    from filelock import BaseFileLock

_PATIENCE_SECONDS = 7 * 24 * 3600

_POLL_SECONDS = 0.1


def scratch_beside(path: Path) -> Path:
    """An unused hidden name on the same disk as `path`, so that a rename is atomic."""
    stem = os.fsencode(path.name)[:100].decode(errors="ignore")
    return path.with_name(f".{stem}.{_process_scope()}-{os.getpid()}-{os.urandom(4).hex()}.partial")


def is_abandoned(scratch: Path) -> bool:
    """Whether its writer has died. On another host, that is assumed after a week of no change."""
    maker = re.search(r"\.(\w+)-(\d+)-\w+\.partial$", scratch.name)
    if not maker or maker[1] != _process_scope():
        changed = max(path.lstat().st_mtime for path in (scratch, *scratch.rglob("*")))
        return time.time() - changed > _PATIENCE_SECONDS
    try:
        os.kill(int(maker[2]), 0)  # sends nothing
    except ProcessLookupError:
        return True
    except PermissionError:  # it lives, and is another user's
        pass
    return False


@cache
def _process_scope() -> str:
    """Identifies the host and the pid namespace, within which a process id is unique."""
    namespace = os.path.realpath("/proc/self/ns/pid").rpartition("/")[2]
    return f"{zlib.crc32(f'{os.uname().nodename} {namespace}'.encode()):08x}"


def require_disk_space(path: Path, needed: float, what: str, alternative: str = "") -> None:
    """Refuse a write that would not fit on the disk of `path`. `what` begins the message."""
    if needed > (free := shutil.disk_usage(path).free):
        raise WvtuiError(
            f"{what} needs about {size(needed)}, and the workspace has {size(free)} free. "
            f"{alternative or 'Free some space'}, or set WVTUI_HOME to a folder on a larger disk."
        )


def flush_to_disk(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def replacing(path: Path, *, durable: bool = True, mode: int = 0o666) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` when the block ends without an error.

    It gets the old file's group and mode. A new file has `mode`, less the umask.
    """
    scratch = scratch_beside(path)
    try:
        scratch.touch(0o600 if path.exists() else mode, exist_ok=False)
        with scratch.open("wb") as file:
            yield file
        if durable:
            flush_to_disk(scratch)
        _copy_access(path, scratch)
        scratch.replace(path)
        if durable:
            flush_to_disk(path.parent)
    finally:
        scratch.unlink(missing_ok=True)


def _copy_access(old: Path, new: Path) -> None:
    with suppress(FileNotFoundError, PermissionError):  # some file systems have no modes
        status = old.stat()
        mode = stat.S_IMODE(status.st_mode)
        try:
            if status.st_gid != new.stat().st_gid:
                os.chown(new, -1, status.st_gid)
        except OSError:
            mode &= ~GROUP_BITS  # they were meant for another group
        new.chmod(mode)


@contextmanager
def building(
    folder: Path, *, any_copy_serves: bool = False, like_parent: bool = False
) -> Iterator[Path]:
    """An empty folder that becomes `folder` when the block ends without an error.

    If another process got there first, that is a FileExistsError, unless `any_copy_serves`,
    as it does for a cache entry whose name stands for its content. In the workspace it is private,
    unless it is `like_parent`, as a part of a shared model has to be.
    """
    scratch = scratch_beside(folder)
    make_folder(scratch)
    try:
        yield scratch
        if like_parent and is_open(folder.parent):
            make_readable(scratch)
        for path in (*scratch.rglob("*"), scratch):
            flush_to_disk(path)
        try:
            scratch.rename(folder)
        except OSError as error:
            if error.errno not in (errno.ENOTEMPTY, errno.EEXIST):
                raise
            if not any_copy_serves:
                raise FileExistsError(errno.EEXIST, "It exists already", str(folder)) from error
        flush_to_disk(folder.parent)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def remove_folder(folder: Path) -> None:
    """Hide a folder by an atomic rename, then delete it. A link's target is left alone."""
    if folder.is_symlink():
        folder.unlink()
        return
    doomed = scratch_beside(folder)
    folder.rename(doomed)
    # NFS keeps files that a reader has open, and the folder with them.
    shutil.rmtree(doomed, ignore_errors=True)


@contextmanager
def holding(lock: "BaseFileLock", progress: Progress, waiting: str) -> Iterator[None]:
    """Hold a lock. Until it is free, `progress` gets the phase `waiting`, and may raise."""
    while True:
        try:
            lock.acquire(timeout=_POLL_SECONDS)
            break
        except TimeoutError:
            progress(waiting, None)
    try:
        yield
    finally:
        lock.release()
