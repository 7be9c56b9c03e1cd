"""Online evaluation: scores that are cheap enough to take repeatedly while a model trains.

The similarity scores are those of `evaluate`. The analogies are a fixed sample, among the most
frequent words, so they show the trend and differ from the full score by a few hundredths.
"""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from wvtui.engine.evaluation.benchmarks import SAMPLES, bundled_lines
from wvtui.engine.evaluation.matching import spellings
from wvtui.engine.evaluation.similarity import pair_cosines, spearman
from wvtui.engine.storage.vocabulary import WordTable
from wvtui.engine.vectors.model import Model

_CANDIDATES = 30_000
_EVERY_QUESTION = 29
_LEAST_COVERAGE = 1 / 3
"""Below it, a score would rest on a few words that happen to be spelled alike."""

Scorer = Callable[[Model], float | None]


def quick_scores(model: Model) -> dict[str, float]:
    """The scores that suit this model's vocabulary, the most telling first."""
    with np.errstate(all="ignore"):  # a diverging run is reported by the trainer, not from here
        scores = {name: scorer(model) for name, scorer in scorers_for(model.words).items()}
    return {name: score for name, score in scores.items() if score is not None}


@lru_cache(maxsize=1)
def scorers_for(table: WordTable) -> dict[str, Scorer]:
    """Matching words to rows takes longer than scoring, and a run's words never change."""
    scorers: dict[str, Scorer] = {}
    for name, benchmark in (("WS-353", "ws353"), ("SimLex", "simlex999")):
        pairs = [line.split() for line in bundled_lines(benchmark) if line[0] != "#"]
        used, rows = _covered(table, [pair[:2] for pair in pairs], len(table))
        if len(used) >= _LEAST_COVERAGE * len(pairs):
            scorers[name] = partial(
                _correlation, rows, np.array([float(pairs[i][2]) for i in used])
            )

    english = [("analogies", "google-analogies", _EVERY_QUESTION, _LEAST_COVERAGE / 3)]
    samples = [("known answers", sample, 1, _LEAST_COVERAGE) for sample in SAMPLES]
    for name, benchmark, step, least in english if scorers else samples:
        questions = [line.split() for line in bundled_lines(benchmark)[::step] if line[0] != ":"]
        used, rows = _covered(table, questions, min(len(table), _CANDIDATES))
        if len(used) >= least * len(questions):
            return scorers | {name: partial(_accuracy, rows)}
    return scorers


def _covered(table: WordTable, items: list[list[str]], limit: int) -> tuple[list[int], np.ndarray]:
    found = spellings(table, (word for item in items for word in item), limit)
    used = [i for i, item in enumerate(items) if all(map(found.get, item))]
    return used, np.array([[found[word][0] for word in items[i]] for i in used])


def _correlation(pairs: np.ndarray, ratings: np.ndarray, model: Model) -> float | None:
    return spearman(ratings, pair_cosines(model, *pairs.T.tolist()))


def _accuracy(questions: np.ndarray, model: Model) -> float:
    """3CosAdd directly: a sample shares too few words for `solving` to gain anything."""
    a, b, c = (model.unit_vectors(rows) for rows in questions.T[:3])
    scores = (b - a + c) @ model.unit_vectors(slice(0, _CANDIDATES)).T
    np.put_along_axis(scores, questions[:, :3], -np.inf, axis=1)
    return float(np.mean(scores.argmax(axis=1) == questions[:, 3]))
