"""Sorts a stream's n-grams, one length after the other, into the layout of `counts`."""

from pathlib import Path

import numpy as np

from wvtui.engine.corpus.ngrams.counts import CONTINUATIONS, OCCURRENCES
from wvtui.engine.corpus.pairs import first_of, pair_keys, second_of
from wvtui.engine.corpus.stream import BREAK
from wvtui.engine.workspace.arrays import ArrayWriter, save_array

BLOCK = 1 << 18


class NgramCounter:
    """Holds the n-gram that ends at each token, sorted: where it starts, and its number."""

    def __init__(self, ids: np.ndarray, words: int) -> None:
        self._boundary = self._distinct = words + 1
        self._symbols = np.full(len(ids) + 1, self._boundary, np.uint32)
        np.minimum(ids, words, out=self._symbols[1:], where=ids != BREAK)
        self._starts = np.arange(2, len(ids) + 2, dtype=np.uint32)  # of the empty n-grams
        self._numbers = np.zeros(len(ids), np.uint32)

    def write_level(self, folder: Path, length: int) -> None:
        keys = self._lengthen(stop_at_boundary=length > 2)
        if length == 1:
            self._write_unigrams(folder, keys)
            return
        continuations = np.zeros(self._distinct + 1, np.uint32)
        with (
            ArrayWriter(folder / f"keys-{length}.npy", np.uint64) as distinct,
            ArrayWriter(folder / f"{OCCURRENCES}-{length}.npy", np.uint32) as occurrences,
        ):
            for part in blocks(len(keys)):
                is_new = np.diff(keys[part], prepend=keys[part.start - 1]) != 0
                is_new[0] |= not part.start
                self._numbers[part] = np.cumsum(is_new) + (distinct.rows - 1)
                firsts = part.start + np.flatnonzero(is_new)
                distinct.append(keys[firsts])
                occurrences.append(firsts)
                np.add.at(continuations[1:], second_of(keys[firsts]), np.uint32(1))
            occurrences.append(np.array([len(keys)]))
        self._distinct = distinct.rows
        np.cumsum(continuations, dtype=np.uint32, out=continuations)
        save_array(folder / f"{CONTINUATIONS}-{length - 1}.npy", continuations)

    def _write_unigrams(self, folder: Path, keys: np.ndarray) -> None:
        """Every symbol has a number, even the unknown word of a corpus that has none."""
        self._distinct = self._boundary + 1
        symbols = np.arange(self._distinct + 1)
        bounds = pair_keys(symbols, np.zeros_like(symbols))
        save_array(folder / "keys-1.npy", bounds[:-1])
        save_array(folder / f"{OCCURRENCES}-1.npy", keys.searchsorted(bounds).astype(np.uint32))
        for part in blocks(len(keys)):
            self._numbers[part] = first_of(keys[part])

    def _lengthen(self, *, stop_at_boundary: bool) -> np.ndarray:
        """Put one more symbol in front of each n-gram, and return the sorted keys.

        The rests are in order already, so sorting by (symbol, place) needs no slow argsort.
        """
        keys = np.empty(len(self._starts), np.uint64)
        for part in blocks(len(keys)):
            starts = self._starts[part]
            starts -= self._symbols.take(starts) != self._boundary if stop_at_boundary else True
            keys[part] = pair_keys(self._symbols.take(starts), np.arange(part.start, part.stop))
        keys.sort()
        moved = np.empty_like(self._starts)
        for part in blocks(len(keys)):
            places = second_of(keys[part])
            moved[part] = self._starts.take(places)
            keys[part] = pair_keys(first_of(keys[part]), self._numbers.take(places))
        self._starts = moved
        return keys


def blocks(length: int) -> list[slice]:
    return [slice(start, min(start + BLOCK, length)) for start in range(0, length, BLOCK)]
