"""bzip2 and xz unpack slowly, but their blocks are independent, so several threads can share them.

Whatever is not as expected hands the file to the plain decompressor, which alone judges damage.
"""

import bz2
import io
import lzma
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from wvtui.engine.io.compression import DAMAGE, RawReader, decompressed

OrderedMap = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]
"""Like `map`, but it may work on several items at once."""

_READ_BYTES = 1 << 20
_BZ2_BLOCK, _BZ2_END, _MARK_BITS, _CRC_BITS = 0x314159265359, 0x177245385090, 48, 32
_MOST_BZ2_BYTES = 1 << 21
"""Far more than a packed block has."""
_XZ_HEADER_BYTES = 12
_MOST_XZ_BYTES = 1 << 25
"""Of one unpacked block. `xz -T0` writes 24 MB at its default level."""


class _Unexpected(Exception):
    pass


_DOUBTS: tuple[type[Exception], ...] = (_Unexpected, ValueError, *DAMAGE)


def unpacked_in_parallel(path: Path, file: io.BufferedReader, share: OrderedMap) -> BinaryIO | None:
    """The content of `file`, which is `path` from its start. None if it has no such blocks."""
    if file.peek(3).startswith(b"BZh"):
        pieces = share(_unpack_bz2, _bz2_blocks(file))
    elif file.peek(5).startswith(b"\xfd7zXZ") and len(sizes := _xz_sizes(path)) > 1:
        header = file.read(_XZ_HEADER_BYTES)
        pieces = share(_unpack_xz, ((header + file.read(packed), size) for packed, size in sizes))
    else:
        return None
    return io.BufferedReader(_Joined(_or_else_plainly(pieces, path)))


def _or_else_plainly(pieces: Iterator[bytes], path: Path) -> Generator[bytes, None, None]:
    done = 0
    try:
        for piece in pieces:
            yield piece
            done += len(piece)
        return
    except _DOUBTS:
        pass
    with path.open("rb") as file, decompressed(io.BufferedReader(RawReader(file))) as stream:
        while done and (skipped := stream.read(min(done, _READ_BYTES))):
            done -= len(skipped)
        yield from iter(partial(stream.read, io.DEFAULT_BUFFER_SIZE), b"")


class _Joined(io.RawIOBase):
    def __init__(self, pieces: Generator[bytes, None, None]) -> None:
        self._pieces, self._rest = pieces, memoryview(b"")
        self._failure: Exception | None = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self._failure:  # `read_intact` counts on meeting it again
            raise self._failure
        try:
            self._rest = self._rest or memoryview(next(filter(None, self._pieces), b""))
        except DAMAGE as error:
            self._failure = error
            raise
        count = min(len(buffer), len(self._rest))
        buffer[:count], self._rest = self._rest[:count], self._rest[count:]
        return count

    def close(self) -> None:
        self._pieces.close()
        super().close()


def _bz2_blocks(file: BinaryIO) -> Iterator[tuple[bytes, bytes, int, int]]:
    """Each block's stream header, the bytes around it, and its first and last bit in those.

    Only a mark tells where a block ends, and it can begin at any bit.
    """
    data, header, at, checksum = b"", b"", 0, 0
    marks: list[int] = []
    while True:
        if len(data) - at // 8 < _MOST_BZ2_BYTES and (more := file.read(_READ_BYTES)):
            gone, searched = at // 8, max(len(data) - at // 8 - 7, 0)
            data, at = data[gone:] + more, at % 8
            marks = sorted({*(mark - 8 * gone for mark in marks), *_bz2_marks(data, searched)})
        elif not header:
            if at == 8 * len(data):
                return
            header, at, checksum = data[at // 8 : at // 8 + 4], at + 32, 0
            if not (header[:3] == b"BZh" and b"1" <= header[3:] <= b"9"):
                raise _Unexpected
        else:
            mark, stored = _bits(data, at, _MARK_BITS), _bits(data, at + _MARK_BITS, _CRC_BITS)
            marks = [later for later in marks if later > at]
            if mark == _BZ2_END and stored == checksum:
                header, at = b"", -(-(at + _MARK_BITS + _CRC_BITS) // 8) * 8
            elif mark == _BZ2_BLOCK and marks:
                yield header, data[at // 8 : marks[0] // 8 + 1], at % 8, marks[0] - at // 8 * 8
                at, checksum = marks[0], (checksum << 1 | checksum >> 31) & 0xFFFFFFFF ^ stored
            else:
                raise _Unexpected


def _bz2_marks(data: bytes, first: int) -> Iterator[int]:
    for mark in (_BZ2_BLOCK, _BZ2_END):
        for shift in range(8):
            whole_bytes, at = (mark << 8 - shift).to_bytes(7)[1:6], first
            while (at := data.find(whole_bytes, at + 1, -1)) > 0:
                if _bits(data, 8 * (at - 1) + shift, _MARK_BITS) == mark:
                    yield 8 * (at - 1) + shift


def _bits(data: bytes, first: int, count: int) -> int:
    if (end := -(-(first + count) // 8)) > len(data):
        raise _Unexpected
    return int.from_bytes(data[first // 8 : end]) >> -(first + count) % 8 & (1 << count) - 1


def _unpack_bz2(block: tuple[bytes, bytes, int, int]) -> bytes:
    """As a stream of its own, whose checksum is the block's."""
    header, data, first, last = block
    ending = _BZ2_END << _CRC_BITS | _bits(data, first + _MARK_BITS, _CRC_BITS)
    length = last - first + _MARK_BITS + _CRC_BITS
    stream = _bits(data, first, last - first) << _MARK_BITS + _CRC_BITS | ending
    return bz2.decompress(header + (stream << -length % 8).to_bytes(-(-length // 8)))


def _xz_sizes(path: Path) -> list[tuple[int, int]]:
    """Each block's bytes, packed and unpacked, from the index of a file that is one stream."""
    size = path.stat().st_size
    with path.open("rb") as file:
        file.seek(max(size - _XZ_HEADER_BYTES, 0))
        footer = file.read()
        length = 4 * (int.from_bytes(footer[4:8], "little") + 1)
        if not footer.endswith(b"YZ") or length > min(size - 2 * _XZ_HEADER_BYTES, _READ_BYTES):
            return []
        file.seek(size - _XZ_HEADER_BYTES - length)
        index = file.read(length)
    numbers, number, shift = [], 0, 0
    for byte in index[1:-4]:  # seven bits in each byte, the lowest first
        number, shift = number | (byte & 127) << shift, shift + 7
        if byte < 128:
            numbers.append(number)
            number = shift = 0
    listed = numbers[1 : 1 + 2 * numbers[0]] if numbers else []
    sizes = [(-(-packed // 4) * 4, n) for packed, n in zip(listed[::2], listed[1::2], strict=False)]
    is_intact = _has_crc(index[:-4], index[-4:]) and _has_crc(footer[4:10], footer[:4])
    is_all = sum(packed for packed, _ in sizes) + length + 2 * _XZ_HEADER_BYTES == size
    return sizes if is_intact and is_all and all(n <= _MOST_XZ_BYTES for _, n in sizes) else []


def _has_crc(data: bytes, stored: bytes) -> bool:
    return zlib.crc32(data) == int.from_bytes(stored, "little")


def _unpack_xz(block: tuple[bytes, int]) -> bytes:
    """Behind the stream's header, the decompressor takes any block, and tests its checksum."""
    stream, size = block
    if len(content := lzma.LZMADecompressor().decompress(stream, size + 1)) != size:
        raise _Unexpected
    return content
