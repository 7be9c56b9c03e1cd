"""fastText: a program averages a word's subwords, learns each context, and updates them."""

import torch
from torch import Tensor
from torch.nn.functional import embedding

from wvtui.engine.training.gpu.plain.block import (
    damped,
    lockstep,
    logistic,
    neighbours,
    target_signs,
    targets,
)
from wvtui.engine.training.gpu.subsampling import Chunk
from wvtui.engine.training.gpu.windowed import DeviceProblem


def learn_chunk(
    problem: DeviceProblem, chunk: Chunk, programs: int, *, members: Tensor, starts: Tensor
) -> Tensor:
    inputs, context, device = (
        problem.tables["inputs"],
        problem.tables["context"],
        chunk.words.device,
    )
    loss_sum, signs = torch.zeros((programs, 2), device=device), target_signs(problem)
    slots = torch.arange(2 * problem.window, device=device) - problem.window
    offsets = slots + (slots >= 0)
    for centres, is_busy in lockstep(int(chunk.count), programs, len(slots) * len(signs), device):
        here, rates = chunk.centres[centres], chunk.rates[centres][..., None]
        places, live = neighbours(chunk, here, offsets, problem.window)
        live &= is_busy[..., None]
        # Words and windows differ in length, so this waits for the device to say how long they are.
        bags = _bags(chunk.words[here].long(), members, starts)
        turns = live.transpose(1, 2).nonzero()[:, 2].split(live.sum(1).flatten().tolist())
        wanted = targets(problem, chunk, places)
        for step, (owners, rows, sizes) in enumerate(bags):
            moved = inputs.new_zeros((programs, inputs.shape[1]))
            mean = moved.index_add(0, owners, embedding(rows, inputs)) / sizes[:, None]
            for slot, busy in enumerate(turns[step * len(slots) : (step + 1) * len(slots)]):
                if not len(busy):
                    continue
                rate, outputs = rates[step, busy], wanted[step, busy, slot]
                x, y = (mean[busy] + rate * moved[busy])[:, None], embedding(outputs, context)
                loss, slopes = logistic((x * y).sum(2)[:, None], signs, signs.abs())
                moved.index_add_(0, busy, (slopes.mT * y).sum(1))
                scales = damped(problem.damping["context"][outputs], rate, programs)[..., None]
                context.index_add_(0, outputs.flatten(), (slopes.mT * scales * x).flatten(0, 1))
                loss_sum[:, 0].index_add_(0, busy, loss)
            scales = damped(problem.damping["inputs"][rows, None], rates[step, owners], programs)
            inputs.index_add_(0, rows, embedding(owners, moved).mul_(scales))
        loss_sum[:, 1] += live.sum((0, 2))
    return loss_sum


def _bags(words: Tensor, members: Tensor, starts: Tensor) -> list[tuple[Tensor, Tensor, Tensor]]:
    """For each step: the program of each subword row, those rows, and each program's row count."""
    sizes = starts[words + 1] - starts[words]
    owners = torch.repeat_interleave(sizes.flatten())
    shifts = starts[words].flatten() - (sizes.flatten().cumsum(0) - sizes.flatten())
    rows = members[torch.arange(len(owners), device=words.device) + shifts[owners]].long()
    totals = sizes.sum(1).tolist()
    return list(
        zip((owners % words.shape[1]).split(totals), rows.split(totals), sizes, strict=True)
    )
