"""One line of a text vector file, read plainly. The fast parser is tested against this."""

import re
from collections import Counter
from collections.abc import Iterable

BLANKS = b" \t\r"
"""Only these bytes separate. Unicode's other spaces belong to keys."""

_FIELD = re.compile(rb"[^ \t\r]+")
_NUMBER = re.compile(rb"[-+]?((\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|nan|inf(inity)?)", re.IGNORECASE)
_HEADER = re.compile(rb"\s*(\d{1,30})[ \t]+(\d{1,30})[ \t\r]*(?:\n|\Z)")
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
    """What most lines end in. A tie goes to the larger, which errs with a message, not silently."""
    tally = Counter(map(numbers_in, lines))
    return max(tally, key=lambda count: (tally[count], count), default=0)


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
