"""Skip-gram and CBOW."""

import torch
from torch import Tensor

from wvtui.engine.training.gpu.plain.block import (
    damped_rows,
    learn_pairs,
    learn_pooled,
    lockstep,
    neighbours,
    target_signs,
    targets,
)
from wvtui.engine.training.gpu.subsampling import Chunk
from wvtui.engine.training.gpu.windowed import DeviceProblem


def learn_chunk(problem: DeviceProblem, chunk: Chunk, programs: int, *, cbow: bool) -> Tensor:
    tables, damping, device = problem.tables, problem.damping, chunk.words.device
    loss_sum, signs = torch.zeros((programs, 2), device=device), target_signs(problem)
    slots = torch.arange(2 * problem.window, device=device)
    offsets = (slots // 2 + 1) * (slots % 2 * 2 - 1)  # −1, +1, −2, …
    learn = learn_pooled if cbow else learn_pairs
    count = int(chunk.count)  # waits for the device, once a chunk
    for centres, is_busy in lockstep(count, programs, len(slots) + len(signs), device):
        here, rates = chunk.centres[centres], chunk.rates[centres]
        places, live = neighbours(chunk, here, offsets, problem.window)
        live &= is_busy[..., None]
        words, wanted = chunk.words[places].long(), targets(problem, chunk, here)
        inputs = damped_rows(tables["vectors"], damping["vectors"], words, live, rates)
        outputs = damped_rows(tables["context"], damping["context"], wanted, wanted >= 0, rates)
        for step in range(len(centres)):
            loss_sum[:, 0] += learn(inputs.part(step), outputs.part(step), signs)
        loss_sum[:, 1] += (live.any(2) if cbow else live.sum(2)).sum(0)
    return loss_sum
