"""The trainer of every algorithm that learns span by span, on whichever back end."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Protocol, Self

from wvtui.engine.training.schedule import Schedule, Spans
from wvtui.engine.training.trainer import Tables, Tally
from wvtui.engine.workspace.records import Record


class Backend(Protocol):
    @property
    def device(self) -> str: ...

    def train(self, spans: Spans) -> Tally: ...

    def tables(self) -> Tables: ...


def copies_tables(backend: Backend) -> bool:
    """A device's back end says so: its `tables` lie on the host, and training leaves them alone."""
    return getattr(backend, "copies_tables", False)


@dataclass(frozen=True)
class SpanTrainer:
    schedule: Schedule
    backend: Backend
    publish: Callable[[Tables], Tables] = dict
    """From the tables that the back end trains to those that the model keeps."""
    about: Record = field(default_factory=dict)
    held: Callable[[], Tables] | None = None
    """The model's tables at the moment of freezing."""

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
        return self.held() if self.held else self.publish(self.backend.tables())

    def frozen(self) -> Self:
        """Fetches the tables from the device now. Publishing them is left to their first reader."""
        return replace(self, held=cache(partial(self.publish, self.backend.tables())))
