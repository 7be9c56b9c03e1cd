"""word2vec and doc2vec on the CPU."""

import numpy as np

from wvtui.engine.training import update_frequency
from wvtui.engine.training.algorithms.word2vec import Problem
from wvtui.engine.training.cpu.hogwild import Hogwild
from wvtui.engine.training.cpu.hot_rows import HotRange, HotRows, redirect_all
from wvtui.engine.training.cpu.simd import row_width
from wvtui.engine.training.cpu.targets import Negatives, Paths
from wvtui.engine.training.cpu.thinning import Subsampler
from wvtui.engine.training.cpu.word2vec import learn_span, scratch_rows
from wvtui.engine.training.tables import zero_table
from wvtui.engine.training.trainer import LossSum

_COUNTLESS = 1e9
_INPUT_VISITS = 2
"""For a word's whole stay in a window. Counting every step would copy more, and learn worse."""


class CpuBackend(Hogwild):
    """The problem's tables must come from `training.tables`, which aligns and pads them."""

    def __init__(self, problem: Problem, threads: int) -> None:
        hot = hot_ranges(problem, threads)
        super().__init__(
            [_Worker(problem, HotRows(hot, threads)).learn for _ in range(threads)], problem.tables
        )


def hot_ranges(problem: Problem, threads: int) -> list[HotRange]:
    """Among the inputs, the outputs and the positional weights."""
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
            problem.vectors, inputs, outputs.sum() * contexts / _INPUT_VISITS, threads
        ),
        HotRange.in_table(problem.context, outputs, 1 if problem.cbow else contexts, threads),
        HotRange(positions, np.full(len(positions), _COUNTLESS)),  # in every step
    ]


class _Worker:
    """One thread's buffers."""

    def __init__(self, problem: Problem, hot: HotRows) -> None:
        self._problem, self._hot = problem, hot
        dim, sampling = problem.vectors.shape[1], problem.sampling
        self._subsampler = Subsampler(problem.ids, sampling)
        self._targets = (
            Negatives(problem.context, self._subsampler.room, sampling)
            if problem.tree is None
            else Paths(problem.context, self._subsampler.room, problem.tree)
        )
        self._rows = np.zeros(2 * sampling.window + 2, np.int64)
        scratch = zero_table(scratch_rows(sampling.window, problem.positions is not None), dim)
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
        span = (words, draws, targets.tiles, targets.firsts, self._rows, rate, problem.cbow)
        weights = positions + to_copies if has_positions else 0
        return LossSum(*learn_span(*span, *self._layout, weights, document, inputs, self._hot.plan))
