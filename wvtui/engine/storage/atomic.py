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
from typing import BinaryIO

from filelock import BaseFileLock, Timeout

from wvtui.engine.common.progress import Progress
from wvtui.engine.storage.home import make_folder
from wvtui.engine.storage.permissions import GROUP_BITS, is_open, make_readable

_PATIENCE_SECONDS = 7 * 24 * 3600


def scratch_beside(path: Path) -> Path:
    """An unused hidden name on the same disk as `path`, so that a rename is atomic."""
    stem = os.fsencode(path.name)[:100].decode(errors="ignore")
    return path.with_name(f".{stem}.{_process_scope()}-{os.getpid()}-{os.urandom(4).hex()}.partial")


def is_abandoned(scratch: Path) -> bool:
    """Whether the process that was writing there has died. One out of sight gets a week."""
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
    """Stands for the host and the namespace in which a process id has its meaning."""
    namespace = os.path.realpath("/proc/self/ns/pid").rpartition("/")[2]
    return f"{zlib.crc32(f'{os.uname().nodename} {namespace}'.encode()):08x}"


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
    """Take a folder away at once, then delete it. Of a link, only the link goes."""
    if folder.is_symlink():
        folder.unlink()
        return
    doomed = scratch_beside(folder)
    folder.rename(doomed)
    # NFS keeps files that a reader has open, and the folder with them.
    shutil.rmtree(doomed, ignore_errors=True)


_POLL_SECONDS = 0.1


@contextmanager
def holding(lock: BaseFileLock, progress: Progress, waiting: str) -> Iterator[None]:
    """`waiting` is the phase that is reported until the lock is free."""
    while True:
        try:
            lock.acquire(timeout=_POLL_SECONDS)
            break
        except Timeout:
            progress(waiting, None)
    try:
        yield
    finally:
        lock.release()
