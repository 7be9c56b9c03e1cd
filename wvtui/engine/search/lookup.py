"""From a typed word to its vector."""

from dataclasses import dataclass

import numpy as np

from wvtui.engine.vectors.model import Model
from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.words import fold

_SUGGESTED_AMONG = 200_000


@dataclass(frozen=True, eq=False)
class Found:
    typed: str
    word: str
    """The model's key, which may differ from what was typed in letter case."""
    row: int | None
    """None for a word that is not in the vocabulary, and has a vector all the same."""
    vector: np.ndarray

    @property
    def note(self) -> str | None:
        return None if self.word == self.typed else f"Used '{self.word}' for '{self.typed}'."


class UnknownWord(WvtuiError):
    def __init__(self, model: Model, word: str) -> None:
        self.word = word
        self.suggestions = near_spellings(model, word)
        hint = f" Did you mean: {', '.join(self.suggestions)}?" if self.suggestions else ""
        caveat = f" {model.caveat}" if model.caveat else ""
        super().__init__(f"'{word}' is not in {model.name}.{hint}{caveat}")


def find_row(model: Model, typed: str) -> int | None:
    """An exact key always wins. Only on a miss do letter case and `new_york` come in."""
    exact = model.words.row(typed)
    if exact is not None:
        return exact
    for spelling in (typed.strip(), "_".join(typed.split())):
        if rows := model.words.rows_like(spelling):
            return next((row for row in rows if model.words[row] == spelling), rows[0])
    return None


def find_word(model: Model, typed: str) -> Found:
    row = find_row(model, typed)
    if row is None:
        raise UnknownWord(model, typed)
    return Found(typed, model.words[row], row, model.vector(row))


def near_spellings(model: Model, word: str, most: int = 5) -> list[str]:
    """Frequent words that are a slip or two of the fingers away."""
    # Training must run without rapidfuzz, and most lookups never miss.
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    matches = process.extract(
        word,
        model.words.between(0, _SUGGESTED_AMONG),
        scorer=OSA.distance,
        processor=fold,
        score_cutoff=1 if len(word) < 5 else 2,
        limit=most,
    )
    return [match for match, _, _ in matches]
