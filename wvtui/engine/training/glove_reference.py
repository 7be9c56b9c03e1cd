"""GloVe written plainly, one pair at a time. Every fast back end must agree with it."""

import numpy as np

from wvtui.engine.training.glove import CONTEXT, CONTEXT_SQUARES, WORD, WORD_SQUARES, Problem
from wvtui.engine.training.schedule import Spans
from wvtui.engine.training.trainer import Tables, Tally


class ReferenceBackend:
    device = "reference"

    def __init__(self, problem: Problem) -> None:
        self._problem = problem

    def train(self, spans: Spans) -> Tally:
        state, tally = self._problem.state, Tally()
        for start, stop, _, _ in spans:
            batch = self._problem.batch(start, stop)
            for first, second, log_count, weight in zip(
                batch.first, batch.second, batch.log_counts, batch.weights, strict=True
            ):
                for word, context in dict.fromkeys([(first, second), (second, first)]):
                    tally += learn(state[word], state[context], log_count, weight)
        return tally

    def tables(self) -> Tables:
        return self._problem.tables()


def learn(word: np.ndarray, context: np.ndarray, log_count: float, weight: float) -> Tally:
    """One AdaGrad step down  ½ · weight · (word · context − log count)²."""
    left, right = word[WORD].astype(np.float64), context[CONTEXT].astype(np.float64)
    error = left @ right - log_count
    for row, squares, gradient in (
        (word[WORD], word[WORD_SQUARES], weight * error * right),
        (context[CONTEXT], context[CONTEXT_SQUARES], weight * error * left),
    ):
        squares += gradient**2
        row -= gradient / np.sqrt(squares)
    return Tally(float(weight * error**2 / 2), 1)
