"""Skip-gram and CBOW with negative sampling (Mikolov et al. 2013)."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from wvtui.engine.corpus.stream import Stream
from wvtui.engine.training.sampling import Sampling
from wvtui.engine.training.schedule import Schedule, Spans
from wvtui.engine.training.settings import Settings
from wvtui.engine.training.tables import copied_table, random_table, row_bytes, zero_table
from wvtui.engine.training.trainer import Tables, Tally, Trainer

_SAMPLING_BYTES_PER_WORD = 160


@dataclass(frozen=True, eq=False)
class Problem:
    """All that a back end needs to know. It starts from these tables, and may change them."""

    ids: np.ndarray
    sampling: Sampling
    cbow: bool
    vectors: np.ndarray
    context: np.ndarray


class Backend(Protocol):
    @property
    def device(self) -> str: ...

    def train(self, spans: Spans) -> Tally: ...

    def tables(self) -> Tables: ...


@dataclass(frozen=True)
class SpanTrainer:
    schedule: Schedule
    backend: Backend

    @property
    def steps(self) -> int:
        return self.schedule.steps

    @property
    def device(self) -> str:
        return self.backend.device

    def advance(self, first: int, last: int) -> Tally:
        return self.backend.train(self.schedule.spans(first, last))

    def learning_rate(self, step: int) -> float:
        return float(self.schedule.rates(step))

    def tables(self) -> Tables:
        return self.backend.tables()


def memory_needed(words: int, settings: Settings) -> int:
    return words * (2 * row_bytes(settings.dim) + _SAMPLING_BYTES_PER_WORD)


def create_trainer(stream: Stream, settings: Settings, restored: Tables | None) -> Trainer:
    from wvtui.engine.training.cpu.backend import CpuBackend  # brings numba

    assert settings.epochs and settings.lr and settings.threads, "settings must be resolved"
    schedule = Schedule(len(stream.ids), settings.epochs, settings.lr, settings.seed)
    return SpanTrainer(schedule, CpuBackend(pose(stream, settings, restored), settings.threads))


def pose(stream: Stream, settings: Settings, restored: Tables | None = None) -> Problem:
    words = stream.words_kept(settings.min_count)
    sampling = Sampling.of(
        stream.counts[:words],
        window=settings.window,
        negative=settings.negative,
        sample=settings.sample or 0,
    )
    if restored:
        vectors, context = copied_table(restored["vectors"]), copied_table(restored["context"])
    else:
        vectors = random_table(words, settings.dim, settings.seed)
        context = zero_table(words, settings.dim)
    return Problem(stream.ids, sampling, settings.algorithm == "cbow", vectors, context)
