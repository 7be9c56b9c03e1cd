"""The heart of every kernel: some input rows against a tile of output rows.

Rows are given by address. `width` is a row's length in bytes, rounded up to whole registers.
"""

from typing import Any

import numpy as np
from numba import int64

from wvtui.engine.training.cpu.logistic import loss_and_slope
from wvtui.engine.training.cpu.simd import (
    BYTES,
    TILE,
    add_to,
    address_tile,
    fma,
    lane_sums,
    load,
    prefetch,
    splat,
    spread,
    store,
    total,
    weighted_sum,
    zero_tile,
)
from wvtui.engine.workspace.compiling import step

MOST_INPUTS = 12
"""A wider window is taken in parts: too many summed steps at once would overshoot."""

RECORD = 8
"""Numbers in a tile's record: the addresses of its rows, that of their signs, and a spare."""


@step
def learn_tiles(
    inputs: np.ndarray,
    begin: int,
    stop: int,
    tiles: np.ndarray,
    firsts: np.ndarray,
    word: int,
    width: int,
    rate: float,
    steps: int,
) -> float:
    """Learn `inputs[begin:stop]` against the targets of the span's `word`-th word."""
    loss = 0.0
    for tile in range(firsts[np.uint64(word)], firsts[np.uint64(word + 1)]):
        place = int64(tiles.ctypes.data) + tile * RECORD * 8
        outputs, upcoming = address_tile(place), address_tile(place + RECORD * 8)
        signs = load(tiles[np.uint64(tile), TILE], 0)
        for part in range(begin, stop, MOST_INPUTS):
            count = min(MOST_INPUTS, stop - part)
            loss += _learn_block(inputs, part, count, outputs, signs, upcoming, width, rate, steps)
    return loss


@step
def _learn_block(
    inputs: np.ndarray,
    first: int,
    count: int,
    outputs: Any,
    signs: Any,
    upcoming: Any,
    width: int,
    rate: float,
    steps: int,
) -> float:
    """Move `inputs[first:first + count]` and the outputs down the gradient; return the loss.

    `signs` is +1 for a true output, −1 for a false one and 0 for padding. `upcoming` are the next
    block's outputs, to be fetched meanwhile. `steps` is room for MOST_INPUTS registers.
    """
    for n in range(count):
        row, sums = inputs[np.uint64(first + n)], zero_tile()
        for at in range(0, width, BYTES):
            sums = fma(load(row, at), load(outputs, at), sums)
        store(steps, n * BYTES, lane_sums(sums))

    # step[n, k] = rate · sign[k] · σ(−sign[k] · input[n]·output[k])
    losses, signed_rate = splat(0.0), signs * rate
    for n in range(count):
        loss, slope = loss_and_slope(load(steps, n * BYTES) * signs)
        losses = losses + loss
        store(steps, n * BYTES, slope * signed_rate)

    # input[n] += Σ step[n, k] · output[k]  and  output[k] += Σ step[n, k] · input[n], in one walk
    for at in range(0, width, BYTES):
        prefetch(upcoming, at)
        old, change = load(outputs, at), zero_tile()
        for n in range(count):
            row, weights = inputs[np.uint64(first + n)], spread(steps + n * BYTES)
            value = load(row, at)
            change = fma(weights, value, change)
            store(row, at, weighted_sum(weights, old, value))
        add_to(outputs, at, change)
    return total(losses * abs(signs))
