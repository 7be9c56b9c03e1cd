"""Character n-grams as fastText hashes them (Bojanowski et al. 2017)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from wvtui.engine.storage.vocabulary import to_bytes

END_OF_SENTENCE = "</s>"
"""fastText gives this token no n-grams."""

PROJECTION = "subword-projection"

_FNV_BASIS, _FNV_PRIME = np.uint32(2166136261), np.uint32(16777619)


@dataclass(frozen=True)
class Ngrams:
    min_n: int
    max_n: int
    buckets: int

    def of(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The buckets of all the words' n-grams, and where each word's begin and end among them."""
        hashes, offsets = ngram_hashes(words, self.min_n, self.max_n)
        return hashes % np.uint32(self.buckets), offsets


def ngram_hashes(words: Sequence[str], min_n: int, max_n: int) -> tuple[np.ndarray, np.ndarray]:
    """FNV-1a of every n characters of `<word>`, by start and then by length; and the offsets."""
    marked = [b"" if word == END_OF_SENTENCE else b"<%b>" % to_bytes(word) for word in words]
    text = np.frombuffer(b"".join(marked), np.int8)  # signed, as fastText's `char` is
    starts = np.flatnonzero(text.view(np.uint8) & 0xC0 != 0x80)
    widths = np.diff(starts, append=len(text))
    bounds = np.searchsorted(starts, np.cumsum([0, *map(len, marked)]))
    lengths = np.diff(bounds)
    left = np.repeat(bounds[1:], lengths) - np.arange(len(starts))

    longest = min(max_n, int(lengths.max(initial=0)))
    hashes = np.empty((len(starts), longest), np.uint32)
    running = np.full(len(starts), _FNV_BASIS)
    for n in range(longest):  # every start takes in its next character, byte by byte
        growing, byte = np.flatnonzero(left > n), 0
        while len(growing):
            taken = text[starts[growing + n] + byte].astype(np.uint32)
            running[growing] = (running[growing] ^ taken) * _FNV_PRIME
            byte += 1
            growing = growing[widths[growing + n] > byte]
        hashes[:, n] = running

    sizes = np.arange(1, longest + 1)
    wanted = (sizes >= min_n) & (sizes <= left[:, None])
    wanted[(left == 1) | (left == np.repeat(lengths, lengths)), :1] = False  # a lone < or >
    return hashes[wanted], np.concatenate(([0], np.cumsum(wanted.sum(axis=1))))[bounds]


@dataclass(frozen=True, eq=False)
class Subwords:
    """A known word's vector is the mean of its own row and these; an unknown word's, of these."""

    ngrams: Ngrams
    table: np.ndarray
    stored: np.ndarray | None = None
    """Each row's bucket, ascending, where the table leaves buckets out. Those count as zeros."""
    check: Callable[[np.ndarray], None] = lambda rows: None
    """Raises an error if these rows of the table are damaged."""
    projection: np.ndarray | None = None
    """Takes the table's rows into the words' space, if they were trained in another."""

    def rows(self, buckets: np.ndarray) -> np.ndarray:
        rows = self._trained_rows(buckets)
        return rows if self.projection is None else rows @ self.projection

    def _trained_rows(self, buckets: np.ndarray) -> np.ndarray:
        if self.stored is None:
            self.check(buckets)
            return self.table[buckets].astype(np.float32, copy=False)
        rows = np.zeros((len(buckets), self.table.shape[1]), np.float32)
        places = np.searchsorted(self.stored, buckets)
        present = np.searchsorted(self.stored, buckets, side="right") > places
        self.check(places[present])
        rows[present] = self.table[places[present]]
        return rows

    def sums(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """For each word, the sum of its n-grams' rows, and their number."""
        buckets, offsets = self.ngrams.of(words)
        counts = np.diff(offsets)
        sums = np.zeros((len(words), self.table.shape[1]), np.float32)
        for place in range(counts.max(initial=0)):
            longer = np.flatnonzero(counts > place)
            sums[longer] += self._trained_rows(buckets[offsets[longer] + place])
        if self.projection is not None:
            sums = sums @ self.projection
        return sums, counts.astype(np.float32)

    def composed(self, words: Sequence[str], own_rows: np.ndarray) -> np.ndarray:
        sums, counts = self.sums(words)
        composed: np.ndarray = (own_rows + sums) / (counts[:, None] + 1)
        return composed

    def own_rows(self, words: Sequence[str], composed: np.ndarray) -> np.ndarray:
        sums, counts = self.sums(words)
        own_rows: np.ndarray = composed * (counts[:, None] + 1) - sums
        return own_rows
