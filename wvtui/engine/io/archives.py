"""The members of zip and tar archives, read in place."""

import posixpath
import tarfile
import zipfile
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import lru_cache
from io import BufferedReader
from pathlib import Path
from typing import Any, BinaryIO

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.io.compression import RawReader, decompressed, read_intact
from wvtui.engine.io.signatures import ZIP_MARKS, Unreadable, is_tar
from wvtui.engine.storage.digests import file_state

ARCHIVE_DAMAGE = (zipfile.BadZipFile, tarfile.TarError)

Member = tuple[Any, int]
"""A member's bytes as a stream, and their number."""


def members_of(path: Path) -> Collection[str] | None:
    """The names of an archive's files in reading order, or None for any other file."""
    archive = _archive(path, file_state(path))
    return archive.members if archive else None


def open_member(path: Path, name: str) -> AbstractContextManager[Member]:
    archive = _archive(path, file_state(path))
    if archive is None or name not in archive.members:
        raise WvtuiError(f"There is no {name} in {path}.")
    return archive.open(name)


class _Zip:
    def __init__(self, path: Path) -> None:
        try:
            self._file = zipfile.ZipFile(path)
        except (NotImplementedError, ValueError) as error:
            raise zipfile.BadZipFile(error) from error
        self.members = dict.fromkeys(sorted(n for n in self._file.namelist() if n[-1:] != "/"))

    @property
    def is_one_document(self) -> bool:
        """Office files, e-books and torch's checkpoints are zip files too."""
        marked = "[Content_Types].xml" in self.members or "mimetype" in self.members
        return marked or any(name.endswith("/data.pkl") for name in self.members)

    @contextmanager
    def open(self, name: str) -> Iterator[Member]:
        try:
            stream = self._file.open(name)
        except (RuntimeError, ValueError) as error:  # a password, or an exotic method
            raise WvtuiError(
                f"Cannot read {self._file.filename}/{name} ({error}). Unpack it first."
            ) from error
        with stream:
            yield stream, self._file.getinfo(name).file_size


class _Cursor:
    """A place in a tar's content. A compressed one can only be read forwards."""

    def __init__(self, path: Path) -> None:
        self._files = ExitStack()
        file = self._files.enter_context(path.open("rb"))
        self.content = RawReader(self._files.enter_context(_content(file)))

    def advance_to(self, offset: int) -> None:
        while gap := offset - self.content.position:
            if not self.content.read(min(gap, 1 << 20)):
                raise EOFError("the archive ends too soon")

    def __del__(self) -> None:
        self._files.close()


class _Tar:
    """Its members keep their order, so that reading all of them is one pass."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._idle: list[_Cursor] = []
        with (
            path.open("rb") as file,
            _content(file) as content,
            tarfile.open(fileobj=content, mode="r|") as archive,
        ):
            self.members = {
                posixpath.normpath(entry.name): entry for entry in archive if not entry.isdir()
            }
            while content.read(1 << 20):  # the compression's checksum comes last
                pass

    @contextmanager
    def open(self, name: str) -> Iterator[Member]:
        entry: tarfile.TarInfo | None = self.members[name]
        if entry and (entry.islnk() or entry.issym()):
            folder = posixpath.dirname(name) if entry.issym() else ""
            entry = self.members.get(posixpath.normpath(posixpath.join(folder, entry.linkname)))
        if not entry or not entry.isreg() or entry.issparse():
            raise Unreadable(f"{self._path}/{name}", "a link or a special file", "Unpack it first.")
        cursor = None
        with suppress(IndexError):
            cursor = self._idle.pop()
        if cursor is None or cursor.content.position > entry.offset_data:
            cursor = _Cursor(self._path)
        cursor.advance_to(entry.offset_data)
        try:
            yield RawReader(cursor.content, size=entry.size), entry.size
        finally:  # also after a member that is skipped
            self._idle[:] = [cursor]


@lru_cache(maxsize=2)
def _archive(path: Path, state: object) -> _Zip | _Tar | None:
    """Kept open, since reading the directory anew for each member would take quadratic time."""
    with path.open("rb") as file:
        if file.peek(4).startswith(ZIP_MARKS):
            return None if (archive := _Zip(path)).is_one_document else archive
        with _content(file) as content:
            return _Tar(path) if is_tar(read_intact(content, 512)) else None


def _content(file: BinaryIO) -> AbstractContextManager[BinaryIO]:
    return decompressed(BufferedReader(RawReader(file)))
