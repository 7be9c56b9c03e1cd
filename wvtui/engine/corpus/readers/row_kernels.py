"""Compiled parsers for the regular rows of CSV and JSON Lines. They pass over whatever is unusual.

Both take the first `size` bytes of `text`, which are valid UTF-8 without NULs. They write the
cells, unquoted and stripped, to `content`. For each row that they accept, `rows` gets its BEGIN
and END in the text and its number of LINES, and `cells` each cell's BEGIN and END in `content`.
They return the number of rows.
"""

import numpy as np
from numba import boolean, int64

from wvtui.engine.common.jit import array, kernel, step

BEGIN, END, LINES = 0, 1, 2
RAW = 2
"""Marks a cell that is still JSON."""
PADDING = 16
"""Newlines behind the text, at which every scan stops."""

_FAILED = -1
_U = np.uint64
_NEWLINE, _TAB, _SPACE, _QUOTE, _BACKSLASH, _COMMA, _COLON, _DOT, _MINUS = b'\n\t "\\,:.-'
_OBJECT, _OBJECT_END, _LIST, _LIST_END, _ZERO, _NINE, _LETTER_U = b"{}[]09u"
_DEEPEST, _MOST_DIGITS = 3, 100


def _bytes(text: bytes) -> np.ndarray:
    return np.array(list(text), np.uint8)


_IS_SPACE = np.array([chr(code).isspace() for code in range(0x3001)])
"""What `str.strip` removes. The ideographic space is the last."""
_ESCAPES = dict(zip(b'"\\/bfnrt', b'"\\/\b\f\n\r\t', strict=True))
_UNESCAPED = np.array([_ESCAPES.get(byte, 0) for byte in range(256)], np.uint8)
_HEX = np.array([int(chr(b), 16) if b in b"0123456789abcdefABCDEF" else -1 for b in range(256)])
_IS_IN_NUMBER = np.array([byte in b"0123456789+-.eE" for byte in range(256)])
_BOM, _MISSING = _bytes("\ufeff".encode()), _bytes(b"NA")
_TRUE, _FALSE, _NULL = _bytes(b"true"), _bytes(b"false"), _bytes(b"null")

_COMMON = (
    *(array("uint8"), int64, int64, int64),
    *(array("uint8", writable=True), array("int64", 2, writable=True)),
    array("int32", 3, writable=True),
)


@step
def _begins_with(text: np.ndarray, at: int, word: np.ndarray) -> bool:
    same = 0
    while same < len(word) and text[_U(at + same)] == word[same]:
        same += 1
    return same == len(word)


@step
def _space_at(text: np.ndarray, at: int) -> int:
    """The length of the character here if it is a blank, and else 0."""
    code, length = int64(text[_U(at)]), 1
    if code >= 0xF0:
        return 0
    if code >= 0xE0:
        code, length = (code & 15) << 12 | (text[at + 1] & 63) << 6 | text[at + 2] & 63, 3
    elif code >= 0x80:
        code, length = (code & 31) << 6 | text[at + 1] & 63, 2
    return length if code < len(_IS_SPACE) and _IS_SPACE[code] else 0


@step
def _stripped(text: np.ndarray, begin: int, end: int) -> tuple[int, int]:
    while begin < end and _space_at(text, begin):
        begin += _space_at(text, begin)
    while begin < end:
        last = end - 1
        while text[_U(last)] & 0xC0 == 0x80:
            last -= 1
        if not _space_at(text, last):
            break
        end = last
    return begin, end


@step
def _copy_until(text: np.ndarray, at: int, content: np.ndarray, used: int, a: int, b: int) -> int:
    """Copy up to the first newline, `a` or `b`. Returns the number of bytes."""
    length = 0
    while True:
        byte = text[_U(at + length)]
        if (byte == _NEWLINE) | (byte == a) | (byte == b):
            return length
        content[_U(used + length)] = byte
        length += 1


@step
def _next_line(text: np.ndarray, at: int) -> int:
    while text[_U(at)] != _NEWLINE:
        at += 1
    return at + 1


@step
def _is_usual(cells: np.ndarray, row: int, text_column: int, id_column: int) -> bool:
    """A list may be of tokens, and a missing id needs a number."""
    if cells[row, text_column, RAW]:
        return False
    if id_column < 0:
        return True
    return (
        cells[row, id_column, END] > cells[row, id_column, BEGIN] and not cells[row, id_column, RAW]
    )


