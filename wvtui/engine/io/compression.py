"""gzip, bzip2, xz and Zstandard, as streams."""

import importlib
import io
import lzma
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from xopen import isal_zlib, xopen

SUFFIXES = (".gz", ".bz2", ".xz", ".zst")

DAMAGE: tuple[type[Exception], ...] = (OSError, EOFError, zlib.error, lzma.LZMAError)
"""What the decompressors raise on bad data."""
if isal_zlib:
    DAMAGE += (isal_zlib.error,)

# pzstd begins with a frame that is to be skipped.
_ZSTD_MARKS = (b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18")
MARKS = (b"\x1f\x8b", b"BZh", b"\xfd7zXZ", *_ZSTD_MARKS)

_INTACT_BYTES = 1 << 15


@contextmanager
def decompressed(file: io.BufferedReader) -> Iterator[BinaryIO]:
    """The content of a file, which its first bytes show to be compressed or not."""
    if not file.peek(4).startswith(_ZSTD_MARKS):
        with xopen(file, "rb", threads=0) as stream:
            yield stream
        return
    zstd = _zstd()
    # Dumps such as Pushshift's are packed with `--long=31`.
    options = {zstd.DecompressionParameter.window_log_max: 31}
    try:
        with zstd.ZstdFile(file, options=options) as stream:
            yield stream
    except zstd.ZstdError as error:
        raise OSError(str(error)) from error


@contextmanager
def compressing(file: BinaryIO, suffix: str) -> Iterator[BinaryIO]:
    if suffix == ".zst":
        zstd = _zstd()
        packing = zstd.ZstdFile(file, "wb", options={zstd.CompressionParameter.checksum_flag: 1})
    else:
        packing = xopen(file, "wb", format=suffix[1:], threads=0)
    with packing:
        yield packing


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


class RawReader(io.RawIOBase):
    """`first`, and then up to `size` bytes of a file, which it counts.

    It has no name, which keeps xopen from trusting the extension.
    """

    def __init__(self, file: Any, *, first: bytes = b"", size: int = sys.maxsize) -> None:
        self._file, self._first, self._size = file, memoryview(first), size
        self.position = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if count := min(len(buffer), len(self._first)):
            buffer[:count], self._first = self._first[:count], self._first[count:]
            return count
        count = self._file.readinto(memoryview(buffer)[: self._size - self.position]) or 0
        self.position += count
        return count


def _zstd() -> Any:
    """Imported late, since it is compiled, and training plain text must run without it."""
    package = "compression" if sys.version_info >= (3, 14) else "backports"
    return importlib.import_module(f"{package}.zstd")
