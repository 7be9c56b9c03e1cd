"""Skip-gram and CBOW: window, negatives, loss and both updates of a centre word in one kernel."""

import triton
import triton.language as tl
from torch import Tensor

from wvtui.engine.training.gpu.fused.block import TILE, damped, logistic, move, score
from wvtui.engine.training.gpu.fused.launching import chunk_arguments, launch, whole_row
from wvtui.engine.training.gpu.fused.negative_sampling import below, contexts, stretch, targets
from wvtui.engine.training.gpu.subsampling import Chunk
from wvtui.engine.training.gpu.windowed import DeviceProblem

_WIDEST_BLOCK = 128


def learn_chunk(problem: DeviceProblem, chunk: Chunk, programs: int, *, cbow: bool) -> Tensor:
    vectors, context = problem.tables["vectors"], problem.tables["context"]
    return launch(
        word2vec_kernel,
        programs,
        *(vectors, context, problem.damping["vectors"], problem.damping["context"]),
        *chunk_arguments(problem, chunk),
        WINDOW=problem.window,
        NEGATIVE=problem.negative,
        CBOW=cbow,
        BLOCK=min(whole_row(vectors), _WIDEST_BLOCK),
    )


@triton.jit(do_not_specialize=["vocabulary", "length"])
def word2vec_kernel(  # type: ignore[no-untyped-def]
    vectors, context, vector_damping, context_damping, alias, vocabulary,
    words, units, draws, length,
    centres, rates, count, loss_sum,
    WINDOW: tl.constexpr, NEGATIVE: tl.constexpr, CBOW: tl.constexpr,
    WIDTH: tl.constexpr, BLOCK: tl.constexpr,
):  # fmt: skip
    slots = tl.arange(0, TILE)
    losses, examples = tl.zeros((TILE, TILE), tl.float32), tl.zeros((TILE,), tl.float32)
    centre, end = stretch(tl.load(count))
    while centre < end:
        here, rate = tl.load(centres + centre), tl.load(rates + centre)
        reach = 1 + below(tl.load(draws + here), WINDOW)
        for target in range(0, 1 + NEGATIVE, TILE):
            rows, signs = targets(words, draws, here, alias, vocabulary, target + slots, NEGATIVE)
            outputs = (context, rows, signs != 0)
            output_rates = damped(context_damping, outputs, rate)[None, :]
            if CBOW:
                summed, size = tl.zeros((TILE,), tl.float32), 0.0
                for first in range(0, 2 * WINDOW, TILE):
                    near, live = contexts(words, units, length, here, reach, first + slots)
                    summed += tl.sum(score((vectors, near, live), outputs, WIDTH, BLOCK), 0)
                    size += tl.sum(live.to(tl.float32))
                share = 1 / tl.maximum(size, 1.0)
                loss, pooled = logistic(summed * share, tl.where(size > 0, signs, 0.0))
                losses += loss[None, :] / TILE
                examples += tl.where(target + slots == 0, tl.minimum(size, 1.0), 0.0)
                output_rates *= share
            for first in range(0, 2 * WINDOW, TILE):
                near, live = contexts(words, units, length, here, reach, first + slots)
                inputs = (vectors, near, live)
                if CBOW:
                    slopes = tl.where(live[:, None], pooled[None, :], 0.0)
                else:
                    live_signs = tl.where(live[:, None], signs[None, :], 0.0)
                    pair_losses, slopes = logistic(score(inputs, outputs, WIDTH, BLOCK), live_signs)
                    losses += pair_losses
                    examples += tl.where(live & (target == 0), 1.0, 0.0)
                input_rates = damped(vector_damping, inputs, rate)[:, None]
                move(inputs, outputs, slopes * input_rates, slopes * output_rates, WIDTH, BLOCK)
        centre += 1
    tl.store(loss_sum + 2 * tl.program_id(0), tl.sum(losses))
    tl.store(loss_sum + 2 * tl.program_id(0) + 1, tl.sum(examples))
