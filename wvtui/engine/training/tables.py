"""Tables of weights, laid out for the kernels."""

import numpy as np

_LINE_BYTES = 64
_BLOCK_ROWS = 4096


def row_bytes(dim: int) -> int:
    """Whole cache lines: vector loads are aligned, and two threads' rows never share a line."""
    return -(-4 * dim // _LINE_BYTES) * _LINE_BYTES


def zero_table(rows: int, dim: int) -> np.ndarray:
    """A float32 view of `dim` columns. Each row is aligned, and padded with zeros behind them."""
    memory = np.zeros(rows * row_bytes(dim) + _LINE_BYTES, np.uint8)
    start = -memory.ctypes.data % _LINE_BYTES
    padded = memory[start : start + rows * row_bytes(dim)].view(np.float32)
    return padded.reshape(rows, -1)[:, :dim]


def is_laid_out(table: np.ndarray) -> bool:
    aligned = table.ctypes.data % _LINE_BYTES == 0
    return aligned and table.dtype == np.float32 and table.strides == (row_bytes(table.shape[1]), 4)


def random_table(rows: int, dim: int, seed: int) -> np.ndarray:
    """Uniform between ±1/dim, as in gensim."""
    table, generator = zero_table(rows, dim), np.random.default_rng(seed)
    for start in range(0, rows, _BLOCK_ROWS):
        block = table[start : start + _BLOCK_ROWS]
        block[:] = (2 * generator.random(block.shape, np.float32) - 1) / dim
    return table


def copied_table(source: np.ndarray) -> np.ndarray:
    table = zero_table(*source.shape)
    table[:] = source
    return table
