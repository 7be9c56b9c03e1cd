"""fastText (Bojanowski et al. 2017): skip-gram, where a word is the mean of its subwords."""

import importlib
from dataclasses import dataclass

import numpy as np

from wvtui.engine.common.progress import Progress
from wvtui.engine.corpus.stream import Stream
from wvtui.engine.storage.about import About, SubwordInfo
from wvtui.engine.training import backends
from wvtui.engine.training.algorithms.word2vec import descend, examples, targets_at
from wvtui.engine.training.fine_tuning import Start, WarmStart
from wvtui.engine.training.sampling import SAMPLING_BYTES_PER_WORD, Sampling
from wvtui.engine.training.schedule import Schedule, Spans
from wvtui.engine.training.settings import Settings
from wvtui.engine.training.tables import random_table, row_bytes, zero_table
from wvtui.engine.training.trainer import LossSum, SpanTrainer, Tables, Trainer
from wvtui.engine.vectors.model import row_blocks
from wvtui.engine.vectors.subwords import Ngrams, Subwords

_USUAL_LETTERS = 8
_BYTES_PER_MEMBER = 40


@dataclass(frozen=True, eq=False)
class Problem:
    """A back end trains, and returns as its tables, `inputs` and `context`."""

    ids: np.ndarray
    sampling: Sampling
    inputs: np.ndarray
    """A row for each word, then one for each of `buckets`."""
    context: np.ndarray
    members: np.ndarray
    """Word w is the mean of the input rows `members[starts[w]:starts[w + 1]]`, its own first."""
    starts: np.ndarray
    buckets: np.ndarray
    """Only the buckets that the vocabulary uses get a row: most of the millions stay empty."""

    def tables(self) -> Tables:
        return {"inputs": self.inputs, "context": self.context}

    def publish(self, tables: Tables) -> Tables:
        from wvtui.engine.training.cpu.subwords import word_means

        inputs, words = tables["inputs"], self.sampling.words
        return {
            "vectors": word_means(inputs, self.members, self.starts),
            "context": tables["context"],
            "own": inputs[:words],
            "subwords": inputs[words:],
            "subword-buckets": self.buckets,
        }


def memory_needed(stream: Stream, words: int, settings: Settings) -> int:
    """At most: many subwords are shared, so that fewer buckets are used."""
    members = words * _USUAL_LETTERS * (settings.max_n - settings.min_n + 1)
    rows = 3 * words + min(members, settings.buckets)
    tables = rows * row_bytes(settings.dim)
    return tables + members * _BYTES_PER_MEMBER + words * SAMPLING_BYTES_PER_WORD


def create_trainer(stream: Stream, settings: Settings, start: Start, progress: Progress) -> Trainer:
    # `publish` needs it on a GPU too, and compiling it in the middle of training would stall that.
    importlib.import_module("wvtui.engine.training.cpu.subwords")
    problem = build_problem(stream, settings, start)
    schedule = Schedule.under(settings, len(stream.ids))
    about = About(subwords=SubwordInfo(settings.min_n, settings.max_n, settings.buckets))
    return SpanTrainer(schedule, backends.create_backend(problem, settings), problem.publish, about)


def build_problem(stream: Stream, settings: Settings, start: Start = None) -> Problem:
    sampling = Sampling.under(settings, stream)
    words = sampling.words
    hashed, offsets = _ngrams(settings).of(stream.words.between(0, words))
    buckets, rows = np.unique(hashed, return_inverse=True)
    members = np.insert(words + rows, offsets[:-1], np.arange(words)).astype(np.uint32)
    inputs = random_table(words + len(buckets), settings.dim, settings.seed)
    context = zero_table(words, settings.dim)
    if isinstance(start, WarmStart):
        _inherit(start, _ngrams(settings), buckets, inputs)
        start.copy_rows(start.base_table("context", settings), context)
    elif start:
        inputs[:words], inputs[words:] = start["own"], start["subwords"]
        context[:] = start["context"]
    starts = offsets + np.arange(words + 1)
    return Problem(stream.ids, sampling, inputs, context, members, starts, buckets)


def _inherit(
    warm_start: WarmStart, ngrams: Ngrams, buckets: np.ndarray, inputs: np.ndarray
) -> None:
    """A word's own row is set so that, with its subwords, it gives the base model's vector."""
    base, words = warm_start.base, len(warm_start.words)
    subwords = Subwords(ngrams, inputs[words:], buckets)
    if base.subwords:
        for block in row_blocks(subwords.table):
            subwords.table[block] = base.subwords.rows(buckets[block])
    for block in row_blocks(base.vectors):
        some = base.words.between(block.start, block.stop)
        inputs[warm_start.rows[block]] = subwords.own_rows(some, base.vectors[block])


def _ngrams(settings: Settings) -> Ngrams:
    return Ngrams(settings.min_n, settings.max_n, settings.buckets)


class ReferenceBackend:
    device = "reference"

    def __init__(self, problem: Problem) -> None:
        self._problem = problem

    def train(self, spans: Spans) -> LossSum:
        ids, sampling, loss_sum = self._problem.ids, self._problem.sampling, LossSum()
        for start, stop, key, rate in spans:
            for example in examples(ids, sampling, start, stop, key):
                targets = [targets_at(ids, sampling, at, key) for at in example.context_positions]
                loss_sum += learn(self._problem, int(ids[example.position]), targets, rate)
        return loss_sum

    def tables(self) -> Tables:
        return self._problem.tables()


def learn(problem: Problem, word: int, targets: list[list[int]], rate: float) -> LossSum:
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
    return LossSum(loss, len(targets))
