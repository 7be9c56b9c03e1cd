"""word2vec and doc2vec on the CPU: one block per centre word, whose window shares its targets."""

from functools import cache

import numpy as np
from numba import float32, int64, types

from wvtui.engine.common.jit import Function, array, kernel, step
from wvtui.engine.training import update_frequency
from wvtui.engine.training.algorithms.word2vec import POSITION_RATE, Problem
from wvtui.engine.training.cpu.block import (
    MOST_INPUTS,
    Targets,
    fetch_row,
    learn_tiles,
    multiply,
    update_factors,
)
from wvtui.engine.training.cpu.hogwild import (
    PLAN,
    Hogwild,
    HotRange,
    HotRows,
    Plan,
    exchange,
    harmless_lag,
    redirect_all,
    redirected,
    useful_threads,
)
from wvtui.engine.training.cpu.mean import MEAN_ROWS, average, learn_mean, spread_mean_update
from wvtui.engine.training.cpu.negative_sampling import Negatives
from wvtui.engine.training.cpu.simd import row_width
from wvtui.engine.training.cpu.subsampling import GAP, Subsampler, below, window_around
from wvtui.engine.training.settings import Settings
from wvtui.engine.training.tables import zero_table
from wvtui.engine.training.trainer import LossSum

_COUNTLESS = 1e9
_INPUT_VISITS = 2
"""For a word's whole stay in a window. Counting every step would copy more, and learn worse."""

_PRODUCT_ROWS = 3


class CpuBackend(Hogwild):
    """The problem's tables must come from `training.tables`, which aligns and pads them."""

    def __init__(self, problem: Problem, threads: int, lag: int = 0) -> None:
        hot = hot_ranges(problem, threads, lag)
        workers = [_Worker(problem, HotRows(hot, threads, lag)) for _ in range(threads)]
        super().__init__([worker.learn for worker in workers], problem.tables)


def create_backend(problem: Problem, settings: Settings) -> CpuBackend:
    # Every step reads a tree's root and the positional weights, so those must not lag.
    may_lag = problem.tree is None and problem.positions is None
    lag = harmless_lag(settings, len(problem.ids)) if may_lag else 0
    return CpuBackend(problem, useful_threads(settings, len(problem.ids)), lag)


def hot_ranges(problem: Problem, threads: int, lag: int = 0) -> list[HotRange]:
    """The hot rows of the inputs, the outputs and the positional weights."""
    sampling, tree = problem.sampling, problem.tree
    contexts = update_frequency.usual_contexts(sampling)
    inputs = _INPUT_VISITS * update_frequency.centre_probabilities(sampling)
    outputs = (
        update_frequency.output_frequencies(sampling)
        if tree is None
        else update_frequency.node_probabilities(sampling, tree)
    )
    positions = problem.vectors[:0] if problem.positions is None else problem.positions
    return [
        HotRange.in_table(
            problem.vectors, inputs, outputs.sum() * contexts / _INPUT_VISITS, threads, lag
        ),
        HotRange.in_table(problem.context, outputs, 1 if problem.cbow else contexts, threads, lag),
        HotRange(positions, np.full(len(positions), _COUNTLESS)),  # in every step
    ]


def _targets(problem: Problem, room: int) -> Targets:
    if problem.tree is None:
        return Negatives(problem.context, room, problem.sampling)
    from wvtui.engine.training.cpu.hierarchical_softmax import Paths  # compiled only if needed

    return Paths(problem.context, room, problem.tree)


