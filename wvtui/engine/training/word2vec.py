"""Skip-gram and CBOW, by negative sampling or a hierarchical softmax (Mikolov et al. 2013).

Positional weights follow Mikolov et al. 2018, "Advances in pre-training".
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from wvtui.engine.corpus.stream import Stream
from wvtui.engine.training.continuing import Heritage, Start
from wvtui.engine.training.sampling import SAMPLING_BYTES_PER_WORD, Sampling
from wvtui.engine.training.schedule import Schedule
from wvtui.engine.training.settings import Settings
from wvtui.engine.training.spans import SpanTrainer
from wvtui.engine.training.tables import copied_table, random_table, row_bytes, zero_table
from wvtui.engine.training.trainer import Tables, Trainer
from wvtui.engine.training.tree import huffman_tree
from wvtui.engine.workspace.progress import Progress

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
    return trainer_for(pose(stream, settings, start), settings)


def trainer_for(problem: Problem, settings: Settings) -> Trainer:
    from wvtui.engine.training.devices import word2vec_backend

    return SpanTrainer(
        Schedule.under(settings, len(problem.ids)), word2vec_backend(problem, settings)
    )


def pose(stream: Stream, settings: Settings, start: Start = None) -> Problem:
    sampling, dim = Sampling.under(settings, stream), settings.dim
    words, has_tree = sampling.words, settings.objective == "hierarchical"
    positions = _first_positions(sampling.window, dim) if settings.positional else None
    if isinstance(start, Mapping):
        vectors = copied_table(start["vectors"])
        context = copied_table(start["nodes" if has_tree else "context"])
        positions = start.get("positions")
    else:
        vectors, context = random_table(words, dim, settings.seed), zero_table(words, dim)
    if isinstance(start, Heritage):
        start.carry(start.base.vectors, vectors)
        if not has_tree:  # more words make another tree, whose nodes begin anew
            start.carry(start.learnt("context", settings), context)
        learnt = start.learnt("positions", settings)
        if positions is not None and learnt is not None and learnt.shape == positions.shape:
            positions = learnt
    # Only a renumbered text has counts that are out of order, or 0.
    tree = huffman_tree(np.sort(stream.counts[:words]).clip(1)[::-1]) if has_tree else None
    positions = None if positions is None else copied_table(positions)
    cbow = settings.algorithm == "cbow"
    return Problem(stream.ids, sampling, cbow, vectors, context, tree, positions)


def _first_positions(window: int, dim: int) -> np.ndarray:
    """Equal weights are a saddle, so some dimensions tell the sides apart from the start."""
    weights = np.ones((2 * window, dim))
    weights[:window, 3::4] = -1
    return weights
