"""What a benchmark consists of."""

from collections.abc import Container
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
    """Or several with slashes between them, of which any is right."""

    @property
    def answers(self) -> tuple[str, ...]:
        """The whole comes first, since `km/h` and `/c/en/cat` are keys."""
        if "/" not in self.expected or self.expected.startswith("/"):
            return (self.expected,)
        return (self.expected, *filter(None, self.expected.split("/")))

    @property
    def words(self) -> tuple[str, ...]:
        return (self.a, self.b, self.c, *self.answers)

    def is_among(self, known: Container[str]) -> bool:
        asked = self.a in known and self.b in known and self.c in known
        return asked and any(answer in known for answer in self.answers)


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
