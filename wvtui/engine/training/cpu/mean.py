"""The step of CBOW and fastText, whose one input is the mean of several rows.

The mean has a copy `stride` bytes behind it. Its difference from that copy is the update to pass
back. Addresses and `width` are as in `block`.
"""

from typing import Any

import numpy as np

from wvtui.engine.common.jit import step
from wvtui.engine.training.cpu.block import loss_and_slope, tile_record
from wvtui.engine.training.cpu.simd import (
    BYTES,
    SLOT,
    TILE,
    add_product,
    add_to,
    fma,
    load,
    prefetch,
    splat,
    spread,
    store,
    store_sums,
    total,
    weighted_sum,
    zero_tile,
    zeros_like,
)

MEAN_ROWS = 2
"""A mean and its copy."""

_TILE_BYTES = TILE * BYTES
_COLUMNS = tuple(range(0, _TILE_BYTES, BYTES))
"""As offsets, they make a tile of one row's neighbouring registers."""


@step
def learn_mean(
    mean: int,
    tiles: np.ndarray,
    firsts: np.ndarray,
    word: int,
    width: int,
    rate: float,
    steps: int,
) -> float:
    """`block.learn_tiles` for a single input, whose six steps can stay in registers."""
    losses = splat(0.0)
    for tile in range(firsts[np.uint64(word)], firsts[np.uint64(word + 1)]):
        outputs, signs, upcoming = tile_record(tiles, tile)
        sums = zero_tile()
        for at in range(0, width, BYTES):
            sums = fma(load(mean, at), load(outputs, at), sums)
        store_sums(steps, sums, zero_tile())
        sign = load(signs, BYTES - SLOT)  # zeros mask a second slot
        loss, slope = loss_and_slope(load(steps, 0) * sign)
        losses = fma(loss, abs(sign), losses)
        store(steps, 0, slope * (sign * rate))
        weights = spread(steps)
        for at in range(0, width, BYTES):
            prefetch(upcoming, at)
            value = load(mean, at)
            store(mean, at, weighted_sum(weights, load(outputs, at), value))
            add_product(outputs, at, weights, value)
    return total(losses)


@step
def average(rows: np.ndarray, count: int, weights: int, stride: int, width: int) -> None:
    """Make `rows[0]` the mean of the `count` rows that follow.

    Unless `weights` is 0, each is multiplied by a row from that address on, and is noted for
    `spread_mean_update` behind the mean's copy.
    """
    tiled = width - width % _TILE_BYTES
    for at in range(0, tiled, _TILE_BYTES):
        _average_columns(rows, count, weights, stride, at, _COLUMNS)
    for at in range(tiled, width, BYTES):
        _average_columns(rows, count, weights, stride, at, 0)


@step
def _average_columns(
    rows: np.ndarray, count: int, weights: int, stride: int, at: int, columns: Any
) -> None:
    mean = rows[0] + at
    summed = zeros_like(columns)
    if weights:
        for n in range(count):
            value = load(rows[np.uint64(n + 1)] + at, columns)
            store(mean + (n + MEAN_ROWS) * stride, columns, value)
            summed = fma(value, load(weights + n * stride + at, columns), summed)
    else:
        for n in range(count):
            summed = fma(load(rows[np.uint64(n + 1)] + at, columns), 1.0, summed)
    summed = fma(summed, np.float32(1) / np.float32(count), 0.0)
    store(mean, columns, summed)
    store(mean + stride, columns, summed)


@step
def spread_mean_update(
    rows: np.ndarray, count: int, weights: int, stride: int, width: int, weight_rate: float
) -> None:
    """Move each row as far as their mean has moved or, with weights, both by the chain rule."""
    tiled = width - width % _TILE_BYTES
    for at in range(0, tiled, _TILE_BYTES):
        _spread_columns(rows, count, weights, stride, weight_rate, at, _COLUMNS)
    for at in range(tiled, width, BYTES):
        _spread_columns(rows, count, weights, stride, weight_rate, at, 0)


@step
def _spread_columns(
    rows: np.ndarray,
    count: int,
    weights: int,
    stride: int,
    weight_rate: float,
    at: int,
    columns: Any,
) -> None:
    mean = rows[0] + at
    move = fma(load(mean + stride, columns), -1.0, load(mean, columns))
    if weights:
        for n in range(count):
            factor = load(weights + n * stride + at, columns)
            add_product(rows[np.uint64(n + 1)] + at, columns, factor, move)
        move = fma(move, weight_rate, 0.0)
        for n in range(count):
            word = load(mean + (n + MEAN_ROWS) * stride, columns)
            add_product(weights + n * stride + at, columns, word, move)
    else:
        for n in range(count):
            add_to(rows[np.uint64(n + 1)] + at, columns, move)
