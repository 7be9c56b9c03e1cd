"""In every program at once, some input rows against some output rows.

That is as stale as a GPU's programs get, so on CPU tensors it shows what a GPU would learn.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import embedding, softplus

from wvtui.engine.training.gpu.sizes import TILE
from wvtui.engine.training.gpu.subsampling import Chunk, below, draw
from wvtui.engine.training.gpu.windowed import DeviceProblem

_SLOTS_AT_ONCE = 2**20


def lockstep(
    count: int, programs: int, slots: int, device: torch.device
) -> Iterator[tuple[Tensor, Tensor]]:
    """For some steps at a time: each program's example at each step, and whether it has one."""
    steps, at_once = -(-count // programs), max(_SLOTS_AT_ONCE // (programs * slots), 1)
    firsts = torch.arange(programs, device=device) * steps
    for start in range(0, steps, at_once):
        examples = firsts + torch.arange(start, min(start + at_once, steps), device=device)[:, None]
        yield examples % count, examples < count


def neighbours(chunk: Chunk, here: Tensor, offsets: Tensor, window: int) -> tuple[Tensor, Tensor]:
    """The places at these offsets from each centre, and which of them its window holds."""
    here = here[..., None]
    places = (here + offsets).clamp(0, len(chunk.words) - 1)
    is_near = (offsets.abs() <= 1 + below(chunk.draws[here], window)) & (places == here + offsets)
    return places, is_near & (chunk.units[places] == chunk.units[here])


def targets(problem: DeviceProblem, chunk: Chunk, places: Tensor) -> Tensor:
    """The word at each place, and then the negatives that are drawn there."""
    return torch.cat((chunk.words[places][..., None], negatives(problem, chunk.draws[places])), -1)


def target_signs(problem: DeviceProblem) -> Tensor:
    return torch.where(
        torch.arange(1 + problem.negative, device=problem.alias.device) == 0, 1.0, -1.0
    )


def negatives(problem: DeviceProblem, draws: Tensor) -> Tensor:
    draws = draw(draws[..., None], torch.arange(1, problem.negative + 1, device=draws.device))
    slots = below(draws, len(problem.alias))
    thresholds, others = problem.alias[slots].long().unbind(-1)
    return torch.where((draws & 0xFFFFFFFF) < (thresholds & 0xFFFFFFFF), slots, others)


@dataclass(frozen=True, eq=False)
class Rows:
    """For each program, some rows of a table."""

    table: Tensor
    numbers: Tensor
    live: Tensor
    """1 where the program has a row, and 0 where it has padding."""
    scales: Tensor
    """The rate after damping, and 0 for padding."""

    def read(self) -> Tensor:
        return embedding(self.numbers, self.table)

    def add(self, changes: Tensor) -> None:
        """Repeated rows receive every one of their changes."""
        self.table.index_add_(0, self.numbers.flatten(), changes.flatten(0, 1))

    def part(self, index: int | tuple[slice, slice]) -> "Rows":
        return Rows(self.table, self.numbers[index], self.live[index], self.scales[index])

    def tiles(self) -> list["Rows"]:
        starts = range(0, self.numbers.shape[1], TILE)
        return [self.part((slice(None), slice(start, start + TILE))) for start in starts]


def damped_rows(
    table: Tensor, damping: Tensor, numbers: Tensor, live: Tensor, rates: Tensor
) -> Rows:
    """For several steps at once: `numbers` has the shape (steps, programs, rows)."""
    scales = damped(damping[numbers], rates[..., None], programs=numbers.shape[1])
    return Rows(table, numbers, live.float(), live * scales)


def damped(damping: Tensor, rates: Tensor, programs: int) -> Tensor:
    """Each row's rate, damped as `launcher.STIFFNESS` describes."""
    return rates / (1 + rates * (programs - 1) * damping)


def learn_pairs(inputs: Rows, outputs: Rows, signs: Tensor) -> Tensor:
    """Each input against each output. Returns each program's loss."""
    losses = []
    for tile in inputs.tiles():
        x, y = tile.read(), outputs.read()
        loss, slopes = logistic(x @ y.mT, signs, tile.live[:, :, None] * outputs.live[:, None])
        tile.add((slopes * tile.scales[:, :, None]) @ y)
        outputs.add((slopes.mT * outputs.scales[:, :, None]) @ x)
        losses.append(loss)
    return torch.stack(losses).sum(0)


def learn_pooled(inputs: Rows, outputs: Rows, signs: Tensor) -> Tensor:
    """The inputs' mean against each output; every input takes the mean's whole step."""
    sizes, tiles = inputs.live.sum(1)[:, None, None], inputs.tiles()
    mean = sum(tile.live[:, None] @ tile.read() for tile in tiles) / sizes.clamp(min=1)
    y = outputs.read()
    loss, slopes = logistic(mean @ y.mT, signs, (sizes > 0) * outputs.live[:, None])
    change = slopes @ y
    for tile in tiles:
        tile.add(tile.scales[:, :, None] * change)
    outputs.add(slopes.mT * outputs.scales[:, :, None] * mean)
    return loss


def logistic(scores: Tensor, signs: Tensor, live: Tensor) -> tuple[Tensor, Tensor]:
    """−log σ(sign · score), summed by program, and its downhill slope."""
    against = scores * -signs
    return (softplus(against) * live).sum((1, 2)), torch.sigmoid(against) * signs * live
