"""Analogy benchmarks, by gensim's conventions, on which published scores rest."""

from collections import Counter
from dataclasses import asdict, dataclass
from itertools import chain

import numpy as np

from wvtui.engine.analysis.matching import (
    candidates_for,
    matching_notes,
    missing_words,
    usable_rows,
)
from wvtui.engine.analysis.solving import solve
from wvtui.engine.evaluation.items import Questions
from wvtui.engine.search.exact import Method
from wvtui.engine.vectors.model import Model
from wvtui.engine.workspace.progress import Progress
from wvtui.engine.workspace.records import Record


@dataclass(frozen=True)
class Section:
    name: str
    correct: int
    used: int
    total: int

    @property
    def accuracy(self) -> float | None:
        return self.correct / self.used if self.used else None


@dataclass(frozen=True)
class Miss:
    section: str
    a: str
    b: str
    c: str
    expected: str
    answer: str
    margin: float
    """By how much the answer outscored the expected word; for 3CosMul, in logarithms."""


@dataclass(frozen=True)
class AnalogyResult:
    benchmark: str
    correct: int
    used: int
    total: int
    method: Method
    vocab_limit: int
    sections: list[Section]
    misses: list[Miss]
    missing: list[str]
    notes: list[str]

    @property
    def accuracy(self) -> float | None:
        return self.correct / self.used if self.used else None

    @property
    def score(self) -> float | None:
        return self.accuracy

    def worst(self, most: int, section: str | None = None) -> list[Miss]:
        """The widest misses. A set asks for each answer many times, and here it comes once."""
        chosen: dict[tuple[str, str], Miss] = {}
        for miss in sorted(self.misses, key=lambda miss: -miss.margin):
            if section in (None, miss.section) and len(chosen) < most:
                chosen.setdefault((miss.c, miss.expected), miss)
        return list(chosen.values())

    def report(self, misses: int = 0) -> Record:
        fields = ("benchmark", "used", "total", "correct", "accuracy", "method", "vocab_limit")
        report = {"kind": "analogy"} | {name: getattr(self, name) for name in (*fields, "notes")}
        sections = [asdict(part) | {"accuracy": part.accuracy} for part in self.sections]
        worst = {"misses": list(map(asdict, self.worst(misses))), "missing": self.missing}
        return report | {"sections": sections} | (worst if misses else {})


def score_questions(
    model: Model, benchmark: Questions, vocab_limit: int, method: Method, progress: Progress
) -> AnalogyResult:
    words = [word for question in benchmark.questions for word in question[1:]]
    alternatives = {q.expected: q.answers for q in benchmark.questions if "/" in q.expected}
    distinct = list(dict.fromkeys(chain(words, *alternatives.values())))
    whole, (model, limit) = model, candidates_for(model, distinct, vocab_limit)
    known = usable_rows(model, distinct, limit)
    # An answer with alternatives counts as one word, which has the spellings of them all.
    merged = {k: [r for a in own for r in known.get(a, [])] for k, own in alternatives.items()}
    known |= {expected: rows for expected, rows in merged.items() if rows}
    used = [question for question in benchmark.questions if known.keys() >= set(question[1:])]
    place = {word: place for place, word in enumerate(known)}
    asked = np.array([[place[word] for word in question[1:]] for question in used])
    rows, margins = solve(model, list(known.values()), asked, limit, method, progress)
    answers = {row: model.words[row] if row >= 0 else "" for row in set(rows.tolist())}
    misses = [
        Miss(*question, answers[row], margin if row >= 0 else 0.0)
        for question, row, margin in zip(used, rows.tolist(), margins.tolist(), strict=True)
        if row not in known[question.expected]
    ]
    totals, tried, missed = (
        Counter(item.section for item in items) for items in (benchmark.questions, used, misses)
    )
    scope = f"all {limit:,}" if limit == len(model) else f"the first {limit:,} of {len(model):,}"
    stated = f"{vocab_limit:,}" if vocab_limit else "none"
    rule = f"Analogies use {scope} words (vocabulary limit: {stated})."
    if model is not whole:
        rule = f"Analogies use the {np.count_nonzero(model.norms):,} words of their language."
    return AnalogyResult(
        benchmark.name,
        len(used) - len(misses),
        len(used),
        len(benchmark),
        method,
        vocab_limit,
        [Section(name, tried[name] - missed[name], tried[name], totals[name]) for name in totals],
        misses,
        missing_words(words, known),
        [*benchmark.notes, *matching_notes(model, known), rule, *filter(None, [model.caveat])],
    )
