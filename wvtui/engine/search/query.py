"""Queries: a word, or a sum such as `king - man + woman` or `0.5 * cat + dog`."""

import math
from dataclasses import dataclass

import numpy as np

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.limits import MAX_QUERY_CHARACTERS
from wvtui.engine.search.lookup import Found, find_row, find_word
from wvtui.engine.vectors.model import Model

_SIGNS = {"+": 1.0, "-": -1.0, "−": -1.0, "–": -1.0}
_EXAMPLE = "Write a word, or a sum such as 'king - man + woman' or '0.5 * cat + dog'."
_MAX_WEIGHT = 1e6


@dataclass(frozen=True)
class Term:
    weight: float
    found: Found

    @property
    def unit(self) -> np.ndarray:
        norm = np.linalg.norm(self.found.vector)
        if norm == 0:
            raise WvtuiError(f"'{self.found.word}' has a vector of zeros, which points nowhere.")
        unit: np.ndarray = self.found.vector / norm
        return unit


@dataclass(frozen=True, eq=False)
class Query:
    text: str
    terms: tuple[Term, ...]
    vector: np.ndarray
    """The sum: of unit vectors, unless the query is raw."""

    @property
    def direction(self) -> np.ndarray:
        direction: np.ndarray = self.vector / np.linalg.norm(self.vector)
        return direction

    @property
    def rows(self) -> set[int]:
        return {term.found.row for term in self.terms if term.found.row is not None}

    @property
    def notes(self) -> list[str]:
        return [term.found.note for term in self.terms if term.found.note]


def parse_query(model: Model, text: str, *, raw: bool = False) -> Query:
    if len(text) > MAX_QUERY_CHARACTERS:
        raise WvtuiError(f"A query may have up to {MAX_QUERY_CHARACTERS:,} characters.")
    is_key = find_row(model, text) is not None
    return sum_words(model, text, [(1.0, text)] if is_key else split_terms(text), raw=raw)


def analogy_query(model: Model, a: str, b: str, c: str, *, raw: bool = False) -> Query:
    """A is to B as C is to what?"""
    return sum_words(model, f"{b} - {a} + {c}", [(1.0, b), (-1.0, a), (1.0, c)], raw=raw)


def sum_words(model: Model, text: str, words: list[tuple[float, str]], *, raw: bool) -> Query:
    terms = tuple(Term(weight, find_word(model, word)) for weight, word in words)
    parts = np.array([term.weight * (term.found.vector if raw else term.unit) for term in terms])
    vector = parts.sum(axis=0, dtype=np.float64).astype(np.float32)
    if np.linalg.norm(vector) <= 1e-6 * np.abs(parts).max():
        raise WvtuiError(f"'{text}' comes to zero, which points nowhere and has no neighbours.")
    return Query(text, terms, vector)


def split_terms(text: str) -> list[tuple[float, str]]:
    """Weights and words. Operators stand between spaces, so `well-known` and `c++` are words."""
    tokens = text.split()
    if not tokens:
        raise WvtuiError(f"The query is empty. {_EXAMPLE}")
    groups: list[tuple[float, list[str]]] = [] if tokens[0] in _SIGNS else [(1.0, [])]
    for token in tokens:
        if token in _SIGNS:
            groups.append((_SIGNS[token], []))
        else:
            groups[-1][1].append(token)
    return [_weighted(sign, group, text) for sign, group in groups]


def _weighted(sign: float, tokens: list[str], text: str) -> tuple[float, str]:
    weight = 1.0
    if len(tokens) > 2 and tokens[1] == "*" and not math.isnan(_number(tokens[0])):
        weight, tokens = _number(tokens[0]), tokens[2:]
    elif len(tokens) > 2 and tokens[-2] == "*":
        weight, tokens = _number(tokens[-1]), tokens[:-2]
    if not tokens or "*" in tokens or not abs(weight) <= _MAX_WEIGHT:
        raise WvtuiError(f"Cannot read the query '{text}'. {_EXAMPLE}")
    return sign * weight, " ".join(tokens)


def _number(token: str) -> float:
    try:
        return float(token)
    except ValueError:
        return math.nan
