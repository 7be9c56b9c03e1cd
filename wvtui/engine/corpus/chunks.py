"""Numbers a text's distinct chunks, which are what stands between blanks."""

from typing import NamedTuple

import numpy as np

from wvtui.engine.corpus.kernels import PADDING, number_chunks

MOST_POOL_BYTES = 1 << 27
"""In text without blanks, every line is a new chunk. Past this size, the table starts again."""


class Numbered(NamedTuple):
    numbers: np.ndarray
    new: list[str]
    """The chunks that had not occurred before."""
    first_new: int
    """The number of the first of those."""


class ChunkTable:
    """The arrays behind `number_chunks`, grown before each block so that it cannot run out."""

    def __init__(self) -> None:
        self._slots = np.zeros((0, 2), np.uint64)
        self._pool = np.zeros(0, np.uint8)
        self._starts = np.zeros(1, np.int64)
        self._known = 0

    def number(self, text: bytes) -> Numbered:
        if self._starts[self._known] > MOST_POOL_BYTES:
            self._slots[:], self._known = 0, 0
        first_new = self._known
        used, most = self._starts[self._known], self._known + len(text) // 2 + 1
        self._pool = at_least(self._pool, used + len(text) + 1)
        self._starts = at_least(self._starts, most + 1)
        if len(self._slots) < 2 * most:
            # Reading the pool again fills the larger table, and gives every chunk its old number.
            self._slots, self._known = np.zeros((2 << most.bit_length(), 2), np.uint64), 0
            self._scan(self._pool[:used].tobytes())
        found = self._scan(text)
        new = self._pool[used : self._starts[self._known]].tobytes().decode()
        return Numbered(found, new.split(" ")[:-1], first_new)

    def _scan(self, text: bytes) -> np.ndarray:
        padded = np.frombuffer(text + b" " * PADDING, np.uint8)
        blanks, found = np.empty(len(padded), np.uint32), np.empty(len(padded), np.int32)
        length, self._known = number_chunks(
            padded[: len(text) + 1],
            np.ndarray(len(padded) - 7, "<u8", padded, strides=(1,)),
            blanks,
            self._slots,
            self._pool,
            self._starts,
            self._known,
            found,
        )
        return found[:length]


def at_least(values: np.ndarray, length: int) -> np.ndarray:
    if len(values) >= length:
        return values
    larger = np.zeros(2 * length, values.dtype)
    larger[: len(values)] = values
    return larger
