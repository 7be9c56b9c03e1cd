"""The compiled loops of the text reader. They see bytes and numbers, never Unicode."""

import numpy as np
from numba import int64

from wvtui.engine.corpus.stream import BREAK
from wvtui.engine.workspace.compiling import array, kernel, step

NEWLINE = -1
SKIPPED = 0
"""The provisional id of tokens that are counted, but left out of the stream."""

_SPACE, _LINE_FEED = 32, 10
_FNV_BASIS, _FNV_PRIME = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)


@step
def _is_blank(byte: int) -> bool:
    return byte <= _SPACE and (byte == _SPACE or 9 <= byte <= 13)


@step
def _holds(pool: np.ndarray, at: int, text: np.ndarray, begin: int, end: int) -> bool:
    for offset in range(end - begin):
        if pool[np.uint64(at + offset)] != text[np.uint64(begin + offset)]:
            return False
    return bool(pool[np.uint64(at + end - begin)] == _SPACE)


@kernel(
    array("uint8"),
    array("int32", writable=True),
    array("uint8", writable=True),
    array("int64", writable=True),
    int64,
    array("int32", writable=True),
)
def number_chunks(
    text: np.ndarray,
    slots: np.ndarray,
    pool: np.ndarray,
    starts: np.ndarray,
    known: int,
    found: np.ndarray,
) -> tuple[int, int]:
    """Split `text`, which ends in a blank, and write each chunk's number or NEWLINE to `found`.

    `slots` is an open hash table of chunk numbers. Chunk n lies in `pool` from `starts[n]`, with a
    space behind it. Returns the length of `found`, and the number of chunks now known.
    """
    mask = np.uint64(len(slots) - 1)
    count = at = 0
    while at < len(text):
        begin, code = at, _FNV_BASIS
        while not _is_blank(text[np.uint64(at)]):
            code = (code ^ text[np.uint64(at)]) * _FNV_PRIME
            at += 1
        if at > begin:
            slot = (code ^ (code >> np.uint64(32))) & mask
            while slots[slot] >= 0 and not _holds(pool, starts[slots[slot]], text, begin, at):
                slot = (slot + np.uint64(1)) & mask
            if slots[slot] < 0:
                slots[slot], place = known, starts[known]
                for offset in range(at - begin):
                    pool[place + offset] = text[begin + offset]
                pool[place + at - begin] = _SPACE
                known += 1
                starts[known] = place + at - begin + 1
            found[count] = slots[slot]
            count += 1
        if text[np.uint64(at)] == _LINE_FEED:
            found[count] = NEWLINE
            count += 1
        at += 1
    return count, known


@kernel(
    array("int32"),
    array("int64"),
    array("uint32"),
    array("int64", writable=True),
    array("uint32", writable=True),
    int64,
    int64,
    int64,
    int64,
)
def expand_chunks(
    chunks: np.ndarray,
    firsts: np.ndarray,
    tokens: np.ndarray,
    counts: np.ndarray,
    ids: np.ndarray,
    newlines_per_break: int,
    newlines: int,
    unit_length: int,
    allowed: int,
) -> tuple[int, int, int, int]:
    """Write the chunks' tokens to `ids` and count them, with a BREAK behind each unit.

    Chunk n stands for `tokens[firsts[n]:firsts[n + 1]]`. Returns the length of `ids` and, for the
    next call, the newlines just seen, the open unit's length and the tokens still allowed.
    """
    length = 0
    for chunk in chunks:
        if chunk == NEWLINE:
            newlines += 1
            if newlines >= newlines_per_break and unit_length:
                ids[length] = BREAK
                length, unit_length = length + 1, 0
            continue
        for place in range(firsts[chunk], firsts[chunk + 1]):
            if not allowed:
                return length, newlines, unit_length, allowed
            newlines = 0
            counts[tokens[place]] += 1
            if tokens[place] != SKIPPED:
                ids[length] = tokens[place]
                length, unit_length, allowed = length + 1, unit_length + 1, allowed - 1
    return length, newlines, unit_length, allowed
