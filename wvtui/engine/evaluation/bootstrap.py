"""The bootstrap: several models' scores on the same items, drawn again and again."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from wvtui.engine.common.progress import Progress

RESAMPLES = 2000
_BLOCK_VALUES = 1 << 18


@dataclass(frozen=True, eq=False)
class Resampled:
    scores: np.ndarray
    """Each model's score on the items as they are. NaN where it is not defined."""
    draws: np.ndarray
    """Models × resamples. A column is one draw of the items, the same for all models."""
    independent: int
    """How many things were drawn from."""


def resampled_spearman(ratings: np.ndarray, cosines: np.ndarray, progress: Progress) -> Resampled:
    """`cosines` is models × pairs."""
    human, models = _Ranker(ratings), [_Ranker(row) for row in cosines]

    def correlations(times: np.ndarray) -> np.ndarray:
        x = human.centred(times)
        weighted, found = times * x, []
        spread = np.einsum("ij,ij->i", weighted, x)
        for model in models:
            y = model.centred(times)
            scale = np.sqrt(spread * np.einsum("ij,ij,ij->i", times, y, y))
            found.append(np.einsum("ij,ij->i", weighted, y) / np.where(scale > 0, scale, np.nan))
        return np.array(found)

    draws = np.hstack([correlations(times) for times in _draws(len(ratings), progress)])
    return Resampled(correlations(np.ones((1, len(ratings))))[:, 0], draws, len(ratings))


def resampled_accuracy(right: np.ndarray, clusters: np.ndarray, progress: Progress) -> Resampled:
    """`right` is models × questions. The questions of a cluster are drawn together."""
    sizes = np.bincount(clusters)
    hits = np.array([np.bincount(clusters, row) for row in right])
    draws = [hits @ times.T / (times @ sizes) for times in _draws(len(sizes), progress)]
    return Resampled(right.mean(axis=1), np.hstack(draws), len(sizes))


def _draws(items: int, progress: Progress) -> Iterator[np.ndarray]:
    """Blocks of resamples × items: how many times each item was drawn."""
    chance, height = np.random.default_rng(0), max(1, _BLOCK_VALUES // items)
    for start in range(0, RESAMPLES, height):
        progress("resampling", start / RESAMPLES)
        drawn = chance.integers(items, size=(min(height, RESAMPLES - start), items))
        yield np.array([np.bincount(row, minlength=items) for row in drawn], np.float64)


class _Ranker:
    """Sorts once: in any resample, a value's rank follows from how often those below were drawn."""

    def __init__(self, values: np.ndarray) -> None:
        self._order = np.argsort(values)
        self._first = np.searchsorted(values[self._order], values, "left")
        self._last = np.searchsorted(values[self._order], values, "right")

    def centred(self, times: np.ndarray) -> np.ndarray:
        below = np.zeros((len(times), times.shape[1] + 1))
        np.cumsum(times[:, self._order], axis=1, out=below[:, 1:])
        ranks: np.ndarray = (below[:, self._first] + below[:, self._last] - times.shape[1]) / 2
        return ranks
