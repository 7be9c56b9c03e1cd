"""Writes that a reader sees whole or not at all.

Nothing here uses `tempfile`, whose private modes would shut a group out of a shared workspace.
"""

import errno
import os
import re
import shutil
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import BinaryIO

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
def replacing(path: Path, *, durable: bool = True) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` when the block ends without an error."""
    scratch = scratch_beside(path)
    try:
        with scratch.open("wb") as file:
            yield file
        if durable:
            flush_to_disk(scratch)
        scratch.replace(path)
        if durable:
            flush_to_disk(path.parent)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def building(folder: Path, *, any_copy_serves: bool = False) -> Iterator[Path]:
    """An empty folder that becomes `folder` when the block ends without an error.

    If another process got there first, that is a FileExistsError, unless `any_copy_serves`,
    as it does for a cache entry whose name stands for its content.
    """
    scratch = scratch_beside(folder)
    scratch.mkdir(parents=True)
    try:
        yield scratch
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
