"""The frequency floor: how often a word must occur in the corpus to be an answer.

A rare word's vector rests on a few contexts, and lies close to the words that they happen to hold.
Such words outnumber all others, so they crowd a frequent word's true neighbours out.
"""

import math
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from wvtui.engine.common.display import named
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.search.query import Query
from wvtui.engine.vectors.model import Model

AUTO, ALL_WORDS = "auto", "all words"
MinCount = int | str | None
"""A count, `AUTO`, or None for all words."""

_ROOT_DIVISOR = 5
_FEWEST_WORDS = 1000
_ROUND_COUNTS = [digit * 10**power for power in range(7) for digit in (1, 2, 3, 5)]


@dataclass(frozen=True)
class Floor:
    min_count: int | None
    """None where no floor applies."""
    words: int
    """How many words reach it."""
    end: int
    """No row from here on reaches it. In the order of frequency, all rows before do."""
    is_cutting: bool = False
    """Whether any word is below it."""
    note: str | None = None
    """Why none applies, though one was asked for."""

    @property
    def label(self) -> str:
        return f"seen {self.min_count:,}+ times" if self.is_cutting else ALL_WORDS

    def admits(self, model: Model, rows: slice | list[int]) -> np.ndarray:
        if self.min_count is None or model.counts is None:
            return np.ones(len(model.norms[rows]), bool)
        return model.counts[rows] >= self.min_count

    def notes(self, model: Model, query: Query) -> list[str]:
        """A rare word's own kind are missing from its answers, which its asker must know."""
        if self.min_count is None or model.counts is None:
            return [self.note] if self.note else []
        counts = {model.words[row]: int(model.counts[row]) for row in sorted(query.rows)}
        rare = [
            f"'{word}' occurs {n:,} time(s)" for word, n in counts.items() if n < self.min_count
        ]
        return [f"{named(rare, 3)}. Words so rare are left out of the answers."] if rare else []


_FLOORS: WeakKeyDictionary[Model, dict[MinCount, Floor]] = WeakKeyDictionary()


def floor_of(model: Model, min_count: MinCount) -> Floor:
    """Only the first call for a model reads its counts."""
    if min_count is None:
        return Floor(None, len(model), len(model))
    known = _FLOORS.setdefault(model, {})
    if min_count not in known:
        known[min_count] = _measured(model, min_count)
    return known[min_count]


def _measured(model: Model, asked: int | str) -> Floor:
    if model.counts is None:
        # A rank cannot stand in for a count: some files are in alphabetical order, or in none.
        lack = f"{model.name} has no counts"
        if asked not in (AUTO, 1):
            raise WvtuiError(
                f"{lack}, so it cannot tell which words occur {asked:,} times. If its file lists "
                "the most frequent words first, --limit keeps only those."
            )
        return Floor(None, len(model), len(model), note=f"{lack}, so any word may be an answer.")
    model.check.table("counts")
    min_count = automatic_count(model.counts) if asked == AUTO else int(asked)
    reaches = model.counts >= min_count
    words = int(np.count_nonzero(reaches))
    if asked == AUTO and words == len(model):
        return floor_of(model, None)
    if not words:
        raise WvtuiError(
            f"No word of {model.name} occurs {min_count:,} times; the most is "
            f"{model.counts.max():,}. Give a lower count, or auto."
        )
    return Floor(min_count, words, len(model) - int(reaches[::-1].argmax()), words < len(model))


def automatic_count(counts: np.ndarray) -> int:
    """The round count nearest to ∛tokens / 5, or a lower one that leaves 1,000 words, or else 0.

    The rule is fitted to corpora of 0.3 to 17 million tokens, by `benchmarks/floor.py`.
    """
    ideal = max(math.cbrt(counts.sum(dtype=np.float64)) / _ROOT_DIVISOR, 1)
    nearest = min(_ROUND_COUNTS, key=lambda count: abs(math.log(count / ideal)))
    lower = (count for count in reversed(_ROUND_COUNTS) if count <= nearest)
    return next((n for n in lower if np.count_nonzero(counts >= n) >= _FEWEST_WORDS), 0)
