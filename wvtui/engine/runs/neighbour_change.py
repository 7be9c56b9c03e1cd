"""How much the frequent words' nearest neighbours still change, for a run without a benchmark.

Each value compares two moments that are a fiftieth of the run's steps apart. Where time is short,
there are fewer values, but never a longer interval, so the pace has no effect on their size.
"""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wvtui.engine.runs.events import Log, append_event, latest_events
from wvtui.engine.vectors.model import Model

_INTERVALS = 50
_CANDIDATES = 2_000
_PROBES = 200
_NEIGHBOURS = 10
_WORDS_PER_NEIGHBOUR = 4
"""In a tiny vocabulary, ten neighbours would be most of the words, and could hardly change."""

INTERVAL = f"{1 / _INTERVALS:.0%} of training"


def frequent_neighbours(model: Model) -> np.ndarray:
    """For each of some frequent words, the rows of its nearest neighbours among those words."""
    with np.errstate(all="ignore"):  # a diverging run is reported by the trainer, not from here
        units = model.unit_vectors(slice(0, _CANDIDATES))
        probes = np.linspace(0, len(units) - 1, min(_PROBES, len(units))).astype(int)
        cosines = units[probes] @ units.T
    cosines[np.arange(len(probes)), probes] = -np.inf
    count = min(_NEIGHBOURS, len(units) // _WORDS_PER_NEIGHBOUR)
    return np.argpartition(cosines, -count, axis=1)[:, -count:].copy()


def changed_share(before: np.ndarray, after: np.ndarray) -> float:
    """The share of the neighbours that are new. Their order does not count."""
    is_kept = (after[:, :, None] == before[:, None, :]).any(axis=2)
    return float(np.mean(~is_kept))


@dataclass(frozen=True)
class Measurement:
    """What is to be done with the neighbours at one step."""

    step: int
    ends_interval: bool
    begins_interval: bool


class NeighbourChange:
    """Plans the measurements in the trainer's thread, and takes them in any one thread.

    An interval's first neighbours go into a log, which a resume cuts back with the other logs.
    """

    def __init__(self, folder: Path, steps: int) -> None:
        self._folder, self._steps, self._length = folder, steps, steps // _INTERVALS
        self._end: int | None = None
        """The step at which the interval that was last begun is over."""
        self._before = np.empty((0, 0), int)
        for event in latest_events(folder, Log.NEIGHBOURS, 1):
            with suppress(LookupError, TypeError, ValueError):  # damage costs one point
                self._before = np.array(event["rows"], int)
                self._end = int(event["step"]) + self._length

    @staticmethod
    def is_measurable(steps: int, words: int) -> bool:
        return steps >= _INTERVALS and words >= _WORDS_PER_NEIGHBOUR

    def next_step(self, step: int, *, has_time: bool) -> int:
        """Where training must halt for a measurement. Intervals are counted back from the end."""
        if has_time or (self._end or 0) > step:
            return step + ((self._steps - step) % self._length or self._length)
        last_beginning = self._steps - self._length
        return last_beginning if step < last_beginning else self._steps

    def plan(self, step: int, *, has_time: bool) -> Measurement | None:
        """An interval that has begun is always ended, and the run's last one is always begun."""
        left = self._steps - step
        ends = step == self._end
        begins = left == self._length or (has_time and left > 0 and not left % self._length)
        if begins:
            self._end = step + self._length
        return Measurement(step, ends, begins) if ends or begins else None

    def take(self, measurement: Measurement, neighbours: np.ndarray) -> float | None:
        """The change over the interval that ends here, if one does."""
        before, self._before = self._before, neighbours
        if measurement.begins_interval:
            event = {"step": measurement.step, "rows": neighbours.tolist()}
            append_event(self._folder, Log.NEIGHBOURS, event)
        if measurement.ends_interval and before.shape == neighbours.shape:
            return changed_share(before, neighbours)
        return None
