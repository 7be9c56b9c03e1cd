"""The logistic loss and its slope, in all lanes at once and without a lookup table."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from wvtui.engine.training.cpu.simd import at_most, copysign, fma, splat
from wvtui.engine.workspace.compiling import step

_FAR = 20.0
"""Beyond this margin exp(−|z|) is lost in float32's rounding. The loss itself is not clipped."""


def _fitted(function: Callable[[Any], Any], degree: int, end: float) -> tuple[float, ...]:
    fit = Chebyshev.interpolate(function, degree, [0, end]).convert(kind=Polynomial)
    return tuple(fit.coef[::-1].tolist())


_ROOT_OF_EXP = _fitted(lambda x: np.exp(-x / 16), 6, _FAR)
_LOG1P_OVER_X = _fitted(lambda x: np.log1p(x) / x, 6, 1)


@step
def _polynomial(coefficients: tuple[float, ...], x: Any) -> Any:
    value = splat(coefficients[0])
    for coefficient in coefficients[1:]:
        value = fma(value, x, coefficient)
    return value


@step
def loss_and_slope(margin: Any) -> tuple[Any, Any]:
    """−log σ(z) and σ(−z), both to about 1e-5. A NaN or infinite z gives a loss that is too."""
    size = abs(margin)
    tail = _polynomial(_ROOT_OF_EXP, at_most(size, _FAR))
    for _ in range(4):
        tail = tail * tail  # in the end exp(−|z|)
    loss = fma(tail, _polynomial(_LOG1P_OVER_X, tail), (size - margin) * 0.5)
    return loss, 0.5 - copysign(1.0 / (tail + 1.0) - 0.5, margin)
