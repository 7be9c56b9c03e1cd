"""A corpus that has been read, as the Corpus tab shows it and the form for a run takes it."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from wvtui.engine.corpus.options import TextOptions
from wvtui.engine.corpus.statistics import Statistics, statistics
from wvtui.engine.corpus.stream import Stream
from wvtui.engine.runs.opening import open_corpus
from wvtui.engine.workspace.progress import Progress


@dataclass(frozen=True, eq=False)
class Corpus:
    paths: list[str]
    options: TextOptions
    stream: Stream
    statistics: Statistics


def read_corpus(paths: Sequence[str], options: TextOptions, progress: Progress) -> Corpus:
    stream = open_corpus(paths, options, progress)
    return Corpus(list(paths), options, stream, statistics(stream, top=0))


def short_name(paths: Sequence[str]) -> str:
    """`novels.txt`, or `novels.txt +2`."""
    first = Path(paths[0]).absolute().name if paths else ""
    return f"{first} +{len(paths) - 1}" if len(paths) > 1 else first


def split_paths(text: str) -> list[str]:
    """As a shell would, except that one path with blanks in it needs no quotes."""
    try:
        return [text] if os.path.exists(os.path.expanduser(text)) else shlex.split(text)  # noqa: PTH110, PTH111
    except ValueError:
        return [text]


def join_paths(paths: Sequence[str]) -> str:
    return paths[0] if len(paths) == 1 else shlex.join(paths)
