"""Sentences with a number before each, as in the Leipzig Corpora. The number is the id."""

import re
from collections.abc import Iterator
from itertools import pairwise

from wvtui.engine.corpus.readers.base import Document, ReadingLog
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.io.decoding import Text

_NUMBER = re.compile(r" *(\d{1,18})(\t|[.):]?[ \t]+|[,;|](?=\D))")
_EARLY_NUMBER = re.compile(r"(?:[^\t\n,;|]*\n){0,4} *\d")
_MOST_TITLE_LINES = 2


def recognises(text: Text) -> bool:
    if not _EARLY_NUMBER.match(text.beginning, 0, 300):
        return False
    lines = text.first_lines(100)
    lines = lines[_titles(lines) :]
    found = list(filter(None, map(_NUMBER.match, lines)))
    if len(found) < max(len(lines), 2):
        return False
    sentences = [match.string[match.end() :].strip() for match in found]
    mark = found[0][2][0]
    # With further columns it is a table, and with only numbers, a walk through a graph.
    is_wider = mark in "\t,;|" and all(mark in s and not s.startswith('"') for s in sentences)
    if is_wider or 2 * sum(bool(re.search(r"[^\W\d]", s)) for s in sentences) <= len(sentences):
        return False
    steps = {int(after[1]) - int(before[1]) for before, after in pairwise(found)}
    if mark == "\t":
        return min(steps) > 0 and (len(found) > 2 or found[0][1] == "1")
    return steps == {1} and len(found) > 2 and int(found[0][1]) <= 1


def is_prose(text: Text) -> bool:
    """Whether the numbers are set off as a writer does it, and not as a table's column is."""
    first = next(filter(None, map(_NUMBER.match, text.first_lines(100))))
    return first[2][0] not in "\t,;|"


def read(text: Text, options: TextOptions, log: ReadingLog) -> Iterator[Document]:
    lines = filter(str.strip, text.lines())
    for _ in range(_titles(text.first_lines(100))):
        log.remarks.append(f"Took '{next(lines).strip()[:60]}' for a title.")
    for row, line in enumerate(lines, 1):
        match = _NUMBER.match(line)
        yield Document(line[match.end() :], row, match[1]) if match else Document(line, row)


def _titles(lines: list[str]) -> int:
    """How many lines stand above the first numbered one, if they are few."""
    first = next((place for place, line in enumerate(lines) if _NUMBER.match(line)), 0)
    return first if first <= _MOST_TITLE_LINES and len(lines) > first + 2 else 0
