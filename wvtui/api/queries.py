"""Queries from Python values: text, a vector, or a list of words and vectors."""

from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np

from wvtui.api.arguments import WrongCall, is_collection, shown
from wvtui.engine.common.errors import UsageError, WvtuiError
from wvtui.engine.search.lookup import Found, find_word
from wvtui.engine.search.query import Query, Term, parse_query
from wvtui.engine.vectors.model import Model

QueryLike = str | np.ndarray | Iterable[Any]

_KINDS = "a word, a sum, a vector, or a list of words and vectors"
_LARGEST_WEIGHT = 1e6


class _GivenVector(Found):
    """It has no row, and yet does not come from subwords."""

    @property
    def note(self) -> None:
        return None


Summand = tuple[Term, np.ndarray]
"""A term, and what it adds to the sum."""


def query_of(model: Model, added: dict[str, Any], negative: Any = None, *, raw: bool) -> Query:
    """The sum of what is `added`, by argument name, less `negative`.

    As in gensim, a word counts at unit length, unless `raw`, and a vector as it is.
    """
    first, *others = added.values()
    if isinstance(first, str) and not others and negative is None:
        return parse_query(model, str(first), raw=raw)
    parts = [one for name in added for one in _summands(model, name, added[name], 1.0, raw)]
    if negative is not None:
        parts += _summands(model, "negative", negative, -1.0, raw)
    if not parts:
        raise UsageError(f"{next(iter(added))} is empty. Give {_KINDS}.")
    return summed(parts)


def summed(parts: list[Summand]) -> Query:
    terms, vectors = tuple(term for term, _ in parts), np.array([vector for _, vector in parts])
    text = " ".join(map(_written, terms)).removeprefix("+ ")
    total, largest = vectors.sum(axis=0), np.abs(vectors).max()
    if np.abs(total).max() <= 1e-6 * largest:
        raise WvtuiError(f"'{text}' comes to zero, which points nowhere and has no neighbours.")
    if not 1e-12 < largest < 1e12:  # its square would leave float32's range
        total /= largest
    return Query(text, terms, total.astype(np.float32))


def summand(model: Model, name: str, given: Any, weight: float, raw: bool) -> Summand:
    """One word, or one vector."""
    if isinstance(given, str):
        term = Term(weight, find_word(model, str(given)))
        return term, weight * (term.found.vector if raw else term.unit).astype(np.float64)
    vector = _as_vector(name, given, model)
    scaled = (vector / np.abs(vector).max()).astype(np.float32)
    return Term(weight, _GivenVector("<vector>", "<vector>", None, scaled)), weight * vector


def _summands(model: Model, name: str, given: Any, sign: float, raw: bool) -> list[Summand]:
    if isinstance(given, str):
        query = parse_query(model, str(given), raw=raw)
        terms = [Term(sign * term.weight, term.found) for term in query.terms]
        return [(t, t.weight * (t.found.vector if raw else t.unit).astype(float)) for t in terms]
    if not is_collection(given):
        raise WrongCall(f"{name} takes {_KINDS}; not {shown(given)}.")
    items = given.tolist() if hasattr(given, "detach") else list(given)
    if items and all(isinstance(item, Real) for item in items):
        return [summand(model, name, items, sign, raw)]
    parts = []
    for place, item in enumerate(items):
        label, weight = f"Item {place} of {name}", sign
        if isinstance(item, tuple) and len(item) == 2 and not isinstance(item[0], Real):
            item, weight = item[0], _as_weight(label, item[1], sign)
        parts.append(summand(model, label, item, weight, raw))
    return parts


def _as_weight(name: str, given: Any, sign: float) -> float:
    if sign < 0:  # gensim would add it, and a reader would expect it to be subtracted
        raise UsageError(f"{name} has a weight. Put it in `positive`, with a weight below 0.")
    if not isinstance(given, Real) or not abs(float(given)) <= _LARGEST_WEIGHT:
        raise UsageError(f"{name} needs a number of at most a million as its weight: {given!r}.")
    return float(given)


def _as_vector(name: str, given: Any, model: Model) -> np.ndarray:
    # A torch tensor may be on a GPU or need gradients, and then refuses to be an array.
    numbers = given.tolist() if hasattr(given, "detach") else given
    numbers = list(numbers) if is_collection(numbers) else [None]
    if not all(isinstance(number, Real) and not isinstance(number, bool) for number in numbers):
        raise WrongCall(f"{name} must be a word or a vector, not {shown(given)}.")
    vector = np.array(numbers, np.float64)
    if len(vector) != model.dim:
        raise UsageError(
            f"{name} has {len(vector):,} numbers, but the vectors of {model.name} have {model.dim}."
        )
    if not np.isfinite(vector).all():
        raise UsageError(f"{name} holds NaN or infinity.")
    if not vector.any():
        raise UsageError(f"{name} is a vector of zeros, which points nowhere.")
    return vector


def _written(term: Term) -> str:
    sign = "-" if term.weight < 0 else "+"
    weight = "" if abs(term.weight) == 1 else f"{abs(term.weight):g} * "
    return f"{sign} {weight}{term.found.word}"
