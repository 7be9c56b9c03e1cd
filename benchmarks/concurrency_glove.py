"""The plain torch back end's GloVe, compiled: the same result, sooner.

A test holds the two together.
"""

import numpy as np
import torch

from benchmarks.concurrency_subwords import compiled
from wvtui.engine.training.algorithms.glove import CONTEXT, WORD, WORD_SQUARES
from wvtui.engine.training.cpu.block import fetch_row
from wvtui.engine.training.cpu.simd import BYTES, add_to, fma, load, over_root, splat, store, total


def learn_chunk(state, chunk, programs):
    room = torch.zeros((programs, 4, 2, state.shape[1]))
    pairs = (chunk.words.numpy(), chunk.log_counts.numpy(), chunk.weights.numpy())
    loss_sum = _lockstep(state.data_ptr(), room.data_ptr(), 4 * state.shape[1], *pairs, programs)
    return torch.tensor([loss_sum], dtype=torch.float64)


@compiled
def _lockstep(state, room, width, words, log_counts, weights, programs):
    """Each row's move, and the rise of its squares, wait in `room` until all programs have read."""
    steps, loss, examples = -(-len(weights) // programs), 0.0, 0
    rows, to_squares = np.zeros(4 * programs, np.int64), WORD_SQUARES * width
    for step in range(steps):
        waiting = 0
        for pair in range(step, len(weights), steps):
            for word in words[min(pair + steps, len(weights) - 1)]:
                fetch_row(state + 4 * word * width, 4 * width)
            directions = 1 if words[pair, 0] == words[pair, 1] else 2
            for direction in range(directions if weights[pair] else 0):
                word = state + (4 * words[pair, direction] + WORD) * width
                context = state + (4 * words[pair, 1 - direction] + CONTEXT) * width
                products = splat(0.0)
                for at in range(0, width, BYTES):
                    products = fma(load(word, at), load(context, at), products)
                error = total(products) - log_counts[pair]
                for row, other in ((word, context), (context, word)):
                    rows[waiting], aside = row, room + 2 * waiting * width
                    for at in range(0, width, BYTES):
                        downhill = load(other, at) * (-weights[pair] * error)
                        squares = fma(downhill, downhill, load(row + to_squares, at))
                        store(aside, at, over_root(downhill, squares))
                        store(aside + width, at, downhill * downhill)
                    waiting += 1
                loss, examples = loss + weights[pair] * error * error / 2, examples + 1
        for place in range(waiting):
            for at in range(0, width, BYTES):
                add_to(rows[place], at, load(room + 2 * place * width, at))
                add_to(rows[place] + to_squares, at, load(room + (2 * place + 1) * width, at))
    return loss, float(examples)
