"""GloVe (Pennington, Socher and Manning 2014): word · context + biases ≈ log count.

A word's row ends in (bias, 1) and a context's in (1, bias), so one product holds the whole sum.
AdaGrad steps by g / √squares. Squares start at 1/lr² for vectors and at 1 for biases, which is
what Stanford's code comes to, and so high for the ones that they never move.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from wvtui.engine.common.progress import Progress
from wvtui.engine.corpus.stream import Stream
from wvtui.engine.storage.about import About
from wvtui.engine.training import backends
from wvtui.engine.training.cooccurrence.cache import COUNTING_BYTES_PER_WORD, Pairs, prepare_pairs
from wvtui.engine.training.fine_tuning import Start, WarmStart
from wvtui.engine.training.schedule import Schedule, Spans
from wvtui.engine.training.settings import Settings
from wvtui.engine.training.tables import random_table, row_bytes, zero_table
from wvtui.engine.training.trainer import LossSum, SpanTrainer, Tables, Trainer

WORD, CONTEXT, WORD_SQUARES, CONTEXT_SQUARES = range(4)

WEIGHT_POWER = 0.75

_FROZEN = 1e30


@dataclass(frozen=True, eq=False)
class Batch:
    """Each stands for both (first, second) and (second, first), unless they are one word."""

    first: np.ndarray
    second: np.ndarray
    log_counts: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True, eq=False)
class Problem:
    """A back end trains `state`, and returns it as its one table."""

    pairs: Pairs
    x_max: float
    dim: int
    state: np.ndarray
    """Words × 4 × whole cache lines: a word's four rows lie together, since a pair needs all."""

    def batch(self, start: int, stop: int) -> Batch:
        records = self.pairs.read(start, stop)
        counts = records["count"].copy()
        weights = np.minimum(counts / np.float32(self.x_max), 1) ** np.float32(WEIGHT_POWER)
        return Batch(records["first"].copy(), records["second"].copy(), np.log(counts), weights)

    def tables(self) -> Tables:
        return {"state": self.state}

    def publish(self, tables: Tables) -> Tables:
        state, dim = tables["state"], self.dim
        word, context = state[:, WORD, :dim], state[:, CONTEXT, :dim]
        return {
            "vectors": (word + context) / 2,
            "word": word,
            "context": context,
            "squares": state[:, WORD_SQUARES:, :dim],
            "biases": state[:, range(4), _bias_columns(dim)],
        }


def memory_needed(stream: Stream, words: int, settings: Settings) -> int:
    return words * max(5 * row_bytes(settings.dim + 2), COUNTING_BYTES_PER_WORD)


def create_trainer(stream: Stream, settings: Settings, start: Start, progress: Progress) -> Trainer:
    problem = build_problem(prepare_pairs(stream, settings, progress), settings, start)
    schedule = Schedule.under(settings, len(problem.pairs), final_share=1)
    backend = backends.create_backend(problem, settings)
    return SpanTrainer(schedule, backend, problem.publish, About(side="mean"))


def build_problem(pairs: Pairs, settings: Settings, start: Start = None) -> Problem:
    assert settings.lr, "settings must be resolved"
    words, dim = pairs.words, settings.dim
    state = zero_table(words, row_bytes(dim + 2)).reshape(words, 4, -1)
    state[:, WORD_SQUARES:] = _FROZEN
    state[:, WORD, dim + 1] = state[:, CONTEXT, dim] = 1
    if isinstance(start, Mapping):
        state[:, WORD, :dim], state[:, CONTEXT, :dim] = start["word"], start["context"]
        state[:, WORD_SQUARES:, :dim] = start["squares"]
        state[:, range(4), _bias_columns(dim)] = start["biases"]
    else:
        state[:, :WORD_SQUARES, :dim] = random_table(2 * words, dim, settings.seed).reshape(
            words, 2, dim
        )
        state[:, :WORD_SQUARES, :dim] /= 2
        state[:, WORD_SQUARES:, :dim] = settings.lr**-2
        state[:, range(4), _bias_columns(dim)] = (0, 0, 1, 1)
    if isinstance(start, WarmStart):
        _inherit(start, settings, state)
    return Problem(pairs, settings.x_max, dim, state)


def _inherit(warm_start: WarmStart, settings: Settings, state: np.ndarray) -> None:
    """AdaGrad's squares are reset: after a whole run, they would hardly let the words move."""
    dim, biases = settings.dim, warm_start.base_table("biases", settings)
    for side, name in ((WORD, "word"), (CONTEXT, "context")):
        learnt = warm_start.base_table(name, settings)
        warm_start.copy_rows(
            warm_start.base.vectors if learnt is None else learnt, state[:, side, :dim]
        )
        if biases is not None:
            warm_start.copy_rows(biases[:, side], state[:, side, _bias_columns(dim)[side]])


def _bias_columns(dim: int) -> list[int]:
    """For the word's bias, the context's, and the squares of both."""
    return [dim, dim + 1, dim, dim + 1]


class ReferenceBackend:
    device = "reference"

    def __init__(self, problem: Problem) -> None:
        self._problem = problem

    def train(self, spans: Spans) -> LossSum:
        state, loss_sum = self._problem.state, LossSum()
        for start, stop, _, _ in spans:
            batch = self._problem.batch(start, stop)
            for first, second, log_count, weight in zip(
                batch.first, batch.second, batch.log_counts, batch.weights, strict=True
            ):
                for word, context in dict.fromkeys([(first, second), (second, first)]):
                    loss_sum += learn(state[word], state[context], log_count, weight)
        return loss_sum

    def tables(self) -> Tables:
        return self._problem.tables()


def learn(word: np.ndarray, context: np.ndarray, log_count: float, weight: float) -> LossSum:
    """One AdaGrad step down  ½ · weight · (word · context − log count)²."""
    left, right = word[WORD].astype(np.float64), context[CONTEXT].astype(np.float64)
    error = left @ right - log_count
    for row, squares, gradient in (
        (word[WORD], word[WORD_SQUARES], weight * error * right),
        (context[CONTEXT], context[CONTEXT_SQUARES], weight * error * left),
    ):
        squares += gradient**2
        row -= gradient / np.sqrt(squares)
    return LossSum(float(weight * error**2 / 2), 1)
