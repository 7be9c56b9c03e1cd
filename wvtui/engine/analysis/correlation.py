"""Spearman's rank correlation, without the second that importing scipy.stats takes."""

import math

import numpy as np


def ranks(values: np.ndarray) -> np.ndarray:
    """From 1 up. Equal values share the mean of their ranks."""
    _, group, counts = np.unique(values, return_inverse=True, return_counts=True)
    shared: np.ndarray = (np.cumsum(counts) - (counts - 1) / 2)[group]
    return shared


def spearman(first: np.ndarray, second: np.ndarray) -> float | None:
    """None where it is not defined: for one value, or if either side is constant."""
    x, y = (ranks(side) - (len(side) + 1) / 2 for side in (first, second))
    scale = math.sqrt((x @ x) * (y @ y))
    return min(1.0, max(-1.0, float(x @ y) / scale)) if scale else None


def p_value(correlation: float | None, count: int) -> float | None:
    """Two-sided, from Student's t with count - 2 degrees of freedom, as scipy.stats gives it."""
    if correlation is None or count < 3:
        return None
    from scipy.special import betainc  # a live run's scores never need it

    return float(betainc((count - 2) / 2, 0.5, 1 - correlation**2))
