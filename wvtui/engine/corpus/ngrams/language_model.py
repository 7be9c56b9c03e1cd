"""The n-gram language model: a typed text's score and continuations, and perplexity.

Interpolated Kneser-Ney gives a word w after the context h, whose shorter form is h′,

    P(w | h) = (max(c(hw) − D, 0) + D · followers(h) · P(w | h′)) / c(h·)

and P(w | h′) itself if h was never seen. Below the unigrams all symbols are equally likely, which
leaves a little for an unknown word. Maximum likelihood is c(hw) / c(h·) at the highest order alone.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from wvtui.engine.common.progress import Progress, silent
from wvtui.engine.corpus.external_sort import pair_keys, second_of
from wvtui.engine.corpus.files import as_files
from wvtui.engine.corpus.ngrams.counts import (
    Level,
    NgramOptions,
    find_counts,
    open_levels,
    prepare_counts,
)
from wvtui.engine.corpus.phrases import Joiner, phrase_tables
from wvtui.engine.corpus.preparing import prepare_stream
from wvtui.engine.corpus.stream import Stream, open_stream
from wvtui.engine.corpus.tokenizer import refuse_long, stream_tokenizer
from wvtui.engine.jobs.child import run_job

END = "</s>"
"""How the end of a line is shown among the suggestions."""

BLOCK = 1 << 16


@dataclass(frozen=True)
class WordScore:
    word: str
    probability: float
    known: bool
    """If not, the probability is that of any unknown word."""
    order: int
    """The length of the longest n-gram that ends here and occurs in the corpus."""


@dataclass(frozen=True)
class Suggestion:
    word: str
    probability: float


@dataclass(frozen=True)
class Scored:
    words: list[WordScore]
    log_probability: float
    """Natural logarithm, of the words at the start of a line; −inf if one is impossible."""
    end_probability: float
    """That the line ends after them."""
    next: list[Suggestion]
    completions: list[Suggestion]
    """Longer words in the place of the last one, if nothing was typed behind it."""
    half_typed: str | None
    """A last word that only begins known words. It is not scored, and `next` completes it."""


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


class LanguageModel:
    def __init__(self, stream: Stream, options: NgramOptions, folder: Path) -> None:
        self.stream, self.options = stream, options
        self.tokenize = stream_tokenizer(stream)
        self.unknown = stream.words_kept(options.min_count)
        self.boundary = self.unknown + 1
        self._levels = open_levels(folder, options)

    def symbol(self, word: str) -> int:
        row = self.stream.words.row(word)
        return self.unknown if row is None else min(row, self.unknown)

    def contexts(self, symbols: np.ndarray) -> np.ndarray:
        """For each symbol a row of those before it, the nearest first, as far as its line goes."""
        contexts = np.full((len(symbols), self.options.order - 1), self.boundary, np.uint32)
        for back in range(self.options.order - 1):
            contexts[back + 1 :, back] = symbols[: -back - 1]
        contexts[np.logical_or.accumulate(contexts == self.boundary, axis=1)] = self.boundary
        return contexts

    def probabilities(
        self, contexts: np.ndarray, symbols: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each symbol's probability after its context, and the longest n-gram seen of the two."""
        probabilities = np.full(len(symbols), 1 / (self.boundary + 1))
        lengths = np.zeros(len(symbols), np.int64)
        first, last = symbols.astype(np.int64), symbols.astype(np.int64) + 1
        for back, (level, low, high) in enumerate(self._followers(contexts), -1):
            if back >= 0:
                first, last = _narrow(level, contexts[:, back], first, last)
            counts = level.totals[last] - level.totals[first]
            lengths += counts > 0
            probabilities = self._estimate(level, counts, low, high, probabilities)
        return probabilities, lengths

    def distribution(self, context: np.ndarray) -> np.ndarray:
        """Every symbol's probability after one context."""
        probabilities = np.full(self.boundary + 1, 1 / (self.boundary + 1))
        for shorter, (level, low, high) in enumerate(self._followers(context[None])):
            numbers = np.arange(low[0], high[0])
            for through in self._levels[shorter:0:-1]:  # drop first symbols until one is left
                numbers = second_of(through.keys[numbers])
            counts = np.zeros(len(probabilities))
            counts[numbers] = np.diff(level.totals[low[0] : high[0] + 1])
            probabilities = self._estimate(level, counts, low, high, probabilities)
        return probabilities

    def _followers(self, contexts: np.ndarray) -> Iterator[tuple[Level, np.ndarray, np.ndarray]]:
        """For each level, the range of the n-grams that go on from each context."""
        low, high = np.zeros(len(contexts), np.int64), np.full(len(contexts), self.boundary + 1)
        yield self._levels[0], low, high
        for level, symbols in zip(self._levels[1:], contexts.T, strict=True):
            low, high = _narrow(level, symbols, low, high)
            yield level, low, high

    def _estimate(
        self, level: Level, counts: np.ndarray, low: np.ndarray, high: np.ndarray, lower: np.ndarray
    ) -> np.ndarray:
        total = level.totals[high] - level.totals[low]
        if self.options.smoothing == "mle":
            return np.asarray(counts / np.maximum(total, 1))
        followers = high - low
        if level is self._levels[0]:  # the unknown word has a number even if it never occurs
            followers -= level.totals[self.unknown] == level.totals[self.unknown + 1]
        mass = np.maximum(counts - level.discount, 0) + level.discount * followers * lower
        return np.where(total > 0, mass / np.maximum(total, 1), lower)


