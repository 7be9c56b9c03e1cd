"""The plain torch back end's skip-gram and CBOW in the CPU kernels' terms: the same result, sooner.

A test holds the two together. It takes five negatives, and a window of up to eight.
"""

import numpy as np
import torch

from benchmarks import concurrency_glove, concurrency_subwords
from benchmarks.concurrency_subwords import SIGNS, compiled
from wvtui.engine.training.cpu import simd
from wvtui.engine.training.cpu.block import fetch_row, loss_and_slope
from wvtui.engine.training.cpu.simd import BYTES, TILE, add_to, fma, load, splat, store
from wvtui.engine.training.cpu.subsampling import below
from wvtui.engine.training.gpu import sizes
from wvtui.engine.training.gpu.launcher import Launcher
from wvtui.engine.training.gpu.plain.block import negatives


class CompiledLauncher(Launcher):
    def kernel(self, algorithm):
        others = {"fasttext": concurrency_subwords, "glove": concurrency_glove}
        return others[algorithm].learn_chunk if algorithm in others else learn_chunk


def learn_chunk(problem, chunk, programs, *, cbow):
    assert 2 * problem.window <= sizes.TILE and 1 + problem.negative == TILE
    vectors, context = problem.tables["vectors"], problem.tables["context"]
    count = int(chunk.count)
    draws = chunk.draws[chunk.centres[:count]]
    noise = torch.cat([negatives(problem, part) for part in draws.split(4096)]).int().numpy()
    room = torch.zeros((programs + 2) * (TILE + 2 * problem.window), vectors.shape[1])
    loss_sum = _lockstep(
        np.array([context.data_ptr(), vectors.data_ptr(), room.data_ptr()]),
        np.stack([problem.damping["context"], problem.damping["vectors"]]),
        *(chunk.words.numpy(), chunk.units.numpy(), chunk.centres[:count].numpy(), noise),
        *(draws.numpy().view(np.uint64), chunk.rates.numpy(), SIGNS),
        *(4 * vectors.shape[1], problem.window, cbow, programs),
    )
    return torch.tensor([loss_sum], dtype=torch.float64)


@compiled
def _lockstep(
    tables,
    damping,
    words,
    units,
    centres,
    noise,
    draws,
    rates,
    signs,
    width,
    window,
    cbow,
    programs,
):
    """A row that one program alone uses is changed in place. For the others, changes wait aside."""
    slots, steps, loss, examples = TILE + 2 * window, -(-len(centres) // programs), 0.0, 0
    chosen, ends = np.zeros((programs, slots), np.int64), np.zeros(programs + 1, np.int64)
    rows, goals = np.zeros((programs + 1, slots), np.int64), np.zeros(slots, np.int64)
    scales, shared = np.zeros(slots, np.float32), np.zeros(programs * slots, np.int64)
    seen, aside = np.full(damping.shape, -1, np.int32), np.zeros(damping.shape, np.int32)
    scratch = tables[2] + programs * slots * width
    for step in range(steps):
        busy, waiting = -(-(len(centres) - step) // steps), 0
        for program in range(busy):
            centre, end = program * steps + step, TILE
            here, reach = centres[centre], 1 + below(draws[centre], window)
            for k in range(TILE):
                chosen[program, k] = noise[centre, k - 1] if k else words[here]
            for place in range(max(here - reach, 0), min(here + reach + 1, len(words))):
                if place != here and units[place] == units[here]:
                    chosen[program, end], end = words[place], end + 1
            ends[program] = end if end > TILE else 0
            for slot in range(ends[program]):
                side, word = int(slot >= TILE), chosen[program, slot]
                rows[program, slot] = tables[side] + word * width
                if seen[side, word] != step:
                    seen[side, word], aside[side, word] = step, -1
                elif aside[side, word] < 0:
                    aside[side, word], shared[waiting] = waiting, rows[program, slot]
                    waiting += 1
        for program in range(busy):
            rate, end = rates[program * steps + step], ends[program]
            for slot in range(end):
                side, word = int(slot >= TILE), chosen[program, slot]
                place = aside[side, word]
                goals[slot] = rows[program, slot] if place < 0 else tables[2] + place * width
                scales[slot] = rate / (1 + rate * (programs - 1) * damping[side, word])
            for slot in range(ends[program + 1]):
                fetch_row(rows[program + 1, slot], width)
            if end:
                loss += _learn(rows[program], goals, scales, end, signs, cbow, scratch, width)
                examples += 1 if cbow else end - TILE
        for place in range(waiting):
            for at in range(0, width, BYTES):
                add_to(shared[place], at, load(tables[2] + place * width, at))
                store(tables[2] + place * width, at, splat(0.0))
    return loss, float(examples)


@compiled
def _learn(rows, goals, scales, end, signs, cbow, scratch, width):
    outputs, sign = simd.address_tile(np.int64(rows.ctypes.data)), load(signs.ctypes.data, 0)
    inputs, slopes, losses = 1 if cbow else end - TILE, scratch + width, splat(0.0)
    for at in range(0, width if cbow else 0, BYTES):
        summed = splat(0.0)
        for slot in range(TILE, end):
            summed = summed + load(rows[slot], at)
        store(scratch, at, summed * np.float32(1 / (end - TILE)))
    for n in range(inputs):
        row, sums = scratch if cbow else rows[TILE + n], simd.zero_tile()
        for at in range(0, width, BYTES):
            sums = fma(load(row, at), load(outputs, at), sums)
        simd.store_sums(slopes + n * BYTES, sums, simd.zero_tile())
        loss, slope = loss_and_slope(load(slopes, n * BYTES) * sign)
        losses = losses + loss
        store(slopes, n * BYTES, slope * sign)
    for at in range(0, width, BYTES):
        old, change = load(outputs, at), simd.zero_tile()
        for n in range(inputs):
            weights = simd.spread(slopes + n * BYTES)
            change = fma(weights, load(scratch if cbow else rows[TILE + n], at), change)
            move = simd.weighted_sum(weights, old, splat(0.0))
            for slot in range(TILE + n, end if cbow else TILE + n + 1):
                add_to(goals[slot], at, move * scales[slot])
        for k in range(TILE):
            add_to(goals[k], at, change[k] * scales[k])
    return simd.total(losses * abs(sign))
