"""Skip-gram's step, some input rows against a tile of output rows, and the tiles' records.

Rows are given by address. `width` is a row's length in bytes, rounded up to whole registers.

An input that is a product with positional weights has a copy `stride` bytes behind it. Its
difference from that copy is the update to pass back.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import int64
from numpy.polynomial import Chebyshev, Polynomial

from wvtui.engine.common.jit import step
from wvtui.engine.training.cpu.simd import (
    BYTES,
    SLOT,
    TILE,
    add_to,
    address_tile,
    at_most,
    copysign,
    cross_update,
    fma,
    load,
    prefetch,
    splat,
    store,
    store_sums,
    total,
    two_products,
    zero_tile,
)
from wvtui.engine.training.tables import zero_table

_FAR = 20.0
"""Beyond this margin exp(−|z|) is lost in float32's rounding. The loss itself is not clipped."""

MOST_INPUTS = 12
"""A wider window is taken in parts: too many summed steps at once would overshoot."""

RECORD = 8
"""Numbers in a tile's record: the addresses of its rows, that of their signs, and a spare."""

SIGNS_BYTES = 4 * SLOT

AHEAD = 2
"""Tiles between asking for a row and needing it."""

_LINE_BYTES = 64


def _fitted(function: Callable[[Any], Any], degree: int, end: float) -> tuple[float, ...]:
    fit = Chebyshev.interpolate(function, degree, [0, end]).convert(kind=Polynomial)
    return tuple(fit.coef[::-1].tolist())


_ROOT_OF_EXP = _fitted(lambda x: np.exp(-x / 16), 6, _FAR)
_LOG1P_OVER_X = _fitted(lambda x: np.log1p(x) / x, 6, 1)


@step
def _polynomial(coefficients: tuple[float, ...], x: Any) -> Any:
    """Of degree 6, by Estrin's scheme: its parts do not wait for one another, as Horner's do."""
    g, f, e, d, c, b, a = coefficients
    square = x * x
    low, high = fma(fma(x, d, c), square, fma(x, b, a)), fma(square, g, fma(x, f, e))
    return fma(high, square * square, low)


@step
def loss_and_slope(margin: Any) -> tuple[Any, Any]:
    """−log σ(z) and σ(−z), both to about 1e-5. A NaN or infinite z gives a loss that is too."""
    size = abs(margin)
    tail = _polynomial(_ROOT_OF_EXP, at_most(size, _FAR))
    for _ in range(4):
        tail = tail * tail  # in the end exp(−|z|)
    loss = fma(tail, _polynomial(_LOG1P_OVER_X, tail), (size - margin) * 0.5)
    return loss, 0.5 - copysign(1.0 / (tail + 1.0) - 0.5, margin)


@step
def tile_record(tiles: np.ndarray, tile: int) -> tuple[Any, int, Any]:
    """The addresses of a tile's rows, of their signs, and of the rows to prefetch meanwhile."""
    place = int64(tiles.ctypes.data) + tile * RECORD * 8
    upcoming = address_tile(place + AHEAD * RECORD * 8)
    return address_tile(place), tiles[np.uint64(tile), TILE], upcoming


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
        outputs, signs, upcoming = tile_record(tiles, tile)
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
    signs: int,
    upcoming: Any,
    width: int,
    rate: float,
    steps: int,
) -> float:
    """Move `inputs[first:first + count]` and the outputs down the gradient; return the loss.

    `signs` points to two slots with +1 for a true output, −1 for a false one and 0 for padding,
    and then one of zeros, which masks the spare half of a last register. `upcoming` are a later
    block's outputs, to be fetched meanwhile. `steps` is room for MOST_INPUTS slots.
    """
    # Two inputs at a time, so that each load of an output serves two products.
    for n in range(0, count - 1, 2):
        row, other_row = inputs[np.uint64(first + n)], inputs[np.uint64(first + n + 1)]
        both = (zero_tile(), zero_tile())
        for at in range(0, width, BYTES):
            both = two_products(outputs, at, load(row, at), load(other_row, at), both)
        store_sums(steps + n * SLOT, both[0], both[1])
    if count & 1:
        row, sums = inputs[np.uint64(first + count - 1)], zero_tile()
        for at in range(0, width, BYTES):
            sums = fma(load(row, at), load(outputs, at), sums)
        store_sums(steps + (count - 1) * SLOT, sums, zero_tile())

    # step[n, k] = rate · sign[k] · σ(−sign[k] · input[n]·output[k])
    losses, end = splat(0.0), count * SLOT
    for at in range(0, end, BYTES):
        sign = load(signs, max(0, at + BYTES - end))
        loss, slope = loss_and_slope(load(steps, at) * sign)
        losses = fma(loss, abs(sign), losses)
        store(steps, at, slope * (sign * rate))

    # input[n] += Σ step[n, k] · output[k]  and  output[k] += Σ step[n, k] · input[n], in one walk
    for at in range(0, width, BYTES):
        prefetch(upcoming, at)
        old, change = load(outputs, at), zero_tile()
        for n in range(count):
            row = inputs[np.uint64(first + n)]
            value, change = cross_update(steps + n * SLOT, load(row, at), old, change)
            store(row, at, value)
        add_to(outputs, at, change)
    return total(losses)


@step
def fetch_row(row: int, width: int) -> None:
    for at in range(0, width, _LINE_BYTES):
        prefetch(row, at)


@step
def multiply(word: int, weights: int, product: int, stride: int, width: int) -> None:
    """Make `product` the word times its position's weights. The word is noted behind the copy."""
    for at in range(0, width, BYTES):
        value = load(word, at)
        store(product, at, value * load(weights, at))
        store(product + stride, at, value * load(weights, at))
        store(product + 2 * stride, at, value)


@step
def update_factors(
    word: int, weights: int, product: int, stride: int, width: int, weight_rate: float
) -> None:
    """Move both factors by the chain rule."""
    for at in range(0, width, BYTES):
        move = load(product, at) - load(product + stride, at)
        add_to(word, at, move * load(weights, at))
        add_to(weights, at, move * load(product + 2 * stride, at) * weight_rate)


def _sign_patterns() -> np.ndarray:
    """Row 2ⁿ + bits has n signs, −1 where the bit is set, in the slots that `learn_tiles` wants."""
    patterns = zero_table(2 << TILE, SIGNS_BYTES // 4).reshape(2 << TILE, -1, SLOT // 4)
    for pattern in range(2, len(patterns)):
        count = pattern.bit_length() - 1
        patterns[pattern, :2, :count] = [1 - 2 * (pattern >> n & 1) for n in range(count)]
    return patterns


SIGNS = _sign_patterns()


class Targets:
    """The output rows that each word of a span is scored against, as records of tiles.

    The n-th word's records are `tiles[firsts[n]:firsts[n + 1]]`.
    """

    def __init__(self, table: np.ndarray, room: int, most_rows: int) -> None:
        self._table, self._stride = table.ctypes.data, table.strides[0]
        self._tiles_per_word = -(-most_rows // TILE)
        # A row of zeros, whose sign is 0, fills up a tile. The last records are there to prefetch.
        self._padding = zero_table(1, table.shape[1])
        records = (room * self._tiles_per_word + AHEAD, RECORD)
        self.tiles = np.full(records, self._padding.ctypes.data, np.int64)
        self.firsts = np.arange(room + 1) * self._tiles_per_word

    def choose(self, words: np.ndarray, draws: np.ndarray) -> None:
        raise NotImplementedError

    def chosen(self, words: int) -> np.ndarray:
        """All addresses in the records of so many words, to be changed in place."""
        return self.tiles[: self.firsts[words]].reshape(-1)
