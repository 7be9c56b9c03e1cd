"""The multiply-adds a second that this CPU can do at best: on registers alone."""

import time
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np

from wvtui.engine.training.cpu.simd import LANES, TILE, fma, load, spread, store_sums

_ROUNDS = 200_000_000


@numba.njit(nogil=True)
def _multiply_and_add(numbers: int, rounds: int) -> None:
    """Two tiles are enough independent chains to hide each one's latency."""
    one, other, factor = spread(numbers), spread(numbers + 4 * TILE), load(numbers, 0)
    for _ in range(rounds):
        one, other = fma(one, factor, factor), fma(other, factor, factor)
    store_sums(numbers, one, other)


def peak_multiply_adds(threads: int) -> float:
    def rate(rounds: int) -> float:
        numbers, began = np.full(16, 0.5, np.float32), time.perf_counter()
        _multiply_and_add(numbers.ctypes.data, rounds)
        return rounds * 2 * TILE * LANES / (time.perf_counter() - began)

    rate(1)
    with ThreadPoolExecutor(threads) as pool:
        return max(sum(pool.map(rate, [_ROUNDS] * threads)) for _ in range(3))
