"""From resampled scores to a table of settings, and to whether its leader has really won."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np

from wvtui.engine.analysis.resampling import Resampled
from wvtui.engine.workspace.records import Record

SIGNIFICANCE = 0.05
FEWEST_ITEMS = 10
"""The bootstrap says nothing about fewer."""


@dataclass(frozen=True)
class Standing:
    """One setting on one benchmark."""

    name: str
    models: list[str]
    scores: list[float | None]
    """One for each model."""
    score: float | None = None
    """Their mean."""
    spread: float | None = None
    """Their standard deviation, if there are several."""
    low: float | None = None
    high: float | None = None
    """The mean's 95% bootstrap interval over the items."""
    behind: float | None = None
    """The leader's score minus this one."""
    p_value: float | None = None
    """Of that gap, corrected for the number of settings. The leader has none."""

    @property
    def is_beaten(self) -> bool:
        return self.p_value is not None and self.p_value < SIGNIFICANCE

    def report(self) -> Record:
        return asdict(self) | {"beaten": self.is_beaten}


def chance(p_value: float) -> str:
    return "<0.001" if p_value < 0.001 else f"{p_value:.3f}"


def standings(names: Mapping[str, Sequence[str]], resampled: Resampled) -> list[Standing]:
    """Best first. `names` has each setting's models, in the order of the resampled rows."""
    ends = np.cumsum([len(models) for models in names.values()])[:-1]
    scores = dict(zip(names, np.split(resampled.scores, ends), strict=True))
    means = (rows.mean(axis=0) for rows in np.split(resampled.draws, ends))
    draws = dict(zip(names, means, strict=True))
    found = [_standing(name, list(names[name]), scores[name]) for name in names]
    found.sort(key=lambda standing: math.inf if standing.score is None else -standing.score)
    leader = found[0]

    def judged(standing: Standing) -> Standing:
        if standing.score is None or leader.score is None:
            return standing
        standing = replace(standing, behind=leader.score - standing.score)
        gaps = draws[leader.name] - draws[standing.name]
        is_defined = np.isfinite(gaps)
        if resampled.independent < FEWEST_ITEMS or not is_defined.any():
            return standing
        low, high = np.quantile(draws[standing.name][is_defined], [0.025, 0.975]).tolist()
        noises = [(float(gaps[is_defined].var()), resampled.independent - 1)]
        noises += [
            (side.spread**2 / len(side.models), len(side.models) - 1)
            for side in (leader, standing)
            if side.spread
        ]
        # The leader was picked after the fact, so every pair of settings has had its chance.
        corrected = min(1.0, _p_value(standing.behind or 0, noises) * math.comb(len(found), 2))
        p_value = None if standing.name == leader.name else corrected
        return replace(standing, low=low, high=high, p_value=p_value)

    return list(map(judged, found))


def _standing(name: str, models: list[str], scores: np.ndarray) -> Standing:
    listed = [None if math.isnan(score) else score for score in scores.tolist()]
    if None in listed:
        return Standing(name, models, listed)
    spread = float(scores.std(ddof=1)) if len(scores) > 1 else None
    return Standing(name, models, listed, float(scores.mean()), spread)


def _p_value(gap: float, noises: list[tuple[float, int]]) -> float:
    """Two-sided, by Welch's t, from independent variances and their degrees of freedom."""
    from scipy.special import stdtr  # a quarter of a second that other commands need not pay

    variance = sum(noise for noise, _ in noises)
    if not variance:
        return float(not gap)
    freedom = 1 / sum((noise / variance) ** 2 / degrees for noise, degrees in noises)
    return float(2 * stdtr(freedom, -gap / math.sqrt(variance)))
