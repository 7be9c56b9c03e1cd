"""Cuts a run into spans of the stream, each with its own learning rate and random key."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from wvtui.engine.training.settings import Settings

SPAN = 8192
"""Positions in a span. Stored checkpoints count spans, so this is part of their format."""

Span = tuple[int, int, int, float]
"""Start, stop, key and learning rate."""


@dataclass(frozen=True, eq=False)
class Spans:
    """Each span's positions are centre words. Their windows reach beyond the span."""

    starts: np.ndarray
    stops: np.ndarray
    keys: np.ndarray
    """With a position, the key decides every random draw there. It changes with the epoch."""
    rates: np.ndarray

    def __len__(self) -> int:
        return len(self.starts)

    def __iter__(self) -> Iterator[Span]:
        columns = (self.starts, self.stops, self.keys, self.rates)
        return zip(*(column.tolist() for column in columns), strict=True)


@dataclass(frozen=True)
class Schedule:
    """Every epoch visits each span once, in an order of its own.

    Shuffling keeps the end of a sorted corpus (by author, by year) from dominating the vectors.
    """

    length: int
    epochs: int
    lr: float
    seed: int
    final_share: float = 1e-4
    """The learning rate falls linearly, down to this share of the first."""

    @classmethod
    def under(cls, settings: Settings, length: int, **more: float) -> Self:
        assert settings.epochs and settings.lr, "settings must be resolved"
        return cls(length, settings.epochs, settings.lr, settings.seed, **more)

    @property
    def per_epoch(self) -> int:
        return -(-self.length // SPAN)

    @property
    def steps(self) -> int:
        return self.epochs * self.per_epoch

    def rates(self, steps: np.ndarray | int) -> np.ndarray:
        return np.asarray(self.lr * np.maximum(1 - steps / self.steps, self.final_share))

    def spans(self, first: int, last: int) -> Spans:
        starts, keys = [], []
        for epoch in range(first // self.per_epoch, (last - 1) // self.per_epoch + 1):
            key, order = _epoch_plan(self.seed, epoch, self.per_epoch)
            before = epoch * self.per_epoch
            starts.append(order[max(first - before, 0) : last - before] * SPAN)
            keys.append(np.full(len(starts[-1]), key, np.uint64))
        begins = np.concatenate(starts)
        rates = self.rates(np.arange(first, last)).astype(np.float32)
        return Spans(begins, np.minimum(begins + SPAN, self.length), np.concatenate(keys), rates)


@lru_cache(maxsize=1)
def _epoch_plan(seed: int, epoch: int, spans: int) -> tuple[np.uint64, np.ndarray]:
    # numpy keeps a bit generator's raw output stable across versions, but not `permutation`.
    draws = np.random.PCG64([seed, epoch]).random_raw(spans + 1)
    return draws[0], np.argsort(draws[1:], kind="stable")
