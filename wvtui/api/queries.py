"""Queries from Python values: text, a vector, or a list of words and vectors."""

from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np

from wvtui.api.arguments import WrongCall, is_collection, shown
from wvtui.api.opening import Loaded
from wvtui.engine.common.errors import UsageError, WvtuiError
from wvtui.engine.search.lookup import Found, find_word
from wvtui.engine.search.query import Query, Term, parse_query
from wvtui.engine.vectors.model import Model

QueryLike = str | np.ndarray | Iterable[Any]

_KINDS = "a word, a sum, a vector, or a list of words and vectors"
_LARGEST_WEIGHT = 1e6
_FLOAT32_RANGE = 1e10
"""Beyond it, the square of a weighted number may overflow or vanish."""


class _GivenVector(Found):
    """It has no row, and yet does not come from subwords."""

    @property
    def note(self) -> None:
        return None


def query_of(model: Model, added: dict[str, Any], negative: Any = None, *, raw: bool) -> Query:
    """The sum of what is `added`, by argument name, less `negative`."""
    first, *others = added.values()
    if isinstance(first, str) and not others and negative is None:
        return parse_query(model, str(first), raw=raw)
    terms = [term for name in added for term in _terms(model, name, added[name], 1.0, raw)]
    if negative is not None:
        terms += _terms(model, "negative", negative, -1.0, raw)
    if not terms:
        raise UsageError(f"{next(iter(added))} is empty. Give {_KINDS}.")
    return sum_of(terms, raw=raw)


def sum_of(terms: list[Term], *, raw: bool) -> Query:
    """Vectors alone are added as they are, as in gensim.

    Beside words they count at unit length like them, since a stored vector would drown those.
    """
    raw = raw or all(isinstance(term.found, _GivenVector) for term in terms)
    text = " ".join(map(_written, terms)).removeprefix("+ ")
    parts = np.array([term.weight * (term.found.vector if raw else term.unit) for term in terms])
    vector = parts.sum(axis=0, dtype=np.float64).astype(np.float32)
    if np.linalg.norm(vector) <= 1e-6 * np.abs(parts).max():
        raise WvtuiError(f"'{text}' comes to zero, which points nowhere and has no neighbours.")
    return Query(text, tuple(terms), vector)


def term_of(model: Model, name: str, given: Any, weight: float) -> Term:
    """One word, or one vector."""
    if isinstance(given, str):
        return Term(weight, find_word(model, str(given)))
    return Term(weight, _GivenVector("<vector>", "<vector>", None, _as_vector(name, given, model)))


def _terms(model: Model, name: str, given: Any, sign: float, raw: bool) -> list[Term]:
    if isinstance(given, str):
        parsed = parse_query(model, str(given), raw=raw)
        return [Term(sign * term.weight, term.found) for term in parsed.terms]
    if not is_collection(given) or isinstance(given, Loaded):
        raise WrongCall(f"{name} takes {_KINDS}; not {shown(given)}.")
    items = _items(given)
    if items and all(isinstance(item, Real) for item in items):
        return [term_of(model, name, items, sign)]
    terms = []
    for place, item in enumerate(items):
        label, weight = f"Item {place} of {name}", sign
        if isinstance(item, tuple) and len(item) == 2 and not isinstance(item[0], Real):
            item, weight = item[0], _as_weight(label, item[1], sign)
        terms.append(term_of(model, label, item, weight))
    return terms


def _items(given: Any) -> list[Any]:
    """The items of a torch tensor would be tensors, and no numbers."""
    return list(given.tolist() if hasattr(given, "detach") else given)


def _as_weight(name: str, given: Any, sign: float) -> float:
    if sign < 0:  # gensim would add it, and a reader would expect it to be subtracted
        raise UsageError(f"{name} has a weight. Put it in `positive`, with a weight below 0.")
    if not isinstance(given, Real) or not abs(float(given)) <= _LARGEST_WEIGHT:
        raise UsageError(f"{name} needs a number of at most a million as its weight: {given!r}.")
    return float(given)


def _as_vector(name: str, given: Any, model: Model) -> np.ndarray:
    numbers = _items(given) if is_collection(given) else [None]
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
    if not 1 / _FLOAT32_RANGE < np.abs(vector).max() < _FLOAT32_RANGE:
        raise UsageError(f"{name} is too long or too short for float32. Scale it to length 1.")
    return vector.astype(np.float32)


def _written(term: Term) -> str:
    sign = "-" if term.weight < 0 else "+"
    weight = "" if abs(term.weight) == 1 else f"{abs(term.weight):g} * "
    return f"{sign} {weight}{term.found.typed}"
