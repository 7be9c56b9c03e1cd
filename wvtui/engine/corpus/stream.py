"""A corpus that has been read: its words by frequency, and the text as their ids."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.corpus.text_options import TextOptions, stored_options
from wvtui.engine.storage.about import About, ChecksumInfo
from wvtui.engine.storage.arrays import map_array
from wvtui.engine.storage.atomic import building, remove_folder
from wvtui.engine.storage.checksums import Checksums, check_folder, has_checksums, write_checksums
from wvtui.engine.storage.home import find_cache, own_cache, workspaces
from wvtui.engine.storage.permissions import is_readable
from wvtui.engine.storage.records import Record, read_record
from wvtui.engine.storage.vocabulary import WordTable

BREAK = 2**32 - 1
"""Stands in the stream behind each line, paragraph or file. Windows never cross it."""

CACHE = "corpora"


@dataclass(frozen=True, eq=False)
class Stream:
    ids: np.ndarray
    """An id is the word's rank by frequency, so a min-count keeps the ids below some number."""
    words: WordTable
    counts: np.ndarray
    about: Record
    folder: Path

    @property
    def key(self) -> str:
        """Stands for the text's content, the tokeniser's version and its options."""
        return self.folder.name

    @property
    def text_key(self) -> str:
        """The key itself or, for a renumbered text or a bootstrap sample, that of its source."""
        return str(self.about.get("drawn_from") or self.about.get("stream", self.key))

    @property
    def checksum(self) -> ChecksumInfo | None:
        """Of the files that were read. Earlier streams lack it."""
        return ChecksumInfo(**record) if (record := self.about.get("checksum")) else None

    @property
    def tokens(self) -> int:
        return int(self.about["tokens"])

    @property
    def lines(self) -> int:
        """The lines (or paragraphs, or files) that hold at least one token."""
        return int(self.about["lines"])

    @property
    def notices(self) -> list[str]:
        return list(self.about["notices"])

    @property
    def options(self) -> TextOptions:
        """With the language that was detected, and the stop words themselves."""
        return stored_options(self.about["options"], self.about["tokenizer_version"])

    @property
    def hard_wrapped(self) -> bool:
        """Its lines end in the middle of sentences, so paragraphs would be the better unit."""
        return bool(self.about["hard_wrapped"])

    def tokens_between(self, start: int, stop: int) -> list[str]:
        """A few tokens, checked without reading the rest of the text."""
        if sums := self._checksums:
            sums.file("ids.npy", self.ids).span(start, stop)
        self.check_words()
        return [self.words[number] for number in self.ids[start:stop].tolist()]

    def check_words(self) -> None:
        if sums := self._checksums:
            for name, array in self.words.arrays().items():
                sums.file(f"{name}.npy", array).whole()

    @cached_property
    def _checksums(self) -> Checksums | None:
        return Checksums(self.folder) if has_checksums(self.folder) else None

    def words_kept(self, min_count: int) -> int:
        if "stream" in self.about:  # renumbered
            return len(self.counts)
        return len(self.counts) - int(np.searchsorted(self.counts[::-1], min_count))


def find_stream(key: str) -> Stream | None:
    folder = find_cache(CACHE, key)
    return open_stream(folder) if folder else None


def model_options(about: About) -> TextOptions:
    """How a model's text was read, from its description. An imported model has the defaults."""
    if about.corpus.options:
        return TextOptions.from_values(about.corpus.options)
    version = about.corpus.tokenizer_version or 2
    return stored_options(about.settings, version) if about.settings else TextOptions()


def model_stream(about: About) -> Stream | None:
    """The stream that a model learnt from."""
    corpus = about.corpus
    if corpus.stream is None:
        return None
    if (stream := find_stream(corpus.stream)) or corpus.options is not None:
        return stream
    # Reading the text of a format 1 model again gives the same stream under another key.
    wanted = (corpus.content, corpus.tokens, model_options(about).tokenising)
    caches = filter(is_readable, (workspace / "cache" / CACHE for workspace in workspaces()))
    for folder in (folder for cache in caches for folder in cache.glob("[!.]*/")):
        with suppress(WvtuiError, OSError):
            other = open_stream(folder)
            is_same = (other.about["content"], other.tokens, other.options.tokenising) == wanted
            if is_same and other.key == other.text_key:
                return other
    return None


def cached_stream(key: str, write: Callable[[Path], None]) -> Stream:
    """The stream of this key, whose folder `write` fills first if no workspace has it."""
    if found := find_cache(CACHE, key):
        try:
            return checked_stream(found)
        except (WvtuiError, FileNotFoundError):
            if found != own_cache(CACHE, key):
                raise
    with building(own_cache(CACHE, key), any_copy_serves=True) as folder:
        write(folder)
        write_checksums(folder)
        if found:  # damaged, and only now dispensable
            remove_folder(found)
    return open_stream(own_cache(CACHE, key))


def checked_stream(folder: Path) -> Stream:
    """Open a stream and check all its checksums, for a caller that will read all of it."""
    check_folder(folder)
    return open_stream(folder)


def open_stream(folder: Path) -> Stream:
    about = read_record(folder / "stream.json")
    ids, counts = map_array(folder / "ids.npy"), map_array(folder / "counts.npy")
    return Stream(ids, WordTable.open(folder), counts, about, folder)
