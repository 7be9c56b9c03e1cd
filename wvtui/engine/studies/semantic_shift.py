"""How far words shift between aligned models: the most shifted words, and one word's path.

Even two seeds on one corpus differ, and by an amount that depends on a word's frequency. So a
word is judged against its peers, the shared words that are about as frequent.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from wvtui.engine.common.errors import UsageError, WvtuiError
from wvtui.engine.common.progress import Progress, silent
from wvtui.engine.search import exact
from wvtui.engine.search.exact import Neighbour
from wvtui.engine.search.floor import Floor, MinCount, floor_of
from wvtui.engine.search.query import Query, parse_query
from wvtui.engine.storage.vocabulary import fold
from wvtui.engine.studies.settings_diff import Difference, differences, making_notes
from wvtui.engine.vectors.model import Model
from wvtui.engine.vectors.procrustes import Alignment, align, rarities, shared_rows

STANDS_OUT = 4.0
"""An excess that normal scatter gives to one word in 30,000."""

_BANDS = 40
_FEWEST_PEERS, _MOST_PEERS = 200, 1000
_LEAST_SPREAD = 0.02
"""Where the models all but agree, a trifle must not count as many spreads."""


@dataclass(frozen=True)
class Shift:
    distance: float
    """The cosine distance after alignment."""
    usual: float | None = None
    """The peers' median. A sum, or a word made from subwords, has no peers."""
    excess: float | None = None
    """By how many of the peers' spreads the distance is above that."""

    @property
    def stands_out(self) -> bool:
        return self.excess is not None and self.excess >= STANDS_OUT


class Drift:
    def __init__(self, alignment: Alignment) -> None:
        self.alignment = alignment
        bands = _bands(alignment.rows.shape[1])
        self._rarities = [np.median(self._log_rarities(alignment.rows[:, band])) for band in bands]
        # One standard deviation lies between these two, and shifted words hardly move either.
        middle, upper = np.transpose(
            [np.percentile(alignment.distances(band), [50, 84.1]) for band in bands]
        )
        self._usual, self._spread = middle, np.maximum(upper - middle, _LEAST_SPREAD)

    def judge(self, distances: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The usual distance and the excess of words, given their rows in both models."""
        rarity = self._log_rarities(rows)
        usual = np.interp(rarity, self._rarities, self._usual)
        return usual, (distances - usual) / np.interp(rarity, self._rarities, self._spread)

    def _log_rarities(self, rows: np.ndarray) -> np.ndarray:
        logs: np.ndarray = np.log(rarities((self.alignment.source, self.alignment.target), rows))
        return logs


def _bands(words: int) -> list[np.ndarray]:
    """Runs of places in the order of frequency, each a like factor rarer than the one before."""
    starts = np.geomspace(_FEWEST_PEERS, max(words, _FEWEST_PEERS), _BANDS) - _FEWEST_PEERS
    return [
        np.arange(start, min(start + np.clip(start // 2, _FEWEST_PEERS, _MOST_PEERS), words))
        for start in np.unique(starts.astype(int))
    ]


MAX_MODELS = 50


def require_comparable(count: int) -> None:
    if not 2 <= count <= MAX_MODELS:
        raise UsageError(f"A comparison takes 2 to {MAX_MODELS} models, not {count}.")


class Comparison:
    def __init__(self, models: Sequence[Model], progress: Progress = silent) -> None:
        require_comparable(len(models))
        self.models, self.names = list(models), _distinct([model.name for model in models])
        self.differences: list[Difference] = differences(models)
        self._rows = shared_rows(models, progress)
        self._drifts: dict[tuple[int, int], Drift] = {}
        self.overall = self.drift(0, len(models) - 1, progress)
        """From the first model to the last."""

    @property
    def shared_words(self) -> int:
        return int(self._rows.shape[1])

    @property
    def notes(self) -> list[str]:
        """What the reader must know before putting a shift down to the corpora."""
        caveats = [*(model.caveat for model in self.models), self.overall.alignment.caveat]
        return [*filter(None, caveats), *making_notes(self.models, self.differences)]

    def drift(self, earlier: int, later: int, progress: Progress = silent) -> Drift:
        """Each pair is aligned directly, so that errors do not add up along the row."""
        if (earlier, later) not in self._drifts:
            source, target = self.models[earlier], self.models[later]
            alignment = align(source, target, self._rows[[earlier, later]], progress)
            self._drifts[earlier, later] = Drift(alignment)
        return self._drifts[earlier, later]


def _distinct(names: list[str]) -> list[str]:
    """`1990/vectors.txt` and `2000/vectors.txt` have one name, so they get their numbers."""
    return [
        name if names.count(name) == 1 else f"{name} ({number})"
        for number, name in enumerate(names, 1)
    ]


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
    min_count: MinCount = None,
    progress: Progress = silent,
) -> Shifts:
    """Rare words' vectors are mostly chance, so only frequent ones are candidates.

    `among` and `min_count` say which; either replaces the usual choice, which is `auto`.
    """
    alignment = comparison.overall.alignment
    models, counts = (alignment.source, alignment.target), _lower_counts(alignment)
    least = min_count if isinstance(min_count, int) else None
    places = _candidates(alignment.rows.shape[1], counts, among, least)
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


@dataclass
class Stop:
    """The word in one model. Models that lack it are passed over by `shift` and `step`."""

    model: str
    floor: Floor
    """That of its neighbours."""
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
    vectors: np.ndarray | None = field(default=None, compare=False, repr=False)
    """The word's and then its neighbours', rotated into the space of the first model."""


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
    min_count: MinCount = None,
    progress: Progress = silent,
) -> WordPath:
    """`text` and the partners are words or sums. One that no model has is an error."""
    queries = _in_each(comparison.models, text)
    others = [_in_each(comparison.models, partner) for partner in partners]
    floors = [floor_of(model, min_count) for model in comparison.models]
    stops = list(map(Stop, comparison.names, floors))
    known: list[tuple[int, Query]] = []
    for number, (model, query) in enumerate(zip(comparison.models, queries, strict=True)):
        progress("finding neighbours", number / len(stops))
        stop, partnered = stops[number], [other[number] for other in others]
        stop.similarities = [_similarity(query, partner) for partner in partnered]
        if isinstance(query, WvtuiError):
            stop.error = str(query)
            continue
        stop.neighbours = exact.nearest(model, query, k, min_count=min_count).neighbours
        if (row := _row(query)) is not None:
            stop.rank = row + 1
            stop.count = None if model.counts is None else int(model.counts[row])
        rows = [neighbour.row for neighbour in stop.neighbours]
        stop.vectors = np.vstack([query.direction, model.unit_vectors(rows)])
        if known:
            stop.vectors = (
                stop.vectors @ comparison.drift(known[0][0], number, progress).alignment.rotation.T
            )
            stop.shift, stop.step = (
                _shift(comparison.drift(earlier, number, progress), before, query)
                for earlier, before in (known[0], known[-1])
            )
            listed = {fold(neighbour.word) for neighbour in stops[known[-1][0]].neighbours}
            stop.kept = [n.word for n in stop.neighbours if fold(n.word) in listed]
        known.append((number, query))
    notes = [note for _, query in known for note in query.notes]
    notes += [floor.note for floor in floors if floor.note]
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
