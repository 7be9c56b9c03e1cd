"""Waiting for a lock that another process holds, in a way that can be shown and cancelled."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import BaseFileLock, Timeout

from wvtui.engine.workspace.progress import Progress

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
