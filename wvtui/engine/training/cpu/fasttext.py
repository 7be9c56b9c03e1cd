"""fastText on the CPU: a word's subwords are averaged once for its whole window."""

import numpy as np
from numba import float32, int64

from wvtui.engine.common.jit import array, kernel
from wvtui.engine.training.algorithms.fasttext import Problem
from wvtui.engine.training.cpu.block import fetch_row
from wvtui.engine.training.cpu.hogwild import (
    PLAN,
    Hogwild,
    HotRange,
    HotRows,
    Plan,
    exchange,
    redirect_all,
    useful_threads,
)
from wvtui.engine.training.cpu.mean import average, learn_mean, spread_mean_update
from wvtui.engine.training.cpu.negative_sampling import Negatives
from wvtui.engine.training.cpu.simd import row_width
from wvtui.engine.training.cpu.subsampling import GAP, Subsampler, below, window_around
from wvtui.engine.training.cpu.subwords import list_rows
from wvtui.engine.training.settings import Settings
from wvtui.engine.training.tables import zero_table
from wvtui.engine.training.trainer import LossSum
from wvtui.engine.training.update_frequency import output_frequencies, usual_contexts


class FastTextBackend(Hogwild):
    def __init__(self, problem: Problem, threads: int) -> None:
        # Even the commonest subword is written too seldom to need copies.
        sampling = problem.sampling
        visits, contexts = output_frequencies(sampling), usual_contexts(sampling)
        hot_ranges = [HotRange.in_table(problem.context, visits, contexts, threads)]
        workers = [_Worker(problem, HotRows(hot_ranges, threads)) for _ in range(threads)]
        super().__init__([worker.learn for worker in workers], problem.tables)


def create_backend(problem: Problem, settings: Settings) -> FastTextBackend:
    return FastTextBackend(problem, useful_threads(settings, len(problem.ids)))


class _Worker:
    def __init__(self, problem: Problem, hot: HotRows) -> None:
        self._problem, self._hot, inputs = problem, hot, problem.inputs
        self._subsampler = Subsampler(problem.ids, problem.sampling)
        self._targets = Negatives(problem.context, self._subsampler.room, problem.sampling)
        self._rows = np.zeros(1 + np.diff(problem.starts).max(), np.int64)
        self._scratch = zero_table(3, inputs.shape[1])
        self._layout = (inputs.ctypes.data, inputs.strides[0], row_width(inputs.shape[1]))

    def learn(self, start: int, stop: int, key: int, rate: float) -> LossSum:
        problem, targets = self._problem, self._targets
        words, draws = self._subsampler.subsample(start, stop, key)
        targets.choose(words, draws)
        redirect_all(targets.chosen(len(words)), *self._hot.redirects[0])
        span = (words, draws, targets.tiles, targets.firsts, self._rows, rate)
        subwords, scratch = (problem.members, problem.starts), self._scratch.ctypes.data
        layout = (problem.sampling.window, *self._layout, scratch)
        return LossSum(*_learn_span(*span, *subwords, *layout, self._hot.plan))


@kernel(
    array("int64"),
    array("uint64"),
    array("int64", 2),
    array("int64"),
    array("int64", writable=True),
    float32,
    array("uint32"),
    array("int64"),
    *[int64] * 5,
    PLAN,
)
def _learn_span(
    words: np.ndarray,
    draws: np.ndarray,
    tiles: np.ndarray,
    firsts: np.ndarray,
    rows: np.ndarray,
    rate: float,
    members: np.ndarray,
    starts: np.ndarray,
    window: int,
    table: int,
    stride: int,
    width: int,
    scratch: int,
    hot: Plan,
) -> tuple[float, int]:
    steps, rows[0] = scratch, scratch + stride
    loss, examples, margin = 0.0, 0, window + 1
    next_exchange = margin + hot[-1]
    for centre in range(margin, len(words) - margin):
        if centre == next_exchange:
            exchange(hot, rate, stride, width)
            next_exchange += hot[-1]
        if words[np.uint64(centre)] == GAP:
            continue
        first, last = window_around(words, centre, 1 + below(draws[np.uint64(centre)], window))
        if first == last:
            continue
        count = list_rows(members, starts, words[np.uint64(centre)], table, stride, rows)
        average(rows, count, 0, stride, width)

        # The next word's subwords are fetched a few at a time, while this one is learnt.
        upcoming = max(words[np.uint64(centre + 1)], 0)
        fetched, end = starts[upcoming], starts[upcoming + 1]
        share = (end - fetched) // (last - first) + 1
        for context in range(first, last + 1):
            if context != centre:
                for member in range(fetched, min(fetched + share, end)):
                    fetch_row(table + stride * int64(members[np.uint64(member)]), width)
                fetched += share
                loss += learn_mean(rows[0], tiles, firsts, context, width, rate, steps)
        spread_mean_update(rows, count, 0, stride, width, 0.0)
        examples += last - first
    exchange(hot, rate, stride, width)
    return loss, examples
