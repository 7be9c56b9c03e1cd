"""The loss axis. The loss falls so steeply at first that it would flatten the rest of the curve."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wvtui.app.widgets.chart import Axis, Series

_START = 0.15
"""The share of a curve, as far as it has come, that may lie above the axis."""
_FEWEST_POINTS = 4
_WORTH_CUTTING = 1.5
"""How many times taller the rest must get by it."""
_ROOM = 0.25
"""While a run trains, this much of the range is left free on each side, so the axis can stay."""
_LEAST_FILLED = 0.4
_STEPS = 8


def loss_axis(
    curves: Sequence[Series], axis: Axis, *, is_training: bool = False, shown: Axis | None = None
) -> Axis:
    """It holds every point but those of a steep start. `shown` is kept for as long as it suits."""
    everything, later = [], []
    for curve in curves:
        points = np.array([curve.x, axis.placed(curve.y)])
        progress, loss = points[:, np.isfinite(points).all(axis=0)]
        everything += list(loss)
        later += list(
            loss[progress > _START * progress[-1]] if len(loss) >= _FEWEST_POINTS else loss
        )
    if not later or (low := min(everything)) == (high := max(later)):
        return axis
    if max(everything) - low < _WORTH_CUTTING * (high - low):
        high = max(everything)
    if is_training and shown and shown.span:
        bottom, top = shown.span
        if bottom <= low and high <= top and high - low >= _LEAST_FILLED * (top - bottom):
            return shown
    room, step = (high - low) * _ROOM * is_training, _round_step((high - low) / _STEPS)
    bottom, top = math.floor((low - room) / step) * step, math.ceil((high + room) / step) * step
    return replace(axis, span=(bottom if axis.log or low < 0 else max(bottom, 0), top))


def highest_cut_off(curves: Sequence[Series], axis: Axis) -> float | None:
    highest = max(value for curve in curves for value in curve.y)
    return highest if axis.span and axis.placed([highest])[0] > axis.span[1] else None


def _round_step(most: float) -> float:
    power = 10.0 ** math.floor(math.log10(most))
    return next((factor * power for factor in (5, 2) if factor * power <= most), power)