@kernel(*_COMMON, int64, boolean, array("uint8"))
def parse_delimited(
    text: np.ndarray,
    size: int,
    text_column: int,
    id_column: int,
    content: np.ndarray,
    rows: np.ndarray,
    cells: np.ndarray,
    separator: int,
    is_loose: bool,
    text_name: np.ndarray,
) -> int:
    """A single column has NUL for its separator. Under `is_loose`, a quote may mean nothing.

    A row is regular if it is as wide as the header, and neither empty nor the header again.
    """
    count = used = at = 0
    width = cells.shape[1]
    while at < size and count < len(rows):
        begin, first, lines = at, used, 1
        while width > 1 and at < size and text[_U(at)] == _NEWLINE:  # a blank line is no row
            at, lines = at + 1, lines + 1
        start, column, filled = at, 0, 0
        is_regular = not _begins_with(text, at, _BOM)
        while is_regular and column < width:
            while text[_U(at)] == _SPACE:
                at += 1
            cell = used
            if text[_U(at)] != _QUOTE:
                length = _copy_until(text, at, content, used, separator, separator)
                at, used = at + length, used + length
            else:
                while is_regular:
                    length = _copy_until(text, at + 1, content, used, _QUOTE, _QUOTE)
                    at, used = at + 1 + length, used + length
                    if text[_U(at)] == _NEWLINE:
                        lines += 1
                        is_regular = at < size and not (
                            is_loose or _begins_with(text, at + 1, _BOM)
                        )
                    else:
                        at += 1
                        if text[_U(at)] != _QUOTE:
                            break
                    content[_U(used)] = text[_U(at)]
                    used += 1
            left, right = _stripped(content, cell, used)
            cells[count, column, BEGIN], cells[count, column, END] = left, right
            cells[count, column, RAW] = 0
            if column == text_column and right - left == len(text_name):
                is_regular &= not _begins_with(content, left, text_name)
            column, filled = column + 1, filled + right - left
            is_regular &= text[_U(at)] == (separator if column < width else _NEWLINE)
            at += 1
        is_regular &= filled > 0 and at <= size
        if is_regular and _is_usual(cells, count, text_column, id_column):
            rows[count, BEGIN], rows[count, END], rows[count, LINES] = begin, at, lines
            count += 1
        else:
            at, used = _next_line(text, start), first
    return count


@step
def _past_blanks(text: np.ndarray, at: int) -> int:
    while text[_U(at)] == _SPACE or text[_U(at)] == _TAB:
        at += 1
    return at


@step
def _escaped_code(text: np.ndarray, at: int) -> int:
    """The number in `\\u20ac`. It is negative if anything else stands here."""
    code = 0
    for digit in range(at + 2, at + 6):
        code = code << 4 | _HEX[text[_U(digit)]]
    return code if text[_U(at)] == _BACKSLASH and text[_U(at + 1)] == _LETTER_U else _FAILED


@step
def _write_utf8(code: int, content: np.ndarray, used: int) -> int:
    more = int64(code >= 0x80) + int64(code >= 0x800) + int64(code >= 0x10000)
    content[_U(used)] = code >> 6 * more | (0xFF80 >> more & 0xFF if more else 0)
    for byte in range(1, more + 1):
        content[_U(used + byte)] = 0x80 | code >> 6 * (more - byte) & 63
    return used + more + 1


@step
def _string(text: np.ndarray, at: int, content: np.ndarray, used: int) -> tuple[int, int]:
    """Unescape the string whose quote stands at `at`. Returns the places behind both."""
    at += 1
    while True:
        length = _copy_until(text, at, content, used, _QUOTE, _BACKSLASH)
        at, used = at + length, used + length
        if text[_U(at)] != _BACKSLASH:
            break
        unescaped = _UNESCAPED[text[_U(at + 1)]]
        if unescaped:
            content[_U(used)], at, used = unescaped, at + 2, used + 1
            continue
        code = _escaped_code(text, at)
        low = _escaped_code(text, at + 6) if 0xD800 <= code < 0xDC00 else 0
        if 0xDC00 <= low < 0xE000:
            code, at = 0x10000 + (code - 0xD800 << 10) + low - 0xDC00, at + 6
        elif code <= 0 or 0xD800 <= code < 0xE000:
            break
        at, used = at + 6, _write_utf8(code, content, used)
    return at + 1 if text[_U(at)] == _QUOTE else _FAILED, used


@step
def _list_end(text: np.ndarray, at: int) -> int:
    """One with objects in it fails, since it stands for several columns."""
    depth, is_quoted = 0, False
    while text[_U(at)] != _NEWLINE and (is_quoted or text[_U(at)] != _OBJECT):
        byte = text[_U(at)]
        at += 2 if byte == _BACKSLASH and text[_U(at + 1)] != _NEWLINE else 1
        is_quoted ^= byte == _QUOTE
        if not is_quoted:
            depth += int64(byte == _LIST) - int64(byte == _LIST_END)
        if not depth:
            return at
    return _FAILED


@step
def _bare_value(text: np.ndarray, at: int) -> tuple[int, bool]:
    """The end of a value that is no string or object, and whether it is RAW."""
    if text[_U(at)] == _LIST:
        return _list_end(text, at), True
    if _begins_with(text, at, _FALSE):
        return at + 5, False
    if _begins_with(text, at, _TRUE) or _begins_with(text, at, _NULL):
        return at + 4, False
    first = end = at + (text[_U(at)] == _MINUS)
    is_whole = True
    while _IS_IN_NUMBER[text[_U(end)]]:
        is_whole, end = is_whole and _ZERO <= text[_U(end)] <= _NINE, end + 1
    has_leading_zero = text[_U(first)] == _ZERO and end > at + 1
    is_raw = not is_whole or has_leading_zero or end - at > _MOST_DIGITS
    return end if end > first else _FAILED, is_raw


