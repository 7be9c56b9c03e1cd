"""Which runs' curves are in view, and how they are drawn."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Self

MOST_OF_A_SWEEP = 9
"""Each curve is told from the others by one digit."""
_SMOOTHINGS = {"": 0.0, "smoothed": 0.05, "very smooth": 0.15}
"""The share of a curve's points on each side that a point is averaged with."""


@dataclass(frozen=True)
class Overlay:
    names: tuple[str, ...] = ()
    log_axis: bool = False
    smoothing: str = ""

    def toggled(self, names: Sequence[str]) -> Self:
        """One run comes or goes. Several take the place of all others, or go together."""
        if set(names) <= set(self.names):
            return self.among(set(self.names) - set(names))
        return replace(self, names=(*self.names, *names) if len(names) == 1 else tuple(names))

    def among(self, names: Collection[str]) -> Self:
        return replace(self, names=tuple(name for name in self.names if name in names))

    def smoother(self) -> Self:
        levels = list(_SMOOTHINGS)
        return replace(self, smoothing=levels[(levels.index(self.smoothing) + 1) % len(levels)])

    def smoothed(self, values: Sequence[float]) -> list[float]:
        """A centred mean, so nothing lags. It narrows towards the ends, which stay as measured."""
        reach = math.ceil(len(values) * _SMOOTHINGS[self.smoothing])
        reaches = (min(reach, at, len(values) - 1 - at) for at in range(len(values)))
        return [sum(values[at - r : at + r + 1]) / (2 * r + 1) for at, r in enumerate(reaches)]
