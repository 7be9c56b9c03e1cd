"""Joins known phrases in a stream of ids."""

from collections.abc import Iterator

import numpy as np

from wvtui.engine.corpus.pairs import pair_keys
from wvtui.engine.corpus.phrases import NO_PHRASE, PhraseTable, places_to_join

BLOCK = 1 << 17

_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Joiner:
    """Applies one pass's phrases. It adds them to `words`, which gives each word's id."""

    def __init__(self, table: PhraseTable, words: dict[str, int]) -> None:
        pairs = [pair.split(" ") for pair in table.phrases.between(0, len(table.phrases))]
        rows = [row for row, (left, right) in enumerate(pairs) if left in words and right in words]
        parts = np.array([[words[part] for part in pairs[row]] for row in rows], np.uint32)
        keys = pair_keys(*parts.reshape(-1, 2).T)
        joined = [words.setdefault("_".join(pairs[row]), len(words)) for row in rows]
        order = np.argsort(keys)
        self._keys, self._scores = keys[order], table.scores[rows][order]
        self._joined = np.array(joined, np.uint32)[order]
        # A sparse hash filter spares nearly all other pairs the binary search.
        self._bits = len(keys).bit_length() + 5
        self._filter = np.zeros(1 << self._bits, bool)
        self._filter[self._slots(keys)] = True

    def blocks(self, ids: np.ndarray) -> Iterator[np.ndarray]:
        """The ids with each phrase in the place of its two parts."""
        start = 0
        while start < len(ids):
            length = min(BLOCK, len(ids) - start)
            window = np.array(ids[start : start + length + 2])
            keys = pair_keys(window[:-1], window[1:])
            found, rows = self._find(keys)
            scores = np.full(length + 1, NO_PHRASE)
            scores[found] = self._scores[rows]
            places = places_to_join(scores)
            window[places] = self._joined[rows[np.searchsorted(found, places)]]
            length += length - 1 in places[-1:]  # the last phrase may reach into the next block
            yield np.delete(window[:length], places + 1)
            start += length

    def _find(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The places of the keys that are phrases, and their rows."""
        places = np.flatnonzero(self._filter.take(self._slots(keys)))
        rows = np.searchsorted(self._keys, keys[places]).clip(max=len(self._keys) - 1)
        hits = self._keys[rows] == keys[places]
        return places[hits], rows[hits]

    def _slots(self, keys: np.ndarray) -> np.ndarray:
        return np.asarray((keys * _MIXER >> np.uint64(64 - self._bits)).view(np.int64))
