"""Benchmark files, as they are published and as spreadsheets save them."""

import re
import sys
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path, PurePath
from statistics import fmean

from wvtui.engine.evaluation.columns import Columns, find_columns, sampled, word_columns
from wvtui.engine.evaluation.items import Benchmark, Pair, Pairs, Question, Questions
from wvtui.engine.io.cell_values import number
from wvtui.engine.io.sources import Source, is_hidden, open_source, sources_in
from wvtui.engine.io.tables import SUFFIXES, open_table
from wvtui.engine.io.tables.table import BLANKS, Hints, Items, Row, Table, title_notes, usual_width
from wvtui.engine.workspace.errors import WvtuiError

MAX_CHARACTERS = 20_000_000
MAX_QUESTIONS = 1_000_000

_FORMS = (
    "A benchmark has on each line two words and a rating (`tiger cat 7.35`), the four words of "
    "an analogy (`man woman king queen`), or a pair of words in one relation (`cat cats`)."
)
_PADDING = '\ufeff \u00a0\t;,"\n'
_REMARK = re.compile(rf"[{_PADDING}]*(#|:\s|:\w+[{_PADDING}]*$)")
_TAGGED = re.compile(r".+-[nvj]")
_ASIDE = re.compile(r"(readme|licen[sc]e|metadata)\b", re.IGNORECASE)
_UNRATED = ("", "na", "n/a", "nan", "-")


def read_benchmark(path: Path, name: str, encoding: str | None = None) -> Benchmark:
    """A folder or an archive of analogy files, as BATS is, has a section for each."""
    if path.is_dir():
        inside = (p for p in sorted(path.rglob("*")) if not is_hidden(str(p.relative_to(path))))
        sources = [Source(file) for file in inside if not file.is_dir()]
    elif len(sources := sources_in(path)) == 1:
        return _read(sources[0], name, encoding)
    questions, notes = [], []
    for source in (source for source in sources if not _ASIDE.match(source.name)):
        if not isinstance(part := _read(source, source.name, encoding), Questions):
            raise WvtuiError(f"{source} holds rated pairs. Name each such file by itself.")
        own = PurePath(source.name).stem
        questions += [q._replace(section=own) if q.section == "all" else q for q in part.questions]
        notes += [
            note.replace(source.name, name) if "every two" in note else note for note in part.notes
        ]
        _require_few(len(questions), name)
    if not questions:
        raise WvtuiError(f"{path} holds no benchmark. {_FORMS}")
    return Questions(name, questions, list(dict.fromkeys(notes)))


def _read(source: Source, name: str, encoding: str | None) -> Benchmark:
    hints = Hints((), 3, f":{BLANKS}", _REMARK, MAX_CHARACTERS)
    with open_source(source) as opened, open_table(opened, hints, encoding) as table:
        rows, sections = _rows_and_sections(table)
    is_unrated = all(number(cell) is None for row in rows[1:] for cell in row.cells)
    if table.has_header and rows and is_unrated and not word_columns(rows[0]):
        raise WvtuiError(
            f"{name} is JSON or Parquet with neither ratings nor the columns a, b, c and d. The "
            f"word lists of an association test (WEAT) are for `wvtui weat`. {_FORMS}"
        )
    columns = find_columns(rows, min(sections, default=sys.maxsize))
    if columns is None or not columns.body:
        return _from_word_pairs(source, name, encoding)
    above = [row for row in rows if row.line < columns.body[0].line and row != columns.header]
    notes = table.notices + title_notes(name, above)
    if columns.header and columns.has_doubtful_header and not table.has_header:
        notes.append(f"Took line {columns.header.line} of {name} for the header.")
    body = [_checked(row, columns, table.separator, name) for row in columns.body]
    if columns.numbers:
        return _pairs(body, columns, name, notes)
    a, b, c, d = columns.words
    own = columns.section
    questions = [
        Question(
            sections.get(line) or (own is not None and own < len(cells) and cells[own]) or "all",
            *(cells[a], cells[b], cells[c], cells[d]),
        )
        for line, cells in body
    ]
    return Questions(name, questions, notes)


def _rows_and_sections(table: Table) -> tuple[list[Row], dict[int, str]]:
    """The rows with items, and by their lines, the name of the last `: name` line above."""
    rows, sections, section = [], {}, ""
    for row in table.rows():
        first = row.cell(0)
        row = row.spread() if isinstance(first, Items) else row
        if first[:1] in _PADDING + "#:" and _REMARK.match(first):
            remark = first.strip(_PADDING)
            section = remark[1:].strip() if remark.startswith(":") else section
        elif row.filled > 1 or (
            row.filled and number("".join(row.cells)) is None
        ):  # pandas keeps its index
            rows.append(row)
            if section:
                sections[row.line] = section
    return rows, sections


