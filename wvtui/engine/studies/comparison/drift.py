"""How far words lie apart in two aligned models, and how far is usual at each frequency.

Even two seeds on one corpus differ, and by an amount that depends on a word's frequency. So a
word is judged against its peers, the shared words that are about as frequent.
"""

from dataclasses import dataclass

import numpy as np

from wvtui.engine.vectors.procrustes import Alignment
from wvtui.engine.vectors.shared_words import rarities

STANDS_OUT = 4.0
"""An excess that normal scatter gives to one word in 30,000."""

_BANDS = 40
_FEWEST_PEERS, _MOST_PEERS = 200, 1000
_LEAST_SPREAD = 0.02
"""Where the models all but agree, a trifle must not count as many spreads."""


@dataclass(frozen=True)
class Shift:
    distance: float
    """The cosine distance after alignment."""
    usual: float | None = None
    """The peers' median. A sum, or a word made from subwords, has no peers."""
    excess: float | None = None
    """By how many of the peers' spreads the distance is above that."""

    @property
    def stands_out(self) -> bool:
        return self.excess is not None and self.excess >= STANDS_OUT


class Drift:
    def __init__(self, alignment: Alignment) -> None:
        self.alignment = alignment
        bands = _bands(alignment.rows.shape[1])
        self._rarities = [np.median(self._log_rarities(alignment.rows[:, band])) for band in bands]
        # One standard deviation lies between these two, and shifted words hardly move either.
        middle, upper = np.transpose(
            [np.percentile(alignment.distances(band), [50, 84.1]) for band in bands]
        )
        self._usual, self._spread = middle, np.maximum(upper - middle, _LEAST_SPREAD)

    def judge(self, distances: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The usual distance and the excess of words, given their rows in both models."""
        rarity = self._log_rarities(rows)
        usual = np.interp(rarity, self._rarities, self._usual)
        return usual, (distances - usual) / np.interp(rarity, self._rarities, self._spread)

    def _log_rarities(self, rows: np.ndarray) -> np.ndarray:
        logs: np.ndarray = np.log(rarities((self.alignment.source, self.alignment.target), rows))
        return logs


def _bands(words: int) -> list[np.ndarray]:
    """Runs of places in the order of frequency, each a like factor rarer than the one before."""
    starts = np.geomspace(_FEWEST_PEERS, max(words, _FEWEST_PEERS), _BANDS) - _FEWEST_PEERS
    return [
        np.arange(start, min(start + np.clip(start // 2, _FEWEST_PEERS, _MOST_PEERS), words))
        for start in np.unique(starts.astype(int))
    ]
