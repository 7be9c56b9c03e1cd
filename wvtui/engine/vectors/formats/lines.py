"""One line of a text vector file, read plainly. The fast parser is tested against this."""

import re
from collections import Counter
from collections.abc import Iterable

BLANKS = b" \t\r"
"""Only these bytes separate. Unicode's other spaces belong to keys."""

_FIELD = re.compile(rb"[^ \t\r]+")
_NUMBER = re.compile(rb"[-+]?((\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|nan|inf(inity)?)", re.IGNORECASE)
_HEADER = re.compile(rb"\s*(\d{1,30})[ \t]+(\d{1,30})[ \t\r]*(?:\n|\Z)")
_COMMAS = re.compile(rb"\.\d+(e[-+]?\d+)?[ \t]*[,;][ \t]*[-+]?\d*\.\d|[,;] -?[\d.]+[,;] -?\d")
_KEY = re.compile(rb"^[ \t]*+(\S++)[ \t]", re.MULTILINE)
_KEY_NAMES = (b"word", b"words", b"token", b"term", b"key", b"id")
_CLEARLY_A_VALUE = 5
_SAMPLED_LINES = 25


class BadLine(ValueError):
    """Its message continues a sentence that begins with the line's number."""


def header_of(beginning: bytes) -> tuple[int, int, int] | None:
    """The words and dimensions that word2vec's first line promises, and where that line ends."""
    match = _HEADER.match(beginning)
    return (int(match[1]), int(match[2]), match.end()) if match else None


def sample(text: bytes) -> list[bytes]:
    """The first whole lines that are not blank."""
    lines = text.split(b"\n", 4 * _SAMPLED_LINES)
    return list(filter(bytes.strip, lines[:-1] or lines))[:_SAMPLED_LINES]


def numbers_in(line: bytes) -> int:
    """How many numbers a line ends in. Its first field is the key, unless the key is blank."""
    fields = _FIELD.findall(line)[0 if line[:1] in BLANKS else 1 :]
    ends = (count for count, field in enumerate(reversed(fields)) if not _NUMBER.fullmatch(field))
    return next(ends, len(fields))


def usual_numbers(lines: Iterable[bytes]) -> int:
    """How many numbers most lines end in. In a tie the larger wins, so a mistake is reported."""
    counts = Counter(map(numbers_in, lines))
    return max(counts, key=lambda count: (counts[count], count), default=0)


def is_table(text: bytes, *, has_count: bool) -> bool:
    """Whether lines that end in numbers have what this format lacks, and the table reader knows.

    That is commas, a header, quoted keys, an index, or no keys. `has_count` says that word2vec's
    first line stood above them, which rules out all but the first.
    """
    lines = sample(text)
    rows = [_FIELD.findall(line) or [b""] for line in lines]
    if 2 * sum(bool(_COMMAS.search(line.split(None, 1)[-1])) for line in lines) > len(lines):
        return True
    if has_count or not rows:
        return False
    keys = [row[0] for row in rows]
    if all(key[1].startswith(b'"') for key in _KEY.finditer(text)) and all(
        b'" ' in x or b'"\t' in x for x in lines
    ):
        return len(keys) > 1 or len(keys[0]) > 2
    if all(_NUMBER.fullmatch(key[1]) for key in _KEY.finditer(text)):
        words = {row[1] for row in rows if len(row) > 2 and not _NUMBER.fullmatch(row[1])}
        are_whole = all(key.removeprefix(b"-").isdigit() for key in keys)
        # A matrix of whole numbers, as quantising gives, has no keys to tell from the rest.
        are_whole &= len(rows) < 3 or bool(words) or any(b"." in line for line in lines)
        is_indexed = len(words) == len(rows) and keys[0] in (b"0", b"1")
        if is_indexed or not (are_whole and 10 * len(set(keys)) >= 9 * len(keys)):
            return is_indexed or not words
    return len(rows) > 1 and _is_heading(rows[0], lines)


def _is_heading(first: list[bytes], lines: list[bytes]) -> bool:
    """A title, names such as `V1 V2`, or pandas's `word 0 1 2`."""
    dim = usual_numbers(lines[1:])
    values = [float(field) for field in first[-dim:] if _NUMBER.fullmatch(field)]
    has_point = any(b"." in field and _NUMBER.fullmatch(field) for field in first)
    if dim and values in ([float(n) for n in range(low, low + dim)] for low in (0, 1)):
        is_named = len(first) == dim or first[-dim - 1].lower() in _KEY_NAMES
        return (is_named or (dim > 3 and not has_point)) and any(b"." in x for x in lines[1:])
    if has_point:
        return False
    return numbers_in(lines[0]) < dim and (numbers_in(lines[0]) < 2 or len(first) > dim)


def parse_line(line: bytes, dim: int) -> tuple[bytes, list[float]]:
    """Take `dim` numbers from the right. The rest is the key, whatever it holds."""
    fields = list(_FIELD.finditer(line))
    if len(fields) < dim or fields[-dim].start() == 0:
        raise BadLine(f"has {numbers_in(line):,} number(s), where {dim:,} are expected")
    values = [field[0] for field in fields[-dim:]]
    for value in values:
        if not _NUMBER.fullmatch(value):
            raise _no_number(value)
    before = line[: fields[-dim].start()]
    # "route 66" and "web 2.0" are keys. "cat 0.0312" is a row with a number too many.
    telling = min(_CLEARLY_A_VALUE, max(len(value.lstrip(b"-")) for value in values))
    further = _FIELD.findall(before)[1:]
    for field in further:
        if b"." in field and len(field.lstrip(b"-")) >= telling and _NUMBER.fullmatch(field):
            if not _NUMBER.fullmatch(further[-1]):
                raise _no_number(further[-1])
            raise BadLine(f"has more than the {dim:,} number(s) expected")
    return before.rstrip(BLANKS) or before[:-1], list(map(float, values))


def _no_number(field: bytes) -> BadLine:
    return BadLine(f"has '{field[:40].decode(errors='replace')}' where a number is expected")
