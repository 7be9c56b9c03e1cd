"""Which setting is best? Models are ranked on the items that all of them cover."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wvtui.engine.analysis.analogies import score_questions
from wvtui.engine.analysis.evaluation import VOCAB_LIMIT
from wvtui.engine.analysis.matching import candidates_for, usable_rows
from wvtui.engine.analysis.resampling import Resampled, resampled_accuracy, resampled_spearman
from wvtui.engine.analysis.similarities import pair_cosines
from wvtui.engine.analysis.standings import Standing, standings
from wvtui.engine.evaluation.benchmarks import BUNDLED, load_benchmark
from wvtui.engine.evaluation.items import Benchmark, Pairs, Question, Questions
from wvtui.engine.search.exact import Method
from wvtui.engine.vectors.model import Model
from wvtui.engine.workspace.errors import UsageError
from wvtui.engine.workspace.progress import Progress, silent
from wvtui.engine.workspace.records import Record

ONE_SEED = "With one seed, a win may be that seed's luck: `wvtui sweep --repeats 3` tells."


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
    return "seed" in (model.about.get("settings") or {})
