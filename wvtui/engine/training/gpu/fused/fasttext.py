"""fastText: a word's mean stays in registers while it learns its contexts in turn."""

import triton
import triton.language as tl
from torch import Tensor

from wvtui.engine.training.gpu.fused.block import add, damped, logistic, read
from wvtui.engine.training.gpu.fused.launching import chunk_arguments, launch, whole_row
from wvtui.engine.training.gpu.fused.negative_sampling import below, in_window, stretch, targets
from wvtui.engine.training.gpu.subsampling import Chunk
from wvtui.engine.training.gpu.windowed import DeviceProblem

_MOST_ROWS, _TILE_FLOATS = 8, 2048


def learn_chunk(
    problem: DeviceProblem, chunk: Chunk, programs: int, *, members: Tensor, starts: Tensor
) -> Tensor:
    inputs, context = problem.tables["inputs"], problem.tables["context"]
    block = whole_row(inputs)
    return launch(
        fasttext_kernel,
        programs,
        *(inputs, context, problem.damping["inputs"], problem.damping["context"], members, starts),
        *chunk_arguments(problem, chunk),
        WINDOW=problem.window,
        NEGATIVE=problem.negative,
        ROWS=min(max(_TILE_FLOATS // block, 1), _MOST_ROWS),
        BLOCK=block,
    )


@triton.jit
def _subwords(inputs: tl.tensor, members: tl.tensor, places: tl.tensor, end: tl.tensor) -> tl.tuple:
    return inputs, tl.load(members + places, places < end, 0), places < end


@triton.jit(do_not_specialize=["vocabulary", "length"])
def fasttext_kernel(  # type: ignore[no-untyped-def]
    inputs, context, input_damping, context_damping, members, starts,
    alias, vocabulary, words, units, draws, length,
    centres, rates, count, loss_sum,
    WINDOW: tl.constexpr, NEGATIVE: tl.constexpr, ROWS: tl.constexpr,
    WIDTH: tl.constexpr, BLOCK: tl.constexpr,
):  # fmt: skip
    slots = tl.arange(0, ROWS)
    losses, examples = tl.zeros((ROWS,), tl.float32), 0.0
    centre, end = stretch(tl.load(count))
    while centre < end:
        here, rate = tl.load(centres + centre), tl.load(rates + centre)
        word = tl.load(words + here)
        first, last = tl.load(starts + word), tl.load(starts + word + 1)
        summed, member = tl.zeros((ROWS, BLOCK), tl.float32), first
        while member < last:
            summed += read(_subwords(inputs, members, member + slots, last), 0, WIDTH, BLOCK)
            member += ROWS
        mean = tl.sum(summed, 0, keep_dims=True) / (last - first).to(tl.float32)

        moved = tl.zeros((1, BLOCK), tl.float32)
        reach = 1 + below(tl.load(draws + here), WINDOW)
        offset = -reach
        while offset <= reach:
            if in_window(units, length, here, offset, reach):
                x = mean + rate * moved
                for target in range(0, 1 + NEGATIVE, ROWS):
                    rows, signs = targets(
                        words, draws, here + offset, alias, vocabulary, target + slots, NEGATIVE
                    )
                    outputs = (context, rows, signs != 0)
                    y = read(outputs, 0, WIDTH, BLOCK)
                    loss, slopes = logistic(tl.sum(x * y, 1), signs)
                    steps = slopes * damped(context_damping, outputs, rate)
                    add(outputs, 0, steps[:, None] * x, WIDTH, BLOCK)
                    moved += tl.sum(slopes[:, None] * y, 0, keep_dims=True)
                    losses += loss
                examples += 1
            offset += 1

        member = first
        while member < last:
            subwords = _subwords(inputs, members, member + slots, last)
            add(subwords, 0, damped(input_damping, subwords, rate)[:, None] * moved, WIDTH, BLOCK)
            member += ROWS
        centre += 1
    tl.store(loss_sum + 2 * tl.program_id(0), tl.sum(losses))
    tl.store(loss_sum + 2 * tl.program_id(0) + 1, examples)
