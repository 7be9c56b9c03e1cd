"""A corpus that has been read, as the Corpus tab shows it and the form for a run takes it."""

import os
import shlex
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from wvtui.app.preferences import from_anywhere, recall, remember
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.options import Options
from wvtui.engine.common.progress import Progress
from wvtui.engine.corpus.preparing import open_corpus
from wvtui.engine.corpus.statistics import Statistics, statistics
from wvtui.engine.corpus.stream import Stream
from wvtui.engine.corpus.table_preview import TablePreview, preview_table
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.render.command import shell_command


@dataclass(frozen=True, eq=False)
class Corpus:
    paths: list[str]
    options: TextOptions
    stream: Stream
    statistics: Statistics
    whole: Stream
    """The same without the filter."""

    def command(self, study: str, /, **options: Any) -> str:
        """The shell command that asks this of the corpus, read in the same way."""
        text = changed_values(self.options)
        return shell_command(study, [], {"corpus": self.paths, **text, **options})


def changed_values(options: Options) -> dict[str, Any]:
    """Those that differ from their defaults."""
    values = options.values()
    return {o.name: values[o.name] for o in options.declared() if values[o.name] != o.default}


def read_corpus(
    paths: Sequence[str], options: TextOptions, progress: Progress
) -> Corpus | TablePreview:
    """The corpus or, if it is a table whose text column is still to be chosen, its first rows."""
    if not options.text_field and (preview := preview_table(paths, options)):
        return preview
    whole = stream = open_corpus(paths, options, progress)
    if options.where:
        unfiltered = replace(options, where=None, phrases=False, max_words=None)
        whole = open_corpus(paths, unfiltered, progress)
    return Corpus(list(paths), options, stream, statistics(stream, top=0), whole)


def remember_corpus(corpus: Corpus) -> None:
    if any(Path(path).is_fifo() or Path(path).is_char_device() for path in corpus.paths):
        return  # it cannot be read twice
    values = changed_values(corpus.options)
    values |= {n: from_anywhere(values[n]) for n in ("metadata", "stop_words") if values.get(n)}
    remember(corpus={"paths": list(map(from_anywhere, corpus.paths)), "options": values})


def last_corpus() -> tuple[list[str], TextOptions] | None:
    match recall().get("corpus"):
        case {"paths": [*paths], "options": dict(values)} if paths:
            with suppress(WvtuiError):
                return list(map(str, paths)), TextOptions.from_values(values)
    return None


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
