"""Which columns of a table hold a benchmark's words, ratings and sections.

Published sets agree on nothing: SimLex has a part of speech between the words and the rating,
GUR350 has two behind it, and some CSV files begin with a row number and a section.
"""

import re
from dataclasses import dataclass
from itertools import pairwise

from wvtui.engine.analysis.tables import Row, Table, number

_WORD = re.compile(r"(word|wort|term|w)[1-4a-d]|[a-d]|target|expected|answer")
_SECTION = re.compile(r"section|type|category|relation")
_RATING = re.compile(r"mean|average|avg|score|rating|sim|gold|human|related")


@dataclass(frozen=True)
class Columns:
    words: list[int]
    """Two for rated pairs, four for analogies."""
    numbers: list[int]
    """Those that may hold the rating, the likeliest first. None for analogies."""
    section: int | None
    header: Row | None
    body: list[Row]

    @property
    def has_doubtful_header(self) -> bool:
        """None of its names is a usual one, so it may be an item that lacks its rating."""
        names = map(_plain, self.header.cells) if self.header else ["word1"]
        return not any(_WORD.fullmatch(name) or _RATING.search(name) for name in names)


def find_columns(table: Table) -> Columns | None:
    width = table.width
    full = [row.cells for row in table.sample if row.filled == width]
    if not full:
        return None
    cells = [[row[i] for row in full if row[i : i + 1] > [""]] for i in range(len(full[-1]))]
    used = [i for i, column in enumerate(cells) if 2 * len(column) >= len(full)]
    numbers = [i for i in used if _mostly_numbers(cells[i])]
    texts = [i for i in used if i not in numbers]
    if len(texts) < 2:
        return None
    # Numbers in front of the words count the rows, unless they are the only candidates.
    numbers = [i for i in numbers if i > texts[1]] or [i for i in numbers if not _counts(cells[i])]

    header, body = _split(table.rows, width, numbers)
    names = dict(enumerate(map(_plain, header.cells))) if header else {}
    named = [i for i in texts if _WORD.fullmatch(names.get(i, ""))]
    if len(named) == 4 or (len(texts) >= 4 and numbers and _counts(cells[numbers[0]])):
        numbers = []
    needed = 2 if numbers else 4
    if len(texts) < needed:
        return None
    # Sections and parts of speech repeat far more than words do.
    varied = sorted(texts, key=lambda i: -len(set(cells[i])))
    words = named if len(named) == needed else sorted(varied[:needed])
    if len(named) != needed and numbers and texts[1] + 1 == numbers[0]:
        words = texts[:2]
    others = sorted(set(texts) - set(words), key=lambda i: not _SECTION.search(names.get(i, "")))
    numbers.sort(key=lambda i: not _RATING.search(names.get(i, "")))
    return Columns(words, numbers, others[0] if others else None, header, body)


def _split(rows: list[Row], width: int, numbers: list[int]) -> tuple[Row | None, list[Row]]:
    """The header, if there is one, and the rows from the first item on. Titles fall away."""

    def is_item(row: Row) -> bool:
        names = [name for name in map(_plain, row.cells) if _WORD.fullmatch(name)]
        if sum(name[-1].isdigit() for name in names) >= 2:
            return False
        if numbers:  # A rating such as `6.7x` begins the body too, and is then reported.
            return "".join(row.cells[numbers[0] :][:1]).lstrip("+-−.,")[:1].isdigit()
        return row.filled == width and (len(names) < 3 or bool(row.section))

    start = next((i for i, row in enumerate(rows) if is_item(row)), len(rows))
    header = next((row for row in reversed(rows[:start]) if row.filled >= 3), None)
    return header, rows[start:]


def _mostly_numbers(column: list[str]) -> bool:
    return 2 * sum(number(cell) is not None for cell in column) >= len(column)


def _counts(column: list[str]) -> bool:
    whole = [int(cell) for cell in column if cell.isdecimal() and len(cell) < 10]
    return len(whole) >= len(column) - 1 and all(a < b for a, b in pairwise(whole))


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
