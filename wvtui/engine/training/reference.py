"""word2vec written plainly, one centre word at a time. Every fast back end must agree with it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, takewhile

import numpy as np

from wvtui.engine.corpus.stream import BREAK
from wvtui.engine.training.sampling import ALWAYS, MIXERS, SHIFTS, STRIDE, Sampling
from wvtui.engine.training.schedule import Spans
from wvtui.engine.training.trainer import Tables, Tally
from wvtui.engine.training.tree import path_to_root
from wvtui.engine.training.word2vec import POSITION_RATE, Problem


@dataclass(frozen=True)
class Example:
    position: int
    contexts: list[int]
    targets: list[int]
    """The centre word, then the negatives, which its whole window shares."""
    before: int = 0
    """How many of the contexts precede the centre."""
    context_positions: tuple[int, ...] = ()


class ReferenceBackend:
    device = "reference"

    def __init__(self, problem: Problem) -> None:
        self._problem = problem

    def train(self, spans: Spans) -> Tally:
        problem, tally = self._problem, Tally()
        lonely = problem.documents is not None
        for start, stop, key, rate in spans:
            for example in examples(problem.ids, problem.sampling, start, stop, key, lonely=lonely):
                tally += learn(problem, example, rate)
        return tally

    def tables(self) -> Tables:
        return self._problem.tables()


def learn(problem: Problem, example: Example, rate: float) -> Tally:
    """One step down the gradient of  −log σ(x·centre) − Σ log σ(−x·negative).

    For skip-gram x is each context word in turn, and for CBOW it is their mean. As in word2vec's
    code, each CBOW context word moves by the mean's whole step, not by its share of it. A document
    is one more context word. Positional weights multiply a word's vector, element by element.
    """
    words = problem.vectors[example.contexts].astype(np.float64)
    places = problem.sampling.window - example.before + np.arange(len(words))
    weights = 1 if problem.positions is None else problem.positions[places].astype(np.float64)
    inputs = words * weights
    if documents := problem.documents:
        document = documents.number_at(example.position)
        inputs = np.vstack([inputs, documents.vectors[document]])

    targets, signs = example.targets, [1] + [-1] * problem.sampling.negative
    if problem.tree is not None:
        targets, signs = path_to_root(problem.tree, example.targets[0])
    scored = inputs.mean(axis=0, keepdims=True) if problem.cbow else inputs
    loss, moves = descend(scored, problem.context, targets, signs, rate)

    moves = np.broadcast_to(moves, inputs.shape)
    np.add.at(problem.vectors, example.contexts, moves[: len(words)] * weights)
    if problem.positions is not None:
        problem.positions[places] += POSITION_RATE * moves[: len(words)] * words
    if documents:
        documents.vectors[document] += moves[-1]
    return Tally(loss, len(scored))


def descend(
    inputs: np.ndarray, table: np.ndarray, targets: list[int], signs: list[int], rate: float
) -> tuple[float, np.ndarray]:
    """Move the target rows by −Σ log σ(sign · input·target). Returns it, and the inputs' moves."""
    outputs = table[targets].astype(np.float64)
    margins = inputs @ outputs.T * signs
    steps = rate * np.exp(-np.logaddexp(0, margins)) * signs
    np.add.at(table, targets, steps.T @ inputs)
    return float(np.logaddexp(0, -margins).sum()), steps @ outputs


def examples(
    ids: np.ndarray, sampling: Sampling, start: int, stop: int, key: int, *, lonely: bool = False
) -> Iterator[Example]:
    """Dropped and rare words go before windows are formed, so they take no place in one.

    With `lonely`, a centre without contexts is an example too.
    """

    def is_kept(position: int) -> bool:
        chance = sampling.keep[min(ids[position], sampling.words)]
        return bool(_draw(key, position) % ALWAYS < chance)

    def kept(positions: range, most: int) -> list[int]:
        in_unit = takewhile(lambda position: ids[position] != BREAK, positions)
        return list(islice(filter(is_kept, in_unit), most))

    for centre in filter(is_kept, range(start, stop)):
        reach = 1 + ((_draw(key, centre) >> 32) * sampling.window >> 32)
        before = kept(range(centre - 1, -1, -1), reach)[::-1]
        window = before + kept(range(centre + 1, len(ids)), reach)
        if window or lonely:
            targets = targets_at(ids, sampling, centre, key)
            yield Example(centre, ids[window].tolist(), targets, len(before), tuple(window))


def targets_at(ids: np.ndarray, sampling: Sampling, position: int, key: int) -> list[int]:
    """The word at this position, and the negatives that go with it."""
    draw = _draw(key, position)
    negatives = [_noise(sampling, _draw(draw, n + 1)) for n in range(sampling.negative)]
    return [int(ids[position]), *negatives]


def _noise(sampling: Sampling, draw: int) -> int:
    slot = (draw >> 32) * sampling.words >> 32
    threshold, alias = sampling.alias[slot].tolist()
    return slot if draw % 2**32 < threshold else int(alias)


def _draw(key: int, number: int) -> int:
    value = (key + number * STRIDE) % 2**64
    value = (value ^ value >> SHIFTS[0]) * MIXERS[0] % 2**64
    value = (value ^ value >> SHIFTS[1]) * MIXERS[1] % 2**64
    return value ^ value >> SHIFTS[2]