class _Worker:
    """One thread's buffers."""

    def __init__(self, problem: Problem, hot: HotRows) -> None:
        self._problem, self._hot, self._kernel = problem, hot, _span_kernel(problem.cbow)
        dim, sampling = problem.vectors.shape[1], problem.sampling
        self._subsampler = Subsampler(problem.ids, sampling)
        self._targets = _targets(problem, self._subsampler.room)
        self._rows = np.zeros(2 * sampling.window + 2, np.int64)
        scratch = zero_table(_scratch_rows(sampling.window, problem.positions is not None), dim)
        self._scratch, self._stride = scratch, scratch.strides[0]
        table = problem.vectors.ctypes.data
        self._layout = (sampling.window, table, self._stride, row_width(dim), scratch.ctypes.data)

    def learn(self, start: int, stop: int, key: int, rate: float) -> LossSum:
        problem, targets, document = self._problem, self._targets, 0
        if documents := problem.documents:
            document = documents.vectors.ctypes.data + self._stride * documents.number_at(start)
        words, draws = self._subsampler.subsample(start, stop, key)
        targets.choose(words, draws)
        inputs, outputs, (positions, has_positions, to_copies) = self._hot.redirects
        redirect_all(targets.chosen(len(words)), *outputs)
        span = (words, draws, targets.tiles, targets.firsts, self._rows, rate)
        weights = positions + to_copies if has_positions else 0
        rest = (weights, document, inputs, self._hot.plan)
        return LossSum(*self._kernel(*span, *self._layout, *rest))


def _scratch_rows(window: int, positional: bool) -> int:
    return MOST_INPUTS + MEAN_ROWS + (2 * window * _PRODUCT_ROWS if positional else 0)


@step
def _context_row(words: np.ndarray, centre: int, place: int, rows: tuple[int, ...]) -> int:
    table, stride, hot_start, hot_size, hot_shift = rows
    word = words[np.uint64(place + (place >= centre))]
    return int64(redirected(table + stride * word, hot_start, hot_size, hot_shift))


_SPAN_ARGUMENTS = (
    array("int64"),
    array("uint64"),
    array("int64", 2),
    array("int64"),
    array("int64", writable=True),
    float32,
    *[int64] * 7,
    types.UniTuple(int64, 3),
    PLAN,
)


@cache
def _span_kernel(cbow: bool) -> Function:
    """Numba drops the other method's branch, so a first run compiles only what it needs."""

    @kernel(*_SPAN_ARGUMENTS)
    def learn_span(
        words: np.ndarray,
        draws: np.ndarray,
        tiles: np.ndarray,
        firsts: np.ndarray,
        rows: np.ndarray,
        rate: float,
        window: int,
        table: int,
        stride: int,
        width: int,
        scratch: int,
        positions: int,
        document: int,
        redirect: tuple[int, int, int],
        hot: Plan,
    ) -> tuple[float, int]:
        """Learn from the words that `subsample_span` kept. Returns the loss, and the examples.

        `positions` and `document`, the span's first document's row, are 0 if there are none.
        """
        steps, rows[0] = scratch, scratch + MOST_INPUTS * stride
        products = rows[0] + MEAN_ROWS * stride
        inputs, next_exchange = (table, stride, *redirect), window + 1 + hot[-1]
        loss, examples, margin = 0.0, 0, window + 1
        for centre in range(margin, len(words) - margin):
            if centre == next_exchange:
                exchange(hot, rate, stride, width)
                next_exchange += hot[-1]
            fetch_row(table + stride * max(words[np.uint64(centre + margin)], 0), width)
            if words[np.uint64(centre)] == GAP:
                document += stride if document else 0
                continue
            first, last = window_around(words, centre, 1 + below(draws[np.uint64(centre)], window))
            contexts = last - first
            weights = positions + stride * (window + first - centre) if positions else 0
            count = contexts + (document != 0)
            if not count:
                continue
            for n in range(contexts):
                rows[np.uint64(n + 1)] = _context_row(words, centre, first + n, inputs)
            rows[np.uint64(contexts + 1)] = document

            if cbow:
                average(rows, count, weights, stride, width)
                loss += learn_mean(rows[0], tiles, firsts, centre, width, rate, steps)
                spread_mean_update(rows, count, weights, stride, width, POSITION_RATE)
                examples += 1
            else:
                for n in range(contexts if positions else 0):
                    word, rows[n + 1] = rows[n + 1], products + n * _PRODUCT_ROWS * stride
                    multiply(word, weights + n * stride, rows[n + 1], stride, width)
                loss += learn_tiles(rows, 1, count + 1, tiles, firsts, centre, width, rate, steps)
                examples += count
                for n in range(contexts if positions else 0):
                    word = _context_row(words, centre, first + n, inputs)
                    update_factors(
                        word, weights + n * stride, rows[n + 1], stride, width, POSITION_RATE
                    )
        exchange(hot, rate, stride, width)
        return loss, examples

    return learn_span
