"""word2vec written plainly, one centre word at a time. Every fast back end must agree with it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, takewhile

import numpy as np

from wvtui.engine.corpus.stream import BREAK
from wvtui.engine.training.sampling import ALWAYS, MIXERS, SHIFTS, STRIDE, Sampling
from wvtui.engine.training.schedule import Spans
from wvtui.engine.training.trainer import Tables, Tally
from wvtui.engine.training.word2vec import Problem


@dataclass(frozen=True)
class Example:
    position: int
    contexts: list[int]
    targets: list[int]
    """The centre word, then the negatives, which its whole window shares."""


class ReferenceBackend:
    device = "reference"

    def __init__(self, problem: Problem) -> None:
        self._problem = problem

    def train(self, spans: Spans) -> Tally:
        problem, tally = self._problem, Tally()
        for start, stop, key, rate in zip(
            spans.starts, spans.stops, spans.keys, spans.rates, strict=True
        ):
            for example in examples(problem.ids, problem.sampling, int(start), int(stop), int(key)):
                tally += learn(problem, example, float(rate))
        return tally

    def tables(self) -> Tables:
        return {"vectors": self._problem.vectors, "context": self._problem.context}


def learn(problem: Problem, example: Example, rate: float) -> Tally:
    """One step down the gradient of  −log σ(x·centre) − Σ log σ(−x·negative).

    For skip-gram x is each context word in turn, and for CBOW it is their mean. As in word2vec's
    code, each CBOW context word moves by the mean's whole step, not by its share of it.
    """
    inputs = problem.vectors[example.contexts].astype(np.float64)
    if problem.cbow:
        inputs = inputs.mean(axis=0, keepdims=True)
    outputs = problem.context[example.targets].astype(np.float64)
    signs = np.array([1] + [-1] * problem.sampling.negative)
    margins = inputs @ outputs.T * signs
    steps = rate * signs * np.exp(-np.logaddexp(0, margins))
    np.add.at(problem.vectors, example.contexts, steps @ outputs)
    np.add.at(problem.context, example.targets, steps.T @ inputs)
    return Tally(float(np.logaddexp(0, -margins).sum()), len(inputs))


def examples(
    ids: np.ndarray, sampling: Sampling, start: int, stop: int, key: int
) -> Iterator[Example]:
    """Dropped and rare words go before windows are formed, so they take no place in one."""

    def is_kept(position: int) -> bool:
        chance = sampling.keep[min(ids[position], sampling.words)]
        return bool(_draw(key, position) % ALWAYS < chance)

    def kept_words(positions: range, most: int) -> list[int]:
        in_unit = takewhile(lambda position: ids[position] != BREAK, positions)
        return [int(ids[position]) for position in islice(filter(is_kept, in_unit), most)]

    for centre in filter(is_kept, range(start, stop)):
        draw = _draw(key, centre)
        reach = 1 + ((draw >> 32) * sampling.window >> 32)
        before = kept_words(range(centre - 1, -1, -1), reach)[::-1]
        if contexts := before + kept_words(range(centre + 1, len(ids)), reach):
            negatives = [_noise(sampling, _draw(draw, n + 1)) for n in range(sampling.negative)]
            yield Example(centre, contexts, [int(ids[centre]), *negatives])


def _noise(sampling: Sampling, draw: int) -> int:
    slot = (draw >> 32) * sampling.words >> 32
    threshold, alias = sampling.alias[slot].tolist()
    return slot if draw % 2**32 < threshold else int(alias)


def _draw(key: int, number: int) -> int:
    value = (key + number * STRIDE) % 2**64
    value = (value ^ value >> SHIFTS[0]) * MIXERS[0] % 2**64
    value = (value ^ value >> SHIFTS[1]) * MIXERS[1] % 2**64
    return value ^ value >> SHIFTS[2]