@step
def _key_number(
    path: np.ndarray, length: int, keys: np.ndarray, offsets: np.ndarray, previous: int
) -> int:
    """The search begins behind the previous key, where it nearly always ends."""
    key = previous
    for _ in range(len(offsets) - 1):
        key = key + 1 if key + 2 < len(offsets) else 0
        if offsets[key + 1] - offsets[key] == length:
            same = 0
            while same < length and path[same] == keys[offsets[key] + same]:
                same += 1
            if same == length:
                return key
    return _FAILED


@kernel(*_COMMON, array("uint8"), array("int64"))
def parse_json_lines(
    text: np.ndarray,
    size: int,
    text_column: int,
    id_column: int,
    content: np.ndarray,
    rows: np.ndarray,
    cells: np.ndarray,
    keys: np.ndarray,
    offsets: np.ndarray,
) -> int:
    """Key n lies in `keys` from `offsets[n]`. The first are the columns' names.

    A line is regular if it is an object that has the text, only known keys, and none twice.
    """
    count = used = at = 0
    width, last_seen = cells.shape[1], np.full(len(offsets), -1)
    path, prefixes = np.empty(len(text), np.uint8), np.zeros(_DEEPEST + 1, np.int64)
    while at < size and count < len(rows):
        begin, first, lines = at, used, 1
        while at < size and text[_U(at)] == _NEWLINE:
            at, lines = at + 1, lines + 1
        start, depth, key, has_text = at, 0, -1, False
        cells[count] = 0
        is_regular = text[_U(at)] == _OBJECT
        while is_regular and depth >= 0:  # `at` is the brace or the comma before a key
            at, is_regular = _past_blanks(text, at + 1), False
            if text[_U(at)] != _QUOTE:
                break
            at, length = _string(text, at, path, prefixes[depth])
            key = _key_number(path, length, keys, offsets, key)
            if at == _FAILED or key == _FAILED or last_seen[key] == start:
                break
            at, last_seen[key] = _past_blanks(text, at), start
            if text[_U(at)] != _COLON:
                break
            at = _past_blanks(text, at + 1)
            if text[_U(at)] == _OBJECT:
                inside = _past_blanks(text, at + 1)
                if depth == _DEEPEST:
                    break
                if text[_U(inside)] != _OBJECT_END:
                    path[length], depth, is_regular = _DOT, depth + 1, True
                    prefixes[depth] = length + 1
                    continue
                at = inside + 1
            elif key >= width:
                break
            else:
                cell, is_raw = used, False
                if text[_U(at)] == _QUOTE:
                    at, used = _string(text, at, content, used)
                else:
                    value = at
                    at, is_raw = _bare_value(text, value)
                    if not _begins_with(text, value, _NULL):
                        for place in range(value, at):
                            content[_U(used)], used = text[_U(place)], used + 1
                    if _begins_with(text, value, _TRUE) or _begins_with(text, value, _FALSE):
                        content[cell] -= _SPACE  # Python writes them with a capital
                if at == _FAILED:
                    break
                cells[count, key, BEGIN], cells[count, key, END] = _stripped(content, cell, used)
                cells[count, key, RAW], has_text = is_raw, has_text or key == text_column
            at = _past_blanks(text, at)
            while depth >= 0 and text[_U(at)] == _OBJECT_END:
                at, depth = _past_blanks(text, at + 1), depth - 1
            is_regular = text[_U(at)] == (_COMMA if depth >= 0 else _NEWLINE)
        is_regular &= has_text and at < size
        if is_regular and _is_usual(cells, count, text_column, id_column):
            at += 1
            rows[count, BEGIN], rows[count, END], rows[count, LINES] = begin, at, lines
            count += 1
        else:
            at, used = _next_line(text, start), first
    return count


@kernel(
    array("uint8"),
    array("int32", 2),
    int64,
    array("uint8", writable=True),
    array("int64", writable=True),
)
def gather_column(
    content: np.ndarray, cells: np.ndarray, ending: int, data: np.ndarray, offsets: np.ndarray
) -> None:
    """Join the cells, with `ending` behind each. Inside a cell, it becomes a space.

    A newline is the ending of texts, where R's `NA` stands for none.
    """
    used = offsets[0] = 0
    for row in range(len(cells)):
        begin, length = int64(cells[row, BEGIN]), int64(cells[row, END] - cells[row, BEGIN])
        if ending == _NEWLINE and length == 2 and _begins_with(content, begin, _MISSING):
            length = 0
        for offset in range(length):
            byte = content[_U(begin + offset)]
            data[_U(used + offset)] = _SPACE if byte == ending else byte
        data[used + length] = ending
        used = offsets[row + 1] = used + length + 1
