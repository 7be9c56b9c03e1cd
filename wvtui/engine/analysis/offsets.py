"""An analogy's two offsets: from A to B, and from C to the answer. Are they parallel?"""

from dataclasses import dataclass

import numpy as np

from wvtui.engine.analysis.projection import Projection, project
from wvtui.engine.search.query import Query
from wvtui.engine.vectors.model import Model

_ROUNDING = 1e-6


@dataclass(frozen=True)
class Offsets:
    cosine: float | None
    """In all dimensions, between words at unit length. None where an offset is zero."""
    projection: Projection
    """A, B, C and the answer. It flatters: a plane through four points shows most of them."""


def analogy_offsets(model: Model, query: Query, answer_row: int) -> Offsets | None:
    """None unless the query has the form `B - A + C`, in whichever order."""
    added = [term for term in query.terms if term.weight == 1]
    taken = [term for term in query.terms if term.weight == -1]
    if (len(added), len(taken), len(query.terms)) != (2, 1, 3):
        return None
    terms = [*taken, *added]
    units = np.vstack([*(term.unit for term in terms), model.unit_vectors([answer_row])])
    first, second = units[1] - units[0], units[3] - units[2]
    lengths = float(np.linalg.norm(first)), float(np.linalg.norm(second))
    cosine = None
    if min(lengths) > _ROUNDING:
        cosine = float(np.clip(first @ second / (lengths[0] * lengths[1]), -1, 1))
    words = [*(term.found.word for term in terms), model.words[answer_row]]
    return Offsets(cosine, project(words, units))
