"""What an algorithm offers to the training loop."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from wvtui.engine.workspace.records import Record

Tables = Mapping[str, np.ndarray]
"""Everything learnt so far, by name. `vectors` is what queries use."""


@dataclass(frozen=True)
class Tally:
    loss: float = 0.0
    """Summed over the examples, in float64."""
    examples: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.loss + other.loss, self.examples + other.examples)


class Trainer(Protocol):
    """A run is a fixed row of steps, so its tables and a step's number are a whole checkpoint."""

    @property
    def steps(self) -> int: ...

    @property
    def device(self) -> str:
        """Where it trains, for people to read."""

    @property
    def about(self) -> Record:
        """What a reader of the tables must know, for the model's description."""

    def advance(self, first: int, last: int) -> Tally:
        """Take the steps from `first` up to, and without, `last`."""

    def learning_rate(self, step: int) -> float: ...

    def tables(self) -> Tables:
        """Valid until the next `advance`."""
