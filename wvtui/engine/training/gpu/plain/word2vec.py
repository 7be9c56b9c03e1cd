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
from wvtui.engine.training.gpu.windowed import Posed


def learn_chunk(posed: Posed, chunk: Chunk, lanes: int, *, cbow: bool) -> Tensor:
    tables, heat, device = posed.tables, posed.heat, chunk.words.device
    loss_sum, signs = torch.zeros((lanes, 2), device=device), target_signs(posed)
    slots = torch.arange(2 * posed.window, device=device)
    offsets = (slots // 2 + 1) * (slots % 2 * 2 - 1)  # −1, +1, −2, …
    learn = learn_pooled if cbow else learn_pairs
    count = int(chunk.count)  # waits for the device, once a chunk
    for centres, is_busy in lockstep(count, lanes, len(slots) + len(signs), device):
        here, rates = chunk.centres[centres], chunk.rates[centres]
        places, live = neighbours(chunk, here, offsets, posed.window)
        live &= is_busy[..., None]
        words, wanted = chunk.words[places].long(), targets(posed, chunk, here)
        inputs = damped_rows(tables["vectors"], heat["vectors"], words, live, rates)
        outputs = damped_rows(tables["context"], heat["context"], wanted, wanted >= 0, rates)
        for step in range(len(centres)):
            loss_sum[:, 0] += learn(inputs.part(step), outputs.part(step), signs)
        loss_sum[:, 1] += (live.any(2) if cbow else live.sum(2)).sum(0)
    return loss_sum
