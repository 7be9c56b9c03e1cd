"""Skip-gram and CBOW (Mikolov et al. 2013), and the plain reference that back ends must match.

Positional weights follow Mikolov et al. 2018, "Advances in pre-training".
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice, takewhile

import numpy as np

from wvtui.engine.common.progress import Progress
from wvtui.engine.corpus.stream import BREAK, Stream
from wvtui.engine.training import backends
from wvtui.engine.training.fine_tuning import Start, WarmStart
from wvtui.engine.training.huffman import huffman_tree, path_to_root
from wvtui.engine.training.sampling import (
    ALWAYS,
    MIXERS,
    SAMPLING_BYTES_PER_WORD,
    SHIFTS,
    STRIDE,
    Sampling,
)
from wvtui.engine.training.schedule import Schedule, Spans
from wvtui.engine.training.settings import Settings
from wvtui.engine.training.tables import copied_table, random_table, row_bytes, zero_table
from wvtui.engine.training.trainer import LossSum, SpanTrainer, Tables, Trainer

POSITION_RATE = 0.01
"""Positional weights take part in every step, so they take this share of the learning rate."""


@dataclass(frozen=True, eq=False)
class Documents:
    vectors: np.ndarray
    ends: np.ndarray
    """The position of each document's BREAK in the stream."""
    numbers: np.ndarray
    """Each document's row or line in the user's file."""

    def number_at(self, position: int) -> int:
        return int(np.searchsorted(self.ends, position))


@dataclass(frozen=True, eq=False)
class Problem:
    """All that a back end needs to know. It starts from these tables, and may change them."""

    ids: np.ndarray
    sampling: Sampling
    cbow: bool
    vectors: np.ndarray
    context: np.ndarray
    """The output layer: a row for each word or, with a tree, for each inner node."""
    tree: np.ndarray | None = None
    positions: np.ndarray | None = None
    """A row for each place in the window, from the farthest before to the farthest after."""
    documents: Documents | None = None

    def tables(self) -> Tables:
        tables = {"vectors": self.vectors}
        if self.tree is None:
            tables["context"] = self.context
        else:
            tables |= {"nodes": self.context, "tree": self.tree}
        if self.positions is not None:
            tables["positions"] = self.positions
        if self.documents:
            tables |= {"documents": self.documents.vectors, "document-ends": self.documents.ends}
            tables["document-numbers"] = self.documents.numbers
        return tables


def memory_needed(stream: Stream, words: int, settings: Settings) -> int:
    return words * (2 * row_bytes(settings.dim) + SAMPLING_BYTES_PER_WORD)


def create_trainer(stream: Stream, settings: Settings, start: Start, progress: Progress) -> Trainer:
    return trainer_for(build_problem(stream, settings, start), settings)


def trainer_for(problem: Problem, settings: Settings) -> Trainer:
    schedule = Schedule.under(settings, len(problem.ids))
    return SpanTrainer(schedule, backends.create_backend(problem, settings))


def build_problem(stream: Stream, settings: Settings, start: Start = None) -> Problem:
    sampling, dim = Sampling.under(settings, stream), settings.dim
    words, has_tree = sampling.words, settings.method.has_tree
    positions = _first_positions(sampling.window, dim) if settings.positional else None
    if isinstance(start, Mapping):
        vectors = copied_table(start["vectors"])
        context = copied_table(start["nodes" if has_tree else "context"])
        positions = start.get("positions")
    else:
        vectors, context = random_table(words, dim, settings.seed), zero_table(words, dim)
    if isinstance(start, WarmStart):
        start.copy_rows(start.base.vectors, vectors)
        if not has_tree:  # new words change the tree, so its nodes are reinitialised
            start.copy_rows(start.base_table("context", settings), context)
        learnt = start.base_table("positions", settings)
        if positions is not None and learnt is not None and learnt.shape == positions.shape:
            positions = learnt
    # Only a renumbered text has counts that are out of order, or 0.
    tree = huffman_tree(np.sort(stream.counts[:words]).clip(1)[::-1]) if has_tree else None
    positions = None if positions is None else copied_table(positions)
    cbow = settings.method.averages_context
    return Problem(stream.ids, sampling, cbow, vectors, context, tree, positions)


def _first_positions(window: int, dim: int) -> np.ndarray:
    """Equal weights are a saddle point, so some dimensions tell left from right at the start."""
    weights = np.ones((2 * window, dim))
    weights[:window, 3::4] = -1
    return weights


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

    def train(self, spans: Spans) -> LossSum:
        problem, loss_sum = self._problem, LossSum()
        keep_isolated = problem.documents is not None
        for start, stop, key, rate in spans:
            for example in examples(
                problem.ids, problem.sampling, start, stop, key, keep_isolated=keep_isolated
            ):
                loss_sum += learn(problem, example, rate)
        return loss_sum

    def tables(self) -> Tables:
        return self._problem.tables()


def learn(problem: Problem, example: Example, rate: float) -> LossSum:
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
    return LossSum(loss, len(scored))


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
    ids: np.ndarray,
    sampling: Sampling,
    start: int,
    stop: int,
    key: int,
    *,
    keep_isolated: bool = False,
) -> Iterator[Example]:
    """Dropped and rare words go before windows are formed, so they take no place in one.

    With `keep_isolated`, a centre without contexts is an example too.
    """

    def is_kept(position: int) -> bool:
        threshold = sampling.keep[min(ids[position], sampling.words)]
        return bool(_draw(key, position) % ALWAYS < threshold)

    def kept(positions: range, most: int) -> list[int]:
        in_unit = takewhile(lambda position: ids[position] != BREAK, positions)
        return list(islice(filter(is_kept, in_unit), most))

    for centre in filter(is_kept, range(start, stop)):
        reach = 1 + ((_draw(key, centre) >> 32) * sampling.window >> 32)
        before = kept(range(centre - 1, -1, -1), reach)[::-1]
        window = before + kept(range(centre + 1, len(ids)), reach)
        if window or keep_isolated:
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
