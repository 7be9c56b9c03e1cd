"""The hierarchical softmax: each centre word is scored against its path in the Huffman tree."""

import numpy as np
from numba import int64

from wvtui.engine.common.jit import array, kernel
from wvtui.engine.training.cpu.block import SIGNS, SIGNS_BYTES, Targets
from wvtui.engine.training.cpu.simd import TILE
from wvtui.engine.training.cpu.subsampling import GAP
from wvtui.engine.training.huffman import path_to_root


class Paths(Targets):
    """The tree's inner nodes between the word and the root."""

    def __init__(self, table: np.ndarray, room: int, tree: np.ndarray) -> None:
        rarest_word = len(tree) // 2
        super().__init__(table, room, max(len(path_to_root(tree, rarest_word)[0]), 1))
        self._tree = tree

    def choose(self, words: np.ndarray, draws: np.ndarray) -> None:
        addresses = (self._table, self._stride, self._padding.ctypes.data, SIGNS.ctypes.data)
        _trace_paths(words, self._tree, *addresses, self.tiles, self.firsts)


@kernel(
    array("int64"),
    array("int64"),
    *[int64] * 4,
    array("int64", 2, writable=True),
    array("int64", writable=True),
)
def _trace_paths(
    words: np.ndarray,
    tree: np.ndarray,
    table: int,
    stride: int,
    padding: int,
    signs: int,
    tiles: np.ndarray,
    firsts: np.ndarray,
) -> None:
    tile, first_inner = 0, len(tree) // 2 + 1
    for place, node in enumerate(words):
        while node != GAP and node < len(tree):
            count = branches = 0
            tiles[tile, :TILE] = padding
            while count < TILE and node < len(tree):
                parent, branch = tree[node] >> 1, tree[node] & 1
                tiles[tile, count] = table + stride * parent
                count, branches, node = count + 1, branches | branch << count, first_inner + parent
            tiles[tile, TILE] = signs + (1 << count | branches) * SIGNS_BYTES
            tile += 1
        firsts[place + 1] = tile
