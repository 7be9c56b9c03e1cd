"""The phrases that a stream has learnt, and the rule that joins them."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np

from wvtui.engine.corpus.stream import Stream
from wvtui.engine.workspace.arrays import map_array, save_array
from wvtui.engine.workspace.words import WordTable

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
