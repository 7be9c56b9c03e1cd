"""The output rows that each word of a span is scored against, as records of tiles.

The n-th word's records are `tiles[firsts[n]:firsts[n + 1]]`.
"""

import numpy as np

from wvtui.engine.training.cpu.block import AHEAD, RECORD, SIGNS_BYTES
from wvtui.engine.training.cpu.drawing import sample_negatives
from wvtui.engine.training.cpu.simd import SLOT, TILE
from wvtui.engine.training.huffman import path_to_root
from wvtui.engine.training.sampling import Sampling
from wvtui.engine.training.tables import zero_table


def _sign_patterns() -> np.ndarray:
    """Row 2ⁿ + bits has n signs, −1 where the bit is set, in the slots that `learn_tiles` wants."""
    patterns = zero_table(2 << TILE, SIGNS_BYTES // 4).reshape(2 << TILE, -1, SLOT // 4)
    for pattern in range(2, len(patterns)):
        count = pattern.bit_length() - 1
        patterns[pattern, :2, :count] = [1 - 2 * (pattern >> n & 1) for n in range(count)]
    return patterns


_SIGNS = _sign_patterns()


class Targets:
    def __init__(self, table: np.ndarray, room: int, most_rows: int) -> None:
        self._table, self._stride = table.ctypes.data, table.strides[0]
        self._tiles_per_word = -(-most_rows // TILE)
        # A row of zeros, whose sign is 0, fills up a tile. The last records are there to prefetch.
        self._padding = zero_table(1, table.shape[1])
        records = (room * self._tiles_per_word + AHEAD, RECORD)
        self.tiles = np.full(records, self._padding.ctypes.data, np.int64)
        self.firsts = np.arange(room + 1) * self._tiles_per_word

    def choose(self, words: np.ndarray, draws: np.ndarray) -> None:
        raise NotImplementedError

    def chosen(self, words: int) -> np.ndarray:
        """All addresses in the records of so many words, to be changed in place."""
        return self.tiles[: self.firsts[words]].reshape(-1)


class Negatives(Targets):
    """The word itself, and random ones."""

    def __init__(self, table: np.ndarray, room: int, sampling: Sampling) -> None:
        rows = 1 + sampling.negative
        super().__init__(table, room, rows)
        self._sampling, self._by_word = sampling, self.tiles[:-AHEAD].reshape(room, -1)
        self._columns = np.arange(rows) // TILE * RECORD + np.arange(rows) % TILE
        for tile in range(self._tiles_per_word):
            all_false = (2 << min(TILE, rows - tile * TILE)) - 1
            pattern = all_false if tile else all_false - 1
            self._by_word[:, tile * RECORD + TILE] = _SIGNS.ctypes.data + pattern * SIGNS_BYTES

    def choose(self, words: np.ndarray, draws: np.ndarray) -> None:
        alias, negative = self._sampling.alias, self._sampling.negative
        table, stride = self._table, self._stride
        sample_negatives(words, draws, alias, negative, table, stride, self._columns, self._by_word)


class Paths(Targets):
    """The tree's nodes above the word."""

    def __init__(self, table: np.ndarray, room: int, tree: np.ndarray) -> None:
        from wvtui.engine.training.cpu.paths import trace_paths  # compiled only if needed

        rarest_word = len(tree) // 2
        super().__init__(table, room, max(len(path_to_root(tree, rarest_word)[0]), 1))
        self._tree, self._trace = tree, trace_paths

    def choose(self, words: np.ndarray, draws: np.ndarray) -> None:
        addresses = (self._table, self._stride, self._padding.ctypes.data, _SIGNS.ctypes.data)
        self._trace(words, self._tree, *addresses, self.tiles, self.firsts)
