"""Two measures of neighbour lists, which see what similarity benchmarks miss.

A partner is the other word of a pair in the quarter of a benchmark that people rated highest.
"""

from collections.abc import Sequence

import numpy as np

from wvtui.engine.evaluation.items import Benchmark, Pairs
from wvtui.engine.search.exact import nearest
from wvtui.engine.search.floor import MinCount
from wvtui.engine.search.lookup import find_row
from wvtui.engine.search.query import parse_query
from wvtui.engine.vectors.model import Model

RARE = 20
"""A word is rare if it occurs less often."""


def partners_in(model: Model, benchmarks: Sequence[Benchmark]) -> list[tuple[int, int]]:
    """Pairs of rows, in both directions."""
    found = set()
    for pairs in (one.pairs for one in benchmarks if isinstance(one, Pairs)):
        for pair in sorted(pairs, key=lambda pair: -pair.rating)[: len(pairs) // 4]:
            first, second = find_row(model, pair.first), find_row(model, pair.second)
            if first is not None and second is not None and first != second:
                found |= {(first, second), (second, first)}
    return sorted(found)


def neighbour_scores(
    model: Model, partners: list[tuple[int, int]], floor: MinCount = None
) -> tuple[float, float]:
    """How often the partner is among the ten nearest, and the share of those that is rare."""
    lists = {
        row: nearest(model, parse_query(model, model.words[row]), min_count=floor).neighbours
        for row in dict(partners)
    }
    found = [any(n.row == partner for n in lists[row]) for row, partner in partners]
    rare = [n.count < RARE for row, _ in partners for n in lists[row]]
    return float(np.mean(found)), float(np.mean(rare))
