"""Downloads, as jobs that can be cancelled even while the server is silent."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from wvtui.engine.common.errors import explained
from wvtui.engine.common.progress import Progress, silent
from wvtui.engine.io.catalogue import Item
from wvtui.engine.io.sources import Source
from wvtui.engine.jobs.child import run_job
from wvtui.engine.library.converting import convert
from wvtui.engine.library.sharing import share_if_public
from wvtui.engine.storage.atomic import holding
from wvtui.engine.storage.digests import digest
from wvtui.engine.storage.home import make_folder, own_cache, own_folder
from wvtui.engine.storage.permissions import take_away

CACHE = "downloads"
"""For each address: the part that has arrived, and a record and a lock of the same stem."""


def download(item: Item, progress: Progress = silent) -> Path:
    """Get a catalogue entry, unless a workspace has it. Vectors become a model of its name."""
    if local := item.local:
        return local
    with explained(), address_locked(item.url, progress):
        if local := item.local:  # the process that had the lock before has got it
            return local
        if not item.own_file.exists():  # a conversion that was cancelled leaves its checked file
            fetch(item.url, item.own_file, progress, size=item.bytes, checksum=item.checksum)
        take_away(place := item.own_file)
        if item.kind == "vectors":
            convert(Source(item.own_file, label=item.url), place := own_folder(item.name), progress)
            item.own_file.unlink(missing_ok=True)
        share_if_public(place)
    return place


def fetch(url: str, file: Path, progress: Progress, **expected: object) -> None:
    job = "wvtui.engine.io.downloads:download_file"
    with address_locked(url, progress):
        run_job(job, progress, url=url, file=str(file), part=str(_part(url)), **expected)


@contextmanager
def address_locked(url: str, progress: Progress) -> Iterator[None]:
    """Be the only one in the workspace to work on this address. A thread may nest such blocks."""
    part = _part(url)
    make_folder(part.parent)
    lock = FileLock(part.with_suffix(".lock"), is_singleton=True)
    with holding(lock, progress, "waiting for another download of the same file"):
        yield


def is_in_use(path: Path) -> bool:
    """Whether a download is at work on this file of the cache: a part, its record or its lock."""
    if not (lock := path.with_suffix(".lock")).exists():
        return False
    try:
        with FileLock(lock, timeout=0):
            return False
    except Timeout:
        return True


def _part(url: str) -> Path:
    return own_cache(CACHE, digest(url))
