"""Analogy benchmarks, by gensim's conventions, on which published scores rest.

Both methods score a word w as gain(b, w) - loss(a, w) + gain(c, w): 3CosAdd with cosines, 3CosMul
with their logarithms. Benchmarks reuse their words, so one matrix product with the few distinct
words replaces one with every question. And few w come near enough to c to win with even the most
favourable a and b, so only those few are scored for each question.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from wvtui.engine.common.progress import Progress
from wvtui.engine.evaluation.items import Questions
from wvtui.engine.evaluation.matching import (
    candidates_for,
    matching_notes,
    missing_words,
    usable_rows,
)
from wvtui.engine.search.exact import MUL_EPSILON, Method
from wvtui.engine.storage.records import Record
from wvtui.engine.vectors.model import Model

_QUESTIONS_AT_ONCE = 2500
_FIRST_BLOCK = 1024
_BLOCK_VALUES = 1 << 22


class Solutions(NamedTuple):
    rows: np.ndarray
    """Each question's best answer; -1 if there is no word but the question's own."""
    margins: np.ndarray
    """By how much it outscores the expected word."""


def solve(
    model: Model,
    spellings: list[list[int]],
    questions: np.ndarray,
    limit: int,
    method: Method,
    progress: Progress,
) -> Solutions:
    """`questions` has the columns a, b, c and expected, as places in `spellings`.

    A word's first spelling gives its vector, and no spelling of a, b or c may be the answer.
    """
    found = Solutions(np.full(len(questions), -1), np.zeros(len(questions), np.float32))
    for start in range(0, len(questions), _QUESTIONS_AT_ONCE):
        part = slice(start, start + _QUESTIONS_AT_ONCE)
        batch = _Batch(model, spellings, questions[part], method)
        for block in _blocks(limit, batch.height):
            done = start + len(batch.best) * block.start / limit
            progress("solving analogies", done / len(questions))
            batch.consider(block)
        found.rows[part], found.margins[part] = batch.rows, batch.best - batch.expected_scores()
    return found


def _blocks(limit: int, height: int) -> Iterator[slice]:
    """They start small: the frequent words set a bar that spares scoring most others."""
    start, length = 0, _FIRST_BLOCK
    while start < limit:
        yield slice(start, min(start + length, limit))
        start, length = start + length, max(length, min(2 * length, _BLOCK_VALUES // height))


class _Batch:
    def __init__(
        self, model: Model, spellings: list[list[int]], questions: np.ndarray, method: Method
    ) -> None:
        self._model, self._method = model, method
        words, places = np.unique(questions, return_inverse=True)
        self._questions = places.reshape(questions.shape)
        self._units = model.unit_vectors([spellings[word][0] for word in words])
        own = [(row, place) for place, word in enumerate(words) for row in spellings[word]]
        self._own_rows, self._own_places = np.array(own).T
        self._offsets, offset_of = np.unique(self._questions[:, :2], axis=0, return_inverse=True)
        self._offset_of = offset_of.reshape(-1)
        third = self._questions[:, 2]
        self._groups = [(c, np.flatnonzero(third == c)) for c in np.unique(third)]
        self.height = max(len(words), len(self._offsets))
        self.best = np.full(len(questions), -np.inf, np.float32)
        self.rows = np.full(len(questions), -1)

    def consider(self, block: slice) -> None:
        gain, loss = self._terms(self._units @ self._model.unit_vectors(block).T)
        # No spelling of a word may answer a question that holds that word.
        inside = (block.start <= self._own_rows) & (self._own_rows < block.stop)
        own = self._own_places[inside], self._own_rows[inside] - block.start
        offsets = np.empty((len(self._offsets), gain.shape[1]), np.float32)
        gain[own] = -np.inf
        with np.errstate(invalid="ignore"):
            for offset, (a, b) in zip(offsets, self._offsets, strict=True):
                np.subtract(gain[b], loss[a], out=offset)
        barred, spelling = np.nonzero(self._offsets[:, :1] == own[0])
        offsets[barred, own[1][spelling]] = -np.inf
        offsets[:, ~(self._model.norms[block] > 0)] = -np.inf

        reach = offsets.max(axis=0)
        for c, members in self._groups:
            hopeful = np.flatnonzero(gain[c] + reach > self.best[members].min())
            if len(hopeful):
                scores = offsets[np.ix_(self._offset_of[members], hopeful)] + gain[c, hopeful]
                winners = scores.argmax(axis=1)
                top = scores[np.arange(len(members)), winners]
                better = top > self.best[members]
                self.best[members[better]] = top[better]
                self.rows[members[better]] = block.start + hopeful[winners[better]]

    def expected_scores(self) -> np.ndarray:
        a, b, c, expected = self._questions.T
        gain, loss = self._terms(self._units @ self._units.T)
        scores: np.ndarray = gain[b, expected] - loss[a, expected] + gain[c, expected]
        return scores

    def _terms(self, cosines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if self._method == Method.ADD:
            return cosines, cosines
        shifted = np.clip((1 + cosines) / 2, np.finfo(np.float32).tiny, 1)
        return np.log(shifted), np.log(shifted + MUL_EPSILON)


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
