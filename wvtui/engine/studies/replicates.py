"""Replicates' results as one: means, intervals, and how often a word is listed."""

import math
import statistics
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from wvtui.engine.common.display import named
from wvtui.engine.library.model_sets import ModelSet
from wvtui.engine.storage.records import Record
from wvtui.engine.studies.report import Column, Estimate, In, Row, is_number

LEVEL = 0.95
Bounds = tuple[float, float]

_FEW_REPLICATES = 5


def interval(
    values: Sequence[float] | np.ndarray, bounds: Bounds = (-math.inf, math.inf)
) -> tuple[float, float | None, float | None]:
    """The mean, and the range that holds 95% of further replicates. One value has no range.

    It does not shrink to nothing with more replicates, as the mean's standard error would: the
    spread of bootstrap replicates is itself the standard error of what the corpus can tell.
    """
    from scipy.special import stdtrit

    count, mean = len(values), float(np.mean(values))
    if count < 2:
        return mean, None, None
    spread = float(np.std(values, ddof=1)) * math.sqrt(1 + 1 / count)
    margin = float(stdtrit(count - 1, (1 + LEVEL) / 2)) * spread
    return mean, max(mean - margin, bounds[0]), min(mean + margin, bounds[1])


def intervals(
    replicates: Sequence[np.ndarray], bounds: Bounds
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`interval` at each place of these arrays, in which NaN stands for no value."""
    from scipy.special import stdtrit

    counts = sum((~np.isnan(one) for one in replicates), np.zeros(len(replicates[0]), int))
    quantiles = stdtrit(np.arange(-1, len(replicates)), (1 + LEVEL) / 2)[counts]
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = sum(map(np.nan_to_num, replicates)) / counts
        variance = sum(np.nan_to_num(one - mean) ** 2 for one in replicates) / (counts - 1)
        margin = quantiles * np.sqrt(variance * (1 + 1 / counts))
    return mean, (mean - margin).clip(*bounds), (mean + margin).clip(*bounds)


def coverage(models: ModelSet) -> str:
    """Such as `10 bootstrap replicates`."""
    counts = sorted({len(replicates) for replicates in models.groups.values()})
    number = f"{counts[0]} to {counts[-1]}" if len(counts) > 1 else str(counts[0])
    return f"{number} {'bootstrap replicates' if models.is_bootstrap else 'seeds'}"


def coverage_note(models: ModelSet, *, has_own_intervals: bool = False) -> str:
    if not models.has_replicates:
        return (
            "" if has_own_intervals else "There are no replicates, so a difference may be chance."
        )
    if has_own_intervals:
        return (
            f"Means of {coverage(models)}, whose spread widens the study's own 95% intervals. "
            "Where these and a single model's test disagree, report the intervals."
        )
    covered = "documents and seeds" if models.is_bootstrap else "seeds only, and not documents"
    is_few = max(map(len, models.groups.values())) < _FEW_REPLICATES
    wide = " With so few replicates, they are wide." if is_few else ""
    return f"Means of {coverage(models)}. 95% intervals cover {covered}.{wide}"


def size_note(models: ModelSet) -> str:
    """The warning from before the training, which belongs with every comparison of the groups."""
    from wvtui.engine.training.groups import FEW_TOKENS, UNEQUAL

    sizes = {
        label: statistics.fmean(model.about.corpus.tokens or math.nan for model in own)
        for label, own in models.groups.items()
    }
    if not models.by or math.isnan(sum(sizes.values())):
        return ""
    if small := [label for label, tokens in sizes.items() if tokens < FEW_TOKENS]:
        return f"Under {FEW_TOKENS:,} tokens give unreliable, high cosines: {named(small, 6)}."
    is_unequal = max(sizes.values()) > UNEQUAL * min(sizes.values())
    return "The groups are very unequal, and cosines depend on size too." if is_unequal else ""


def pooled_rows(estimates: Sequence[Estimate]) -> list[Record]:
    """One row for each that the replicates have, with `low`, `high` and `replicates`."""
    first = estimates[0]
    if first.measure:
        return _pooled_list(estimates)
    rows: dict[tuple[Any, ...], list[Row]] = {}
    for estimate in estimates:
        for row in estimate.part.rows:
            rows.setdefault(tuple(row[key] for key in first.keys), []).append(row)
    return [_pooled_row(first, same) for same in rows.values()]


def _pooled_list(estimates: Sequence[Estimate]) -> list[Record]:
    """Each candidate is measured in all replicates, since those that list it overrate it."""
    first, (key,) = estimates[0], estimates[0].keys
    listed = Counter(one for e in estimates for one in {row[key] for row in e.part.rows})
    rows: dict[Any, list[Row]] = {one: [] for one in sorted(listed)}
    for estimate in estimates:
        for row in estimate.measure(list(rows)) if estimate.measure else ():
            rows[row[key]].append(row)
    # What most replicates lack rests on a few documents, and its mean on a few lucky draws.
    pooled = [
        _pooled_row(first, same) | {"share": listed[one] / len(estimates)}
        for one, same in rows.items()
        if 2 * len(same) > len(estimates)
    ]
    pooled.sort(key=lambda row: -row[first.order or first.value])
    length = max(len(estimate.part.rows) for estimate in estimates)
    lowest = length // 2 if first.has_two_ends else 0
    del pooled[length - lowest : max(len(pooled) - lowest, 0)]
    return pooled


def _pooled_row(estimate: Estimate, rows: Sequence[Row]) -> Record:
    row: Record = merged(rows)
    values = [one[estimate.value] for one in rows if _is_finite(one[estimate.value])]
    if not values:
        return row | {"low": None, "high": None, "replicates": 0}
    mean, low, high = interval(values)
    if _is_finite(row.get("low")) and _is_finite(row.get("high")):
        # The study's own sampling error is independent of the model's, so their squares add up.
        margin = 0 if high is None else high - mean
        low = mean - math.hypot(mean - row["low"], margin)
        high = mean + math.hypot(row["high"] - mean, margin)
    if low is not None and high is not None:
        low, high = max(low, estimate.bounds[0]), min(high, estimate.bounds[1])
    return row | {estimate.value: mean, "low": low, "high": high, "replicates": len(values)}


def merged(values: Sequence[Any], key: str = "") -> Any:
    """Numbers give their mean, p-values their median, and lists of words what all of them hold.

    Whatever else differs is the first replicate's.
    """
    first = next((value for value in values if value is not None), None)
    if all(value == first for value in values):
        return first
    if is_number(first):
        numbers = list(filter(_is_finite, values)) or [math.nan]
        middle = statistics.median(numbers) if key.startswith("p_") else statistics.fmean(numbers)
        return round(middle) if all(type(number) is int for number in numbers) else middle
    if all(isinstance(value, Mapping) for value in values):
        names = dict.fromkeys(name for value in values for name in value)
        return {name: merged([value.get(name) for value in values], name) for name in names}
    if all(_is_words(value) for value in values):
        everywhere = set.intersection(*map(set, values))
        return [word for word in values[0] if word in everywhere]
    return first


def pooled_columns(estimate: Estimate, rows: Sequence[Row], replicates: int) -> list[Column]:
    """The part's own, with the interval behind the estimate."""
    own = [
        replace(column, title=f"{column.heading} (median)")
        if column.key.startswith("p_")
        else column
        for column in estimate.part.columns
        if column.key not in ("low", "high")
    ]
    place = next(n for n, column in enumerate(own) if column.key == estimate.value)
    form = own[place].format
    added = [Column("low", form), Column("high", form)]
    if estimate.measure:
        added.append(Column("share", ".0%"))
    is_uneven = any(row.get("replicates", replicates) != replicates for row in rows)
    shown = In.SCREEN | In.FILE if is_uneven and not estimate.measure else In.FILE
    return [*own[: place + 1], *added, *own[place + 1 :], Column("replicates", "d", shown=shown)]


def _is_finite(value: Any) -> bool:
    return is_number(value) and math.isfinite(value)


def _is_words(value: Any) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(item, str) for item in value)
