"""What an algorithm offers to the training loop, and the trainer that learns span by span."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Protocol, Self

import numpy as np

from wvtui.engine.storage.about import About
from wvtui.engine.training.schedule import Schedule, Spans

Tables = Mapping[str, np.ndarray]
"""Everything learnt so far, by name. `vectors` is what queries use."""


@dataclass(frozen=True)
class LossSum:
    loss: float = 0.0
    """Summed over the examples, in float64."""
    examples: int = 0

    def __add__(self, other: "LossSum") -> "LossSum":
        return LossSum(self.loss + other.loss, self.examples + other.examples)


class Trainer(Protocol):
    """A run is a fixed sequence of steps, so its tables and a step number are a checkpoint."""

    @property
    def steps(self) -> int: ...

    @property
    def device(self) -> str:
        """Where it trains, for people to read."""

    @property
    def about(self) -> About:
        """The part of the model's description that explains its tables: side and subwords."""

    def advance(self, first: int, last: int) -> LossSum:
        """Take the steps in `range(first, last)`."""

    def learning_rate(self, step: int) -> float: ...

    def tables(self) -> Tables:
        """Valid until the next `advance`."""


class Backend(Protocol):
    @property
    def device(self) -> str: ...

    def train(self, spans: Spans) -> LossSum: ...

    def tables(self) -> Tables: ...


def cpu_label(threads: int) -> str:
    return "cpu, 1 thread" if threads == 1 else f"cpu, {threads} threads"


def copies_tables(backend: Backend) -> bool:
    """Whether `tables` gives a copy on the host, which further training does not change."""
    return getattr(backend, "copies_tables", False)


@dataclass(frozen=True)
class SpanTrainer:
    schedule: Schedule
    backend: Backend
    publish: Callable[[Tables], Tables] = dict
    """From the tables that the back end trains to those that the model keeps."""
    about: About = field(default_factory=About)
    held: Callable[[], Tables] | None = None
    """The model's tables at the moment of freezing."""

    @property
    def steps(self) -> int:
        return self.schedule.steps

    @property
    def device(self) -> str:
        return self.backend.device

    def advance(self, first: int, last: int) -> LossSum:
        return self.backend.train(self.schedule.spans(first, last))

    def learning_rate(self, step: int) -> float:
        return float(self.schedule.rates(step))

    def tables(self) -> Tables:
        return self.held() if self.held else self.publish(self.backend.tables())

    def frozen(self) -> Self:
        """Fetches the tables from the device now. Publishing them is left to their first reader."""
        return replace(self, held=cache(partial(self.publish, self.backend.tables())))
