"""The plain torch back end's fastText, compiled: the same result, sooner.

A test holds the two together. It takes five negatives.
"""

import numba
import numpy as np
import torch

from wvtui.engine.training.cpu import simd
from wvtui.engine.training.cpu.block import fetch_row, loss_and_slope
from wvtui.engine.training.cpu.simd import BYTES, LANES, TILE, add_to, fma, load, splat, store
from wvtui.engine.training.cpu.subsampling import below
from wvtui.engine.training.gpu.plain.block import targets

SIGNS = np.array([1] + [-1] * (TILE - 1) + [0] * (LANES - TILE), np.float32)

compiled = numba.njit(error_model="numpy")


def learn_chunk(problem, chunk, programs, *, members, starts):
    assert 1 + problem.negative == TILE
    inputs, context = problem.tables["inputs"], problem.tables["context"]
    places = torch.arange(int((chunk.units >= 0).sum()))
    wanted = torch.cat([targets(problem, chunk, part) for part in places.split(4096)])
    room = torch.zeros((programs, 3, inputs.shape[1]))
    loss_sum = _lockstep(
        *(inputs.data_ptr(), context.data_ptr(), room.data_ptr(), 4 * inputs.shape[1]),
        *(problem.damping["inputs"].numpy(), problem.damping["context"].numpy()),
        *(members.numpy(), starts.numpy(), wanted.numpy(), chunk.units.numpy()),
        *(chunk.centres[: int(chunk.count)].numpy(), chunk.draws.numpy().view(np.uint64)),
        *(chunk.rates.numpy(), SIGNS, problem.window, programs),
    )
    return torch.tensor([loss_sum], dtype=torch.float64)


@compiled
def _lockstep(
    inputs, context, room, width, input_damping, context_damping, members, starts,
    wanted, units, centres, draws, rates, signs, window, programs,
):  # fmt: skip
    """A program has three rows of `room`: its word's mean, the
    summed slopes, and its latest input.
    """
    steps, loss, examples = -(-len(centres) // programs), 0.0, 0
    rows, slopes = np.zeros((programs, TILE), np.int64), np.zeros((programs, LANES), np.float32)
    live, places = np.zeros(programs, np.int64), np.zeros(programs, np.int64)
    for step in range(steps):
        heres, own_rates = centres[step::steps], rates[step : len(centres) : steps]
        for program, here in enumerate(heres):
            bag = members[starts[wanted[here, 0]] : starts[wanted[here, 0] + 1]]
            _average(inputs, bag, room + 3 * program * width, width)
        for offset in range(-window, window + 1):
            count = 0
            for program, here in enumerate(heres):
                place, is_near = here + offset, 0 < abs(offset) <= 1 + below(draws[here], window)
                if is_near and 0 <= place < len(wanted) and units[place] == units[here]:
                    live[count], places[count] = program, place
                    for k in range(TILE):
                        rows[count, k] = context + wanted[place, k] * width
                    count += 1
            for n in range(count):
                for k in range(TILE if n + 1 < count else 0):
                    fetch_row(rows[n + 1, k], width)
                mean, rate = room + 3 * live[n] * width, own_rates[live[n]]
                loss += _read(mean, rows[n], slopes[n], rate, signs, width)
            for n in range(count):
                latest, rate = room + (3 * live[n] + 2) * width, own_rates[live[n]]
                for k in range(TILE):
                    scale = _damped(context_damping[wanted[places[n], k]], rate, programs)
                    _add(rows[n, k], latest, scale * slopes[n, k], width)
            examples += count
        for program, here in enumerate(heres):
            for row in members[starts[wanted[here, 0]] : starts[wanted[here, 0] + 1]]:
                scale = _damped(input_damping[row], own_rates[program], programs)
                _add(inputs + row * width, room + (3 * program + 1) * width, scale, width)
    return loss, float(examples)


@compiled
def _damped(damping, rate, programs):
    return np.float32(rate / (1 + rate * (programs - 1) * damping))


@compiled
def _average(inputs, bag, mean, width):
    for at in range(0, width, BYTES):
        summed = splat(0.0)
        for row in bag:
            summed = summed + load(inputs + row * width, at)
        store(mean, at, summed * np.float32(1 / len(bag)))
        store(mean + width, at, splat(0.0))


@compiled
def _read(mean, rows, slopes, rate, signs, width):
    """All of a pair's step but its writes to the shared tables. Returns its loss."""
    outputs, sign = simd.address_tile(np.int64(rows.ctypes.data)), load(signs.ctypes.data, 0)
    moved, latest, sums = mean + width, mean + 2 * width, simd.zero_tile()
    for at in range(0, width, BYTES):
        store(latest, at, load(mean, at) + load(moved, at) * rate)
        sums = fma(load(latest, at), load(outputs, at), sums)
    simd.store_sums(slopes.ctypes.data, sums, simd.zero_tile())
    loss, slope = loss_and_slope(load(slopes.ctypes.data, 0) * sign)
    store(slopes.ctypes.data, 0, slope * sign)
    weights = simd.spread(slopes.ctypes.data)
    for at in range(0, width, BYTES):
        store(moved, at, simd.weighted_sum(weights, load(outputs, at), load(moved, at)))
    return simd.total(loss * abs(sign))


@compiled
def _add(row, change, scale, width):
    for at in range(0, width, BYTES):
        add_to(row, at, load(change, at) * scale)
