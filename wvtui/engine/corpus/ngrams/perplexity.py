"""How well an n-gram model predicts text that it has not seen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from wvtui.engine.common.progress import Progress, silent
from wvtui.engine.corpus.ngrams.model import LanguageModel
from wvtui.engine.corpus.phrases import Joiner, phrase_tables
from wvtui.engine.corpus.preparing import prepare_stream
from wvtui.engine.corpus.stream import Stream

BLOCK = 1 << 16


@dataclass(frozen=True)
class Perplexity:
    perplexity: float
    """exp of the mean −ln P; infinite if any token is impossible."""
    known_perplexity: float
    """The same without the unknown words."""
    tokens: int
    """The words, and the end of each line."""
    unknown: int
    impossible: int
    """Tokens with probability 0, as maximum likelihood gives to every unseen n-gram."""
    notices: list[str]
    """What was met in reading the text."""


def perplexity(
    model: LanguageModel, held_out: Sequence[str | Path], progress: Progress = silent
) -> Perplexity:
    symbols = _symbols(model, text := _read(model, held_out, progress))
    surprise = known_surprise = 0.0
    impossible = 0
    for start in range(0, len(symbols), BLOCK):
        progress("scoring", start / len(symbols))
        before = min(start, model.options.order - 1)
        window = symbols[start - before : start + BLOCK]
        chances, _ = model.probabilities(model.contexts(window)[before:], window[before:])
        with np.errstate(divide="ignore"):
            logs = np.log(chances)
        surprise -= logs.sum()
        known_surprise -= logs[window[before:] != model.unknown].sum()
        impossible += int((chances == 0).sum())
    tokens, unknown = len(symbols), int((symbols == model.unknown).sum())
    overall, known = math.exp(surprise / tokens), math.exp(known_surprise / (tokens - unknown))
    return Perplexity(overall, known, tokens, unknown, impossible, text.notices)


def _read(model: LanguageModel, held_out: Sequence[str | Path], progress: Progress) -> Stream:
    whole: dict[str, Any] = dict.fromkeys(("max_tokens", "max_words", "where", "metadata"))
    options = replace(model.stream.options, phrases=False, id_field=None, **whole)
    return prepare_stream(held_out, options, progress)


def _symbols(model: LanguageModel, text: Stream) -> np.ndarray:
    """The text as the model's symbols. It gets the corpus's phrases, not phrases of its own."""
    ids = text.ids
    words = {word: row for row, word in enumerate(text.words.between(0, len(text.words)))}
    for table in phrase_tables(model.stream):
        ids = np.concatenate(list(Joiner(table, words).blocks(ids)))
    symbols = np.array([*map(model.symbol, words), model.boundary], np.uint32)
    return symbols.take(ids, mode="clip")  # clipping sends BREAK to the boundary
