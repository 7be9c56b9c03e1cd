"""Users' files as streams of bytes, whether plain, compressed or inside an archive."""

import errno
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from io import BufferedReader, BytesIO
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.io.archives import ARCHIVE_DAMAGE, members_of, open_member
from wvtui.engine.io.compressed_blocks import OrderedMap, unpacked_in_parallel
from wvtui.engine.io.compression import DAMAGE, SUFFIXES, RawReader, decompressed, read_intact

BEGINNING_BYTES = 1 << 20
_DAMAGE: tuple[type[Exception], ...] = (*DAMAGE, *ARCHIVE_DAMAGE)


@dataclass(frozen=True)
class Source:
    """A file, or one member of an archive."""

    path: Path
    member: str | None = None
    label: str | None = None
    """What messages call the file, where its path would mean nothing: a download's address."""

    def __str__(self) -> str:
        return "/".join(filter(None, (self.label or str(self.path), self.member)))

    @property
    def name(self) -> str:
        return (self.member or self.label or self.path.name).rpartition("/")[2]

    @property
    def suffix(self) -> str:
        """In lower case, and without that of a compression: `.csv` for `a.CSV.gz`."""
        stem, suffix = os.path.splitext(self.name.lower())  # noqa: PTH122 (once for every file)
        return os.path.splitext(stem)[1] if suffix in SUFFIXES else suffix  # noqa: PTH122

    def beside(self, name: str) -> "Source | None":
        """The file of this name in the same folder, if there is one."""
        if self.member is None:
            path = self.path.with_name(name)
            return Source(path) if not self.label and os.path.isfile(path) else None  # noqa: PTH113
        member = PurePosixPath(self.member).with_name(name).as_posix()
        return replace(self, member=member) if member in (members_of(self.path) or ()) else None


@dataclass(frozen=True)
class Opened:
    source: Source
    stream: BinaryIO
    """The content, decompressed."""
    beginning: bytes
    """Its first bytes. They are still to be read from the stream."""
    done: Callable[[], float]
    """The share that has been read so far."""


def file_at(reference: str | Path) -> Path | None:
    """The file that the user has typed, if there is one."""
    path = os.path.expanduser(reference)  # noqa: PTH111 (Path's version raises on `~typo`)
    return Path(path) if os.path.isfile(path) else None  # noqa: PTH113 (and on a long name)


def sources_in(path: Path, label: str | None = None) -> list[Source]:
    """The file itself or, for an archive, its visible members."""
    with naming_damage(whole := Source(path, label=label)):
        members = members_of(path)
    if members is None:
        return [whole]
    return [Source(path, name, label) for name in members if not is_hidden(name)]


def only_source(path: Path) -> Source:
    if len(sources := sources_in(path)) != 1:
        raise WvtuiError(f"{path} is an archive of {len(sources)} files. Unpack it, and name one.")
    return sources[0]


def is_hidden(relative: str) -> bool:
    return any(part.startswith(".") or part == "__MACOSX" for part in relative.split("/"))


@contextmanager
def open_source(
    source: Source, content: bytes | None = None, share: OrderedMap | None = None
) -> Iterator[Opened]:
    """Compression is recognised whatever the extension. `content` is what `read_small` gave.

    With `share`, the blocks of a file that has them are unpacked side by side.
    """
    with naming_damage(source), ExitStack() as stack:
        packed: Any
        if content is not None:
            packed, size = BytesIO(content), len(content)
        elif source.member is None:
            packed = stack.enter_context(source.path.open("rb", buffering=0))
            size = source.path.stat().st_size
        else:
            packed, size = stack.enter_context(open_member(source.path, source.member))
        counted = RawReader(packed)
        buffered: BufferedReader = BufferedReader(counted, 1 << 16)
        unpacked = None
        if share and content is None and source.member is None:
            unpacked = unpacked_in_parallel(source.path, buffered, share)
        stream = stack.enter_context(unpacked or decompressed(buffered))
        beginning = read_intact(stream, BEGINNING_BYTES)
        replayed = BufferedReader(RawReader(stream, first=beginning))
        yield Opened(source, replayed, beginning, lambda: min(1.0, counted.position / (size or 1)))


def read_small(source: Source, most: int) -> bytes | None:
    """The bytes as they are stored, unless there are more than `most`."""
    if source.member is None:
        with open(source.path, "rb", buffering=0) as file:  # noqa: PTH123 (once for every file)
            return file.read() if os.fstat(file.fileno()).st_size <= most else None
    with naming_damage(source), open_member(source.path, source.member) as (member, size):
        content: bytes | None = member.read() if size <= most else None
    return content


@contextmanager
def seekable_file(opened: Opened, scratch: Path | None = None) -> Iterator[Path]:
    """For libraries that jump about in a file: the file itself, or else an unpacked copy."""
    with opened.source.path.open("rb") as file:
        is_plain = opened.source.member is None and file.read(64) == opened.beginning[:64]
    if is_plain:
        yield opened.source.path
        return
    with tempfile.NamedTemporaryFile(dir=scratch) as copy:
        shutil.copyfileobj(opened.stream, copy)
        copy.flush()
        yield Path(copy.name)


def damaged(source: Source, error: object) -> WvtuiError:
    return WvtuiError(f"{source} is cut off or damaged ({error!s:.200}). Copy it again.")


@contextmanager
def naming_damage(source: Source) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        # gzip and bz2 report bad data as an OSError without a number; a bad zip seeks wildly.
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise
        raise damaged(source, error) from error
