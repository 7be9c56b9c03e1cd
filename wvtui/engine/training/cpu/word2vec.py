"""The word2vec kernel: one block per centre word, whose window shares one set of negatives."""

import numpy as np
from numba import boolean, float32, int64

from wvtui.engine.training.cpu.block import MOST_INPUTS, learn_block
from wvtui.engine.training.cpu.drawing import GAP, below, window_around
from wvtui.engine.training.cpu.simd import (
    BYTES,
    TILE,
    add_to,
    address_tile,
    load,
    prefetch,
    store,
)
from wvtui.engine.workspace.compiling import array, kernel, step


@step
def _average(rows: np.ndarray, count: int, mean: int, copy: int, width: int) -> None:
    share = np.float32(1) / np.float32(count)
    for at in range(0, width, BYTES):
        summed = load(rows[1], at)
        for n in range(2, count + 1):
            summed = summed + load(rows[np.uint64(n)], at)
        store(mean, at, summed * share)
        store(copy, at, summed * share)


@step
def _hand_on(rows: np.ndarray, count: int, mean: int, copy: int, width: int) -> None:
    """Move each row as far as the mean has moved."""
    for at in range(0, width, BYTES):
        change = load(mean, at) - load(copy, at)
        for n in range(1, count + 1):
            add_to(rows[np.uint64(n)], at, change)


@kernel(
    array("int64"),
    array("uint64"),
    int64,
    int64,
    array("int64", 2),
    array("float32", 2),
    int64,
    int64,
    int64,
    boolean,
    float32,
    array("int64", writable=True),
    int64,
)
def learn_span(
    words: np.ndarray,
    draws: np.ndarray,
    end: int,
    window: int,
    targets: np.ndarray,
    signs: np.ndarray,
    table: int,
    stride: int,
    width: int,
    cbow: bool,
    rate: float,
    rows: np.ndarray,
    scratch: int,
) -> tuple[float, int]:
    """Learn from the words that `thin_span` kept. Returns the summed loss, and the examples."""
    mean, copy, steps = scratch, scratch + stride, scratch + 2 * stride
    rows[0] = mean
    loss, examples, margin = 0.0, 0, window + 1
    for centre in range(margin, end):
        entering = table + stride * max(words[np.uint64(centre + margin)], 0)
        for at in range(0, width, 64):
            prefetch(entering, at)
        if words[np.uint64(centre)] == GAP:
            continue
        first, last = window_around(words, centre, 1 + below(draws[np.uint64(centre)], window))
        contexts = last - first
        if not contexts:
            continue
        for n in range(contexts):
            word = words[np.uint64(first + n + (first + n >= centre))]
            rows[np.uint64(n + 1)] = table + stride * word

        if cbow:
            _average(rows, contexts, mean, copy, width)
        begin, stop = (0, 1) if cbow else (1, contexts + 1)
        for tile in range(len(signs)):
            place = int64(targets.ctypes.data) + ((centre - margin) * len(signs) + tile) * TILE * 8
            outputs, upcoming = address_tile(place), address_tile(place + TILE * 8)
            tile_signs = load(signs.ctypes.data, tile * BYTES)
            for part in range(begin, stop, MOST_INPUTS):
                count = min(MOST_INPUTS, stop - part)
                loss += learn_block(
                    rows, part, count, outputs, tile_signs, upcoming, width, rate, steps
                )
        if cbow:
            _hand_on(rows, contexts, mean, copy, width)
        examples += stop - begin
    return loss, examples
