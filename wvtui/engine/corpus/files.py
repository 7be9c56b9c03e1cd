"""Which files a corpus argument stands for."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Self

from wvtui.engine.workspace.catalogue import downloaded
from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.home import PACKAGE_DATA, own_cache
from wvtui.engine.workspace.sources import is_hidden
from wvtui.engine.workspace.writing import scratch_beside

# A wheel carries the samples inside the package, a checkout beside it.
_SAMPLE_FOLDERS = (PACKAGE_DATA / "sample_corpora", PACKAGE_DATA.parents[1] / "sample_corpora")


@dataclass(frozen=True)
class CorpusFile:
    path: Path
    named: bool
    """The user named this very file. Others came with a folder, and are skipped if not text."""


class Generated(str):
    """A corpus entry that is no file, but lines from a program. Like a pipe, it reads only once."""

    lines: Iterable[str]

    def __new__(cls, lines: Iterable[str]) -> Self:
        entry = super().__new__(cls, "-")
        entry.lines = lines
        return entry


def samples() -> dict[str, Path]:
    """The sample corpora by name."""
    folder = next(filter(Path.is_dir, _SAMPLE_FOLDERS))
    return {path.name.split(".")[0]: path for path in sorted(folder.glob("*.txt.xz"))}


def locate(corpus: Sequence[str | Path]) -> list[Path]:
    """Absolute paths for files, folders, and the names of samples and catalogue entries."""
    if not corpus:
        raise WvtuiError(f"Name a corpus: files, folders, or a sample ({', '.join(samples())}).")
    return [_locate(str(entry)) for entry in corpus]


def _locate(entry: str) -> Path:
    path = Path(os.path.expanduser(entry))  # noqa: PTH111 (Path's version raises on `~typo`)
    if entry and os.path.exists(path):  # noqa: PTH110 (Path's version raises on a long name)
        return path.absolute()
    if entry in samples():
        return samples()[entry]
    if fetched := downloaded(entry, "corpus"):
        return fetched
    raise WvtuiError(
        f"There is no file or folder '{entry}'. Sample corpora: {', '.join(samples())}. "
        "`wvtui download` lists more."
    )


def files_in(paths: Sequence[Path]) -> list[CorpusFile]:
    """The files in reading order: as named, and within a folder by path."""
    files = []
    for path in paths:
        if not path.is_dir():
            files.append(CorpusFile(path, named=True))
        elif inside := sorted(_visible_files(path, {path.resolve()})):
            files += [CorpusFile(file, named=False) for file in inside]
        else:
            raise WvtuiError(f"The folder {path} holds no files.")
    return files


def _visible_files(folder: Path, visited: set[Path]) -> Iterator[Path]:
    """Follows links to folders, which `rglob` would drop silently, but each only once."""
    for path in sorted(folder.iterdir()):
        if is_hidden(Path(path.name)):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and path.resolve() not in visited:
            visited.add(path.resolve())
            yield from _visible_files(path, visited)


def save_pipes(corpus: Sequence[str | Path], folder: Path) -> list[Path]:
    """Like `locate`, but standard input (`-`) and pipes, which read only once, go into files."""
    paths = []
    for number, entry in enumerate(corpus or locate(corpus)):
        if entry != "-" and ((path := _locate(str(entry))).is_file() or path.is_dir()):
            paths.append(path)
            continue
        folder.mkdir(parents=True, exist_ok=True)
        paths.append(folder / f"input-{number + 1}")
        with ExitStack() as stack, paths[-1].open("wb") as copy:
            if isinstance(entry, Generated):
                copy.writelines(line.encode(errors="replace") for line in entry.lines)
                continue
            pipe: BinaryIO = (
                sys.stdin.buffer if entry == "-" else stack.enter_context(path.open("rb"))
            )
            shutil.copyfileobj(pipe, copy)
    return paths


@contextmanager
def as_files(corpus: Sequence[str | Path]) -> Iterator[list[Path]]:
    """The corpus as paths that can be read again and again, while the block lasts."""
    folder = scratch_beside(own_cache("corpora", "piped"))
    try:
        yield save_pipes(corpus, folder)
    finally:
        shutil.rmtree(folder, ignore_errors=True)
