"""Counts pairs word by word: all of one word's windows are summed in one small dense array."""

import numpy as np
from numba import int64

from wvtui.engine.common.jit import array, kernel
from wvtui.engine.corpus.stream import BREAK


@kernel(array("uint32"), array("int64", writable=True), array("uint32", writable=True))
def list_positions(text: np.ndarray, starts: np.ndarray, positions: np.ndarray) -> None:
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
def sum_windows(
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
                    # No branches: both tests are coin tosses to the CPU.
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
