"""Counts pairs in bounded memory: chunk by chunk into spill files, which are then summed.

Each spill file takes a range of keys, so only one is ever open, and none is merged with another.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from wvtui.engine.corpus.stream import BREAK
from wvtui.engine.training.pairs.cache import PAIR
from wvtui.engine.training.pairs.kernels import list_positions, sum_windows
from wvtui.engine.training.pairs.ordering import Ordering
from wvtui.engine.workspace.progress import Progress

_ONE = 720_720 * 16
"""Counts are summed as whole multiples of 1/_ONE, so the order of summing cannot change them."""

_BYTES_PER_TOKEN, _BYTES_PER_RECORD = 12, 100
_MOST_CHUNK_TOKENS, _CACHED_RECORDS = 1 << 28, 1 << 20
_USUAL_SPILL_BITS, _MOST_SPILL_BITS = 10, 16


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
    edge, carried = np.array([BREAK], np.uint32), ids[:0]
    for start in range(0, len(ids), tokens):
        chunk = ids[start : start + tokens]
        text = np.concatenate((edge, carried, chunk[(chunk < words) | (chunk == BREAK)], edge))
        yield text, 1 + len(carried)
        carried = text[1:-1][-window:].copy()


def _counted(
    text: np.ndarray, seen: int, words: int, window: int, block: int
) -> Iterator[tuple[np.ndarray, np.ndarray, float]]:
    starts, positions = np.zeros(words + 1, np.int64), np.empty(len(text), np.uint32)
    list_positions(text, starts, positions)
    weights = _ONE // np.maximum(np.arange(window + 1), 1)
    sums = np.append(np.zeros(words, np.int64), 1)
    pairs, counts, word = np.empty((2, block), np.uint32), np.empty(block, np.int64), 0
    while word < words:
        word, length = sum_windows(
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
