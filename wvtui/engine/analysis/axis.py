"""Where words fall between two poles, such as `man` and `woman`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from wvtui.engine.analysis.word_lists import known_words, named
from wvtui.engine.search.query import parse_query
from wvtui.engine.vectors.model import Model
from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.records import Record

_ROUNDING = 1e-6


@dataclass(frozen=True)
class Placed:
    word: str
    distance_a: float
    distance_b: float
    """1 − cosine."""

    @property
    def lean(self) -> float:
        """Below 0 the word is nearer to A, and above 0 nearer to B."""
        return self.distance_a - self.distance_b


@dataclass(frozen=True)
class Axis:
    a: str
    b: str
    words: list[Placed]
    """In the order given."""
    missing: list[str]
    notes: list[str]

    @property
    def from_a_to_b(self) -> list[Placed]:
        return sorted(self.words, key=lambda placed: placed.lean)

    @property
    def reach(self) -> float:
        """The lean that fills a bar. Its floor keeps faint leans from looking large."""
        return max(0.1, *(abs(placed.lean) for placed in self.words))

    def report(self) -> Record:
        return asdict(self) | {"words": [asdict(p) | {"lean": p.lean} for p in self.words]}


def place_words(model: Model, a: str, b: str, words: Sequence[str]) -> Axis:
    """A pole is a word, or a sum such as `he + man + boy`, which is steadier."""
    poles = [parse_query(model, pole) for pole in (a, b)]
    directions = np.array([pole.direction for pole in poles])
    if np.linalg.norm(directions[0] - directions[1]) <= _ROUNDING:
        raise WvtuiError(f"'{a}' and '{b}' point the same way. An axis needs two different poles.")
    known = known_words(model, words)
    absent = f"{model.name} has no vector for: {named(known.missing)}." if known.missing else None
    if not known.words:
        raise WvtuiError(absent or "The list has no words to place.")
    distances = np.clip(1 - known.units @ directions.T, 0, 2).tolist()
    placed = [Placed(word, *pair) for word, pair in zip(known.words, distances, strict=True)]
    notes = [absent, *poles[0].notes, *poles[1].notes, *known.notes, model.caveat]
    return Axis(a, b, placed, known.missing, list(filter(None, notes)))
