"""Users' files as streams of bytes, whether plain, compressed or inside a zip."""

import errno
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO

from xopen import isal_zlib, xopen

from wvtui.engine.workspace.digests import file_stamp
from wvtui.engine.workspace.errors import WvtuiError

_DAMAGE: tuple[type[Exception], ...] = (
    OSError,
    EOFError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
)
if isal_zlib:
    _DAMAGE += (isal_zlib.error,)

_INTACT_BYTES = 1 << 15
_ZSTD = b"\x28\xb5\x2f\xfd"


@dataclass(frozen=True)
class Source:
    """A file, or one member of a zip file."""

    path: Path
    member: str | None = None
    label: str | None = None
    """What messages call the file, where its path would mean nothing: a download's address."""

    def __str__(self) -> str:
        return "/".join(filter(None, (self.label or str(self.path), self.member)))


@dataclass(frozen=True)
class Opened:
    stream: BinaryIO
    """The content, decompressed."""
    done: Callable[[], float]
    """The share that has been read so far."""


def sources_in(path: Path) -> list[Source]:
    """The file itself or, for a zip, its visible members in the order of their names."""
    with path.open("rb") as file:
        if file.read(4) not in (b"PK\x03\x04", b"PK\x05\x06"):
            return [Source(path)]
    with _naming_damage(Source(path)):
        members = _archive(path, file_stamp(path)).infolist()
    names = sorted({info.filename for info in members if not info.filename.endswith("/")})
    return [Source(path, name) for name in names if not is_hidden(PurePosixPath(name))]


def is_hidden(relative: PurePosixPath | Path) -> bool:
    return any(part.startswith(".") or part == "__MACOSX" for part in relative.parts)


@contextmanager
def open_source(source: Source) -> Iterator[Opened]:
    """Open a source. Compression is recognised by content, whatever the extension."""
    with _naming_damage(source), ExitStack() as stack:
        packed: Any
        if source.member is None:
            packed = stack.enter_context(source.path.open("rb", buffering=0))
            size = source.path.stat().st_size
        else:
            archive = _archive(source.path, file_stamp(source.path))
            try:
                packed = stack.enter_context(archive.open(source.member))
            except (RuntimeError, KeyError, ValueError) as error:  # a password, or an exotic method
                raise WvtuiError(f"Cannot read {source} ({error}). Unpack it first.") from error
            size = archive.getinfo(source.member).file_size
        counted = _Counted(packed)
        buffered = io.BufferedReader(counted, 1 << 16)
        if buffered.peek(4).startswith(_ZSTD):
            raise WvtuiError(f"{source} is compressed with zstd. Unpack it first, with `unzstd`.")
        stream = stack.enter_context(xopen(buffered, "rb", threads=0))
        yield Opened(stream, lambda: min(1.0, counted.position / max(size, 1)))


def read_intact(stream: BinaryIO, count: int) -> bytes:
    """Like `read`, but where compressed data breaks off, what came before it is returned first."""
    parts: list[bytes] = []
    try:
        while count and (part := stream.read(min(count, _INTACT_BYTES))):
            parts.append(part)
            count -= len(part)
    except EOFError:
        if not parts:
            raise
    return b"".join(parts)


@lru_cache(maxsize=1)
def _archive(path: Path, stamp: str) -> zipfile.ZipFile:
    """Kept open, since reading the directory anew for each member would take quadratic time."""
    try:
        return zipfile.ZipFile(path)
    except (NotImplementedError, ValueError) as error:
        raise zipfile.BadZipFile(error) from error


class _Counted(io.RawIOBase):
    """Counts the bytes read. It has no name, which keeps xopen from trusting the extension."""

    def __init__(self, file: io.RawIOBase) -> None:
        self._file = file
        self.position = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._file.readinto(buffer) or 0
        self.position += count
        return count


@contextmanager
def _naming_damage(source: Source) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        # gzip and bz2 report bad data as an OSError without a number; a bad zip seeks wildly.
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise
        raise WvtuiError(f"{source} is cut off or damaged ({error}). Copy it again.") from error
