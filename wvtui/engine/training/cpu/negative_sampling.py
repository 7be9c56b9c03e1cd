"""Negative sampling: each centre word is scored against its own output row and random ones."""

import numpy as np
from numba import int64

from wvtui.engine.common.jit import array, kernel
from wvtui.engine.training.cpu.block import AHEAD, RECORD, SIGNS, SIGNS_BYTES, Targets
from wvtui.engine.training.cpu.simd import TILE
from wvtui.engine.training.cpu.subsampling import below, random_draw
from wvtui.engine.training.sampling import Sampling

_SLOTS_A_LINE = 8


class Negatives(Targets):
    """The word itself, and negatives from the unigram distribution."""

    def __init__(self, table: np.ndarray, room: int, sampling: Sampling) -> None:
        rows = 1 + sampling.negative
        super().__init__(table, room, rows)
        self._sampling, self._by_word = sampling, self.tiles[:-AHEAD].reshape(room, -1)
        self._columns = np.arange(rows) // TILE * RECORD + np.arange(rows) % TILE
        for tile in range(self._tiles_per_word):
            all_false = (2 << min(TILE, rows - tile * TILE)) - 1
            pattern = all_false if tile else all_false - 1
            self._by_word[:, tile * RECORD + TILE] = SIGNS.ctypes.data + pattern * SIGNS_BYTES

    def choose(self, words: np.ndarray, draws: np.ndarray) -> None:
        alias, negative = self._sampling.alias, self._sampling.negative
        table, stride = self._table, self._stride
        _sample_negatives(
            words, draws, alias, negative, table, stride, self._columns, self._by_word
        )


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
def _sample_negatives(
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
            draw = random_draw(draws[centre], number)
            slot = np.uint64(below(draw, len(alias)))
            other = np.uint64(alias[slot, 1])
            word = slot if np.uint32(draw) < alias[slot, 0] else other
            targets[centre, np.uint64(columns[np.uint64(number)])] = table + stride * int64(word)
    return warmed
