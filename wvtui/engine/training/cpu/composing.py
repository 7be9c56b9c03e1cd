"""Inputs that are made of other rows, and the way back for what they have learnt.

A made row has a copy `stride` bytes behind it, from which its move is read.
"""

import numpy as np

from wvtui.engine.common.jit import step
from wvtui.engine.training.cpu.simd import BYTES, add_to, load, prefetch, store

_LINE_BYTES = 64


@step
def fetch_row(row: int, width: int) -> None:
    for at in range(0, width, _LINE_BYTES):
        prefetch(row, at)


@step
def average(rows: np.ndarray, count: int, stride: int, width: int) -> None:
    """Make `rows[0]` the mean of the `count` rows that follow."""
    share = np.float32(1) / np.float32(count)
    for at in range(0, width, BYTES):
        summed = load(rows[1], at)
        for n in range(2, count + 1):
            summed = summed + load(rows[np.uint64(n)], at)
        store(rows[0], at, summed * share)
        store(rows[0] + stride, at, summed * share)


@step
def hand_on(rows: np.ndarray, count: int, stride: int, width: int) -> None:
    """Move each row as far as their mean has moved."""
    for at in range(0, width, BYTES):
        move = load(rows[0], at) - load(rows[0] + stride, at)
        for n in range(1, count + 1):
            add_to(rows[np.uint64(n)], at, move)


@step
def multiply(word: int, weights: int, product: int, stride: int, width: int) -> None:
    """Make `product` the word times its position's weights. The word is noted behind the copy."""
    for at in range(0, width, BYTES):
        value = load(word, at)
        store(product, at, value * load(weights, at))
        store(product + stride, at, value * load(weights, at))
        store(product + 2 * stride, at, value)


@step
def share_out(
    word: int, weights: int, product: int, stride: int, width: int, weight_rate: float
) -> None:
    """Move both factors by the chain rule."""
    for at in range(0, width, BYTES):
        move = load(product, at) - load(product + stride, at)
        add_to(word, at, move * load(weights, at))
        add_to(weights, at, move * load(product + 2 * stride, at) * weight_rate)
