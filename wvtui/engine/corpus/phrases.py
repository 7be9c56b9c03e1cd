"""Phrases such as `new_york`: learning them from a stream, and joining them in words or ids."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np

from wvtui.engine.common.progress import Progress
from wvtui.engine.corpus import external_sort
from wvtui.engine.corpus.documents import copy_documents
from wvtui.engine.corpus.external_sort import pair_keys
from wvtui.engine.corpus.ranking import finish_stream
from wvtui.engine.corpus.stream import BREAK, Stream
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.corpus.word_lines import WordLines
from wvtui.engine.storage.arrays import ArrayWriter, map_array, save_array
from wvtui.engine.storage.vocabulary import WordTable

PASSES = 2
"""Each pass joins pairs of tokens, so the second finds phrases of up to four words."""

_LISTING = "phrases"
"""The folder of the phrases that ended up as tokens. Some pairs always lose to a neighbour."""

_NO_PHRASE = np.float32(0)
"""The score of two neighbours that are no phrase."""

BLOCK = 1 << 17

_MIXER = np.uint64(0x9E3779B97F4A7C15)

FEWEST_OCCURRENCES = 10
_COMMON_SHARE, COMMON_COUNT = 0.002, 200
"""Words above both, about fifty in a language, mostly serve its grammar."""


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
        scores = [_NO_PHRASE if row is None else self.scores[row] for row in rows]
        joined = list(tokens)
        for place in reversed(_places_to_join(np.array([*scores, _NO_PHRASE])).tolist()):
            joined[place : place + 2] = ["_".join(tokens[place : place + 2])]
        return joined


@dataclass(frozen=True)
class GivenPhrases:
    key: str
    """That of the stream in which they were learnt."""
    tables: list[PhraseTable]


def _places_to_join(scores: np.ndarray) -> np.ndarray:
    """Where phrases begin, given each pair's score. The last pair is only there to compare with.

    From left to right, a pair is joined unless the next scores higher or its first token is taken:
    `former soviet union` gives `former soviet_union`.
    """
    places = np.flatnonzero((scores[:-1] > _NO_PHRASE) & (scores[:-1] >= scores[1:]))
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
    table = PhraseTable.open(stream.folder / _LISTING)
    rows = table.phrases.rows_starting(prefix.lstrip().replace(" ", "_"), most)
    return [
        Phrase(table.phrases[row], int(table.counts[row]), float(table.scores[row])) for row in rows
    ]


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
            scores = np.full(length + 1, _NO_PHRASE)
            scores[found] = self._scores[rows]
            places = _places_to_join(scores)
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


def write_phrased_stream(
    folder: Path,
    plain: Stream,
    options: TextOptions,
    given: Sequence[PhraseTable],
    progress: Progress,
) -> None:
    """`given` are the phrases of each pass, unless they are to be learnt from this text."""
    words = {word: row for row, word in enumerate(plain.words.between(0, len(plain.words)))}
    ids, counts = plain.ids, plain.counts
    scores: dict[str, float] = {}
    for number in range(PASSES):
        if given:
            table = given[number]
        else:
            phase = f"finding phrases, pass {number + 1} of {PASSES}"
            batches = _neighbours(ids, counts, phase, progress)
            candidates = external_sort.count_keys(batches, folder / "pairs")
            table = _choose(candidates, list(words), counts, options.phrase_threshold)
        table.save(table_folder(folder, number))
        for row, pair in enumerate(table.phrases.between(0, len(table.phrases))):
            scores.setdefault(pair.replace(" ", "_"), table.scores[row])

        joiner = Joiner(table, words)
        counts, written = np.zeros(len(words), np.int64), folder / f"pass-{number}.npy"
        with ArrayWriter(written, np.uint32) as joined:
            for block in joiner.blocks(ids):
                joined.append(block)
                np.add.at(counts, block[block != BREAK], 1)
                progress("joining phrases", joined.rows / len(ids))
        ids = map_array(written)
    # NFS keeps a deleted file for as long as it is mapped, so the mapping goes first.
    del ids
    written.rename(folder / "ids.npy")
    for earlier in folder.glob("pass-*.npy"):
        earlier.unlink()
    phrase_counts = {
        phrase: count for phrase in scores if phrase in words and (count := counts[words[phrase]])
    }
    used = sorted(phrase_counts, key=lambda phrase: -phrase_counts[phrase])
    PhraseTable(
        WordTable.of(used),
        np.array([phrase_counts[phrase] for phrase in used], np.int64),
        np.array([scores[phrase] for phrase in used], np.float32),
    ).save(folder / _LISTING)
    copy_documents(plain, folder)
    learnt = {"phrases": True, "phrase_threshold": options.phrase_threshold}
    about = {
        "options": plain.about["options"] | learnt,
        "phrase_passes": PASSES,
        "phrases": len(used),
    }
    finish_stream(folder, WordLines.of(words), counts, plain.about | about, progress)


def _neighbours(
    ids: np.ndarray, counts: np.ndarray, phase: str, progress: Progress
) -> Iterator[np.ndarray]:
    """The keys of adjacent tokens, where both are frequent enough to form a phrase."""
    is_frequent = np.append(counts >= FEWEST_OCCURRENCES, False)  # clipping sends BREAK there
    for start in range(0, len(ids), external_sort.BATCH):
        progress(phase, start / len(ids))
        window = ids[start : start + external_sort.BATCH + 1]
        frequent = is_frequent.take(window, mode="clip")
        yield external_sort.pair_keys(window[:-1], window[1:])[frequent[:-1] & frequent[1:]]


def _choose(
    candidates: Iterator[tuple[np.ndarray, np.ndarray]],
    words: list[str],
    counts: np.ndarray,
    threshold: float,
) -> PhraseTable:
    """Normalised PMI (Bouma 2009) is  ln(p(ab) / p(a) p(b)) / −ln p(ab)."""
    tokens, chosen = counts.sum(), []
    common = max(_COMMON_SHARE * tokens, COMMON_COUNT)
    for keys, together in candidates:
        enough = together >= FEWEST_OCCURRENCES
        left, right = external_sort.first_of(keys[enough]), external_sort.second_of(keys[enough])
        share = together[enough] / tokens
        by_chance = counts[left] / tokens * counts[right] / tokens
        scores = (np.log(share / by_chance) / -np.log(share)).astype(np.float32)
        # The higher bar stops `such as` and `had been`, and lets `vor allem` through.
        has_common_part = np.maximum(counts[left], counts[right]) > common
        good = (scores >= np.where(has_common_part, threshold**0.5, threshold)) & (left != right)
        chosen.append([column[good] for column in (left, right, together[enough], scores)])
    left, right, together, scores = map(np.concatenate, zip(*chosen, strict=True))
    order = np.argsort(-together, kind="stable")
    spelled = [f"{words[left[row]]} {words[right[row]]}" for row in order]
    return PhraseTable(WordTable.of(spelled), together[order], scores[order])