def _pairs(rows: list[Row], columns: Columns, name: str, notes: list[str]) -> Pairs:
    (first, second), rated = columns.words, columns.ratings
    pairs = [Pair(row.cells[first], row.cells[second], fmean(_ratings(row, rated))) for row in rows]
    if all(_TAGGED.fullmatch(word) for pair in pairs for word in pair[:2]):  # MEN's `sun-n`
        pairs = [Pair(pair.first[:-2], pair.second[:-2], pair.rating) for pair in pairs]
    headings = [columns.header.cell(column) for column in rated] if columns.header else []
    if len(rated) > 1:
        which = f"{headings[0]} to {headings[-1]}" if headings else f"from column {rated[0] + 1} on"
        notes.append(f"Averaged the ratings of {len(rated)} raters in {name} ({which}).")
    elif len(columns.numbers) > 1:
        heading = "".join(f" ({cell})" for cell in headings)
        notes.append(f"Took the ratings of {name} from column {rated[0] + 1}{heading}.")
    return Pairs(name, pairs, notes)


def _ratings(row: Row, columns: list[int]) -> Iterator[float]:
    return (value for column in columns if (value := number(row.cell(column))) is not None)


def _from_word_pairs(source: Source, name: str, encoding: str | None) -> Questions:
    """BATS lists pairs in one relation, and asks of every two: A is to B as C is to what?"""
    hints = Hints((), 2, f":{BLANKS}", _REMARK, MAX_CHARACTERS)
    with open_source(source) as opened, open_table(opened, hints, encoding) as table:
        rows, sections = _rows_and_sections(table)
    is_indexed = len(rows) > 1 and all(row.cells[0].isdecimal() for row in rows[1:])
    rows = [Row(line, [cell for cell in cells[is_indexed:] if cell]) for line, cells in rows]
    start = next((place for place, row in enumerate(rows[:3]) if row.filled == 2), len(rows))
    has_header = rows[start:] and (table.has_header or is_indexed or word_columns(rows[start]))
    body = rows[start + bool(has_header) :]
    is_numeric = 2 * sum(number(row.cell(1)) is not None for row in body) > len(body)
    if len(body) < 2 or usual_width(sampled(body), 1) != 2 or is_numeric:
        raise WvtuiError(f"{name} is not a benchmark. {_FORMS}")
    by_section: dict[str, list[list[str]]] = {}
    for row in body:
        if row.filled != 2:
            raise _bad_line(row, name, "two words")
        by_section.setdefault(sections.get(row.line, "all"), []).append(row.cells)
    _require_few(sum(len(pairs) * (len(pairs) - 1) for pairs in by_section.values()), name)
    questions = [
        Question(section, a, b if b.startswith("/") else b.partition("/")[0], c, d)
        for section, pairs in by_section.items()
        for (a, b), (c, d) in permutations(pairs, 2)
    ]
    if not questions:
        raise WvtuiError(f"{name} is not a benchmark. {_FORMS}")
    made = f"{name} has pairs without ratings, so every two make an analogy."
    if source.suffix in SUFFIXES and not has_header:
        made += f" The first is '{' '.join(body[0].cells)}': if that is a header, remove it."
    return Questions(name, questions, [*table.notices, *title_notes(name, rows[:start]), made])


def _require_few(questions: int, name: str) -> None:
    if questions > MAX_QUESTIONS:
        raise WvtuiError(f"{name} makes over {MAX_QUESTIONS:,} analogies. Use a part of it.")


def _checked(row: Row, columns: Columns, separator: str | None, name: str) -> Row:
    """The row, if it is a whole item. No row is dropped silently, since that changes the score."""
    is_whole = _is_whole(row, columns) and (separator != BLANKS or len(row.cells) == columns.width)
    if not is_whole:  # typed by hand, a file mixes tabs and blanks
        mended = Row(row.line, " ".join(row.cells).split())
        if not (_is_whole(mended, columns) and len(mended.cells) == columns.width):
            raise _bad_line(
                row, name, "two words and a rating" if columns.numbers else "four words"
            )
        row = mended
    if separator == "," and columns.numbers and _rating_is_split(row, columns):
        raise WvtuiError(
            f"Line {row.line} of {name} has commas between its columns, and perhaps a decimal "
            "comma too. Use decimal points or semicolons, or name every column in a header."
        )
    return row


def _bad_line(row: Row, name: str, needs: str) -> WvtuiError:
    shown = " ".join(row.cells).strip()[:80]
    return WvtuiError(
        f"Line {row.line} of {name} should hold {needs}, but reads '{shown}'. Mend or remove it."
    )


def _is_whole(row: Row, columns: Columns) -> bool:
    """A rater may have left a pair out, as long as one has not."""
    given = [c for c in map(row.cell, columns.ratings) if c.lower() not in _UNRATED]
    is_rated = not columns.ratings or (given and None not in map(number, given))
    return bool(is_rated) and all(map(row.cell, columns.words))


def _rating_is_split(row: Row, columns: Columns) -> bool:
    """As in `tiger,cat,7,35`, unless a header accounts for both numbers."""
    rating = columns.ratings[0]
    if columns.header and columns.header.cell(rating + 1):
        return len(row.cells) > len(columns.header.cells) and bool(row.cells[-1])
    is_last = len(columns.numbers) <= 2
    return is_last and row.cell(rating).lstrip("-").isdecimal() and row.cell(rating + 1).isdecimal()
