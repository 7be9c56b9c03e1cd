"""Texts as the means of their words' vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from wvtui.engine.analysis.word_lists import with_direction
from wvtui.engine.corpus.tokenizer import Tokenizer
from wvtui.engine.corpus.typed import model_tokenizer
from wvtui.engine.vectors.model import Model
from wvtui.engine.workspace.progress import Progress

_CACHED_VALUES, _CACHED_CHUNKS = 1 << 25, 1 << 18


@dataclass(frozen=True, eq=False)
class MeanVectors:
    vectors: np.ndarray
    """One row a text; zeros where it has no known word."""
    empty: int
    """How many texts have none."""
    coverage: float
    """The share of the tokens that have a vector."""


def mean_vectors(model: Model, texts: Sequence[str], progress: Progress) -> MeanVectors:
    """Words count at unit length, as in any sum."""
    tokenize = _tokenizer(model)
    look_up = lru_cache(_CACHED_VALUES // max(model.dim, 100))(partial(_unit_vector, model))
    means, tokens, known, empty = np.zeros((len(texts), model.dim), np.float32), 0, 0, 0
    for place, (text, mean) in enumerate(zip(texts, means, strict=True)):
        progress("averaging texts", place / len(texts))
        words = tokenize(text)
        found = [vector for vector in map(look_up, words) if vector is not None]
        for vector in found:
            mean += vector
        mean /= len(found) or 1
        tokens, known, empty = tokens + len(words), known + len(found), empty + (not found)
    return MeanVectors(means, empty, known / (tokens or 1))


def _tokenizer(model: Model) -> Tokenizer:
    """An imported model's own is unknown, so its keys, such as `n't` and `!`, stay as they are."""
    tokenize = model_tokenizer(model.about, model.folder)
    if model.about.get("settings"):
        return tokenize

    @lru_cache(_CACHED_CHUNKS)
    def split(chunk: str) -> list[str]:
        return tokenize(chunk) if model.words.row(chunk) is None else [chunk]

    return lambda text: [word for chunk in text.split() for word in split(chunk)]


def _unit_vector(model: Model, word: str) -> np.ndarray | None:
    found = with_direction(model, word)
    return found.vector / np.linalg.norm(found.vector) if found else None
