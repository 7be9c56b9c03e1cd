"""Positional CBOW and fastText, trained side by side and joined into one table.

CBOW's neighbours are words that can stand in a word's place, and are seldom rare. fastText knows
word forms, rare words and topics. Each makes up for the other's faults.
"""

from dataclasses import replace

import numpy as np

from wvtui.engine.common.progress import Progress
from wvtui.engine.corpus.stream import Stream
from wvtui.engine.training.algorithms import fasttext, word2vec
from wvtui.engine.training.joining import joined, linear_map
from wvtui.engine.training.settings import Settings
from wvtui.engine.training.trainer import LossSum, Tables, Trainer
from wvtui.engine.vectors.subwords import PROJECTION

_FEWEST_DIMENSIONS = 100
"""The recipe was chosen with members of this width, so a narrower model is cut from them."""
_CBOW_SHARE = 2
"""CBOW's steps are cheap, so it gets this many times the epochs, the window and the outputs."""
_SHARES = (1, 1, 0.5, 0.5)
"""Of both members' word vectors and context vectors. The latter help semantic analogies."""
_SUBWORD_TABLES = ("subwords", "subword-buckets")
"""They keep the names under which the store looks for them."""


class Ensemble:
    """A step is one span of fastText's, and as much of CBOW's run. Both end together."""

    def __init__(self, cbow: Trainer, subwords: Trainer, counts: np.ndarray, dim: int) -> None:
        self._cbow, self._fasttext, self._counts, self._dim = cbow, subwords, counts, dim
        self.steps, self.device, self.about = subwords.steps, cbow.device, subwords.about
        self._tables: Tables | None = None

    def advance(self, first: int, last: int) -> LossSum:
        self._tables = None
        loss_sum = self._cbow.advance(_CBOW_SHARE * first, _CBOW_SHARE * last)
        return loss_sum + self._fasttext.advance(first, last)

    def learning_rate(self, step: int) -> float:
        return self._fasttext.learning_rate(step)

    def tables(self) -> Tables:
        if self._tables is None:  # a score and a snapshot often want the same
            cbow, own = self._cbow.tables(), dict(self._fasttext.tables())
            means = own.pop("vectors")
            sides = [cbow["vectors"], means, cbow["context"], own["context"]]
            vectors = joined(sides, _SHARES, self._counts, self._dim)
            self._tables = {
                "vectors": vectors,
                PROJECTION: linear_map(means, vectors, self._counts),
                **{name: own.pop(name) for name in _SUBWORD_TABLES},
                **{f"fasttext-{name}": table for name, table in own.items()},
                **{f"cbow-{name}": table for name, table in cbow.items()},
            }
        return self._tables


def members(settings: Settings) -> tuple[Settings, Settings]:
    """The settings of CBOW and of fastText."""
    assert settings.window and settings.epochs, "settings must be resolved"
    dim = max(-(-settings.dim // 2), min(settings.dim, _FEWEST_DIMENSIONS))
    shared = replace(settings, dim=dim, objective="negative", device="cpu")
    wider = {
        "window": _CBOW_SHARE * settings.window,
        "negative": _CBOW_SHARE * (settings.negative + 1) - 1,
    }
    most = {option.name: option.maximum for option in Settings.declared()}
    cbow = shared.values() | {
        name: min(value, most[name] or value) for name, value in wider.items()
    }
    cbow |= {"algorithm": "cbow", "positional": True, "epochs": _CBOW_SHARE * settings.epochs}
    return Settings.from_values(cbow), replace(shared, algorithm="fasttext")


def memory_needed(stream: Stream, words: int, settings: Settings) -> int:
    cbow, subwords = members(settings)
    trained = word2vec.memory_needed(stream, words, cbow)
    return trained + fasttext.memory_needed(stream, words, subwords) + 4 * words * settings.dim


def create_trainer(
    stream: Stream, settings: Settings, restored: Tables | None, progress: Progress
) -> Trainer:
    def tables_of(member: str) -> Tables | None:
        return restored and {
            name.removeprefix(f"{member}-"): table
            for name, table in restored.items()
            if name.startswith(f"{member}-") or name in _SUBWORD_TABLES
        }

    cbow, subwords = members(settings)
    return Ensemble(
        word2vec.create_trainer(stream, cbow, tables_of("cbow"), progress),
        fasttext.create_trainer(stream, subwords, tables_of("fasttext"), progress),
        stream.counts[: stream.words_kept(settings.min_count)],
        settings.dim,
    )
