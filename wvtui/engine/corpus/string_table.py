"""Numbers for strings of bytes, in the order in which they first appear."""

from typing import NamedTuple, Self

import numpy as np

from wvtui.engine.corpus.kernels import PADDING, add_strings, hash_strings, look_up_chunks


class Spans(NamedTuple):
    """Strings that lie in a text, which has PADDING bytes behind its end."""

    text: np.ndarray
    begins: np.ndarray
    ends: np.ndarray

    @classmethod
    def of_lines(cls, lines: bytes) -> Self:
        text = np.frombuffer(lines + b" " * PADDING, np.uint8)
        ends = np.flatnonzero(text == ord("\n"))
        return cls(text, np.append(0, ends + 1)[:-1], ends)

    def hashes(self) -> np.ndarray:
        hashes = np.empty(len(self.begins), np.uint64)
        hash_strings(_octets(self.text), self.begins, self.ends, hashes)
        return hashes


class Lookup(NamedTuple):
    numbers: np.ndarray
    """Of each chunk, and NEWLINE for the end of a line."""
    missing: Spans
    """The chunks that were not in the table."""
    places: np.ndarray
    """Where their numbers belong."""


class _Arrays(NamedTuple):
    slots: np.ndarray
    pool: np.ndarray
    starts: np.ndarray
    known: int


class StringTable:
    """One thread adds, while any others look up.

    A lookup takes the arrays and the count together, and trusts no entry beyond that count. Entries
    below it never change, so it needs no lock.
    """

    def __init__(self) -> None:
        self._arrays = _Arrays(
            np.zeros((1, 2), np.uint64), np.zeros(PADDING, np.uint8), np.zeros(1, np.int64), 0
        )

    def __len__(self) -> int:
        return self._arrays.known

    @property
    def size(self) -> int:
        """In bytes."""
        return int(self._arrays.starts[len(self)])

    def lines(self, first: int = 0) -> bytes:
        """The strings from this number on, with a newline behind each."""
        _, pool, starts, known = self._arrays
        return pool[starts[first] : starts[known]].tobytes()

    def look_up(self, text: np.ndarray) -> Lookup:
        """Split a text at its blanks. It ends in PADDING spaces."""
        most = int(np.count_nonzero(text <= ord(" ")))  # a blank ends a chunk, a line, or both
        numbers, missing = np.empty(2 * most, np.int32), np.empty((most, 3), np.int32)
        length, count = look_up_chunks(text, _octets(text), *self._arrays, numbers, missing)
        places, begins, ends = missing[:count].T.astype(np.int64, order="C")
        return Lookup(numbers[:length].copy(), Spans(text, begins, ends), places)

    def add(self, strings: Spans) -> np.ndarray:
        """Returns their numbers, whether they are new or not."""
        slots, pool, starts, known = self._arrays
        text, begins, ends = strings
        most = known + len(begins)
        pool = at_least(pool, self.size + len(text) + PADDING)
        starts = at_least(starts, most + 1)
        if len(slots) < 2 * most:
            # Adding the pool to itself fills the larger table, and keeps every number.
            slots, numbers = np.zeros((2 << most.bit_length(), 2), np.uint64), _numbers(known)
            old = (pool, _octets(pool), starts[:known], starts[1 : known + 1] - 1)
            add_strings(*old, slots, pool, starts, 0, numbers)
        numbers = _numbers(len(begins))
        known = add_strings(text, _octets(text), begins, ends, slots, pool, starts, known, numbers)
        self._arrays = _Arrays(slots, pool, starts, known)
        return numbers


def at_least(values: np.ndarray, length: int) -> np.ndarray:
    if len(values) >= length:
        return values
    larger = np.zeros(2 * length, values.dtype)
    larger[: len(values)] = values
    return larger


def _numbers(count: int) -> np.ndarray:
    return np.empty(count, np.int32)


def _octets(text: np.ndarray) -> np.ndarray:
    return np.ndarray(len(text) - 7, "<u8", text, strides=(1,))
