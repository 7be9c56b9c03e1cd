"""GloVe on the CPU: both directions of a pair in one walk over its two words' rows."""

from typing import Any

import numpy as np
from numba import int64

from wvtui.engine.common.jit import array, kernel, step
from wvtui.engine.training.algorithms.glove import CONTEXT, WORD_SQUARES, Problem
from wvtui.engine.training.cpu.hogwild import Hogwild
from wvtui.engine.training.cpu.simd import (
    BYTES,
    fma,
    load,
    over_root,
    prefetch,
    row_width,
    splat,
    store,
    total,
)
from wvtui.engine.training.distributed.rank import threads_per_rank
from wvtui.engine.training.settings import Settings
from wvtui.engine.training.trainer import LossSum

_AHEAD = 2


class GloveBackend(Hogwild):
    def __init__(self, problem: Problem, threads: int) -> None:
        state = problem.state
        layout = (state.ctypes.data, state.strides[1], row_width(problem.dim + 2))

        def learn(start: int, stop: int, key: int, rate: float) -> LossSum:
            batch = problem.batch(start, stop)
            columns = (batch.first, batch.second, batch.log_counts, batch.weights)
            return LossSum(*_learn_pairs(*columns, *layout))

        super().__init__([learn] * threads, problem.tables)


def create_backend(problem: Problem, settings: Settings) -> GloveBackend:
    return GloveBackend(problem, threads_per_rank(settings.threads))


@step
def _adagrad(row: int, at: int, squares_offset: int, value: Any, gradient: Any) -> None:
    squares = fma(gradient, gradient, load(row + squares_offset, at))
    store(row + squares_offset, at, squares)
    store(row, at, value - over_root(gradient, squares))


@step
def _descend(word: int, context: int, at: int, squares_offset: int, slope: Any) -> None:
    left, right = load(word, at), load(context, at)
    _adagrad(word, at, squares_offset, left, right * slope)
    _adagrad(context, at, squares_offset, right, left * slope)


@kernel(array("uint32"), array("uint32"), array("float32"), array("float32"), *[int64] * 3)
def _learn_pairs(
    firsts: np.ndarray,
    seconds: np.ndarray,
    log_counts: np.ndarray,
    weights: np.ndarray,
    state: int,
    stride: int,
    width: int,
) -> tuple[float, int]:
    to_context, to_squares, per_word = CONTEXT * stride, WORD_SQUARES * stride, 4 * stride
    loss, examples = 0.0, 0
    for pair in range(len(firsts)):
        one, two = state + per_word * int64(firsts[pair]), state + per_word * int64(seconds[pair])
        forth = back = splat(0.0)
        for at in range(0, width, BYTES):
            forth = fma(load(one, at), load(two + to_context, at), forth)
            back = fma(load(two, at), load(one + to_context, at), back)
        error = total(forth) - log_counts[pair]
        mirrored = total(back) - log_counts[pair] if one != two else np.float32(0)

        ahead = np.uint64(min(pair + _AHEAD, len(firsts) - 1))
        coming = (state + per_word * int64(firsts[ahead]), state + per_word * int64(seconds[ahead]))
        for at in range(0, width, BYTES):
            for part in range(4):
                prefetch(coming[0] + part * stride, at)
                prefetch(coming[1] + part * stride, at)
            _descend(one, two + to_context, at, to_squares, weights[pair] * error)
            _descend(two, one + to_context, at, to_squares, weights[pair] * mirrored)
        loss += weights[pair] * (error * error + mirrored * mirrored) / 2
        examples += 1 + (one != two)
    return loss, examples
