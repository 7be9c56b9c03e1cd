"""Writes each word's path in the Huffman tree as records of tiles."""

import numpy as np
from numba import int64

from wvtui.engine.common.jit import array, kernel
from wvtui.engine.training.cpu.block import SIGNS_BYTES
from wvtui.engine.training.cpu.drawing import GAP
from wvtui.engine.training.cpu.simd import TILE


@kernel(
    array("int64"),
    array("int64"),
    *[int64] * 4,
    array("int64", 2, writable=True),
    array("int64", writable=True),
)
def trace_paths(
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
