"""A typed text under an n-gram model: word by word, and how it may go on."""

from dataclasses import dataclass

import numpy as np

from wvtui.engine.corpus.ngrams.model import LanguageModel
from wvtui.engine.corpus.typed import refuse_long

END = "</s>"
"""How the end of a line is shown among the suggestions."""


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
    chances, orders = model.probabilities(contexts, symbols)
    with np.errstate(divide="ignore"):
        log_probability = float(np.log(chances[:-1]).sum())
    known = (symbols != model.unknown).tolist()
    anything = np.append(np.arange(model.unknown), model.boundary)
    return Scored(
        words=list(map(WordScore, words, chances.tolist(), known, orders.tolist())),
        log_probability=log_probability,
        end_probability=float(chances[-1]),
        next=completions if half_typed else _likeliest(model, contexts[-1], anything, most),
        completions=completions,
        half_typed=half_typed,
    )


def _longer_words(model: LanguageModel, begun: str) -> np.ndarray:
    rows = np.array(model.stream.words.rows_starting(begun, model.unknown), np.int64)
    return np.asarray(rows[(rows < model.unknown) & (rows != model.symbol(begun))])


def _likeliest(
    model: LanguageModel, context: np.ndarray, among: np.ndarray, most: int
) -> list[Suggestion]:
    chances = model.distribution(context)
    among = among[chances[among] > 0]
    if 0 < most < len(among):
        among = among[chances[among] >= np.partition(chances[among], -most)[-most]]
    best = among[np.argsort(-chances[among], kind="stable")[:most]].tolist()
    return [
        Suggestion(END if row == model.boundary else model.stream.words[row], float(chances[row]))
        for row in best
    ]
