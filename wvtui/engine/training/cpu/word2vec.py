"""The word2vec kernel: one block per centre word, whose window shares one set of targets."""

import numpy as np
from numba import boolean, float32, int64, types

from wvtui.engine.common.jit import array, kernel, step
from wvtui.engine.training.algorithms.word2vec import POSITION_RATE
from wvtui.engine.training.cpu.block import (
    MOST_INPUTS,
    average,
    fetch_row,
    learn_tiles,
    multiply,
    spread_mean_update,
    update_factors,
)
from wvtui.engine.training.cpu.drawing import GAP, below, window_around
from wvtui.engine.training.cpu.hot_rows import PLAN, Plan, exchange, redirected

_MEAN_ROWS, _PRODUCT_ROWS = 2, 3


def scratch_rows(window: int, positional: bool) -> int:
    return MOST_INPUTS + _MEAN_ROWS + positional * 2 * window * _PRODUCT_ROWS


@step
def _context_row(words: np.ndarray, centre: int, place: int, rows: tuple[int, ...]) -> int:
    table, stride, hot_start, hot_size, hot_shift = rows
    word = words[np.uint64(place + (place >= centre))]
    return int64(redirected(table + stride * word, hot_start, hot_size, hot_shift))


@kernel(
    array("int64"),
    array("uint64"),
    array("int64", 2),
    array("int64"),
    array("int64", writable=True),
    float32,
    boolean,
    *[int64] * 7,
    types.UniTuple(int64, 3),
    PLAN,
)
def learn_span(
    words: np.ndarray,
    draws: np.ndarray,
    tiles: np.ndarray,
    firsts: np.ndarray,
    rows: np.ndarray,
    rate: float,
    cbow: bool,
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
    """Learn from the words that `subsample_span` kept. Returns the summed loss, and the examples.

    `positions` and `document`, the row of the span's first document, are 0 if there are none.
    """
    steps, rows[0] = scratch, scratch + MOST_INPUTS * stride
    products = rows[0] + _MEAN_ROWS * stride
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
        contexts, weights = last - first, positions + stride * (window + first - centre)
        count = contexts + (document != 0)
        if not count:
            continue
        for n in range(contexts):
            rows[np.uint64(n + 1)] = _context_row(words, centre, first + n, inputs)
        rows[np.uint64(contexts + 1)] = document

        for n in range(contexts if positions else 0):
            word, rows[n + 1] = rows[n + 1], products + n * _PRODUCT_ROWS * stride
            multiply(word, weights + n * stride, rows[n + 1], stride, width)
        if cbow:
            average(rows, count, stride, width)
        begin, stop = (0, 1) if cbow else (1, count + 1)
        loss += learn_tiles(rows, begin, stop, tiles, firsts, centre, width, rate, steps)
        examples += stop - begin
        if cbow:
            spread_mean_update(rows, count, stride, width)
        for n in range(contexts if positions else 0):
            word = _context_row(words, centre, first + n, inputs)
            update_factors(word, weights + n * stride, rows[n + 1], stride, width, POSITION_RATE)
    exchange(hot, rate, stride, width)
    return loss, examples
