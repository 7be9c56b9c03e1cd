"""fastText written plainly. Every fast back end must agree with it."""

import numpy as np

from wvtui.engine.training.fasttext import Problem
from wvtui.engine.training.reference import descend, examples, targets_at
from wvtui.engine.training.schedule import Spans
from wvtui.engine.training.trainer import Tables, Tally


class ReferenceBackend:
    device = "reference"

    def __init__(self, problem: Problem) -> None:
        self._problem = problem

    def train(self, spans: Spans) -> Tally:
        ids, sampling, tally = self._problem.ids, self._problem.sampling, Tally()
        for start, stop, key, rate in spans:
            for example in examples(ids, sampling, start, stop, key):
                targets = [targets_at(ids, sampling, at, key) for at in example.context_positions]
                tally += learn(self._problem, int(ids[example.position]), targets, rate)
        return tally

    def tables(self) -> Tables:
        return self._problem.tables()


def learn(problem: Problem, word: int, targets: list[list[int]], rate: float) -> Tally:
    """The word predicts each context in turn, against the negatives drawn at that context's place.

    As in fastText's code, each subword moves by the mean's whole step.
    """
    rows = problem.members[problem.starts[word] : problem.starts[word + 1]]
    mean = problem.inputs[rows].astype(np.float64).mean(axis=0, keepdims=True)
    signs, moved, loss = [1] + [-1] * problem.sampling.negative, np.zeros_like(mean), 0.0
    for context in targets:
        part, move = descend(mean + moved, problem.context, context, signs, rate)
        moved, loss = moved + move, loss + part
    np.add.at(problem.inputs, rows, moved)
    return Tally(loss, len(targets))
