"""Skip-gram and CBOW, by negative sampling or a hierarchical softmax (Mikolov et al. 2013).

Positional weights follow Mikolov et al. 2018, "Advances in pre-training".
"""

from dataclasses import dataclass

import numpy as np

from wvtui.engine.corpus.stream import Stream
from wvtui.engine.training.sampling import SAMPLING_BYTES_PER_WORD, Sampling
from wvtui.engine.training.schedule import Schedule
from wvtui.engine.training.settings import Settings
from wvtui.engine.training.spans import Backend, SpanTrainer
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
        return tables


def memory_needed(stream: Stream, words: int, settings: Settings) -> int:
    return words * (2 * row_bytes(settings.dim) + SAMPLING_BYTES_PER_WORD)


def create_trainer(
    stream: Stream, settings: Settings, restored: Tables | None, progress: Progress
) -> Trainer:
    return trainer_for(pose(stream, settings, restored), settings)


def trainer_for(problem: Problem, settings: Settings) -> Trainer:
    return SpanTrainer(Schedule.under(settings, len(problem.ids)), _backend(problem, settings))


def _backend(problem: Problem, settings: Settings) -> Backend:
    if settings.method.has_gpu_kernel(settings):
        from wvtui.engine.training.devices import word2vec_backend

        return word2vec_backend(problem, settings)

    from wvtui.engine.training.cpu.backend import CpuBackend  # brings numba

    return CpuBackend(problem, settings.threads or 1)


def pose(stream: Stream, settings: Settings, restored: Tables | None = None) -> Problem:
    sampling, dim = Sampling.under(settings, stream), settings.dim
    words, has_tree = sampling.words, settings.objective == "hierarchical"
    if restored:
        vectors = copied_table(restored["vectors"])
        context = copied_table(restored["nodes" if has_tree else "context"])
    else:
        vectors, context = random_table(words, dim, settings.seed), zero_table(words, dim)
    tree = huffman_tree(stream.counts[:words]) if has_tree else None
    positions = None
    if settings.positional:
        start = restored["positions"] if restored else _first_positions(sampling.window, dim)
        positions = copied_table(start)
    cbow = settings.algorithm == "cbow"
    return Problem(stream.ids, sampling, cbow, vectors, context, tree, positions)


def _first_positions(window: int, dim: int) -> np.ndarray:
    """Equal weights are a saddle, so some dimensions tell the sides apart from the start."""
    weights = np.ones((2 * window, dim))
    weights[:window, 3::4] = -1
    return weights
