"""How many true neighbours an index finds, and how wide it must search to find enough."""

import math

import numpy as np

from wvtui.engine.search.forests import Forests
from wvtui.engine.search.index import TUNED_K, WANTED_RECALL
from wvtui.engine.vectors.model import Model
from wvtui.engine.workspace.progress import Progress

_NARROWEST = 500
_BLOCK_ROWS = 4096
_FIRST_LOOK = 40


class Trial:
    """Words to search for, each with the cosine that its true neighbours reach."""

    def __init__(self, model: Model, rows: np.ndarray, progress: Progress) -> None:
        self._model, self._rows, self._progress = model, rows, progress
        self._units = model.unit_vectors(rows)
        best = np.full((len(rows), TUNED_K + 1), -np.inf, np.float32)  # the word itself is one
        for start in range(0, len(model), _BLOCK_ROWS):
            progress("finding true neighbours", start / len(model))
            cosines = self._units @ model.unit_vectors(slice(start, start + _BLOCK_ROWS)).T
            beaten = np.flatnonzero(cosines.max(axis=1) > best[:, 0])
            merged = np.hstack([best[beaten], cosines[beaten]])
            best[beaten] = np.partition(merged, -TUNED_K - 1)[:, -TUNED_K - 1 :]
        # Going by cosine, not by row, lets one of two equal vectors stand for the other.
        self._floors = best[:, 0] - 1e-5

    def recalls(self, forests: Forests, search_k: int, part: slice) -> np.ndarray:
        wanted, shares = min(TUNED_K, len(self._model) - 1), []
        for row, unit, floor in zip(
            self._rows[part], self._units[part], self._floors[part], strict=True
        ):
            self._progress("measuring recall", None)
            found = forests.nearest(unit, TUNED_K + 1, search_k)
            others = [other for other in found if other != row][:TUNED_K]
            hits = np.sum(self._model.unit_vectors(others) @ unit >= floor)
            shares.append(hits / wanted if wanted else 1.0)
        return np.array(shares)

    def narrowest_search(self, forests: Forests, widest: int, part: slice) -> int:
        """The smallest `search_k`, to within a tenth, that reaches the wanted recall."""
        low, high = _NARROWEST / 2, float(_NARROWEST)
        while not self._suffices(forests, int(high), part):
            if high >= widest:
                return int(high)
            low, high = high, min(2 * high, widest)
        while high / low > 1.1:
            middle = math.sqrt(low * high)
            low, high = (
                (low, middle) if self._suffices(forests, int(middle), part) else (middle, high)
            )
        return int(high)

    def _suffices(self, forests: Forests, search_k: int, part: slice) -> bool:
        first = self.recalls(forests, search_k, slice(min(_FIRST_LOOK, part.stop)))
        if first.mean() < WANTED_RECALL - 0.1:
            return False
        shares = self.recalls(forests, search_k, part)
        # Three standard errors above the target, so that other words reach it too.
        return bool(shares.mean() - 3 * shares.std() / math.sqrt(len(shares)) >= WANTED_RECALL)
