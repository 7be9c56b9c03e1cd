"""Hogwild threads: their kernels release the GIL, and share the tables without locks.

A cache line serves one writer at a time, so a row that most steps write lets only a few cores
work. Each thread learns on its own copies of such hot rows, and from time to time adds a
share of their moves to the tables:

    share = (1 + a) / (1 + threads · a),   a = STIFFNESS · rate · the row's updates meanwhile

Rows that move little are summed, as if shared. Rows that each thread would bring to rest on its
own are averaged, since their sum would overshoot.
"""

import math
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import int64, types

from wvtui.engine.common.jit import array, kernel, step
from wvtui.engine.training.cpu.simd import BYTES, load, prefetch, store
from wvtui.engine.training.distributed.rank import current_rank, threads_per_rank
from wvtui.engine.training.schedule import Schedule, Span, Spans
from wvtui.engine.training.settings import Settings
from wvtui.engine.training.tables import zero_table
from wvtui.engine.training.trainer import LossSum, Tables, cpu_label

Worker = Callable[[int, int, int, float], LossSum]

STIFFNESS = 0.5
"""In simulation, 128 threads on a small corpus diverged at 0.1, and did not at 0.3."""

_ALWAYS_HOT, _CROWDED = 0.05, 0.5
"""A row is copied if this share of all steps writes it, or if so many threads do at a time."""

_MOST_ROWS, _ROWS_AHEAD = 1024, 4
_FEWEST_SPANS_A_THREAD = 32
_FEWEST_STEPS, _STEPS_PER_THREAD = 256, 4
"""Between two exchanges, so that they do not contend for a row, however many threads there are."""

_MOST_LAG, _TOKENS_PER_LAG = 12_000, 4000
_WORTHWHILE_VISITS = 6
"""Between two exchanges. Exchanging a rarer row costs more than its copy saves."""

PLAN = types.Tuple((array("int64"), array("float32"), int64, int64, int64))
Plan = tuple[np.ndarray, np.ndarray, int, int, int]


class Hogwild:
    """A back end in which each worker has a thread, and takes the next span when it is free."""

    def __init__(self, workers: Sequence[Worker], tables: Callable[[], Tables]) -> None:
        self.device = cpu_label(len(workers))
        self._workers, self._tables = workers, tables
        self._pool = ThreadPoolExecutor(len(workers), "trainer")

    def train(self, spans: Spans) -> LossSum:
        """Learn every span once. What a worker raises is raised here."""
        queue = deque(spans)
        shares = [self._pool.submit(_drain, worker, queue) for worker in self._workers]
        try:
            return sum((share.result() for share in shares), LossSum())
        finally:
            queue.clear()
            wait(shares)  # kernels hold bare addresses, so none may outlive the tables

    def tables(self) -> Tables:
        return self._tables()


def _drain(worker: Worker, queue: deque[Span]) -> LossSum:
    loss_sum = LossSum()
    while True:
        try:
            span = queue.popleft()
        except IndexError:
            return loss_sum
        loss_sum += worker(*span)


@dataclass(frozen=True, eq=False)
class HotRange:
    """The consecutive rows of a table that are written often enough to be copied."""

    rows: np.ndarray
    updates: np.ndarray
    """Of each row, per step."""

    @classmethod
    def in_table(
        cls,
        table: np.ndarray,
        visits: np.ndarray,
        updates_per_visit: float,
        threads: int,
        lag: int = 0,
    ) -> Self:
        """`visits` is each row's probability to be written in a step. Hot rows are adjacent."""
        least = min(_ALWAYS_HOT, _CROWDED / threads)
        if (period := steps_between_exchanges(threads, lag)) > steps_between_exchanges(threads):
            least = min(least, _WORTHWHILE_VISITS / period)
        hot = np.flatnonzero(visits >= least)
        if threads == 1 or not len(hot):
            return cls(table[:0], visits[:0])
        near = hot[abs(hot - visits.argmax()) < _MOST_ROWS]
        rows = slice(near[0], near[-1] + 1)
        return cls(table[rows], visits[rows] * updates_per_visit)


def useful_threads(settings: Settings, length: int) -> int:
    """A short run gets fewer than it may use, since their copies would be exchanged too seldom."""
    spans = Schedule.under(settings, length).steps // current_rank().ranks
    # From 64 threads on, exchanges grow rarer too, so the copies' lag grows with the square.
    most = min(spans // _FEWEST_SPANS_A_THREAD, math.isqrt(spans))
    return max(min(threads_per_rank(settings.threads), most), 1)


def harmless_lag(settings: Settings, length: int) -> int:
    """The steps of all threads that may pass between two exchanges: a sliver of the run.

    A few threads can then copy many more rows, which counts where they share no cache.
    """
    return min(_MOST_LAG, length * (settings.epochs or 1) // _TOKENS_PER_LAG)


def steps_between_exchanges(threads: int, lag: int = 0) -> int:
    return max(_FEWEST_STEPS, _STEPS_PER_THREAD * threads, lag // threads)


class HotRows:
    def __init__(self, hot_ranges: Sequence[HotRange], threads: int, lag: int = 0) -> None:
        rows = np.concatenate([hot_range.rows for hot_range in hot_ranges])
        self._copies = zero_table(2 * len(rows) + 1, rows.shape[1])
        self._copies[:-1] = np.concatenate((rows, rows))  # behind the copies, each as it was
        stride, own = self._copies.strides[0], self._copies.ctypes.data
        self.redirects = []
        """For each range: its address, its size in bytes, and the offset to its copy."""
        for hot_range in hot_ranges:
            shared, size = hot_range.rows.ctypes.data, len(hot_range.rows) * stride
            self.redirects.append((shared, size, own - shared))
            own += size
        places = [np.arange(start, start + size, stride) for start, size, _ in self.redirects]
        period, updates = (
            steps_between_exchanges(threads, lag),
            [hot_range.updates for hot_range in hot_ranges],
        )
        stiffness = (STIFFNESS * period * np.concatenate(updates)).astype(np.float32)
        self.plan = (np.concatenate(places), stiffness, self._copies.ctypes.data, threads, period)
        """What `exchange` needs, as a kernel's argument of the type PLAN."""


@step
def exchange(plan: Plan, rate: float, stride: int, width: int) -> None:
    """Add the copies' updates to the shared rows, and refresh the copies from those."""
    shared, stiffness, copies, threads, _ = plan
    for n in range(len(shared)):
        own, before = copies + n * stride, copies + (len(shared) + n) * stride
        share = (1 + stiffness[n] * rate) / (1 + threads * stiffness[n] * rate)
        upcoming = shared[min(n + _ROWS_AHEAD, len(shared) - 1)]
        for at in range(0, width, BYTES):
            prefetch(upcoming, at)
            value = load(shared[n], at) + (load(own, at) - load(before, at)) * share
            store(shared[n], at, value)
            store(own, at, value)
            store(before, at, value)


@step
def redirected(address: int, shared: int, size: int, shift: int) -> int:
    """The address of a row's copy, if it has one."""
    return int64(address + shift * (np.uint64(address - shared) < np.uint64(size)))


@kernel(array("int64", writable=True), *[int64] * 3)
def redirect_all(addresses: np.ndarray, shared: int, size: int, shift: int) -> None:
    for n in range(len(addresses) if size else 0):
        addresses[n] = redirected(addresses[n], shared, size, shift)
