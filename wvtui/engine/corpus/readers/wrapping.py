"""Notices hard-wrapped text, whose line ends mean nothing."""

import re
from itertools import pairwise

_SAMPLE_CHARACTERS = 1 << 16
_FEWEST_LINES = 10
_WIDTHS = range(40, 161)
_SENTENCE_END = re.compile(r"[.!?।۔]\W*$")
_INNER_SENTENCE_END = re.compile(r"\w[.!?।۔]\W* \w")


def is_hard_wrapped(text: str) -> bool:
    """Whether lines end where the next word would not fit, and sentences end elsewhere."""
    lines = [line.rstrip() for line in text[-_SAMPLE_CHARACTERS:].split("\n")]
    pairs = [(line, following) for line, following in pairwise(lines) if line and following]
    if len(pairs) < _FEWEST_LINES:
        return False
    width = sorted(map(len, lines))[len(lines) * 19 // 20]
    if width not in _WIDTHS:
        return False
    # Text that was wrapped by hand is ragged, so nearly full counts as full.
    broken_off = sum(
        len(line) + len(following.split()[0]) >= 0.85 * width
        and not _SENTENCE_END.search(line[-8:])
        for line, following in pairs
    )
    # Tokenised sentences of one length end in no full stop either, but hold none.
    inner_ends = sum(bool(_INNER_SENTENCE_END.search(line[:width])) for line, _ in pairs)
    return broken_off > len(pairs) / 2 and inner_ends > len(pairs) / 10
