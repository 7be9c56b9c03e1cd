"""What a chart's axes span, and how their ticks read."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from textual_plot import NumericAxisFormatter

from wvtui.engine.common.display import amount


def _plain(value: float) -> str:
    return (
        amount(value).replace(".0", "") if 1000 <= value < 1e15 else f"{round(value, 12) + 0:.4g}"
    )


@dataclass(frozen=True)
class Axis:
    log: bool = False
    span: tuple[float, float] | None = None
    """By default, that of the data."""
    label: Callable[[float], str] = _plain

    def placed(self, values: Sequence[float] | np.ndarray) -> np.ndarray:
        """NaN for what the axis has no place for."""
        numbers = np.asarray(values, float)
        with np.errstate(all="ignore"):
            return np.log10(numbers) if self.log else numbers

    def limits(self, places: np.ndarray, beyond: float = 0) -> tuple[float, float]:
        """Never empty, and a little wider than the data, so that no point lies on the frame.

        `beyond` is a further share at the high end, which leaves room for the last tick's label.
        """
        low, high = self.span or (float(places.min()), float(places.max()))
        if high - low <= 1e-9 * max(abs(low), abs(high)):
            low, high = low - (abs(low) or 1) / 10, high + (abs(high) or 1) / 10
        margin = (high - low) / 200
        return low - margin, high + margin + (high - low) * beyond


PROGRESS = Axis(span=(0, 1), label=lambda share: f"{share:.0%}")


class Ticks(NumericAxisFormatter):
    """Round values, and no more of them than there is room for."""

    def __init__(self, axis: Axis, most: int) -> None:
        self._axis, self._most = axis, max(most, 2)

    def get_ticks(self, min_: float, max_: float, max_ticks: int = 8) -> list[float]:
        if self._axis.log and max_ - min_ < 2:
            values = self._round_values(10**min_, 10**max_, 0)
            return [math.log10(value) for value in values if value > 0]
        return self._round_values(min_, max_, 1 if self._axis.log else 0)

    def get_labels_for_ticks(self, ticks: Sequence[float]) -> list[str]:
        return [self._axis.label(10**tick if self._axis.log else tick) for tick in ticks]

    def _round_values(self, low: float, high: float, least_step: float) -> list[float]:
        power = 10.0 ** math.floor(math.log10((high - low) / self._most))
        for factor in (1, 2, 5, 10, 20):
            step = max(factor * power, least_step)
            multiples = range(math.ceil(low / step), math.floor(high / step) + 1)
            if len(multiples) <= self._most:
                break
        return [multiple * step for multiple in multiples]
