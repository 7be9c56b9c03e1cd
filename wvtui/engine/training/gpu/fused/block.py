"""The step that all kernels share: a tile of input rows against a tile of output rows.

A `side` is (table, row numbers, which rows are live). Rows are WIDTH floats long, and are taken
BLOCK columns at a time. The products run on tensor cores, good to about three digits; the tables
and the sums into them are float32.
"""

import triton
import triton.language as tl

from wvtui.engine.training.gpu import sizes

TILE = tl.constexpr(sizes.TILE)


@triton.jit
def _cells(side: tl.tuple, start: tl.tensor, WIDTH: tl.constexpr, BLOCK: tl.constexpr) -> tl.tuple:
    table, rows, live = side
    columns = start + tl.arange(0, BLOCK)[None, :]
    # 3M rows of 1,000 floats lie beyond what 32 bits can count.
    return table + rows.to(tl.int64)[:, None] * WIDTH + columns, live[:, None] & (columns < WIDTH)


@triton.jit
def read(side: tl.tuple, start: tl.tensor, WIDTH: tl.constexpr, BLOCK: tl.constexpr) -> tl.tensor:
    """Past the L1 cache, which would keep a frequent row however often others changed it."""
    cells, live = _cells(side, start, WIDTH, BLOCK)
    return tl.load(cells, live, 0.0, cache_modifier=".cg")


@triton.jit
def add(
    side: tl.tuple, start: tl.tensor, changes: tl.tensor, WIDTH: tl.constexpr, BLOCK: tl.constexpr
) -> None:
    cells, live = _cells(side, start, WIDTH, BLOCK)
    tl.atomic_add(cells, changes, live, sem="relaxed")


@triton.jit
def damped(damping: tl.tensor, side: tl.tuple, rate: tl.tensor) -> tl.tensor:
    """Each row's rate, damped as `launcher.STIFFNESS` describes."""
    _, rows, live = side
    return rate / (1 + rate * (tl.num_programs(0) - 1) * tl.load(damping + rows, live, 0.0))


@triton.jit
def score(
    inputs: tl.tuple, outputs: tl.tuple, WIDTH: tl.constexpr, BLOCK: tl.constexpr
) -> tl.tensor:
    """score[n, k] = input[n] · output[k]"""
    scores = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, WIDTH, BLOCK):
        x, y = read(inputs, start, WIDTH, BLOCK), read(outputs, start, WIDTH, BLOCK)
        scores = tl.dot(x, tl.trans(y), scores)
    return scores


@triton.jit
def logistic(scores: tl.tensor, signs: tl.tensor) -> tl.tuple:
    """−log σ(sign · score) and its downhill slope; both are 0 where the sign is."""
    margins = scores * signs
    tail = tl.exp(-tl.abs(margins))
    losses = tl.log(1 + tail) + (tl.abs(margins) - margins) * 0.5
    return losses * tl.abs(signs), signs * tl.where(margins < 0, 1.0, tail) / (1 + tail)


@triton.jit
def move(
    inputs: tl.tuple,
    outputs: tl.tuple,
    input_steps: tl.tensor,
    output_steps: tl.tensor,
    WIDTH: tl.constexpr,
    BLOCK: tl.constexpr,
) -> None:
    """input[n] += Σ input_step[n, k] · output[k], and the outputs likewise."""
    for start in range(0, WIDTH, BLOCK):
        x, y = read(inputs, start, WIDTH, BLOCK), read(outputs, start, WIDTH, BLOCK)
        add(inputs, start, tl.dot(input_steps, y), WIDTH, BLOCK)
        add(outputs, start, tl.dot(tl.trans(output_steps), x), WIDTH, BLOCK)
