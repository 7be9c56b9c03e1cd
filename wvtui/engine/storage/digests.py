"""Short names for content, under which caches are kept."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path

from wvtui.engine.common.progress import Progress, silent
from wvtui.engine.storage.atomic import replacing
from wvtui.engine.storage.home import find_cache, make_folder, own_cache

_WORTH_REMEMBERING_BYTES = 16 << 20


def digest(*parts: object) -> str:
    """A name for some JSON values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def file_stamp(path: Path) -> str:
    """A name that changes whenever the file does, found without reading it."""
    return digest(str(path.resolve()), *file_state(path))


def file_state(path: Path) -> tuple[int, int, int]:
    """Its size, and when it last changed."""
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def is_digest_remembered(path: Path) -> bool:
    return bool(find_cache("digests", file_stamp(path)))


def file_digest(path: Path, progress: Progress = silent) -> str:
    """The SHA-256 of a file. That of a large file is remembered until the file changes."""
    with path.open("rb", buffering=0) as file:
        if (size := os.fstat(file.fileno()).st_size) < _WORTH_REMEMBERING_BYTES:
            return hashlib.sha256(file.read()).hexdigest()
        if memo := find_cache("digests", stamp := file_stamp(path)):
            return memo.read_text()
        content = hashlib.sha256()
        while block := file.read(4 << 20):
            content.update(block)
            progress("checking", min(1.0, file.tell() / size))
    with suppress(OSError):  # a read-only workspace only costs the shortcut
        memo = own_cache("digests", stamp)
        make_folder(memo.parent)
        with replacing(memo) as written:
            written.write(content.hexdigest().encode())
    return content.hexdigest()
