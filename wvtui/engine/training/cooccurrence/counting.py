"""Counts co-occurrences in bounded memory: chunk by chunk into spill files, then summed.

Words are divided into groups, and the pairs of two groups stay together, so that training finds
their rows in the CPU's cache.

Each spill file takes a range of keys, so only one is ever open, and none is merged with another.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numba import int64

from wvtui.engine.common.jit import array, kernel
from wvtui.engine.common.progress import Progress
from wvtui.engine.corpus.stream import BREAK
from wvtui.engine.training.cooccurrence import PAIR

_SCRAMBLE = 0x9E3779B97F4A7C15
_UNSCRAMBLE = pow(_SCRAMBLE, -1, 2**64)
_GROUP_SIZE_BITS, _MOST_GROUP_BITS = 10, 7

_ONE = 720_720 * 16
"""Counts are summed as whole multiples of 1/_ONE, so the order of summing cannot change them."""

_BYTES_PER_TOKEN, _BYTES_PER_RECORD = 12, 100
_MOST_CHUNK_TOKENS, _CACHED_RECORDS = 1 << 28, 1 << 20
_USUAL_SPILL_BITS, _MOST_SPILL_BITS = 10, 16


@dataclass(frozen=True)
class Ordering:
    words: int

    @property
    def _bits(self) -> int:
        return min(max(self.words.bit_length() - _GROUP_SIZE_BITS, 0), _MOST_GROUP_BITS)

    def keys(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        bits, group = self._bits, (1 << self._bits) - 1
        first, second = first.astype(np.uint64), second.astype(np.uint64)
        tile = (first & group) << bits | second & group
        within = (first >> bits << 32 - bits | second >> bits) * np.uint64(_SCRAMBLE)
        keys: np.ndarray = tile << 64 - 2 * bits | within & (1 << 64 - 2 * bits) - 1
        return keys

    def pairs(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        bits, group = self._bits, (1 << self._bits) - 1
        tile = keys >> 64 - 2 * bits
        within = keys * np.uint64(_UNSCRAMBLE) & (1 << 64 - 2 * bits) - 1
        first, second = within >> 32 - bits, within & (1 << 32 - bits) - 1
        return first << bits | tile >> bits, second << bits | tile & group


def count_pairs(
    ids: np.ndarray, words: int, window: int, target: Path, working_bytes: int, progress: Progress
) -> int:
    """Write the pairs of the first `words` ids to `target`, and return how many there are."""
    tokens = min(working_bytes // 2 // _BYTES_PER_TOKEN, _MOST_CHUNK_TOKENS)
    records = working_bytes // 2 // _BYTES_PER_RECORD
    # No chunk yields more records than it has window places, or than there are pairs of words.
    most = min(len(ids) * window, (len(ids) // tokens + 1) * words * (words + 1) // 2)
    for_speed = min((most // _CACHED_RECORDS).bit_length(), _USUAL_SPILL_BITS)
    bits = min(max(for_speed, (most // (2 * records)).bit_length()), _MOST_SPILL_BITS)
    spills = [target.with_name(f"spill-{number}") for number in range(1 << bits)]
    ordering = Ordering(words)

    block = max(min(records, _CACHED_RECORDS << max(bits - 8, 0)), 2 * words + 2)
    for start, (text, seen) in zip(
        range(0, len(ids), tokens), _chunks(ids, words, window, tokens), strict=True
    ):
        for pairs, counts, done in _counted(text, seen, words, window, block):
            _spill(ordering.keys(*pairs), counts, spills)
            progress("counting pairs", (start + done * min(tokens, len(ids) - start)) / len(ids))

    with target.open("wb") as file:
        for number, spill in enumerate(spills):
            progress("summing pairs", number / len(spills))
            if spill.exists():
                file.write(_summed(np.fromfile(spill, np.uint64).reshape(-1, 2), ordering).data)
                spill.unlink()
        return file.tell() // PAIR.itemsize


def _chunks(
    ids: np.ndarray, words: int, window: int, tokens: int
) -> Iterator[tuple[np.ndarray, int]]:
    """The text without its rare words, and how much of each chunk repeats the one before."""
    edge, overlap = np.array([BREAK], np.uint32), ids[:0]
    for start in range(0, len(ids), tokens):
        chunk = ids[start : start + tokens]
        text = np.concatenate((edge, overlap, chunk[(chunk < words) | (chunk == BREAK)], edge))
        yield text, 1 + len(overlap)
        overlap = text[1:-1][-window:].copy()


def _counted(
    text: np.ndarray, seen: int, words: int, window: int, block: int
) -> Iterator[tuple[np.ndarray, np.ndarray, float]]:
    starts, positions = np.zeros(words + 1, np.int64), np.empty(len(text), np.uint32)
    _list_positions(text, starts, positions)
    weights = _ONE // np.maximum(np.arange(window + 1), 1)
    sums = np.append(np.zeros(words, np.int64), 1)
    pairs, counts, word = np.empty((2, block), np.uint32), np.empty(block, np.int64), 0
    while word < words:
        word, length = _sum_windows(
            text, seen, starts, positions, weights, word, sums, pairs, counts
        )
        yield pairs[:, :length], counts[:length], (word / words) ** 0.5


def _spill(keys: np.ndarray, counts: np.ndarray, spills: list[Path]) -> None:
    numbers = (keys >> 65 - len(spills).bit_length()).astype(np.uint16)
    records = np.column_stack((keys, counts.view(np.uint64)))
    records = records.take(np.argsort(numbers, kind="stable"), axis=0)
    ends = np.cumsum(np.bincount(numbers, minlength=len(spills)))
    for spill, part in zip(spills, np.split(records, ends[:-1]), strict=True):
        if len(part):
            with spill.open("ab") as file:
                file.write(part.data)


def _summed(records: np.ndarray, ordering: Ordering) -> np.ndarray:
    keys, counts = records.take(np.argsort(records[:, 0]), axis=0).T
    firsts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
    pairs = np.empty(len(firsts), PAIR)
    pairs["first"], pairs["second"] = ordering.pairs(keys[firsts])
    pairs["count"] = np.add.reduceat(counts, firsts) / _ONE
    return pairs


@kernel(array("uint32"), array("int64", writable=True), array("uint32", writable=True))
def _list_positions(text: np.ndarray, starts: np.ndarray, positions: np.ndarray) -> None:
    """Word w then stands at `positions[starts[w]:starts[w + 1]]`. `starts` must be zeros."""
    for word in text:
        if word != BREAK:
            starts[word] += 1
    for word in range(1, len(starts)):
        starts[word] += starts[word - 1]
    for position in range(len(text) - 1, -1, -1):
        if text[position] != BREAK:
            starts[text[position]] -= 1
            positions[starts[text[position]]] = position


@kernel(
    array("uint32"),
    int64,
    array("int64"),
    array("uint32"),
    array("int64"),
    int64,
    array("int64", writable=True),
    array("uint32", 2, writable=True),
    array("int64", writable=True),
)
def _sum_windows(
    text: np.ndarray,
    seen: int,
    starts: np.ndarray,
    positions: np.ndarray,
    weights: np.ndarray,
    word: int,
    sums: np.ndarray,
    pairs: np.ndarray,
    counts: np.ndarray,
) -> tuple[int, int]:
    """From `word` on, write each word's pairs with itself and with more frequent words.

    `text` begins and ends with a BREAK. Pairs within its first `seen` places were counted before.
    `sums` is zeros, with a last slot that is not, and takes what this word need not count.
    Stops when the output may not hold another word; returns that word, and the pairs written.
    """
    words, length = len(starts) - 1, 0
    firsts, seconds = pairs[0], pairs[1]
    while word < words and length + word + 2 <= len(counts):
        begin = length
        for centre in positions[starts[word] : starts[word + 1]]:
            for direction in (-1, 1):
                for distance in range(1, len(weights)):
                    place = centre + direction * distance
                    other = text[np.uint64(place)]
                    if other == BREAK:
                        break
                    # No branches: the CPU cannot predict either test.
                    wanted = (other <= word) & (max(centre, place) >= seen)
                    slot = np.uint64(other if wanted else words)
                    seconds[np.uint64(length)] = other
                    length += sums[slot] == 0
                    sums[slot] += weights[np.uint64(distance)]
        for entry in range(begin, length):
            firsts[entry], counts[entry] = word, sums[seconds[entry]]
            sums[seconds[entry]] = 0
        word += 1
    return word, length
