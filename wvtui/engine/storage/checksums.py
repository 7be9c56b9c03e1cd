"""A CRC-32 for each 4 kB of a folder's files, so that one row is checked without the others."""

import io
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.progress import Progress, silent
from wvtui.engine.storage.arrays import map_array
from wvtui.engine.storage.atomic import remove_folder
from wvtui.engine.storage.home import home
from wvtui.engine.storage.records import expecting_fields, read_record, record_bytes

LISTING, SUMS = "checksums.json", "checksums.npy"

_BLOCK = 4096
"""A page, so that a check reads nothing from the disk that a lookup would not."""
_BLOCKS_PER_REPORT = 8192
_SPOTS = 256


class DamagedData(WvtuiError):
    def __init__(self, path: Path, how: str = "it does not match its checksum") -> None:
        remedy = "Restore it from a copy, or make it anew."
        if path.is_relative_to(cache := home() / "cache"):
            entry = cache.joinpath(*path.relative_to(cache).parts[:2])
            remedy = f"Delete {entry}, and it is made anew from your files."
        super().__init__(f"{path} is damaged: {how}. {remedy}")


def has_checksums(folder: Path) -> bool:
    return (folder / LISTING).exists()


def checksum_files(folder: Path) -> dict[str, bytes]:
    """The names and contents of the two files that hold a folder's checksums."""
    listed, sums, first = {}, [], 0
    for path in sorted(filter(Path.is_file, folder.rglob("[!.]*"))):
        if path.name not in (LISTING, SUMS):
            content = _content(path)
            listed[path.relative_to(folder).as_posix()] = [first, *_layout(content)]
            sums.append(_sums(_bytes(content)))
            first += len(sums[-1])
    np.save(stored := io.BytesIO(), np.concatenate([np.zeros(0, np.uint32), *sums]))
    return {LISTING: record_bytes({"files": listed}), SUMS: stored.getvalue()}


def write_checksums(folder: Path) -> None:
    for name, content in checksum_files(folder).items():
        (folder / name).write_bytes(content)


def check_folder(folder: Path) -> None:
    """A cache entry of format 1 has no checksums, and passes."""
    if has_checksums(folder):
        Checksums(folder).check_all()


def is_intact(entry: Path, *, spot_check: bool = False) -> bool:
    """For a cache entry that can be made anew. If the user's own is damaged, it is deleted."""
    try:
        if spot_check and has_checksums(entry):
            Checksums(entry).spot_check()
        else:
            check_folder(entry)
    except (WvtuiError, FileNotFoundError):
        if not entry.is_relative_to(home()):
            raise
        remove_folder(entry)
        return False
    return True


class Checksums:
    """Checks what it is asked about once, and remembers that it passed."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        with expecting_fields(folder / LISTING):
            listed = read_record(folder / LISTING)["files"]
            self._files = {name: (int(first), rest) for name, (first, *rest) in listed.items()}
        self._sums = map_array(folder / SUMS)
        self._checks: dict[str, FileCheck] = {}

    def file(self, name: str, content: np.ndarray | None = None) -> "FileCheck":
        """`content` is the file's whole array, if that has been mapped already."""
        if name not in self._checks:
            path = self._folder / name
            content = _content(path) if content is None else content
            first, layout = self._files.get(name, (0, None))
            sums = self._sums[first : first - (-content.nbytes // _BLOCK)]
            is_whole = len(sums) * _BLOCK >= content.nbytes and sums.dtype == np.uint32
            if layout != _layout(content) or not content.flags.c_contiguous or not is_whole:
                raise DamagedData(path)
            self._checks[name] = FileCheck(path, content, sums)
        return self._checks[name]

    def check_all(self, progress: Progress = silent) -> None:
        for name in self._files:
            self.file(name).whole(progress)

    def spot_check(self) -> None:
        """Evenly spread places of each file, which shows any damage that is large."""
        for name, (_, (_, (length, *_))) in self._files.items():
            self.file(name).rows(range(0, length, length // _SPOTS + 1))


class FileCheck:
    def __init__(self, path: Path, content: np.ndarray, sums: np.ndarray) -> None:
        self._path, self._data, self._sums = path, _bytes(content), sums
        self._row_bytes = content[:1].nbytes
        self._passed, self._is_sound = bytearray(len(sums)), False

    def rows(self, rows: Iterable[int]) -> None:
        for row in () if self._is_sound else rows:
            self.span(row, row + 1)

    def span(self, start: int, stop: int) -> None:
        """The rows from `start` up to `stop`."""
        data, passed = self._data, self._passed
        end = min(-(-stop * self._row_bytes // _BLOCK), len(passed))
        block = passed.find(0, start * self._row_bytes // _BLOCK, end)
        while block >= 0:
            if zlib.crc32(data[block * _BLOCK : (block + 1) * _BLOCK]) != self._sums.item(block):
                raise DamagedData(self._path)
            passed[block] = 1
            block = passed.find(0, block, end)

    def whole(self, progress: Progress = silent) -> None:
        if self._is_sound:
            return
        for first in range(0, len(self._sums), _BLOCKS_PER_REPORT):
            if first:
                progress(f"checking {self._path.stem}", first / len(self._sums))
            last = first + _BLOCKS_PER_REPORT
            if (_sums(self._data[first * _BLOCK : last * _BLOCK]) != self._sums[first:last]).any():
                raise DamagedData(self._path)
        self._passed, self._is_sound = bytearray(b"\1") * len(self._sums), True


def _content(path: Path) -> np.ndarray:
    if path.suffix == ".npy":
        return map_array(path)
    is_small = path.stat().st_size < 1 << 20  # an empty file cannot be mapped
    return np.fromfile(path, np.uint8) if is_small else np.asarray(np.memmap(path, mode="r"))


def _layout(content: np.ndarray) -> list[object]:
    """What a .npy file's header says. The sums cover only what follows it."""
    return [content.dtype.str, list(content.shape)]


def _bytes(content: np.ndarray) -> memoryview:
    return content.reshape(-1).view(np.uint8).data


def _sums(data: memoryview) -> np.ndarray:
    blocks = (data[start : start + _BLOCK] for start in range(0, len(data), _BLOCK))
    crc32: Any = zlib.crc32
    if len(data) >= _BLOCK * _BLOCKS_PER_REPORT:  # ISA-L is faster, but a lookup does without it
        from xopen import isal_zlib

        crc32 = (isal_zlib or zlib).crc32
    return np.fromiter(map(crc32, blocks), np.uint32)
