"""Paragraph vectors (Le and Mikolov 2014): word2vec, with the document in every window.

DBOW is then skip-gram, and trains word vectors alongside; DM is CBOW.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from wvtui.engine.common.progress import Progress
from wvtui.engine.corpus.documents import Documents
from wvtui.engine.corpus.stream import BREAK, Stream
from wvtui.engine.training.algorithms import word2vec
from wvtui.engine.training.fine_tuning import Start
from wvtui.engine.training.settings import Settings
from wvtui.engine.training.tables import row_bytes, zero_table
from wvtui.engine.training.trainer import Trainer

_BLOCK = 1 << 22


def memory_needed(stream: Stream, words: int, settings: Settings) -> int:
    documents = stream.lines * (row_bytes(settings.dim) + 16)
    return word2vec.memory_needed(stream, words, settings) + documents


def create_trainer(stream: Stream, settings: Settings, start: Start, progress: Progress) -> Trainer:
    return word2vec.trainer_for(build_problem(stream, settings, start), settings)


def build_problem(stream: Stream, settings: Settings, start: Start = None) -> word2vec.Problem:
    blocks = range(0, len(stream.ids), _BLOCK)
    ends = np.concatenate(
        [at + np.flatnonzero(stream.ids[at : at + _BLOCK] == BREAK) for at in blocks]
    )
    # From zero, a document without a known word stays zero, and is never a search result.
    vectors = zero_table(len(ends), settings.dim)
    if isinstance(start, Mapping):
        vectors[:] = start["documents"]
    return replace(
        word2vec.build_problem(stream, settings, start),
        cbow=settings.doc_mode == "dm",
        documents=word2vec.Documents(vectors, ends, np.array(Documents(stream).line_numbers)),
    )
