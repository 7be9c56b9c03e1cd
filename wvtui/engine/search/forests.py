"""Two Annoy forests that answer as one: of a model's first third, and of its rarer words.

Annoy searches on one core. Split so, two cores find as many true neighbours from as many
candidates; split into odd and even rows, they would need a quarter more.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np

FILES = ("frequent.ann", "rare.ann")


@dataclass(frozen=True)
class Forest:
    file: str
    rows: range
    annoy: Any

    def nearest(self, unit: list[float], count: int, search_k: int) -> list[tuple[float, int]]:
        items, distances = self.annoy.get_nns_by_vector(unit, count, search_k, True)
        return [(far, self.rows[item]) for far, item in zip(distances, items, strict=True)]


class Forests:
    def __init__(self, words: int, dim: int) -> None:
        # Compiled for one CPU, so `runs.indexing` tries it in a child first.
        from annoy import AnnoyIndex

        cut = max(1, words // 3)
        # Unit vectors are in the same order by either metric, and this one is quicker than angular.
        self.parts = [
            Forest(file, rows, AnnoyIndex(dim, "euclidean"))
            for file, rows in zip(FILES, (range(cut), range(cut, words)), strict=True)
            if rows
        ]
        self._thread = ThreadPoolExecutor(1, "index")

    def nearest(self, unit: np.ndarray, count: int, search_k: int) -> list[int]:
        """The nearest rows among `search_k` candidates. There may be fewer than `count`."""
        first, *others = self.parts
        asked = (unit.tolist(), count, max(1, search_k // len(self.parts)))
        pending = [self._thread.submit(forest.nearest, *asked) for forest in others]
        found = first.nearest(*asked) + [pair for rest in pending for pair in rest.result()]
        return [row for _, row in sorted(found)[:count]]
