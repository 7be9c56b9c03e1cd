"""word2vec on the CPU: threads take spans in turn, and share the tables without locks."""

import numpy as np

from wvtui.engine.training.cpu.block import MOST_INPUTS
from wvtui.engine.training.cpu.drawing import draw_targets, thin_span
from wvtui.engine.training.cpu.simd import BYTES, LANES, TILE
from wvtui.engine.training.cpu.threads import Team
from wvtui.engine.training.cpu.word2vec import learn_span
from wvtui.engine.training.schedule import SPAN, Spans
from wvtui.engine.training.tables import zero_table
from wvtui.engine.training.trainer import Tables, Tally
from wvtui.engine.training.word2vec import Problem


class CpuBackend:
    """The problem's tables must come from `training.tables`, which aligns and pads them."""

    def __init__(self, problem: Problem, threads: int) -> None:
        self.device = f"cpu, {threads} thread{'s' * (threads > 1)}"
        self._problem = problem
        self._team = Team([_Worker(problem).learn for _ in range(threads)])

    def train(self, spans: Spans) -> Tally:
        columns = (spans.starts.tolist(), spans.stops.tolist(), spans.keys, spans.rates.tolist())
        return self._team.work(zip(*columns, strict=True))

    def tables(self) -> Tables:
        return {"vectors": self._problem.vectors, "context": self._problem.context}


class _Worker:
    """One thread's buffers."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        dim, sampling = problem.vectors.shape[1], problem.sampling
        self._width = -(-dim // LANES) * BYTES
        self._words = np.zeros(SPAN + 2 * (sampling.window + 1), np.int64)
        self._draws = np.zeros(len(self._words), np.uint64)
        self._rows = np.zeros(2 * sampling.window + 1, np.int64)
        self._scratch = zero_table(3 + MOST_INPUTS, dim)

        # A tile that the negatives do not fill is padded with a row of zeros, whose sign is 0.
        tiles = -(-(1 + sampling.negative) // TILE)
        self._padding = self._scratch[-1]
        self._targets = np.full((SPAN + 1, tiles * TILE), self._padding.ctypes.data, np.int64)
        signs = np.zeros(tiles * TILE, np.float32)
        signs[0], signs[1 : 1 + sampling.negative] = 1, -1
        self._signs = np.pad(signs.reshape(tiles, TILE), ((0, 0), (0, LANES - TILE)))
        self._addresses = tuple(
            table.ctypes.data for table in (problem.vectors, problem.context, self._scratch)
        )

    def learn(self, start: int, stop: int, key: np.uint64, rate: float) -> Tally:
        problem, sampling = self._problem, self._problem.sampling
        words, draws, margin = self._words, self._draws, sampling.window + 1
        (vectors, context, scratch), stride = self._addresses, self._scratch.strides[0]
        end = thin_span(problem.ids, start, stop, key, sampling.keep, margin, words, draws)
        draw_targets(
            words[margin:end],
            draws[margin:end],
            sampling.alias,
            sampling.negative,
            context,
            stride,
            self._targets,
        )
        loss, examples = learn_span(
            words,
            draws,
            end,
            sampling.window,
            self._targets,
            self._signs,
            vectors,
            stride,
            self._width,
            problem.cbow,
            rate,
            self._rows,
            scratch,
        )
        return Tally(loss, examples)
