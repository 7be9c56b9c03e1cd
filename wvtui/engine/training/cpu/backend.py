"""word2vec and doc2vec on the CPU."""

import numpy as np

from wvtui.engine.training.cpu.simd import row_width
from wvtui.engine.training.cpu.targets import Negatives, Paths
from wvtui.engine.training.cpu.thinning import Thinner
from wvtui.engine.training.cpu.threads import Team
from wvtui.engine.training.cpu.word2vec import learn_span, scratch_rows
from wvtui.engine.training.tables import copied_table, zero_table
from wvtui.engine.training.trainer import Tally
from wvtui.engine.training.word2vec import Problem


class CpuBackend(Team):
    """The problem's tables must come from `training.tables`, which aligns and pads them."""

    def __init__(self, problem: Problem, threads: int) -> None:
        super().__init__([_Worker(problem, threads).learn for _ in range(threads)], problem.tables)


class _Worker:
    """One thread's buffers."""

    def __init__(self, problem: Problem, threads: int) -> None:
        self._problem, self._threads = problem, threads
        dim, sampling = problem.vectors.shape[1], problem.sampling
        self._thinner = Thinner(problem.ids, sampling)
        self._targets = (
            Negatives(problem.context, self._thinner.room, sampling)
            if problem.tree is None
            else Paths(problem.context, self._thinner.room, problem.tree)
        )
        self._rows = np.zeros(2 * sampling.window + 2, np.int64)
        scratch = zero_table(scratch_rows(sampling.window, problem.positions is not None), dim)
        self._scratch, self._stride = scratch, scratch.strides[0]
        table = problem.vectors.ctypes.data
        self._layout = (sampling.window, table, self._stride, row_width(dim), scratch.ctypes.data)

    def learn(self, start: int, stop: int, key: int, rate: float) -> Tally:
        shared = self._problem.positions
        if shared is None:
            return self._learn(start, stop, key, rate, 0)
        # Every step writes these few rows, so each thread learns on a copy, and adds its share.
        before = shared.copy()
        own = copied_table(before)
        tally = self._learn(start, stop, key, rate, own.ctypes.data)
        shared += (own - before) / self._threads
        return tally

    def _learn(self, start: int, stop: int, key: int, rate: float, positions: int) -> Tally:
        problem, targets, document = self._problem, self._targets, 0
        if documents := problem.documents:
            document = documents.vectors.ctypes.data + self._stride * documents.number_at(start)
        words, draws = self._thinner.thin(start, stop, key)
        targets.choose(words, draws)
        span = (words, draws, targets.tiles, targets.firsts, self._rows, rate)
        return Tally(*learn_span(*span, problem.cbow, *self._layout, positions, document))
