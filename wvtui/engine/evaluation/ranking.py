"""Which setting is best? Models are ranked on the items that all of them cover."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from wvtui.engine.common.errors import UsageError
from wvtui.engine.common.progress import Progress, silent
from wvtui.engine.evaluation.analogy import score_questions
from wvtui.engine.evaluation.benchmarks import BUNDLED, VOCAB_LIMIT, load_benchmark
from wvtui.engine.evaluation.bootstrap import Resampled, resampled_accuracy, resampled_spearman
from wvtui.engine.evaluation.items import Benchmark, Pairs, Question, Questions
from wvtui.engine.evaluation.matching import candidates_for, usable_rows
from wvtui.engine.evaluation.similarity import pair_cosines
from wvtui.engine.search.exact import Method
from wvtui.engine.storage.records import Record
from wvtui.engine.vectors.model import Model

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


ONE_SEED = (
    "With one seed for each model, a win may be chance. Check it with `wvtui sweep --repeats 3`."
)


@dataclass(frozen=True)
class Ranking:
    """All settings on one benchmark."""

    benchmark: str
    measure: str
    """`spearman` or `accuracy`."""
    used: int
    total: int
    standings: list[Standing]
    """Best first."""
    notes: list[str]

    @property
    def contenders(self) -> list[str]:
        """The leader, and those that it does not beat by more than noise."""
        return [s.name for s in self.standings if s.score is not None and not s.is_beaten]

    @property
    def is_tested(self) -> bool:
        return any(standing.p_value is not None for standing in self.standings)

    @property
    def winner(self) -> str | None:
        has_beaten = any(standing.is_beaten for standing in self.standings)
        return self.contenders[0] if has_beaten and len(self.contenders) == 1 else None

    @property
    def verdict(self) -> str:
        leader = self.standings[0]
        if leader.low is None:
            return f"Too few items to tell: {self.used:,} of {self.total:,} are known to all."
        if not self.is_tested:
            return f"There is nothing to compare {leader.name} with."
        if self.winner:
            return f"{leader.name} is best, by more than noise."
        close = self.contenders[1:]
        named = ", ".join(close) if len(close) <= 3 else f"{len(close)} others"
        return f"No clear winner: {leader.name} leads, but within noise of {named}."

    def report(self) -> Record:
        fields = ("benchmark", "measure", "used", "total", "winner", "verdict", "notes")
        table = [standing.report() for standing in self.standings]
        return {name: getattr(self, name) for name in fields} | {"standings": table}


def rank_models(
    groups: Mapping[str, Sequence[Model]],
    benchmarks: Sequence[Benchmark | str | Path] = BUNDLED,
    *,
    vocab_limit: int = VOCAB_LIMIT,
    method: Method = Method.ADD,
    progress: Progress = silent,
) -> list[Ranking]:
    """One ranking for each benchmark. A group is one setting's models, which differ by seed."""
    if not groups or not all(groups.values()):
        raise UsageError("A ranking needs at least one model for each setting.")
    models = [model for group in groups.values() for model in group]
    names = {label: [model.name for model in group] for label, group in groups.items()}
    caveats = [model.caveat for model in models if model.caveat]
    if len(groups) > 1 and any(
        len(group) == 1 and _is_trained(*group) for group in groups.values()
    ):
        caveats.append(ONE_SEED)

    def ranking(benchmark: Benchmark) -> Ranking:
        def report(phase: str, done: float | None) -> None:
            progress(f"{benchmark.name}: {phase}", done)

        if isinstance(benchmark, Pairs):
            measure, (used, resampled) = "spearman", _on_pairs(models, benchmark, report)
        else:
            found = _on_questions(models, benchmark, vocab_limit, Method(method), report)
            measure, (used, resampled) = "accuracy", found
        table, notes = standings(names, resampled), [*benchmark.notes, *caveats]
        return Ranking(benchmark.name, measure, used, len(benchmark), table, notes)

    loaded = [load_benchmark(b) if isinstance(b, str | Path) else b for b in benchmarks]
    return list(map(ranking, loaded))


def _on_pairs(models: list[Model], benchmark: Pairs, progress: Progress) -> tuple[int, Resampled]:
    if benchmark.are_sentences:
        return _on_sentences(models, benchmark, progress)
    words = {word for pair in benchmark.pairs for word in pair[:2]}
    known, shared = _shared(models, words, 0, progress)
    if not (used := [pair for pair in benchmark.pairs if shared.issuperset(pair[:2])]):
        return 0, _unscored(models)
    cosines = [
        pair_cosines(model, [rows[p.first][0] for p in used], [rows[p.second][0] for p in used])
        for model, rows in zip(models, known, strict=True)
    ]
    ratings = np.array([pair.rating for pair in used])
    return len(used), resampled_spearman(ratings, np.array(cosines), progress)


def _on_sentences(
    models: list[Model], benchmark: Pairs, progress: Progress
) -> tuple[int, Resampled]:
    """Each model uses all the words that it knows, in the pairs for which all have vectors."""
    from wvtui.engine.evaluation.sentences import sentence_cosines  # brings the tokenisers

    cosines = np.empty((len(models), len(benchmark)))
    for place, model in enumerate(models):
        progress("embedding the sentences", place / len(models))
        cosines[place] = sentence_cosines(model, benchmark).cosines
    if not (is_used := ~np.isnan(cosines).any(axis=0)).any():
        return 0, _unscored(models)
    ratings = np.array([pair.rating for pair in benchmark.pairs])[is_used]
    return len(ratings), resampled_spearman(ratings, cosines[:, is_used], progress)


def _on_questions(
    models: list[Model], benchmark: Questions, limit: int, method: Method, progress: Progress
) -> tuple[int, Resampled]:
    words = {word for question in benchmark.questions for word in question.words}
    _, shared = _shared(models, words, limit, progress)
    if not (used := [q for q in benchmark.questions if q.is_among(shared)]):
        return 0, _unscored(models)

    def answered(place: int, model: Model) -> list[bool]:
        def report(phase: str, done: float | None) -> None:
            progress(phase, (place + (done or 0)) / len(models))

        misses = score_questions(model, Questions("", used), limit, method, report).misses
        missed = {Question(m.section, m.a, m.b, m.c, m.expected) for m in misses}
        return [question not in missed for question in used]

    right = np.array([answered(place, model) for place, model in enumerate(models)])
    # A set asks for one answer dozens of times, and a model mostly gets all or none of them.
    answers: dict[tuple[str, str], int] = {}
    clusters = np.array([answers.setdefault((q.c, q.expected), len(answers)) for q in used])
    return len(used), resampled_accuracy(right, clusters, progress)


def _shared(
    models: list[Model], words: set[str], limit: int, progress: Progress
) -> tuple[list[dict[str, list[int]]], set[str]]:
    """Each model's rows for the words, and the words that all have."""
    known = []
    for place, model in enumerate(models):
        progress("finding shared items", place / len(models))
        among, first = candidates_for(model, sorted(words), limit)
        known.append(usable_rows(among, sorted(words), first))
    return known, words.intersection(*known)


def _unscored(models: list[Model]) -> Resampled:
    return Resampled(np.full(len(models), np.nan), np.full((len(models), 1), np.nan), 0)


def _is_trained(model: Model) -> bool:
    return "seed" in model.about.settings
