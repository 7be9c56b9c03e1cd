"""Which words of a list a model knows."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from wvtui.engine.search.lookup import Found, UnknownWord, find_row, find_word
from wvtui.engine.vectors.model import Model
from wvtui.engine.workspace.errors import WvtuiError

MAX_LIST_WORDS = 2000


@dataclass(frozen=True, eq=False)
class KnownWords:
    words: list[str]
    """The model's keys, each once."""
    units: np.ndarray
    missing: list[str]
    notes: list[str]


def known_words(model: Model, words: Iterable[str]) -> KnownWords:
    distinct = list(dict.fromkeys(words))
    if len(distinct) > MAX_LIST_WORDS:
        raise WvtuiError(f"A list takes up to {MAX_LIST_WORDS:,} words, not {len(distinct):,}.")
    entries = {word: with_direction(model, word) for word in distinct}
    found = {entry.word: entry for entry in entries.values() if entry}
    vectors = np.array([entry.vector for entry in found.values()], np.float64)
    vectors = vectors.reshape(len(found), model.dim)
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    missing = [word for word, entry in entries.items() if not entry]
    return KnownWords(list(found), units, missing, _notes(list(found.values())))


def with_direction(model: Model, word: str) -> Found | None:
    """Like `find_word`, without its search for near spellings, and not for a vector of zeros."""
    if model.subwords or find_row(model, word) is not None:
        with suppress(UnknownWord):
            return found if np.linalg.norm((found := find_word(model, word)).vector) else None
    return None


def named(words: list[str], most: int = 20) -> str:
    more = f" and {len(words) - most:,} more" * (len(words) > most)
    return ", ".join(words[:most]) + more


def _notes(found: list[Found]) -> list[str]:
    guessed = [entry.word for entry in found if entry.row is None]
    respelled = [f"{e.word} for {e.typed}" for e in found if e.row is not None and e.note]
    notes = {"From subwords:": guessed, "Used": respelled}
    return [f"{lead} {named(words)}." for lead, words in notes.items() if words]
