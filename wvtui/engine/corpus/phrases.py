"""The phrases that a stream has learnt, and joining them in words or in ids."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np

from wvtui.engine.corpus.external_sort import pair_keys
from wvtui.engine.corpus.stream import Stream
from wvtui.engine.storage.arrays import map_array, save_array
from wvtui.engine.storage.vocabulary import WordTable

PASSES = 2
"""Each pass joins pairs of tokens, so the second finds phrases of up to four words."""

LISTING = "phrases"
"""The folder of the phrases that ended up as tokens. Some pairs always lose to a neighbour."""

NO_PHRASE = np.float32(0)
"""The score of two neighbours that are no phrase."""


@dataclass(frozen=True)
class Phrase:
    phrase: str
    count: int
    """As a token of the stream, so without where it is part of a longer phrase."""
    score: float
    """Normalised PMI: 0 for parts that meet by chance, 1 for parts that never occur apart."""


@dataclass(frozen=True, eq=False)
class PhraseTable:
    """The most frequent first. A pass's table has a space, which no token holds, in each pair."""

    phrases: WordTable
    counts: np.ndarray
    scores: np.ndarray

    @classmethod
    def open(cls, folder: Path) -> Self:
        counts, scores = map_array(folder / "counts.npy"), map_array(folder / "scores.npy")
        return cls(WordTable.open(folder), counts, scores)

    def save(self, folder: Path) -> None:
        folder.mkdir()
        self.phrases.save(folder)
        save_array(folder / "counts.npy", self.counts)
        save_array(folder / "scores.npy", self.scores)

    def join(self, tokens: list[str]) -> list[str]:
        rows = [self.phrases.row(f"{left} {right}") for left, right in pairwise(tokens)]
        scores = [NO_PHRASE if row is None else self.scores[row] for row in rows]
        joined = list(tokens)
        for place in reversed(places_to_join(np.array([*scores, NO_PHRASE])).tolist()):
            joined[place : place + 2] = ["_".join(tokens[place : place + 2])]
        return joined


@dataclass(frozen=True)
class GivenPhrases:
    key: str
    """That of the stream in which they were learnt."""
    tables: list[PhraseTable]


def places_to_join(scores: np.ndarray) -> np.ndarray:
    """Where phrases begin, given each pair's score. The last pair is only there to compare with.

    From left to right, a pair is joined unless the next scores higher or its first token is taken:
    `former soviet union` gives `former soviet_union`.
    """
    places = np.flatnonzero((scores[:-1] > NO_PHRASE) & (scores[:-1] >= scores[1:]))
    run_starts = np.maximum.accumulate(np.where(np.diff(places, prepend=-2) > 1, places, 0))
    return np.asarray(places[(places - run_starts) % 2 == 0])


def table_folder(stream_folder: Path, number: int) -> Path:
    return stream_folder / f"phrases-{number + 1}"


def phrase_tables(stream: Stream) -> list[PhraseTable]:
    """One for each pass; none for a stream without phrases."""
    passes = stream.about.get("phrase_passes", 0)
    return [PhraseTable.open(table_folder(stream.folder, number)) for number in range(passes)]


def phrase_count(stream: Stream) -> int:
    return int(stream.about.get("phrases", 0))


def learned_phrases(stream: Stream, prefix: str = "", most: int = 50) -> list[Phrase]:
    """The most frequent phrases that begin with `prefix`, typed with spaces or underscores."""
    if not phrase_count(stream):
        return []
    table = PhraseTable.open(stream.folder / LISTING)
    rows = table.phrases.rows_starting(prefix.lstrip().replace(" ", "_"), most)
    return [
        Phrase(table.phrases[row], int(table.counts[row]), float(table.scores[row])) for row in rows
    ]


BLOCK = 1 << 17

_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Joiner:
    """Applies one pass's phrases. It adds them to `words`, which gives each word's id."""

    def __init__(self, table: PhraseTable, words: dict[str, int]) -> None:
        pairs = [pair.split(" ") for pair in table.phrases.between(0, len(table.phrases))]
        rows = [row for row, (left, right) in enumerate(pairs) if left in words and right in words]
        parts = np.array([[words[part] for part in pairs[row]] for row in rows], np.uint32)
        keys = pair_keys(*parts.reshape(-1, 2).T)
        joined = [words.setdefault("_".join(pairs[row]), len(words)) for row in rows]
        order = np.argsort(keys)
        self._keys, self._scores = keys[order], table.scores[rows][order]
        self._joined = np.array(joined, np.uint32)[order]
        # A sparse hash filter spares nearly all other pairs the binary search.
        self._bits = len(keys).bit_length() + 5
        self._filter = np.zeros(1 << self._bits, bool)
        self._filter[self._slots(keys)] = True

    def blocks(self, ids: np.ndarray) -> Iterator[np.ndarray]:
        """The ids with each phrase in the place of its two parts."""
        start = 0
        while start < len(ids):
            length = min(BLOCK, len(ids) - start)
            window = np.array(ids[start : start + length + 2])
            keys = pair_keys(window[:-1], window[1:])
            found, rows = self._find(keys)
            scores = np.full(length + 1, NO_PHRASE)
            scores[found] = self._scores[rows]
            places = places_to_join(scores)
            window[places] = self._joined[rows[np.searchsorted(found, places)]]
            length += length - 1 in places[-1:]  # the last phrase may reach into the next block
            yield np.delete(window[:length], places + 1)
            start += length

    def _find(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The places of the keys that are phrases, and their rows."""
        places = np.flatnonzero(self._filter.take(self._slots(keys)))
        rows = np.searchsorted(self._keys, keys[places]).clip(max=len(self._keys) - 1)
        hits = self._keys[rows] == keys[places]
        return places[hits], rows[hits]

    def _slots(self, keys: np.ndarray) -> np.ndarray:
        return np.asarray((keys * _MIXER >> np.uint64(64 - self._bits)).view(np.int64))
