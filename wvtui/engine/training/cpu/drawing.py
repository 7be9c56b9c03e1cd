"""Turns a span of the stream into centre words and their targets, by the rules of `sampling`."""

import numpy as np
from numba import int64, uint64

from wvtui.engine.common.jit import array, kernel, step
from wvtui.engine.corpus.stream import BREAK
from wvtui.engine.training.sampling import ALWAYS, MIXERS, SHIFTS, STRIDE

GAP = -1
"""Stands among the kept words where a unit ends."""

_SLOTS_A_LINE = 8
_STRIDE, _HALF = np.uint64(STRIDE), np.uint64(32)
_MIXERS, _SHIFTS = tuple(map(np.uint64, MIXERS)), tuple(map(np.uint64, SHIFTS))


@step
def _draw(key: np.uint64, number: int) -> np.uint64:
    value = key + np.uint64(number) * _STRIDE
    value = (value ^ value >> _SHIFTS[0]) * _MIXERS[0]
    value = (value ^ value >> _SHIFTS[1]) * _MIXERS[1]
    return value ^ value >> _SHIFTS[2]


@step
def below(draw: np.uint64, limit: int) -> int:
    """A number below `limit`, from the draw's high half."""
    return int64((draw >> _HALF) * np.uint64(limit) >> _HALF)


@step
def _is_kept(word: int, draw: np.uint64, keep: np.ndarray) -> bool:
    return bool(draw & np.uint64(ALWAYS - 1) < keep[np.uint64(min(word, len(keep) - 1))])


@kernel(
    array("uint32"),
    int64,
    int64,
    uint64,
    array("uint32"),
    int64,
    array("int64", writable=True),
    array("uint64", writable=True),
)
def subsample_span(
    ids: np.ndarray,
    start: int,
    stop: int,
    key: np.uint64,
    keep: np.ndarray,
    margin: int,
    words: np.ndarray,
    draws: np.ndarray,
) -> int:
    """Write the span's kept words and their draws from index `margin` on; return their end.

    On both sides follow the kept words that a window can reach, and then a GAP.
    """
    end = margin
    for position in range(start, stop):
        word, draw = ids[np.uint64(position)], _draw(key, position)
        words[np.uint64(end)], draws[np.uint64(end)] = GAP if word == BREAK else word, draw
        end += (word == BREAK) | _is_kept(word, draw, keep)  # no branch to mispredict
    for position, place, direction in ((start - 1, margin - 1, -1), (stop, end, 1)):
        last = place + direction * (margin - 1)
        while end > margin and place != last and 0 <= position < len(ids):
            if ids[position] == BREAK:
                break
            if _is_kept(ids[position], _draw(key, position), keep):
                words[place], draws[place] = ids[position], _draw(key, position)
                place += direction
            position += direction
        words[place] = GAP
    return end


@step
def window_around(words: np.ndarray, centre: int, reach: int) -> tuple[int, int]:
    """The first and last index that the centre sees."""
    first = last = centre
    for _ in range(reach):
        first -= words[np.uint64(first - 1)] != GAP
        last += words[np.uint64(last + 1)] != GAP
    return first, last


@kernel(
    array("int64"),
    array("uint64"),
    array("uint32", 2),
    int64,
    int64,
    int64,
    array("int64"),
    array("int64", 2, writable=True),
)
def sample_negatives(
    words: np.ndarray,
    draws: np.ndarray,
    alias: np.ndarray,
    negative: int,
    table: int,
    stride: int,
    columns: np.ndarray,
    targets: np.ndarray,
) -> int:
    """For each word, put the addresses of its own output row and its negatives' in `columns`.

    The result means nothing, but keeps the compiler from dropping the reads that warm the cache.
    """
    # Learning has swept the table out of the cache. Read in order, it comes back much sooner.
    warmed, is_worth_it = 0, len(alias) <= _SLOTS_A_LINE * negative * len(words)
    for line in range(0, len(alias) if is_worth_it else 0, _SLOTS_A_LINE):
        warmed |= alias[line, 1]
    for centre in range(len(words)):
        targets[centre, 0] = table + stride * max(words[centre], 0)
        for number in range(1, negative + 1):
            draw = _draw(draws[centre], number)
            slot = np.uint64(below(draw, len(alias)))
            other = np.uint64(alias[slot, 1])
            word = slot if np.uint32(draw) < alias[slot, 0] else other
            targets[centre, np.uint64(columns[np.uint64(number)])] = table + stride * int64(word)
    return warmed
