"""Each rank trains its share of the spans on a back end of its own."""

from dataclasses import astuple

import numpy as np
import torch

from wvtui.engine.training.distributed.group import Group
from wvtui.engine.training.distributed.merging import CURVATURE, Merger
from wvtui.engine.training.gpu.sizes import CHUNK_SPANS, even_parts
from wvtui.engine.training.gpu.windowed import WindowedBackend
from wvtui.engine.training.heat import kept_share, word2vec_updates
from wvtui.engine.training.schedule import Spans
from wvtui.engine.training.spans import Backend, copies_tables
from wvtui.engine.training.trainer import Tables, Tally
from wvtui.engine.training.word2vec import Problem

_FEWEST_TICKS = 500
"""Replicas meet at least so often in a run, if it has the spans."""


class Replica:
    def __init__(self, group: Group, problem: Problem, backend: Backend, steps: int) -> None:
        self.backend, self._group = backend, group
        ranks = group.seat.ranks
        self._tick_spans = ranks * min(max(steps // (ranks * _FEWEST_TICKS), 1), CHUNK_SPANS)
        if isinstance(backend, WindowedBackend):
            tables = backend.weights.tensors
            backend.weights.touch()
        else:  # the CPU's kernels work on these very arrays
            tables = {name: torch.from_numpy(table) for name, table in problem.tables().items()}
        share = CURVATURE * kept_share(problem.sampling)
        heat = {
            name: torch.from_numpy(values * share).float().to(tables[name].device)
            for name, values in word2vec_updates(problem.sampling, pooled=problem.cbow).items()
        }
        self._merger = Merger(group, tables, heat)

    def train(self, spans: Spans) -> Tally:
        """Every rank is given all the spans. It returns the tally of all."""
        seat, tally = self._group.seat, Tally()
        exposures = spans.rates.astype(np.float64) * (spans.stops - spans.starts)
        for tick in even_parts(len(spans), self._tick_spans):
            if len(own := np.arange(len(spans))[tick][seat.rank :: seat.ranks]):
                tally += self.backend.train(
                    Spans(spans.starts[own], spans.stops[own], spans.keys[own], spans.rates[own])
                )
            self._merger.tick(float(exposures[tick].sum()))
        summed = torch.tensor(astuple(tally), dtype=torch.float64)
        self._group.add_up(summed)
        return Tally(float(summed[0]), int(summed[1]))

    def settle(self) -> None:
        self._merger.settle()

    def serve(self) -> None:
        """Do as the leader says, for as long as the process lives."""
        while True:
            method, *arguments = self._group.order()
            getattr(self, method)(*arguments)


class Leader:
    """All replicas as one back end, so that the training loop and the run need not know."""

    def __init__(self, group: Group, replica: Replica) -> None:
        self._group, self._replica = group, replica
        self.device = f"{group.seat.ranks} ranks, the first on {replica.backend.device}"
        self.copies_tables = copies_tables(replica.backend)

    def train(self, spans: Spans) -> Tally:
        self._group.order("train", spans)
        return self._replica.train(spans)

    def tables(self) -> Tables:
        self._group.order("settle")
        self._replica.settle()
        return self._replica.backend.tables()
