"""The count-based baseline: positive PMI, factorised (Levy, Goldberg and Dagan 2015).

Vectors are U alone, which judges similarity better than the textbook's U·S.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from typing import Any

import numpy as np

from wvtui.engine.common.display import size
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.progress import Progress
from wvtui.engine.common.resources import permitted_memory
from wvtui.engine.corpus.stream import Stream
from wvtui.engine.storage.about import About
from wvtui.engine.training.cooccurrence.cache import Pairs, prepare_pairs
from wvtui.engine.training.settings import Settings
from wvtui.engine.training.trainer import LossSum, Tables, Trainer, cpu_label

SMOOTHING = 0.75
"""Contexts' counts are raised to this power, or PMI would favour the rare ones."""

_BLOCK = 1 << 20
_BYTES_PER_PAIR = 48
_TABLES = 12
_NEGLIGIBLE = 1e-4


class Factoriser:
    """The whole run is one step."""

    steps = 1

    def __init__(
        self, pairs: Pairs, settings: Settings, restored: Tables | None, progress: Progress
    ) -> None:
        self._pairs, self._settings, self._progress = pairs, settings, progress
        self._tables = restored or {}
        self._threads = settings.threads or 1
        self.device = cpu_label(self._threads)
        self.about = About()

    def advance(self, first: int, last: int) -> LossSum:
        matrix = positive_pmi(self._pairs, self._progress)
        left, values, right = _factorised(matrix, self._settings, self._threads, self._progress)
        # In empty rows and null dimensions the solver leaves noise, which must not be a direction.
        real = values > _NEGLIGIBLE * values[0]
        self._tables = {
            "vectors": left * real * (matrix.sum(axis=1) > 0)[:, None],
            "context": right * real * (matrix.sum(axis=0) > 0)[:, None],
            "singular-values": values,
        }
        self._progress("", None)
        return LossSum()

    def learning_rate(self, step: int) -> float:
        return 0.0

    def tables(self) -> Tables:
        return self._tables


def memory_needed(stream: Stream, words: int, settings: Settings) -> int:
    """Without the matrix, whose size is known only once the pairs are counted."""
    if settings.dim >= words:
        raise WvtuiError(
            f"SVD needs more words than dimensions, and {words:,} reach --min-count "
            f"{settings.min_count}. Lower --dim or --min-count."
        )
    return _TABLES * words * settings.dim * 4


def create_trainer(
    stream: Stream, settings: Settings, restored: Tables | None, progress: Progress
) -> Trainer:
    pairs = prepare_pairs(stream, settings, progress)
    needed = len(pairs) * _BYTES_PER_PAIR + memory_needed(stream, pairs.words, settings)
    if needed > (permitted := permitted_memory()):
        raise WvtuiError(
            f"SVD of {len(pairs):,} word pairs needs {size(needed)} of memory, and this process "
            f"may use {size(permitted)}. Raise --min-count, lower --window, or use GloVe."
        )
    return Factoriser(pairs, settings, restored, progress)


def positive_pmi(pairs: Pairs, progress: Progress) -> Any:
    """max(0, log P(context | word) / P(context)), as a sparse matrix."""
    from scipy.sparse import csr_array

    totals = np.zeros(pairs.words)
    for rows, _, counts in _both_ways(pairs):
        totals += np.bincount(rows, counts, pairs.words)
    probabilities = totals**SMOOTHING / (totals**SMOOTHING).sum()
    kept = []
    for number, (rows, columns, counts) in enumerate(_both_ways(pairs)):
        progress("weighing pairs", number * _BLOCK / len(pairs))
        pmi = np.log(counts / (totals[rows] * probabilities[columns])).astype(np.float32)
        kept.append((pmi[pmi > 0], rows[pmi > 0], columns[pmi > 0]))
    values, rows, columns = map(np.concatenate, zip(*kept, strict=True))
    del kept
    if not len(values):
        raise WvtuiError("No two words meet more often than by chance. Use more text.")
    return csr_array((values, (rows, columns)), shape=(pairs.words, pairs.words))


def _both_ways(pairs: Pairs) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    for start in range(0, len(pairs), _BLOCK):
        block = pairs.read(start, start + _BLOCK)
        mirrored = block[block["first"] != block["second"]]
        yield (
            np.concatenate((block["first"], mirrored["second"]), dtype=np.int32, casting="unsafe"),
            np.concatenate((block["second"], mirrored["first"]), dtype=np.int32, casting="unsafe"),
            np.concatenate((block["count"], mirrored["count"])),
        )


def _factorised(
    matrix: Any, settings: Settings, threads: int, progress: Progress
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """U, S and V, largest first. scipy's products release the GIL, so threads share the rows."""
    from scipy.sparse.linalg import LinearOperator, svds

    cuts = np.searchsorted(matrix.indptr, np.linspace(0, matrix.nnz, threads + 1)).tolist()
    shares = [slice(*ends) for ends in zip(cuts, [*cuts[1:-1], matrix.shape[0]], strict=False)]
    parts, products = [(rows, matrix[rows]) for rows in shares], count()

    with ThreadPoolExecutor(threads) as pool:

        def times(x: np.ndarray) -> np.ndarray:
            # The solver takes about five products a dimension, but cannot know beforehand.
            progress("factorising", min(next(products) / (5 * settings.dim), 0.99))
            return np.concatenate(list(pool.map(lambda part: part[1] @ x, parts)))

        def transposed_times(x: np.ndarray) -> Any:
            return sum(pool.map(lambda part: part[1].T @ x[part[0]], parts))

        operator = LinearOperator(
            matrix.shape, times, transposed_times, times, np.float32, transposed_times
        )
        start = np.random.default_rng(settings.seed).standard_normal(matrix.shape[0], np.float32)
        left, values, right = svds(operator, settings.dim, tol=1e-2, v0=start)
    order = np.argsort(-values)
    return left[:, order], values[order], right[order].T
