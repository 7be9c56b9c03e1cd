"""What a benchmark consists of."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Pair(NamedTuple):
    first: str
    second: str
    rating: float


class Question(NamedTuple):
    """A is to B as C is to `expected`."""

    section: str
    a: str
    b: str
    c: str
    expected: str


@dataclass(frozen=True)
class Pairs:
    """Pairs of words, with people's ratings of how alike they are."""

    name: str
    pairs: list[Pair]
    notes: list[str] = field(default_factory=list)
    """What was assumed in reading the file."""

    def __len__(self) -> int:
        return len(self.pairs)


@dataclass(frozen=True)
class Questions:
    name: str
    questions: list[Question]
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.questions)


Benchmark = Pairs | Questions
