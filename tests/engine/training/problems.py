"""Small corpora and problems that the training tests share."""

import numpy as np

from wvtui.engine.corpus.preparing import prepare_stream
from wvtui.engine.training.fitting import Fitting
from wvtui.engine.training.planning import plan
from wvtui.engine.training.schedule import Spans
from wvtui.engine.training.settings import Settings
from wvtui.engine.training.trainer import LossSum

VARIANTS = {
    "skipgram": {},
    "cbow": {"algorithm": "cbow"},
    "hierarchical": {"objective": "hierarchical"},
    "cbow-hierarchical": {"algorithm": "cbow", "objective": "hierarchical"},
    "positional": {"positional": True},
    "cbow-positional": {"algorithm": "cbow", "positional": True},
    "softmax": {"objective": "softmax"},
    "glove": {"algorithm": "glove"},
    "fasttext": {"algorithm": "fasttext"},
    "dbow": {"algorithm": "doc2vec"},
    "dm": {"algorithm": "doc2vec", "doc_mode": "dm"},
}
"""Every method that has a loss and an output layer."""


def zipf_text(tokens, words=60, seed=0, line=12):
    """Frequent words that repeat within a window, rare ones, and lines of all lengths."""
    generator = np.random.default_rng(seed)
    chances = 1 / np.arange(1, words + 1)
    ids = generator.choice(words, tokens, p=chances / chances.sum())
    ends = generator.random(tokens) < 1 / line
    return "".join(f"word{n}" + " \n"[end] for n, end in zip(ids, ends.tolist(), strict=True))


def corpus_of(folder, text, **values):
    """The text's stream, and the settings with every choice made."""
    path = folder / "corpus.txt"
    path.write_text(text)
    settings = Settings(**{"threads": 1, "device": "cpu", "min_count": 2} | values)
    stream = prepare_stream([path], settings)
    return stream, settings.resolved(stream.tokens)


def spans_between(cuts, rate=0.05):
    starts, stops = np.array(cuts[:-1]), np.array(cuts[1:])
    keys = np.full(len(starts), 0xF234_5678_9ABC_DEF1, np.uint64)
    return Spans(starts, stops, keys, np.full(len(starts), rate, np.float32))


def randomise(*tables, scale=0.3):
    """Far from the start, where zeros and ones would hide a term that is missing."""
    generator = np.random.default_rng(1)
    for table in tables:
        table += generator.normal(0, scale, table.shape).astype(np.float32)


def fit(stream, settings, checkpoint=None, until=1.0):
    fitting, loss_sum = Fitting(stream, plan(stream, settings), checkpoint), LossSum()
    while fitting.progress < until:
        loss_sum += fitting.advance()
    return fitting, loss_sum
