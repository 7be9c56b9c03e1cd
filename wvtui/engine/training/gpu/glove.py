"""GloVe on a device. It needs no damping, since AdaGrad already slows the frequent rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from wvtui.engine.training.algorithms import glove
from wvtui.engine.training.algorithms.glove import (
    WEIGHT_POWER,
    WORD_SQUARES,
    Problem,
    ReferenceBackend,
)
from wvtui.engine.training.cooccurrence.cache import PAIR, Pairs
from wvtui.engine.training.gpu.launcher import Launcher, total
from wvtui.engine.training.gpu.prefetch import device_corpus
from wvtui.engine.training.gpu.self_test import TRIAL_WORDS, Trial, trial_spans, trial_table
from wvtui.engine.training.gpu.sizes import CHUNK_SPANS, MOST_PAIR_PROGRAMS, even_parts
from wvtui.engine.training.gpu.weights import Weights, upload
from wvtui.engine.training.schedule import Spans
from wvtui.engine.training.settings import Settings
from wvtui.engine.training.trainer import LossSum, Tables

_FIELDS = PAIR.itemsize // 4


@dataclass(frozen=True, eq=False)
class PairChunk:
    words: Tensor
    """Two for each pair."""
    log_counts: Tensor
    weights: Tensor
    """0 for the padding behind a short span."""


class GloveBackend:
    copies_tables = True

    def __init__(self, problem: Problem, launcher: Launcher) -> None:
        self.device = launcher.label
        self._problem, self._launcher, self._kernel = problem, launcher, launcher.kernel("glove")
        rows = problem.state.reshape(-1, problem.state.shape[2])
        assert np.may_share_memory(rows, problem.state)
        self._weights = Weights({"state": rows}, launcher.device)
        self._corpus = device_corpus(np.memmap(problem.pairs.path, np.uint32, "r"), launcher.device)

    def train(self, spans: Spans) -> LossSum:
        self._weights.touch()
        state, programs_for = self._weights.tensors["state"], self._launcher.programs_for
        return total(
            self._kernel(state, chunk, programs_for(len(chunk.weights), MOST_PAIR_PROGRAMS))
            for chunk in self._chunks(spans)
        )

    def tables(self) -> Tables:
        self._weights.on_host()
        return self._problem.tables()

    def _chunks(self, spans: Spans) -> Iterator[PairChunk]:
        device = self._launcher.device
        firsts, lengths = spans.starts * _FIELDS, spans.stops - spans.starts
        places = torch.arange(int(lengths.max()), device=device)
        columns = torch.arange(len(places) * _FIELDS, device=device)
        first, length = upload(firsts, device)[:, None], upload(lengths, device)[:, None]
        for part in even_parts(len(spans), CHUNK_SPANS):
            records = self._corpus.rows(firsts[part], first[part] + columns).view(-1, _FIELDS)
            is_pair = (places < length[part]).flatten()
            counts = torch.where(is_pair, records.view(torch.float32)[:, 2], 1.0)
            weights = (counts / self._problem.x_max).clamp(max=1) ** WEIGHT_POWER
            words = torch.where(is_pair[:, None], records[:, :2], 0).contiguous()
            yield PairChunk(words, counts.log(), weights * is_pair)


create_backend = GloveBackend


def trial(settings: Settings, folder: Path) -> Trial:
    """No word is in two pairs, so their order does not matter however large the steps are."""
    records = np.zeros(TRIAL_WORDS // 2, PAIR)
    records["second"], records["first"] = np.arange(TRIAL_WORDS).reshape(2, -1)
    records["first"][::7] = records["second"][::7]
    records["count"] = np.geomspace(0.1, 100, len(records))
    records.tofile(path := folder / "pairs.bin")
    problem = glove.build_problem(
        Pairs(path, len(records), TRIAL_WORDS), settings.resolved(tokens=1)
    )
    start = trial_table(2 * TRIAL_WORDS, settings.dim, 1).reshape(TRIAL_WORDS, 2, -1)
    problem.state[:, :WORD_SQUARES, : settings.dim] = start
    problem.state[:, WORD_SQUARES:, : settings.dim] = 1
    return Trial(problem, trial_spans(len(records), 1), ReferenceBackend)
