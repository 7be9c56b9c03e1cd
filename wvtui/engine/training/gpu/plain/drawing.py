"""Lanes in lockstep: all read, then all write. And their windows and negatives.

That is as stale as a GPU's lanes get, so on CPU tensors it shows what a GPU would learn.
"""

from collections.abc import Iterator

import torch
from torch import Tensor

from wvtui.engine.training.gpu.thinning import Chunk, below, draw
from wvtui.engine.training.gpu.windowed import Posed

_SLOTS_AT_ONCE = 2**20


def lockstep(
    count: int, lanes: int, slots: int, device: torch.device
) -> Iterator[tuple[Tensor, Tensor]]:
    """Which example each lane takes at each step, and whether it has one; some steps at a time."""
    steps, at_once = -(-count // lanes), max(_SLOTS_AT_ONCE // (lanes * slots), 1)
    firsts = torch.arange(lanes, device=device) * steps
    for start in range(0, steps, at_once):
        examples = firsts + torch.arange(start, min(start + at_once, steps), device=device)[:, None]
        yield examples % count, examples < count


def neighbours(chunk: Chunk, here: Tensor, offsets: Tensor, window: int) -> tuple[Tensor, Tensor]:
    """The places at these offsets from each centre, and which of them its window holds."""
    here = here[..., None]
    places = (here + offsets).clamp(0, len(chunk.words) - 1)
    is_near = (offsets.abs() <= 1 + below(chunk.draws[here], window)) & (places == here + offsets)
    return places, is_near & (chunk.units[places] == chunk.units[here])


def targets(posed: Posed, chunk: Chunk, places: Tensor) -> Tensor:
    """The word at each place, and then the negatives that are drawn there."""
    return torch.cat((chunk.words[places][..., None], negatives(posed, chunk.draws[places])), -1)


def target_signs(posed: Posed) -> Tensor:
    return torch.where(torch.arange(1 + posed.negative, device=posed.alias.device) == 0, 1.0, -1.0)


def negatives(posed: Posed, draws: Tensor) -> Tensor:
    draws = draw(draws[..., None], torch.arange(1, posed.negative + 1, device=draws.device))
    slots = below(draws, len(posed.alias))
    thresholds, others = posed.alias[slots].long().unbind(-1)
    return torch.where((draws & 0xFFFFFFFF) < (thresholds & 0xFFFFFFFF), slots, others)
