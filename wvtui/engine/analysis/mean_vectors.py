"""Texts as the means of their words' vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from wvtui.engine.analysis.word_lists import with_direction
from wvtui.engine.corpus.typed import model_tokenizer
from wvtui.engine.vectors.model import Model
from wvtui.engine.workspace.progress import Progress

_CACHED_VALUES = 1 << 25


@dataclass(frozen=True, eq=False)
class MeanVectors:
    vectors: np.ndarray
    """One row a text; zeros where it has no known word."""
    empty: int
    """How many texts have none."""
    coverage: float
    """The share of the tokens that have a vector."""


def mean_vectors(model: Model, texts: Sequence[str], progress: Progress) -> MeanVectors:
    """Through the model's own tokeniser, and of the vectors as stored."""
    tokenize = model_tokenizer(model.about)
    look_up = lru_cache(_CACHED_VALUES // max(model.dim, 100))(partial(with_direction, model))
    means, tokens, known, empty = np.zeros((len(texts), model.dim), np.float32), 0, 0, 0
    for place, (text, mean) in enumerate(zip(texts, means, strict=True)):
        progress("averaging texts", place / len(texts))
        words = tokenize(text)
        found = [entry.vector for entry in map(look_up, words) if entry]
        for vector in found:
            mean += vector
        mean /= len(found) or 1
        tokens, known, empty = tokens + len(words), known + len(found), empty + (not found)
    return MeanVectors(means, empty, known / (tokens or 1))
