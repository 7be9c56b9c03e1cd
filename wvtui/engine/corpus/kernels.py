"""The compiled loops of the text reader. They see bytes and numbers, never Unicode."""

import numpy as np
from numba import int64, types, uint64

from wvtui.engine.common.jit import array, kernel, step
from wvtui.engine.corpus.stream import BREAK

NEWLINE = -1
SKIPPED = 0
"""The provisional id of tokens that are counted, but left out of the stream."""

PADDING = 24
"""Bytes behind a text's end that may be read, and never matter."""

_SPACE, _LINE_FEED = 32, 10
_IS_BLANK = np.array([byte in b" \n\t" for byte in range(256)])
_INLINE = 12
_U = np.uint64
_SPACES, _LOW_HALF = _U(0x2020202020202020), _U(0xFFFFFFFF)
_MIXERS = _U(0x9E3779B97F4A7C15), _U(0xBF58476D1CE4E5B9)
_MASKS = np.array([(1 << 8 * length) - 1 for length in range(9)], np.uint64)


@step
def _find_blanks(text: np.ndarray, blanks: np.ndarray) -> int:
    """Rarer blanks than these three stay in a chunk, and are left to the tokeniser."""
    count = 0
    for at in range(len(text)):
        blanks[_U(count)] = at
        count += _IS_BLANK[text[at]]  # no branch to mispredict
    return count


@step
def _eight_bytes(octets: np.ndarray, at: int, end: int) -> np.uint64:
    """The text from `at` as one number, filled up with spaces from `end` on."""
    mask = _MASKS[_U(min(max(end - at, 0), 8))]
    return _U(octets[_U(at)] & mask | _SPACES & ~mask)


@step
def _holds(pool: np.ndarray, at: int, text: np.ndarray, begin: int, end: int) -> bool:
    for offset in range(_INLINE, end - begin):
        if pool[_U(at + offset)] != text[_U(begin + offset)]:
            return False
    return bool(pool[_U(at + end - begin)] == _SPACE)


@kernel(
    array("uint8"),
    types.Array(uint64, 1, "A", readonly=True, aligned=False),
    array("uint32", writable=True),
    array("uint64", 2, writable=True),
    array("uint8", writable=True),
    array("int64", writable=True),
    int64,
    array("int32", writable=True),
)
def number_chunks(
    text: np.ndarray,
    octets: np.ndarray,
    blanks: np.ndarray,
    slots: np.ndarray,
    pool: np.ndarray,
    starts: np.ndarray,
    known: int,
    found: np.ndarray,
) -> tuple[int, int]:
    """Split the text, and write each chunk's number to `found`, and NEWLINE for a line's end.

    `octets` holds the eight bytes from each place on, and `blanks` is room to work in. Chunk n lies
    in `pool` from `starts[n]`, with a space behind it. `slots` is an open hash table whose rows
    hold a chunk's first twelve bytes and its number plus one, so that nearly every lookup reads
    memory only once. Returns the length of `found`, and the number of chunks now known.
    """
    mask, count, begin = _U(len(slots) - 1), 0, 0
    for blank in range(_find_blanks(text, blanks)):
        end = int64(blanks[blank])
        if end > begin:
            head, more = _eight_bytes(octets, begin, end), _eight_bytes(octets, begin + 8, end)
            code = head * _MIXERS[0] ^ more * _MIXERS[1]
            for at in range(begin + 16, end, 8):
                code = (code >> _U(29) ^ code ^ _eight_bytes(octets, at, end)) * _MIXERS[1]
            slot, more = (code >> _U(32) ^ code) * _MIXERS[0] >> _U(32) & mask, more << _U(32)
            while True:
                entry = slots[slot, 1]
                number = int64(entry & _LOW_HALF) - 1
                begins_alike = slots[slot, 0] == head and entry & ~_LOW_HALF == more
                if number < 0 or (begins_alike and end - begin < _INLINE):
                    break
                if begins_alike and _holds(pool, starts[number], text, begin, end):
                    break
                slot = (slot + _U(1)) & mask
            if number < 0:
                number, place, known = known, starts[known], known + 1
                slots[slot, 0], slots[slot, 1] = head, more | _U(known)
                for offset in range(end - begin):
                    pool[place + offset] = text[begin + offset]
                pool[place + end - begin] = _SPACE
                starts[known] = place + end - begin + 1
            found[_U(count)] = number
            count += 1
        found[_U(count)] = NEWLINE
        count += text[_U(end)] == _LINE_FEED
        begin = end + 1
    return count, known


@kernel(
    array("int32"),
    array("uint32"),
    array("int64"),
    array("uint32"),
    array("int64", writable=True),
    array("uint32", writable=True),
    array("uint8", writable=True),
    int64,
    int64,
    int64,
    int64,
)
def expand_chunks(
    chunks: np.ndarray,
    lone: np.ndarray,
    firsts: np.ndarray,
    tokens: np.ndarray,
    counts: np.ndarray,
    ids: np.ndarray,
    breaks: np.ndarray,
    newlines_per_break: int,
    newlines: int,
    unit_length: int,
    allowed: int,
) -> tuple[int, int, int, int, int]:
    """Write the chunks' tokens to `ids` and count them, with a BREAK behind each unit.

    Chunk n stands for `tokens[firsts[n]:firsts[n + 1]]`. If that is one token, as it mostly is,
    `lone[n]` has it too, and else SKIPPED. `breaks` tells for each newline whether it ended a
    unit. Returns the lengths of `ids` and `breaks` and, for the next call, the newlines just seen,
    the open unit's length and the tokens still allowed.
    """
    length = lines = 0
    for chunk in chunks:
        if chunk == NEWLINE:
            breaks[lines], lines, newlines = 0, lines + 1, newlines + 1
            if newlines >= newlines_per_break and unit_length:
                ids[length], breaks[lines - 1] = BREAK, 1
                length, unit_length = length + 1, 0
            continue
        token = lone[_U(chunk)]
        if allowed and token != SKIPPED:
            counts[token] += 1
            ids[_U(length)], newlines = token, 0
            length, unit_length, allowed = length + 1, unit_length + 1, allowed - 1
            continue
        place, last = firsts[_U(chunk)], firsts[_U(chunk + 1)]
        while place < last:
            if not allowed:
                return length, lines, newlines, unit_length, allowed
            token, place, newlines = tokens[_U(place)], place + 1, 0
            counts[token] += 1
            if token != SKIPPED:
                ids[_U(length)] = token
                length, unit_length, allowed = length + 1, unit_length + 1, allowed - 1
    return length, lines, newlines, unit_length, allowed
