"""Subsampling and windows: the words of a span that training sees, by the rules of `sampling`."""

import numpy as np
from numba import int64, uint64
from numpy.lib.stride_tricks import sliding_window_view

from wvtui.engine.common.jit import array, kernel, step
from wvtui.engine.corpus.stream import BREAK
from wvtui.engine.training.sampling import ALWAYS, MIXERS, SHIFTS, STRIDE, Sampling
from wvtui.engine.training.schedule import SPAN

GAP = -1
"""Stands among the kept words where a unit ends."""
_STRIDE, _HALF = np.uint64(STRIDE), np.uint64(32)
_MIXERS, _SHIFTS = tuple(map(np.uint64, MIXERS)), tuple(map(np.uint64, SHIFTS))


class Subsampler:
    def __init__(self, ids: np.ndarray, sampling: Sampling) -> None:
        self._ids, self._sampling = ids, sampling
        self.margin = sampling.window + 1
        self.room = SPAN + 2 * self.margin
        self._words, self._draws = np.zeros(self.room, np.int64), np.zeros(self.room, np.uint64)

    def subsample(self, start: int, stop: int, key: int) -> tuple[np.ndarray, np.ndarray]:
        """The kept words and their draws. The first and last `margin` serve only as contexts."""
        words, draws, margin = self._words, self._draws, self.margin
        keep = self._sampling.keep
        end = subsample_span(self._ids, start, stop, np.uint64(key), keep, margin, words, draws)
        return words[: end + margin], draws[: end + margin]

    def windows(self, start: int, stop: int, key: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The centres that have a context, their windows, and 1 for each place within reach."""
        words, draws = self.subsample(start, stop, key)
        window, centres = self._sampling.window, slice(self.margin, -self.margin)
        reaches = 1 + ((draws[centres] >> 32) * window >> 32)
        around = sliding_window_view(words, 2 * window + 1)[1:-1]
        outwards = np.stack((around[:, window - 1 :: -1], around[:, window + 1 :]), axis=1)
        present = np.logical_and.accumulate(outwards != GAP, axis=2)
        present &= np.arange(window) < reaches[:, None, None]
        used = (words[centres] != GAP) & present.any(axis=(1, 2))
        contexts, present = (outwards * present)[used], present[used].astype(np.float32)
        shape = (len(contexts), 2 * window)
        return words[centres][used], contexts.reshape(shape), present.reshape(shape)


@step
def random_draw(key: np.uint64, number: int) -> np.uint64:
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
        word, draw = ids[np.uint64(position)], random_draw(key, position)
        words[np.uint64(end)], draws[np.uint64(end)] = GAP if word == BREAK else word, draw
        end += (word == BREAK) | _is_kept(word, draw, keep)  # no branch to mispredict
    for position, place, direction in ((start - 1, margin - 1, -1), (stop, end, 1)):
        last = place + direction * (margin - 1)
        while end > margin and place != last and 0 <= position < len(ids):
            if ids[position] == BREAK:
                break
            if _is_kept(ids[position], random_draw(key, position), keep):
                words[place], draws[place] = ids[position], random_draw(key, position)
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
