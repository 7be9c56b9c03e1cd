"""Which columns of a table hold a benchmark's words, ratings and sections.

Published sets agree on nothing: SimLex has a part of speech between the words and the rating,
GUR350 has two behind it, and some CSV files begin with a row number and a section.
"""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from wvtui.engine.io.cell_values import number
from wvtui.engine.io.tables.table import Row, usual_width

_SAMPLED_ROWS = 200
_NUMBERED_WORD = re.compile(r"(word|wort|term|w)[1-4a-d]")
_ANSWERS = ("target", "expected", "answer")
_SECTION = re.compile(r"section|type|category|relation")
_MEAN = re.compile(r"mean|average|avg|mittel|gold")
_RATING = re.compile(r"score|rating|sim|human|related|judg")
_RATER = re.compile(
    r"(annotator|rater|judge|coder|subject|participant|worker|score|rating|[ars])?\d+"
)
_NO_RATING = re.compile(r"^(sd|n|id)$|^num|raters|votes|std|dev|var|freq|count|conc|rank|assoc")


@dataclass(frozen=True)
class Columns:
    words: list[int]
    """Two for rated pairs, four for analogies."""
    numbers: list[int]
    """Those that may hold a rating. Empty for analogies."""
    ratings: list[int]
    """The one that does, or the raters' columns."""
    section: int | None
    header: Row | None
    body: list[Row]
    width: int

    @property
    def has_doubtful_header(self) -> bool:
        """It lacks the usual names, so it may be an item without its rating."""
        return self.header is not None and not word_columns(self.header)


def sampled(rows: list[Row]) -> list[Row]:
    return rows[:: len(rows) // _SAMPLED_ROWS + 1]


def find_columns(rows: list[Row], first_item: int) -> Columns | None:
    """No row from the line `first_item` on is a title or a header."""
    width = usual_width(sample := sampled(rows), 3)
    full = [row.cells for row in sample if row.filled == width]
    if not width or not full:
        return None
    cells = [[row[i] for row in full if any(row[i : i + 1])] for i in range(len(full[-1]))]
    used = [i for i, column in enumerate(cells) if 2 * len(column) >= len(full)]
    numbers = [i for i in used if _mostly_numbers(cells[i])]
    texts = [i for i in used if i not in numbers]
    if len(texts) < 2:
        return None
    # Numbers in front of the words count the rows, unless they are the only candidates.
    indexes = [i for i in numbers if _counts(cells[i]) and (i < texts[1] or _is_index(cells[i]))]
    others = [i for i in numbers if i not in indexes]
    numbers = [i for i in others if i > texts[1]] or others or [i for i in indexes if i > texts[1]]
    if numbers and len(texts) >= 4 and numbers[0] < texts[-1] and _counts(cells[numbers[0]]):
        numbers = []

    header, body = _split(rows, width, numbers, first_item)
    names = dict(enumerate(map(_plain, header.cells))) if header else {}
    words = word_columns(header) if header else []
    if not words and numbers and numbers[0] == texts[1] + 1:
        words = texts[:2]
    elif not words:
        # Sections and parts of speech repeat far more than words do, and contexts are longer.
        short = [i for i in texts if 2 * sum(c.count(" ") > 2 for c in cells[i]) < len(cells[i])]
        varied = sorted(short if len(short) > 1 else texts, key=lambda i: -len(set(cells[i])))
        words = sorted(varied[: 2 if numbers else 4])
    if len(words) == 4:
        numbers = []
    elif len(words) != 2 or not (numbers := [i for i in numbers if i not in words]):
        return None
    others = sorted(set(texts) - set(words), key=lambda i: not _SECTION.search(names.get(i, "")))
    ratings = _rating_columns(numbers, names, sampled(body)) if numbers else []
    return Columns(words, numbers, ratings, others[0] if others else None, header, body, width)


def word_columns(row: Row) -> list[int]:
    """If this row is a header that names the words' columns, those, in the order of their names."""
    names = dict(enumerate(map(_plain, row.cells)))
    named = [i for i, name in names.items() if _NUMBERED_WORD.fullmatch(name)]
    if len(named) < 2:
        named = [i for i, name in names.items() if name in tuple("abcd")]
        if len(named) < 3:
            return []
    answer = [i for i, name in names.items() if name in _ANSWERS and len(named) == 3]
    return sorted(named, key=names.__getitem__) + answer[:1]


def _rating_columns(numbers: list[int], names: dict[int, str], rows: list[Row]) -> list[int]:
    """A column that is named as the rating or is the others' mean; failing that, the raters'."""
    raters = [i for i, name in names.items() if _RATER.fullmatch(name) and i >= numbers[0] - 20]
    raters = [i for i in raters if any(number(row.cell(i)) is not None for row in rows)]
    stem = Counter(names[i].rstrip("0123456789") for i in raters).most_common(1)
    raters = [i for i in raters if stem[0][1] > 1 and names[i].rstrip("0123456789") == stem[0][0]]
    plausible = [i for i in numbers if not _NO_RATING.search(names.get(i, ""))] or numbers
    for pattern in (_MEAN, _RATING):
        if named := [i for i in plausible if i not in raters and pattern.search(names.get(i, ""))]:
            return named[:1]
    values = np.array([[number(row.cell(i)) for i in plausible] for row in rows], np.float64)
    values = values.reshape(-1, len(plausible))
    values = values[~np.isnan(values).any(axis=1)]
    if len(plausible) < 2 or len(values) < 2:
        return raters or plausible[:1]
    with np.errstate(all="ignore"):
        others = (values.sum(axis=1, keepdims=True) - values) / (len(plausible) - 1)
        is_mean = (np.abs(others - values) < 0.051).all(axis=0)
        agree = (np.corrcoef(values.T) > 0.2).all()
        on_one_scale = np.abs(values).max() <= 1.5 * np.abs(values).max(axis=0).min()
    if is_mean.any() and plausible[is_mean.argmax()] not in raters:
        return [plausible[is_mean.argmax()]]
    return raters or (plausible if agree and on_one_scale else plausible[:1])


def _split(
    rows: list[Row], width: int, numbers: list[int], first_item: int
) -> tuple[Row | None, list[Row]]:
    """The header, if there is one, and the rows from the first item on. Titles fall away."""
    header = None
    for place, row in enumerate(rows):
        if row.line < first_item and word_columns(row):
            return row, [other for other in rows[place + 1 :] if other.cells != row.cells]
        # A rating such as `6.7x` begins the body too, and is then reported.
        rated = numbers and row.cell(numbers[0]).lstrip("+-−.,")[:1].isdigit()
        if rated or row.line >= first_item or (not numbers and row.filled == width):
            return header, rows[place:]
        header = row if row.filled >= 3 else header
    return header, []


def _mostly_numbers(column: list[str]) -> bool:
    return 2 * sum(number(cell) is not None for cell in column) >= len(column)


def _counts(column: list[str]) -> bool:
    figures = [cell for cell in column if number(cell) is not None]
    whole = all(cell.isdecimal() for cell in figures)
    return whole and all(float(a) < float(b) for a, b in pairwise(figures))


def _is_index(column: list[str]) -> bool:
    """Unlike ratings that happen to rise, it goes in even steps from 0 or 1."""
    figures = [value for value in map(number, column) if value is not None]
    return len(figures) > 3 and figures[0] <= 1 and len(set(np.diff(figures[1:]))) == 1


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
