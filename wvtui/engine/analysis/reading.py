"""Benchmark files, as they are published and as spreadsheets save them."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path

from wvtui.engine.analysis.columns import Columns, find_columns
from wvtui.engine.analysis.items import Benchmark, Pair, Pairs, Question, Questions
from wvtui.engine.analysis.tables import Row, Table, number, read_table
from wvtui.engine.analysis.user_files import read_start
from wvtui.engine.workspace.errors import WvtuiError

MAX_CHARACTERS = 20_000_000
_FORMS = (
    "A benchmark has on each line either two words and a rating (`tiger cat 7.35`) "
    "or the four words of an analogy (`man woman king queen`)."
)
_JSON = re.compile(r'\s*(\{\s*"|\[\s*[\[{"])')
_TAGGED = re.compile(r".+-[nvj]")


def read_benchmark(path: Path, name: str) -> Benchmark:
    text = read_start(path, MAX_CHARACTERS + 1).lstrip("\ufeff")
    if len(text) >= MAX_CHARACTERS:
        raise WvtuiError(
            f"{path} has over {MAX_CHARACTERS:,} characters, too many for a benchmark."
        )
    if _JSON.match(text):
        raise WvtuiError(
            f"{path} is JSON, such as the word lists of an association test (WEAT), "
            f"and not a similarity or analogy set. {_FORMS}"
        )
    return parse_benchmark(text.split("\n"), name)


def parse_benchmark(lines: Sequence[str], name: str) -> Benchmark:
    try:
        table = read_table(lines)
    except csv.Error as error:
        raise WvtuiError(f"{name} is not a benchmark ({error}). {_FORMS}") from error
    columns = find_columns(table)
    if columns is None or not columns.body:
        raise WvtuiError(f"{name} is not a benchmark. {_FORMS}")
    above = [row for row in table.rows[: -len(columns.body)] if row != columns.header]
    notes = [f"Took line {row.line} of {name} for a title." for row in above[:3]]
    if columns.header and columns.has_doubtful_header:
        notes.append(f"Took line {columns.header.line} of {name} for the header.")
    width = table.width
    rows = [_checked(row, columns, table, width, name) for row in columns.body]
    return (
        _pairs(rows, columns, name, notes)
        if columns.numbers
        else _questions(rows, columns, name, notes)
    )


def _pairs(rows: list[Row], columns: Columns, name: str, notes: list[str]) -> Pairs:
    (first, second), rating = columns.words, columns.numbers[0]
    pairs = [
        Pair(row.cells[first], row.cells[second], number(row.cells[rating]) or 0.0) for row in rows
    ]
    if all(_TAGGED.fullmatch(word) for pair in pairs for word in pair[:2]):  # MEN's `sun-n`
        pairs = [Pair(pair.first[:-2], pair.second[:-2], pair.rating) for pair in pairs]
    if len(columns.numbers) > 1:
        heading = columns.header.cells[rating : rating + 1] if columns.header else []
        notes.append(
            " ".join(
                [
                    f"Took the ratings of {name} from column {rating + 1}",
                    *(f"({cell})" for cell in heading),
                ]
            )
            + "."
        )
    return Pairs(name, pairs, notes)


def _questions(rows: list[Row], columns: Columns, name: str, notes: list[str]) -> Questions:
    def section(row: Row) -> str:
        own = [] if columns.section is None else row.cells[columns.section : columns.section + 1]
        return row.section or "".join(own) or "all"

    a, b, c, d = columns.words
    questions = [
        Question(section(row), row.cells[a], row.cells[b], row.cells[c], row.cells[d])
        for row in rows
    ]
    return Questions(name, questions, notes)


def _checked(row: Row, columns: Columns, table: Table, width: int, name: str) -> Row:
    """The row, if it is a whole item. No row is dropped silently, since that changes the score."""
    # Typed by hand, a file mixes tabs and blanks.
    for cells in (row.cells, " ".join(row.cells).split()):
        if _is_whole(cells, columns) and (
            len(cells) == width or (cells is row.cells and table.separator)
        ):
            break
    else:
        needs = "two words and a rating" if columns.numbers else "four words"
        shown = " ".join(row.cells).strip()[:80]
        raise WvtuiError(
            f"Line {row.line} of {name} should hold {needs}, but reads '{shown}'. "
            "Mend or remove it."
        )
    if table.separator == "," and columns.numbers and _rating_is_split(cells, columns):
        raise WvtuiError(
            f"Line {row.line} of {name} has commas between its columns, and perhaps a decimal "
            "comma too. Use decimal points or semicolons, or name every column in a header."
        )
    return row if cells is row.cells else row._replace(cells=cells)


def _is_whole(cells: list[str], columns: Columns) -> bool:
    try:
        rated = not columns.numbers or number(cells[columns.numbers[0]]) is not None
        return rated and all(cells[column] for column in columns.words)
    except IndexError:
        return False


def _rating_is_split(cells: list[str], columns: Columns) -> bool:
    """As in `tiger,cat,7,35`, unless a header accounts for both numbers."""
    rating = columns.numbers[0]
    if columns.header and any(columns.header.cells[rating + 1 : rating + 2]):
        return len(cells) > len(columns.header.cells) and bool(cells[-1])
    return cells[rating].lstrip("-").isdecimal() and "".join(cells[rating + 1 :][:1]).isdecimal()
