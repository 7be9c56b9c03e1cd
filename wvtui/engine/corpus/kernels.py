"""The compiled loops of the text reader. They see bytes and numbers, never Unicode."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import int64, types, uint64
from numba.extending import intrinsic

from wvtui.engine.common.jit import array, kernel, step
from wvtui.engine.corpus.stream import BREAK

NEWLINE = -1
SKIPPED = 0
"""The provisional id of tokens that are counted, but left out of the stream."""

PADDING = 80
"""Bytes behind a text's end that may be read, and never matter."""

_SPACE, _LINE_FEED, _TAB = b" \n\t"
_INLINE = 12
_WINDOW, _FETCHED_TOGETHER = 1024, 64
_U = np.uint64
_LINE_FEEDS, _LOW_HALF = _U(0x0A0A0A0A0A0A0A0A), _U(0xFFFFFFFF)
_SLOT_BYTES = _U(16)
_MIXERS = _U(0x9E3779B97F4A7C15), _U(0xBF58476D1CE4E5B9)
_MASKS = np.array([(1 << 8 * length) - 1 for length in range(9)], np.uint64)

_OCTETS = types.Array(uint64, 1, "A", readonly=True, aligned=False)
"""The eight bytes from each place of a text on."""


@intrinsic
def _trailing_zeros(_: Any, bits: Any) -> Any:
    return int64(bits), lambda _, builder, __, given: builder.cttz(given[0], ir.IntType(1)(0))


@intrinsic
def _prefetch(_: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, given: Any) -> Any:
        pointer, number = builder.inttoptr(given[0], ir.IntType(8).as_pointer()), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, number, number, number])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        builder.call(function, [pointer, number(0), number(3), number(1)])  # to read, and keep
        return context.get_dummy_value()

    return types.none(address), generate


@step
def _blank_bits(text: np.ndarray, first: int) -> np.uint64:
    """A bit for each of 64 bytes. Rarer blanks than these three are left to the tokeniser."""
    bits = _U(0)
    for offset in range(64):
        byte = text[_U(first + offset)]
        bits |= _U((byte == _SPACE) | (byte == _LINE_FEED) | (byte == _TAB)) << _U(offset)
    return bits


@step
def _eight_bytes(octets: np.ndarray, at: int, end: int) -> np.uint64:
    """The text from `at` as one number, filled up with newlines from `end` on."""
    mask = _MASKS[_U(min(max(end - at, 0), 8))]
    return _U(octets[_U(at)] & mask | _LINE_FEEDS & ~mask)


@step
def _hash(octets: np.ndarray, begin: int, end: int) -> tuple[Any, Any, Any]:
    """A string's hash, its first eight bytes, and the next eight."""
    head, more = _eight_bytes(octets, begin, end), _eight_bytes(octets, begin + 8, end)
    code = head * _MIXERS[0] ^ more * _MIXERS[1]
    for at in range(begin + 16, end, 8):
        code = (code >> _U(29) ^ code ^ _eight_bytes(octets, at, end)) * _MIXERS[1]
    return code, head, more


@step
def _key(octets: np.ndarray, begin: int, end: int, size: int) -> tuple[Any, Any, Any]:
    """A string's first slot in a table of this size, its first eight bytes, and the next four."""
    code, head, more = _hash(octets, begin, end)
    return (code >> _U(32) ^ code) * _MIXERS[0] >> _U(32) & _U(size - 1), head, more << _U(32)


@step
def _holds(pool: np.ndarray, at: int, text: np.ndarray, begin: int, end: int) -> bool:
    for offset in range(_INLINE, end - begin):
        if pool[_U(at + offset)] != text[_U(begin + offset)]:
            return False
    return bool(pool[_U(at + end - begin)] == _LINE_FEED)


@step
def _find(
    text: np.ndarray,
    begin: int,
    end: int,
    key: tuple[Any, Any, Any],
    slots: np.ndarray,
    pool: np.ndarray,
    starts: np.ndarray,
    known: int,
) -> tuple[int, Any]:
    """A string's number and slot or, if it is not among those known, -1 and the slot for it.

    String n lies in `pool` from `starts[n]`, with a newline behind it. `slots` is an open hash
    table whose rows hold a string's first twelve bytes and its number plus one, so that nearly
    every lookup reads memory only once.
    """
    slot, head, more = key
    while True:
        entry = slots[slot, 1]
        number = int64(entry & _LOW_HALF) - 1
        if _U(number) >= _U(known):
            number = -1
            break
        begins_alike = slots[slot, 0] == head and entry & ~_LOW_HALF == more
        if begins_alike and end - begin < _INLINE:
            break
        if begins_alike and _holds(pool, starts[_U(number)], text, begin, end):
            break
        slot = (slot + _U(1)) & _U(len(slots) - 1)
    return number, slot


