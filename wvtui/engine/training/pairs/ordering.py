"""The order of the pairs: each has a 64-bit key that scrambles it, and can be turned back.

Words are dealt into groups, and the pairs of two groups stay together, so that training finds
their rows in the CPU's cache.
"""

from dataclasses import dataclass

import numpy as np

_SCRAMBLE = 0x9E3779B97F4A7C15
_UNSCRAMBLE = pow(_SCRAMBLE, -1, 2**64)
_GROUP_SIZE_BITS, _MOST_GROUP_BITS = 10, 7


@dataclass(frozen=True)
class Ordering:
    words: int

    @property
    def _bits(self) -> int:
        return min(max(self.words.bit_length() - _GROUP_SIZE_BITS, 0), _MOST_GROUP_BITS)

    def keys(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        bits, group = self._bits, (1 << self._bits) - 1
        first, second = first.astype(np.uint64), second.astype(np.uint64)
        tile = (first & group) << bits | second & group
        within = (first >> bits << 32 - bits | second >> bits) * np.uint64(_SCRAMBLE)
        keys: np.ndarray = tile << 64 - 2 * bits | within & (1 << 64 - 2 * bits) - 1
        return keys

    def pairs(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        bits, group = self._bits, (1 << self._bits) - 1
        tile = keys >> 64 - 2 * bits
        within = keys * np.uint64(_UNSCRAMBLE) & (1 << 64 - 2 * bits) - 1
        first, second = within >> 32 - bits, within & (1 << 32 - bits) - 1
        return first << bits | tile >> bits, second << bits | tile & group