def open_ngrams(
    stream: Stream, options: NgramOptions, progress: Progress = silent
) -> LanguageModel:
    folder = find_counts(stream, options) or run_job(
        f"{__name__}:counting_job", progress, stream=str(stream.folder), options=options.values()
    )
    return LanguageModel(stream, options, Path(folder))


def score_text(model: LanguageModel, text: str, most: int = 10) -> Scored:
    refuse_long(text)
    words = model.tokenize(text)
    symbols = np.array([*map(model.symbol, words), model.boundary], np.uint32)
    contexts = model.contexts(symbols)
    completions, half_typed = [], None
    if words and model.tokenize(text + "x")[-1:] != ["x"] and not text[-1].isspace():
        completions = _likeliest(model, contexts[-2], _longer_words(model, words[-1]), most)
        if completions and symbols[-2] == model.unknown:
            half_typed, symbols, contexts = words.pop(), np.delete(symbols, -2), contexts[:-1]
    probabilities, orders = model.probabilities(contexts, symbols)
    with np.errstate(divide="ignore"):
        log_probability = float(np.log(probabilities[:-1]).sum())
    known = (symbols != model.unknown).tolist()
    anything = np.append(np.arange(model.unknown), model.boundary)
    return Scored(
        words=list(map(WordScore, words, probabilities.tolist(), known, orders.tolist())),
        log_probability=log_probability,
        end_probability=float(probabilities[-1]),
        next=completions if half_typed else _likeliest(model, contexts[-1], anything, most),
        completions=completions,
        half_typed=half_typed,
    )


def held_out_perplexity(
    model: LanguageModel, held_out: Sequence[str | Path], progress: Progress = silent
) -> Perplexity:
    with as_files(held_out) as paths:
        found = run_job(
            f"{__name__}:perplexity_job",
            progress,
            stream=str(model.stream.folder),
            options=model.options.values(),
            held_out=list(map(str, paths)),
        )
    return Perplexity(**found)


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
        probabilities, _ = model.probabilities(model.contexts(window)[before:], window[before:])
        with np.errstate(divide="ignore"):
            logs = np.log(probabilities)
        surprise -= logs.sum()
        known_surprise -= logs[window[before:] != model.unknown].sum()
        impossible += int((probabilities == 0).sum())
    tokens, unknown = len(symbols), int((symbols == model.unknown).sum())
    overall, known = math.exp(surprise / tokens), math.exp(known_surprise / (tokens - unknown))
    return Perplexity(overall, known, tokens, unknown, impossible, text.notices)


def _narrow(
    level: Level, symbols: np.ndarray, low: np.ndarray, high: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """From a range of shorter n-grams to that of the n-grams with these symbols in front."""
    return (
        level.keys.searchsorted(pair_keys(symbols, low)),
        level.keys.searchsorted(pair_keys(symbols, high)),
    )


def _longer_words(model: LanguageModel, begun: str) -> np.ndarray:
    rows = np.array(model.stream.words.rows_starting(begun, model.unknown), np.int64)
    return np.asarray(rows[(rows < model.unknown) & (rows != model.symbol(begun))])


def _likeliest(
    model: LanguageModel, context: np.ndarray, among: np.ndarray, most: int
) -> list[Suggestion]:
    probabilities = model.distribution(context)
    among = among[probabilities[among] > 0]
    if 0 < most < len(among):
        among = among[probabilities[among] >= np.partition(probabilities[among], -most)[-most]]
    best = among[np.argsort(-probabilities[among], kind="stable")[:most]].tolist()
    return [
        Suggestion(
            END if row == model.boundary else model.stream.words[row], float(probabilities[row])
        )
        for row in best
    ]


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


def counting_job(stream: str, options: dict[str, Any], progress: Progress) -> str:
    return str(prepare_counts(open_stream(Path(stream)), NgramOptions(**options), progress))


def perplexity_job(
    stream: str, options: dict[str, Any], held_out: list[str], progress: Progress
) -> dict[str, Any]:
    folder = Path(counting_job(stream, options, progress))
    model = LanguageModel(open_stream(Path(stream)), NgramOptions(**options), folder)
    return asdict(perplexity(model, held_out, progress))