@kernel(
    array("uint8"),
    _OCTETS,
    array("uint64", 2),
    array("uint8"),
    array("int64"),
    int64,
    array("int32", writable=True),
    array("int32", 2, writable=True),
)
def look_up_chunks(
    text: np.ndarray,
    octets: np.ndarray,
    slots: np.ndarray,
    pool: np.ndarray,
    starts: np.ndarray,
    known: int,
    numbers: np.ndarray,
    missing: np.ndarray,
) -> tuple[int, int]:
    """Split the text, and write each chunk's number to `numbers`, and NEWLINE for a line's end.

    An unknown chunk gets a row of `missing`: its place in `numbers`, its beginning and its end.
    Returns the lengths of both. A window's slots are all fetched before the first is read.
    """
    ends, keys = np.empty(_WINDOW, np.int64), np.empty((_WINDOW, 3), np.uint64)
    size, table = len(text) - PADDING + 1, _U(slots.ctypes.data)
    count = missed = begin = 0
    for first in range(0, size, _WINDOW):
        blanks, start = 0, begin
        for at in range(first, min(first + _WINDOW, size), 64):
            bits = _blank_bits(text, at)
            while bits:
                end, bits = at + _trailing_zeros(bits), bits & bits - _U(1)
                slot, head, more = _key(octets, start, end, len(slots))
                _prefetch(table + slot * _SLOT_BYTES)
                row = _U(blanks)
                ends[row], keys[row, 0], keys[row, 1], keys[row, 2] = end, slot, head, more
                blanks, start = blanks + 1, end + 1
        for blank in range(blanks):
            end = ends[blank]
            if end > begin:
                key = keys[blank, 0], keys[blank, 1], keys[blank, 2]
                number, _ = _find(text, begin, end, key, slots, pool, starts, known)
                if number < 0:
                    row, missed = _U(missed), missed + 1
                    missing[row, 0], missing[row, 1], missing[row, 2] = count, begin, end
                numbers[_U(count)], count = number, count + 1
            if text[_U(end)] == _LINE_FEED:
                numbers[_U(count)], count = NEWLINE, count + 1
            begin = end + 1
    return count, missed


@kernel(
    array("uint8"),
    _OCTETS,
    array("int64"),
    array("int64"),
    array("uint64", 2, writable=True),
    array("uint8", writable=True),
    array("int64", writable=True),
    int64,
    array("int32", writable=True),
)
def add_strings(
    text: np.ndarray,
    octets: np.ndarray,
    begins: np.ndarray,
    ends: np.ndarray,
    slots: np.ndarray,
    pool: np.ndarray,
    starts: np.ndarray,
    known: int,
    numbers: np.ndarray,
) -> int:
    """Write each string's number, which for a new one is the next. Returns how many are known."""
    table = _U(slots.ctypes.data)
    for first in range(0, len(begins), _FETCHED_TOGETHER):
        last = min(first + _FETCHED_TOGETHER, len(begins))
        for string in range(first, last):
            slot, _, _ = _key(octets, begins[string], ends[string], len(slots))
            _prefetch(table + slot * _SLOT_BYTES)
        for string in range(first, last):
            begin, end = begins[string], ends[string]
            key = _key(octets, begin, end, len(slots))
            number, slot = _find(text, begin, end, key, slots, pool, starts, known)
            if number < 0:
                number, place, known = known, starts[known], known + 1
                slots[slot, 0], slots[slot, 1] = key[1], key[2] | _U(known)
                for offset in range(end - begin):
                    pool[_U(place + offset)] = text[_U(begin + offset)]
                pool[place + end - begin] = _LINE_FEED
                starts[known] = place + end - begin + 1
            numbers[string] = number
    return known


@kernel(
    array("int32"),
    array("uint32"),
    array("int64"),
    array("uint32"),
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
    ids: np.ndarray,
    breaks: np.ndarray,
    newlines_per_break: int,
    newlines: int,
    unit_length: int,
    allowed: int,
) -> tuple[int, int, int, int, int, int]:
    """Write the chunks' tokens to `ids`, with a BREAK behind each unit.

    Chunk n stands for `tokens[firsts[n]:firsts[n + 1]]`. If that is one token, as it mostly is,
    `lone[n]` has it too, and else SKIPPED. `breaks` tells for each newline whether it ended a
    unit. Returns the lengths of `ids` and `breaks`, how many tokens were SKIPPED and, for the next
    call, the newlines just seen, the open unit's length and the tokens still allowed.
    """
    length = lines = skipped = 0
    for chunk in chunks:
        if chunk == NEWLINE:
            breaks[lines], lines, newlines = 0, lines + 1, newlines + 1
            if newlines >= newlines_per_break and unit_length:
                ids[length], breaks[lines - 1] = BREAK, 1
                length, unit_length = length + 1, 0
            continue
        token = lone[_U(chunk)]
        if allowed and token != SKIPPED:
            ids[_U(length)], newlines = token, 0
            length, unit_length, allowed = length + 1, unit_length + 1, allowed - 1
            continue
        place, last = firsts[_U(chunk)], firsts[_U(chunk + 1)]
        while place < last:
            if not allowed:
                return length, lines, skipped, newlines, unit_length, allowed
            token, place, newlines = tokens[_U(place)], place + 1, 0
            skipped += token == SKIPPED
            if token != SKIPPED:
                ids[_U(length)] = token
                length, unit_length, allowed = length + 1, unit_length + 1, allowed - 1
    return length, lines, skipped, newlines, unit_length, allowed


@kernel(_OCTETS, array("int64"), array("int64"), array("uint64", writable=True))
def hash_strings(
    octets: np.ndarray, begins: np.ndarray, ends: np.ndarray, hashes: np.ndarray
) -> None:
    for string in range(len(begins)):
        hashes[string] = _hash(octets, begins[string], ends[string])[0]


@kernel(array("uint32"), array("int64", writable=True))
def count_ids(ids: np.ndarray, counts: np.ndarray) -> None:
    for number in ids:
        if number != BREAK:
            counts[number] += 1
