"""One word through the models: its neighbours in each, and how far it moves between them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.progress import Progress, silent
from wvtui.engine.search import exact
from wvtui.engine.search.exact import Neighbour
from wvtui.engine.search.query import Query, parse_query
from wvtui.engine.storage.vocabulary import fold
from wvtui.engine.studies.comparison.drift import Drift, Shift
from wvtui.engine.studies.comparison.models import Comparison
from wvtui.engine.vectors.model import Model


@dataclass
class Stop:
    """The word in one model. Models that lack it are passed over by `shift` and `step`."""

    model: str
    error: str | None = None
    count: int | None = None
    rank: int | None = None
    neighbours: list[Neighbour] = field(default_factory=list)
    shift: Shift | None = None
    """From the first model."""
    step: Shift | None = None
    """From the model before."""
    kept: list[str] | None = None
    """The neighbours that the model before has too."""
    similarities: list[float | None] = field(default_factory=list)
    """With each of the partners."""


@dataclass(frozen=True)
class WordPath:
    word: str
    stops: list[Stop]
    notes: list[str]

    def recurs(self, word: str) -> bool:
        """Whether a neighbour is in two lists that follow each other."""
        return any(fold(word) == fold(kept) for stop in self.stops for kept in stop.kept or ())


def word_path(
    comparison: Comparison,
    text: str,
    k: int = 10,
    *,
    partners: Sequence[str] = (),
    progress: Progress = silent,
) -> WordPath:
    """`text` and the partners are words or sums. One that no model has is an error."""
    queries = _in_each(comparison.models, text)
    others = [_in_each(comparison.models, partner) for partner in partners]
    stops = [Stop(name) for name in comparison.names]
    known: list[tuple[int, Query]] = []
    for number, (model, query) in enumerate(zip(comparison.models, queries, strict=True)):
        progress("finding neighbours", number / len(stops))
        stop, partnered = stops[number], [other[number] for other in others]
        stop.similarities = [_similarity(query, partner) for partner in partnered]
        if isinstance(query, WvtuiError):
            stop.error = str(query)
            continue
        stop.neighbours = exact.nearest(model, query, k).neighbours
        if (row := _row(query)) is not None:
            stop.rank = row + 1
            stop.count = None if model.counts is None else int(model.counts[row])
        if known:
            stop.shift, stop.step = (
                _shift(comparison.drift(earlier, number, progress), before, query)
                for earlier, before in (known[0], known[-1])
            )
            listed = {fold(neighbour.word) for neighbour in stops[known[-1][0]].neighbours}
            stop.kept = [n.word for n in stop.neighbours if fold(n.word) in listed]
        known.append((number, query))
    notes = [note for _, query in known for note in query.notes]
    for other in others:
        notes += [n for q in other for n in (q.notes if isinstance(q, Query) else [str(q)])]
    return WordPath(text, stops, list(dict.fromkeys(notes)))


def _in_each(models: Sequence[Model], text: str) -> list[Query | WvtuiError]:
    found: list[Query | WvtuiError] = []
    errors = []
    for model in models:
        try:
            found.append(parse_query(model, text))
        except WvtuiError as error:
            found.append(error)
            errors.append(str(error))
    if len(errors) == len(models):
        raise WvtuiError(" ".join(dict.fromkeys([errors[0], errors[-1]])))
    return found


def _similarity(first: Query | WvtuiError, second: Query | WvtuiError) -> float | None:
    if isinstance(first, Query) and isinstance(second, Query):
        return exact.similarity(first, second).similarity
    return None


def _row(query: Query) -> int | None:
    return query.terms[0].found.row if len(query.terms) == 1 else None


def _shift(drift: Drift, before: Query, after: Query) -> Shift:
    distance = drift.alignment.between(before.direction, after.direction)
    rows = [_row(before), _row(after)]
    if None in rows:
        return Shift(float(distance))
    usual, excess = drift.judge(distance, np.array(rows))
    return Shift(float(distance), float(usual), float(excess))
