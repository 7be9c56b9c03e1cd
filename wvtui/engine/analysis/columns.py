"""Which columns of a table hold a benchmark's words, ratings and sections.

Published sets agree on nothing: SimLex has a part of speech between the words and the rating,
GUR350 has two behind it, and some CSV files begin with a row number and a section.
"""

import re
from dataclasses import dataclass
from itertools import pairwise

from wvtui.engine.analysis.tables import Row, Table, number

_NUMBERED_WORD = re.compile(r"(word|wort|term|w)[1-4a-d]")
_ANSWERS = ("target", "expected", "answer")
_SECTION = re.compile(r"section|type|category|relation")
_RATING = re.compile(r"mean|average|avg|score|rating|sim|gold|human|related")


@dataclass(frozen=True)
class Columns:
    words: list[int]
    """Two for rated pairs, four for analogies."""
    numbers: list[int]
    """Those that may hold the rating, the likeliest first. Empty for analogies."""
    section: int | None
    header: Row | None
    body: list[Row]

    @property
    def has_doubtful_header(self) -> bool:
        """It lacks the usual names, so it may be an item without its rating."""
        return self.header is not None and not _word_columns(self.header)


def find_columns(table: Table) -> Columns | None:
    width = table.width
    full = [row.cells for row in table.sample if row.filled == width]
    if not full:
        return None
    cells = [[row[i] for row in full if any(row[i : i + 1])] for i in range(len(full[-1]))]
    used = [i for i, column in enumerate(cells) if 2 * len(column) >= len(full)]
    numbers = [i for i in used if _mostly_numbers(cells[i])]
    texts = [i for i in used if i not in numbers]
    if len(texts) < 2:
        return None
    # Numbers in front of the words count the rows, unless they are the only candidates.
    numbers = [i for i in numbers if i > texts[1]] or [i for i in numbers if not _counts(cells[i])]
    if numbers and len(texts) >= 4 and _counts(cells[numbers[0]]):
        numbers = []

    header, body = _split(table.rows, width, numbers)
    names = dict(enumerate(map(_plain, header.cells))) if header else {}
    words = _word_columns(header) if header else []
    if not words and numbers and numbers[0] == texts[1] + 1:
        words = texts[:2]
    elif not words:  # Sections and parts of speech repeat far more than words do.
        words = sorted(sorted(texts, key=lambda i: -len(set(cells[i])))[: 2 if numbers else 4])
    if len(words) == 4:
        numbers = []
    elif len(words) != 2 or not (numbers := [i for i in numbers if i not in words]):
        return None
    others = sorted(set(texts) - set(words), key=lambda i: not _SECTION.search(names.get(i, "")))
    numbers.sort(key=lambda i: not _RATING.search(names.get(i, "")))
    return Columns(words, numbers, others[0] if others else None, header, body)


def _word_columns(row: Row) -> list[int]:
    """If this row is a header that names the words' columns, those, in the order of their names."""
    names = dict(enumerate(map(_plain, row.cells)))
    named = [i for i, name in names.items() if _NUMBERED_WORD.fullmatch(name)]
    if len(named) < 2:
        named = [i for i, name in names.items() if name in tuple("abcd") and not row.section]
        if len(named) < 3:
            return []
    answer = [i for i, name in names.items() if name in _ANSWERS and len(named) == 3]
    return sorted(named, key=names.__getitem__) + answer[:1]


def _split(rows: list[Row], width: int, numbers: list[int]) -> tuple[Row | None, list[Row]]:
    """The header, if there is one, and the rows from the first item on. Titles fall away."""
    header = None
    for place, row in enumerate(rows):
        if _word_columns(row):
            return row, rows[place + 1 :]
        # A rating such as `6.7x` begins the body too, and is then reported.
        rated = numbers and "".join(row.cells[numbers[0] :][:1]).lstrip("+-−.,")[:1].isdigit()
        if rated or row.section or (not numbers and row.filled == width):
            return header, rows[place:]
        header = row if row.filled >= 3 else header
    return header, []


def _mostly_numbers(column: list[str]) -> bool:
    return 2 * sum(number(cell) is not None for cell in column) >= len(column)


def _counts(column: list[str]) -> bool:
    figures = [cell for cell in column if number(cell) is not None]
    whole = all(cell.isdecimal() for cell in figures)
    return whole and all(float(a) < float(b) for a, b in pairwise(figures))


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
