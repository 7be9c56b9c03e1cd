"""From a typed word to its vector."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from wvtui.engine.vectors.model import Model
from wvtui.engine.vectors.tagged_keys import tagged_rows
from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.words import TURKIC, WordTable, fold, lower_case, turkish_lower_case

_SUGGESTED_AMONG = 200_000


@dataclass(frozen=True, eq=False)
class Found:
    typed: str
    word: str
    """The model's key, which may differ from what was typed in letter case, or by a tag."""
    row: int | None
    """None for a word that is not in the vocabulary, and has a vector all the same."""
    vector: np.ndarray

    @property
    def note(self) -> str | None:
        if self.row is None:
            return f"'{self.word}' is not in the vocabulary: its vector comes from subwords."
        if self.word in (self.typed, self.typed.strip()):
            return None
        return f"Used '{self.word}' for '{self.typed}'."


class UnknownWord(WvtuiError):
    def __init__(self, model: Model, word: str) -> None:
        self.word = word
        self.suggestions = near_spellings(model, word)
        among = f"the first {model.limit:,} words of " if model.limit else ""
        hint = f"Did you mean: {', '.join(self.suggestions)}?" if self.suggestions else None
        parts = (f"'{word}' is not in {among}{model.name}.", hint, model.subword_hint, model.caveat)
        super().__init__(" ".join(filter(None, parts)))


def find_row(model: Model, typed: str) -> int | None:
    """An exact key always wins. Only on a miss do letter case, `new_york` and tags come in."""
    exact = model.words.row(typed)
    if exact is not None:
        return exact
    for spelling in spellings_of(typed, is_turkic(model)):
        if rows := model.words.rows_like(spelling):
            return next((row for row in rows if model.words[row] == spelling), rows[0])
    return next(iter(tagged_rows(model.words, typed)), None)


def spellings_of(typed: str, is_turkic: bool) -> list[str]:
    """What to look for, in any letter case. `Irak` is `ırak` first only in a Turkish model."""
    plain = [typed.strip(), "_".join(typed.split())]
    if "I" in typed or "İ" in typed:
        turkish = list(map(turkish_lower_case, plain))
        plain = turkish + plain if is_turkic else [*plain, *map(lower_case, plain), *turkish]
    return list(dict.fromkeys(plain))


def is_turkic(model: Model) -> bool:
    return ((model.about.get("corpus") or {}).get("options") or {}).get("language") in TURKIC


def find_word(model: Model, typed: str) -> Found:
    row = find_row(model, typed)
    if row is not None:
        return Found(typed, model.words[row], row, model.vector(row))
    model.check.vocabulary()  # damage there would hide the word
    # The n-grams of a model that was trained in lower case know no capitals.
    settings = model.about.get("settings") or {}
    lowered = settings.get("tokenizer") in ("words", "simple") and not settings.get("keep_case")
    word = fold(spellings_of(typed, is_turkic(model))[0]) if lowered else typed.strip()
    vector = model.subword_vector(word) if len(word.split()) == 1 else None
    if vector is None:
        raise UnknownWord(model, typed)
    return Found(typed, word, None, vector)


def near_spellings(model: Model, word: str, most: int = 5) -> list[str]:
    """Frequent words that are a slip or two of the fingers away."""
    # Training must run without rapidfuzz, and most lookups never miss.
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    matches = process.extract(
        fold(word),
        _frequent_words(model.words),
        scorer=OSA.distance,
        score_cutoff=1 if len(word) < 5 else 2,
        limit=most,
    )
    return [model.words[row] for _, _, row in matches]


@lru_cache(maxsize=1)
def _frequent_words(table: WordTable) -> list[str]:
    """Kept, since in the search box every half-typed word is a miss."""
    return list(map(fold, table.between(0, _SUGGESTED_AMONG)))
