"""The words whose use differs most between the first model and the last."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.progress import Progress, silent
from wvtui.engine.studies.comparison.drift import STANDS_OUT, Shift
from wvtui.engine.studies.comparison.models import Comparison
from wvtui.engine.vectors.procrustes import Alignment

USUAL_AMONG, USUAL_MIN_COUNT = 10_000, 50
_FEWEST_CANDIDATES = 100
"""In a tiny corpus, the usual floor gives way to keep so many."""
_SMALL_VOCABULARY = 1_000
_BLOCK_WORDS = 50_000


class Order(StrEnum):
    DISTANCE = "distance"
    EXCESS = "excess"


@dataclass(frozen=True)
class Shifted:
    word: str
    shift: Shift
    counts: list[int | None]
    ranks: list[int]
    """Both in the first and in the last model."""


@dataclass(frozen=True)
class Shifts:
    words: list[Shifted]
    candidates: int
    """How many shared words were frequent enough to be listed."""
    min_count: int | None
    """The lowest count among them, where one is known."""
    median: float
    standing_out: int


def most_shifted(
    comparison: Comparison,
    k: int = 20,
    *,
    order: Order = Order.DISTANCE,
    among: int | None = None,
    min_count: int | None = None,
    progress: Progress = silent,
) -> Shifts:
    """Rare words' vectors are mostly chance, so only frequent ones are candidates.

    `among` and `min_count` say which; either replaces the usual choice.
    """
    alignment = comparison.overall.alignment
    models, counts = (alignment.source, alignment.target), _lower_counts(alignment)
    places = _candidates(alignment.rows.shape[1], counts, among, min_count)
    distances = np.empty(len(places))
    for start in range(0, len(places), _BLOCK_WORDS):
        progress("measuring shifts", start / len(places))
        block = slice(start, start + _BLOCK_WORDS)
        distances[block] = alignment.distances(places[block])
    rows = alignment.rows[:, places]
    usual, excess = comparison.overall.judge(distances, rows)

    def described(number: int) -> Shifted:
        own = list(zip(models, rows[:, number].tolist(), strict=True))
        return Shifted(
            alignment.source.words[own[0][1]],
            Shift(float(distances[number]), float(usual[number]), float(excess[number])),
            [None if model.counts is None else int(model.counts[row]) for model, row in own],
            [row + 1 for _, row in own],
        )

    best = np.argsort(-(excess if order == Order.EXCESS else distances), kind="stable")[:k]
    return Shifts(
        list(map(described, best)),
        len(places),
        None if counts is None else int(counts[places].min()),
        float(np.median(distances)),
        int((excess >= STANDS_OUT).sum()),
    )


def _lower_counts(alignment: Alignment) -> np.ndarray | None:
    sides = zip((alignment.source, alignment.target), alignment.rows, strict=True)
    known = [model.counts[rows] for model, rows in sides if model.counts is not None]
    return np.min(known, axis=0) if known else None


def _candidates(
    shared: int, counts: np.ndarray | None, among: int | None, min_count: int | None
) -> np.ndarray:
    if min_count is not None:
        if counts is None:
            raise WvtuiError("These models have no counts for --min-count. --among goes by rank.")
        if min_count > counts.max():
            raise WvtuiError(
                f"No shared word occurs {min_count:,} times in both corpora; the most is "
                f"{counts.max():,}. Lower --min-count."
            )
        return np.flatnonzero(counts >= min_count)[:among]
    if among is not None:
        return np.arange(min(among, shared))
    if counts is None:  # by Zipf's law, half of a vocabulary lies close to its own floor
        return np.arange(min(shared, max(shared // 2, _SMALL_VOCABULARY), USUAL_AMONG))
    floor = min(USUAL_MIN_COUNT, np.sort(counts)[-_FEWEST_CANDIDATES:][0])
    return np.flatnonzero(counts >= floor)[:USUAL_AMONG]
