"""A vocabulary as one text with a word on each line. Millions of Python strings would be slow."""

from collections.abc import Iterable
from functools import partial
from itertools import pairwise
from typing import Self

import numpy as np

from wvtui.engine.jobs.workers import Workers
from wvtui.engine.storage.vocabulary import WordTable, fold, from_bytes, to_bytes

_BLOCK = 1 << 16
_KEY_BYTES = 7
_MASKS = np.array([2**64 - 2 ** (64 - 8 * min(n, _KEY_BYTES)) for n in range(9)], np.uint64)


class WordLines:
    def __init__(self, lines: bytes) -> None:
        self._lines, self.data = lines, np.frombuffer(lines, np.uint8)
        self.ends = np.flatnonzero(self.data == ord("\n"))
        self.begins = np.append(0, self.ends + 1)[:-1]

    @classmethod
    def of(cls, words: Iterable[str]) -> Self:
        return cls(to_bytes("\n".join([*words, ""])))

    def rows_at(self, is_marked: np.ndarray) -> np.ndarray:
        """The words that hold one of the marked bytes."""
        rows = np.searchsorted(self.ends, np.flatnonzero(is_marked))
        distinct: np.ndarray = rows[np.diff(rows, prepend=-1) > 0]
        return distinct

    def characters(self, counts: np.ndarray) -> int:
        """In a text that has each word so many times."""
        continued = np.searchsorted(self.ends, np.flatnonzero(self.data & 0xC0 == 0x80))
        return int((self.ends - self.begins) @ counts - counts[continued].sum())

    def words(self, rows: np.ndarray) -> list[str]:
        return from_bytes(self._chosen(rows).tobytes()).split("\n")[:-1]

    def table(self, rows: np.ndarray, workers: Workers) -> WordTable:
        """What `WordTable.of` gives for these words, made by all workers."""
        blocks = np.array_split(rows, len(rows) // _BLOCK + 1)
        data, folded, keys = zip(*workers.map(self._spellings, blocks), strict=True)
        lengths, joined = (self.ends - self.begins)[rows], np.concatenate(data)
        offsets = np.append(0, lengths.cumsum())
        order = _sorted_rows(WordLines(b"".join(folded)), np.concatenate(keys), workers)
        kind = np.uint32 if len(joined) < 2**32 else np.uint64
        return WordTable(joined, offsets.astype(kind), order.astype(np.uint32))

    def keys(self, rows: np.ndarray, depth: int, octets: np.ndarray) -> np.ndarray:
        """Numbers that sort as the words do from byte `depth` on: seven bytes, and a length."""
        places = self.begins[rows] + depth
        lengths = np.minimum(self.ends[rows] - places, _KEY_BYTES + 1)
        keys: np.ndarray = octets[places] & _MASKS[lengths] | lengths.astype(np.uint64)
        return keys

    def octets(self) -> np.ndarray:
        """The eight bytes from each place on."""
        return np.ndarray(len(self._lines) + 1, ">u8", self._lines + bytes(8), strides=(1,))

    def _chosen(self, rows: np.ndarray) -> np.ndarray:
        begins = self.begins[rows]
        lengths = self.ends[rows] + 1 - begins
        places = np.repeat(begins - (lengths.cumsum() - lengths), lengths)
        chosen: np.ndarray = self.data[places + np.arange(len(places))]
        return chosen

    def _spellings(self, rows: np.ndarray) -> tuple[np.ndarray, bytes, np.ndarray]:
        """The words' bytes, their folded lines, and the first keys of those."""
        lines = self._chosen(rows)
        folded = WordLines(lines.tobytes().lower())
        if len(foreign := folded.rows_at(lines > 127)):
            folded = _with_folded(folded, foreign, self._chosen(rows[foreign]).tobytes())
        keys = folded.keys(np.arange(len(rows)), 0, folded.octets())
        return lines[lines != ord("\n")], folded.data.tobytes(), keys


def _with_folded(words: WordLines, rows: np.ndarray, lines: bytes) -> WordLines:
    """The words, with these rows replaced by the folded lines. UTF-8 keeps the strings' order."""
    both = WordLines(words._lines + fold(from_bytes(lines)).encode(errors="surrogatepass"))
    order = np.arange(len(words.ends))
    order[rows] = len(order) + np.arange(len(rows))
    return WordLines(both._chosen(order).tobytes())


def _sorted_rows(words: WordLines, keys: np.ndarray, workers: Workers) -> np.ndarray:
    """Stable. Each task takes the words whose first key lies in one range."""
    parts = min(len(keys) // _BLOCK + 1, 4 * workers.count)
    sample = np.sort(keys[:: len(keys) // 4096 + 1])
    limits = [0, *(int(sample[len(sample) * n // parts]) for n in range(1, parts)), 2**64 - 1]
    task = partial(_sorted_range, words, words.octets(), keys)
    return np.concatenate(list(workers.map(task, pairwise(limits))))


def _sorted_range(
    words: WordLines, octets: np.ndarray, first_keys: np.ndarray, limits: tuple[int, int]
) -> np.ndarray:
    rows = np.flatnonzero((first_keys >= limits[0]) & (first_keys < limits[1]))
    keys, tied = first_keys[rows], np.arange(len(rows))
    groups, depth = np.zeros(len(rows), np.int64), 0
    while len(tied):
        order = np.lexsort((keys, groups))
        rows[tied], keys = rows[tied[order]], keys[order]
        is_same = (keys[1:] == keys[:-1]) & (groups[1:] == groups[:-1])
        is_same &= keys[1:] & np.uint64(0xFF) > _KEY_BYTES  # else both words have ended
        follows, leads = np.append(False, is_same), np.append(is_same, False)
        tied, groups = tied[follows | leads], (~follows).cumsum()[follows | leads]
        keys = words.keys(rows[tied], depth := depth + _KEY_BYTES, octets)
    return rows
