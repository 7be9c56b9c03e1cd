"""Each rank trains its share of the spans on a back end of its own.

Between two merges a replica closes the share 1 − exp(−a) of a row's distance to its best place,
where a grows with the row's updates. One trainer with the text of all n replicas would close
1 − exp(−n·a). So the replicas' summed moves are scaled by

    (1 − exp(−n·a)) / (n · (1 − exp(−a)))

That is their sum for a rare word, which a mean would undertrain, and their mean for a frequent one,
which would overshoot under a sum.
"""

from collections.abc import Iterator, Mapping
from dataclasses import astuple

import numpy as np
import torch
from torch import Tensor

from wvtui.engine.training.algorithms.word2vec import Problem
from wvtui.engine.training.distributed.group import Group
from wvtui.engine.training.distributed.rank import threads_per_rank
from wvtui.engine.training.gpu.sizes import CHUNK_SPANS, even_parts
from wvtui.engine.training.gpu.windowed import WindowedBackend
from wvtui.engine.training.schedule import Schedule, Spans
from wvtui.engine.training.settings import Settings
from wvtui.engine.training.trainer import Backend, LossSum, Tables, copies_tables
from wvtui.engine.training.update_frequency import kept_share, word2vec_updates

CURVATURE = 0.05
"""a is this, times the rate, times the row's pair updates."""

_TIERS = 6
"""The rarest half of the rows is merged every 2^_TIERS ticks, the next quarter twice as often, …"""

_FEWEST_ROWS = 2048
_BLOCK_VALUES = 2**24

_FEWEST_TICKS = 500
"""Replicas are merged at least this often in a run, if it has enough spans."""


class _Merger:
    def __init__(
        self, group: Group, tables: Mapping[str, Tensor], frequencies: Mapping[str, Tensor]
    ) -> None:
        """Rows are sorted by count. One stream position adds `frequencies` · rate to a."""
        self._group, self._tables, self._frequencies = group, tables, frequencies
        self._agreed = {name: table.clone().contiguous() for name, table in tables.items()}
        self._exposure = torch.zeros_like(next(iter(frequencies.values())))
        self._ticks, self._is_settled = 0, True
        for name, rows in self._blocks(len(self._exposure)):  # the leader may have a checkpoint
            group.copy_leaders(self._agreed[name][rows])
            tables[name][rows] = self._agreed[name][rows]

    def tick(self, exposure: float) -> None:
        """All ranks together have trained so many positions, each counted at its rate."""
        self._exposure += exposure
        self._ticks, self._is_settled = self._ticks + 1, False
        tier = min((self._ticks & -self._ticks).bit_length() - 1, _TIERS)
        self._merge(max(len(self._exposure) >> (_TIERS - tier), _FEWEST_ROWS))

    def settle(self) -> None:
        """Afterwards all replicas are equal, and hold all that any of them has learnt."""
        if not self._is_settled:
            self._merge(len(self._exposure))

    def _merge(self, count: int) -> None:
        for name, rows in self._blocks(count):
            table, agreed = self._tables[name][rows], self._agreed[name][rows]
            moves = (table - agreed).contiguous()
            self._group.add_up(moves)
            scales = merged_share(
                self._frequencies[name][rows] * self._exposure[rows], self._group.rank_info.ranks
            )
            table.copy_(agreed.addcmul_(moves, scales[:, None]))
        self._exposure[:count] = 0
        self._is_settled = count >= len(self._exposure)

    def _blocks(self, count: int) -> Iterator[tuple[str, slice]]:
        for name, table in self._tables.items():
            size, end = max(_BLOCK_VALUES // table.shape[1], 1), min(count, len(table))
            yield from ((name, slice(at, min(at + size, end))) for at in range(0, end, size))


def merged_share(total: Tensor, ranks: int) -> Tensor:
    """The formula above, with total = n·a."""
    total = total.clamp(min=1e-12)
    return torch.expm1(-total) / (ranks * torch.expm1(-total / ranks))


class Replica:
    def __init__(self, group: Group, problem: Problem, backend: Backend, steps: int) -> None:
        self.backend, self._group = backend, group
        ranks = group.rank_info.ranks
        self._tick_spans = ranks * min(max(steps // (ranks * _FEWEST_TICKS), 1), CHUNK_SPANS)
        if isinstance(backend, WindowedBackend):
            tables = backend.weights.tensors
            backend.weights.touch()
        else:  # the CPU's kernels work on these very arrays
            tables = {name: torch.from_numpy(table) for name, table in problem.tables().items()}
        share = CURVATURE * kept_share(problem.sampling)
        frequencies = {
            name: torch.from_numpy(values * share).float().to(tables[name].device)
            for name, values in word2vec_updates(problem.sampling, pooled=problem.cbow).items()
        }
        self._merger = _Merger(group, tables, frequencies)

    def train(self, spans: Spans) -> LossSum:
        """Every rank is given all the spans. It returns the loss sum of all."""
        rank_info, loss_sum = self._group.rank_info, LossSum()
        exposures = spans.rates.astype(np.float64) * (spans.stops - spans.starts)
        for tick in even_parts(len(spans), self._tick_spans):
            if len(own := np.arange(len(spans))[tick][rank_info.rank :: rank_info.ranks]):
                loss_sum += self.backend.train(
                    Spans(spans.starts[own], spans.stops[own], spans.keys[own], spans.rates[own])
                )
            self._merger.tick(float(exposures[tick].sum()))
        summed = torch.tensor(astuple(loss_sum), dtype=torch.float64)
        self._group.add_up(summed)
        return LossSum(float(summed[0]), int(summed[1]))

    def settle(self) -> None:
        self._merger.settle()

    def serve(self) -> None:
        """Do as the leader says, for as long as the process lives."""
        while True:
            method, *arguments = self._group.broadcast_command()
            getattr(self, method)(*arguments)


def create_replica(group: Group, problem: Problem, backend: Backend, settings: Settings) -> Replica:
    torch.set_num_threads(threads_per_rank(settings.threads))
    return Replica(group, problem, backend, Schedule.under(settings, len(problem.ids)).steps)


class Leader:
    """All replicas as one back end, so that the training loop and the run need not know."""

    def __init__(self, group: Group, replica: Replica) -> None:
        self._group, self._replica = group, replica
        self.device = f"{group.rank_info.ranks} ranks, the first on {replica.backend.device}"
        self.copies_tables = copies_tables(replica.backend)

    def train(self, spans: Spans) -> LossSum:
        self._group.broadcast_command("train", spans)
        return self._replica.train(spans)

    def tables(self) -> Tables:
        self._group.broadcast_command("settle")
        self._replica.settle()
        return self._replica.backend.tables()
