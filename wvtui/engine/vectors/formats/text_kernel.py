"""Parses the ordinary lines of a text vector file, and leaves the odd ones to `text.py`."""

import numpy as np

from wvtui.engine.common.jit import array, kernel, step

_TAB, _LINE_FEED, _RETURN, _SPACE = 9, 10, 13, 32
_PLUS, _MINUS, _POINT, _ZERO, _LOWER_E = 43, 45, 46, 48, 101
_MOST_DIGITS = 10**17
_POWERS = np.array([float(10**power) for power in range(80)])


@step
def _at(text: np.ndarray, place: int) -> int:
    return int(np.int64(text[np.uint64(place)]))


@step
def _is_blank(byte: int) -> bool:
    return (byte == _SPACE) | (byte == _TAB) | (byte == _RETURN)


@step
def _ends_field(byte: int) -> bool:
    return byte == _LINE_FEED or _is_blank(byte)


@step
def _is_digit(byte: int) -> bool:
    return (byte >= _ZERO) & (byte <= _ZERO + 9)


@step
def _digits(text: np.ndarray, at: int, value: int) -> tuple[int, int, int]:
    """Append digits to `value`. Returns it, the place behind them, and how many did not fit."""
    dropped = 0
    while _is_digit(_at(text, at)):
        if value < _MOST_DIGITS:
            value = value * 10 + (_at(text, at) - _ZERO)
        else:
            dropped += 1
        at += 1
    return value, at, dropped


@step
def _number(text: np.ndarray, at: int) -> tuple[float, int]:
    """digits × 10^power, rounded once if it has up to 15 digits; NaN if it is anything else."""
    negative = _at(text, at) == _MINUS
    begin = at + negative
    digits, at, power = _digits(text, begin, 0)
    length = at - begin
    if _at(text, at) == _POINT:
        begin = at + 1
        digits, at, dropped = _digits(text, begin, digits)
        power -= at - begin - dropped
        length += at - begin
    if _at(text, at) | 32 == _LOWER_E:
        sign = _at(text, at + 1)
        begin = at + 1 + ((sign == _MINUS) | (sign == _PLUS))
        exponent, at, _ = _digits(text, begin, 0)
        power += -exponent if sign == _MINUS else exponent
        length = min(length, at - begin)
    if length == 0 or abs(power) >= len(_POWERS) or not _ends_field(_at(text, at)):
        return np.nan, at
    value = digits / _POWERS[-power] if power < 0 else digits * _POWERS[power]
    return value * (1 - 2 * negative), at


@kernel(
    array("uint8"),
    array("int64"),
    array("float32", 2, writable=True),
    array("int64", writable=True),
)
def parse_lines(
    text: np.ndarray, starts: np.ndarray, vectors: np.ndarray, key_ends: np.ndarray
) -> None:
    """For each line that is one field and a row of numbers, fill the row and note its key's end.

    Every line ends in a line feed. The key ends of all other lines are set to -1.
    """
    for line in range(len(starts)):
        at = starts[line]
        while not _ends_field(_at(text, at)):
            at += 1
        key_end = at if at > starts[line] else -1
        for column in range(vectors.shape[1]):
            while _is_blank(_at(text, at)):
                at += 1
            value, at = _number(text, at)
            if np.isnan(value):
                key_end = -1
                break
            vectors[line, column] = value
        while _is_blank(_at(text, at)):
            at += 1
        key_ends[line] = key_end if _at(text, at) == _LINE_FEED else -1
