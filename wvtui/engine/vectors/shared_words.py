"""The words that several models have in common."""

from collections.abc import Sequence
from functools import partial, reduce

import numpy as np

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.progress import Progress, silent
from wvtui.engine.storage.vocabulary import fold
from wvtui.engine.vectors.model import Model

_BLOCK_WORDS = 50_000
_TELLING_WORDS = 5_000
"""Enough of a model's first words to see whether it keeps capitals."""


def shared_rows(models: Sequence[Model], progress: Progress = silent) -> np.ndarray:
    """For each model, its rows of the words that have a vector in all, in one order.

    Beside a model in lower case, the most frequent of `Paris` and `paris` stands for both.
    """
    spell = str if all(map(keeps_capitals, models)) else fold
    tables = []
    for number, model in enumerate(models):
        model.check.vocabulary()
        if model.counts is not None:
            model.check.table("counts")
        # Hashes take 8 bytes a word, where a dict of three million words takes 400 MB.
        hashes = np.empty(len(model), np.int64)
        for start in range(0, len(model), _BLOCK_WORDS):
            progress("matching words", (number + start / len(model)) / len(models))
            words = model.words.between(start, start + _BLOCK_WORDS)
            hashes[start : start + len(words)] = [hash(spell(word)) for word in words]
        rows = np.flatnonzero(model.norms)
        keys, firsts = np.unique(hashes[rows], return_index=True)
        tables.append((keys, rows[firsts]))
    common = reduce(partial(np.intersect1d, assume_unique=True), (keys for keys, _ in tables))
    if not len(common):
        raise WvtuiError(
            f"{' and '.join(model.name for model in models)} have no word in common, so nothing "
            "ties their spaces together. Choose models of one language and tokeniser."
        )
    shared = np.array([rows[np.searchsorted(keys, common)] for keys, rows in tables])
    return shared[:, np.argsort(shared[0])]


def rarities(models: Sequence[Model], rows: np.ndarray) -> np.ndarray:
    """How little the models have seen of each word, given its row in each.

    A vector's variance falls as 1 / count. By Zipf's law that is as the rank, which has to serve
    where a model has no counts.
    """
    counts = [m.counts[own] for m, own in zip(models, rows, strict=True) if m.counts is not None]
    parts = 1 / np.maximum(counts, 1) if len(counts) == len(models) else rows + 1.0
    total: np.ndarray = parts.sum(axis=0)
    return total


def keeps_capitals(model: Model) -> bool:
    """A stray `<UNK>` does not count."""
    words = model.words.between(0, _TELLING_WORDS)
    return sum(word != word.lower() for word in words) > len(words) / 100
