"""Which columns of a table hold the keys, and which the vectors."""

import re
from collections import Counter
from dataclasses import dataclass

from wvtui.engine.io.cell_values import number
from wvtui.engine.io.tables.table import Row
from wvtui.engine.vectors.key_files import KEY_HEADING
from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.words import fold

_NUMBERED = re.compile(r"(\D*)(\d+)")
_NOT_FINITE = ("nan", "inf", "-inf", "na", "")


@dataclass(frozen=True)
class Layout:
    first: int
    """The place, in the sample, of the first row of numbers."""
    header: Row | None
    width: int
    key: int | None
    values: list[int]
    notes: list[str]


def find_layout(
    rows: list[Row], name: str, *, has_header: bool | None, bare: bool
) -> Layout | None:
    """`bare` says that the keys are in another file. None means that these are no vectors."""
    widths = Counter(len(row.cells) for row in rows[has_header or 0 :] if _has_numbers(row))
    if 2 * widths.total() < len(rows) - 2 or not widths:
        return None
    width = max(widths, key=lambda width: (widths[width], width))
    places = (p for p in range(has_header or 0, len(rows)) if _is_vector(rows[p], width))
    if (first := next((p for p in places if not _counts(rows[p], rows[p:])), None)) is None:
        return None
    header = rows[first - 1] if first and len(rows[first - 1].cells) >= width - 1 else None
    if header and header.filled < min(2, width - 1):
        header = None
    body = [row.cells for row in rows[first:] if len(row.cells) == width]
    columns = list(zip(*body, strict=True)) or [()] * width
    names = [""] * (width - len(header.cells)) + header.cells[:width] if header else [""] * width
    used = [column for column in range(width) if any(columns[column])]
    texts = [column for column in used if not _is_numeric(columns[column])]
    values = _dimensions([column for column in used if column not in texts], names)
    if not values:
        return None
    if not header and texts and texts[0] < values[-1]:  # an index stands before the keys
        values = [column for column in values if column > texts[0]]
    if len(used) == len(values) > 1 and _are_keys(columns[values[0]], columns[values[1]], bare):
        del values[0]
    for edge in (0, -1):
        while len(values) > 2 and not _NUMBERED.fullmatch(names[values[edge]]):
            if not _is_tally(columns[values[edge]], columns[values[len(values) // 2]]):
                break
            del values[edge]
    aside = [column for column in used if column not in values]
    keys = [c for c in aside if c < values[0] or names[c]]
    key = _key_column(name, texts, keys if header else keys[-1:], names, bare)
    unused = [
        names[column] or f"number {column + 1}"
        for column in aside
        if column != key and (names[column] or not header) and "Unnamed" not in names[column]
    ]
    notes = [f"Left out the column(s) {', '.join(unused[:10])} of {name}."] if unused else []
    if (
        header
        and not has_header
        and key is not None
        and not KEY_HEADING.fullmatch(fold(names[key]) or "x")
    ):
        notes.append(f"Took line {header.line} of {name} for the header.")
    if header and key is not None and not names[key] and columns[key][0] in ("0", "1"):
        notes.append(f"The keys of {name} are its row numbers. --words FILE gives them names.")
    return Layout(first, header, width, key, values, notes)


def _are_keys(first: tuple[str, ...], second: tuple[str, ...], bare: bool = False) -> bool:
    """Whether a first column of numbers names the rows, as a graph's nodes do."""
    if not all(map(str.isdecimal, first)) or 10 * len(set(first)) < 9 * len(first):
        return False
    counts = [int(cell[:20]) - int(first[0][:20]) for cell in first] == list(range(len(first)))
    has_fractions = not all(cell.lstrip("-").isdecimal() for cell in second)
    return (counts and len(first) > 2 and has_fractions) if bare else counts or has_fractions


def _is_tally(cells: tuple[str, ...], inner: tuple[str, ...]) -> bool:
    """Whole numbers beside columns of fractions are an index, ids or counts."""
    are_whole = all(map(str.isdecimal, cells)) and len(set(cells)) > 2
    return are_whole and 2 * sum(cell.lstrip("-").isdecimal() for cell in inner) < len(inner)


def _key_column(
    name: str, texts: list[int], aside: list[int], names: list[str], bare: bool
) -> int | None:
    if bare and not texts:
        return None
    candidates = texts or [column for column in aside if names[column]] or aside
    named = [c for c in candidates if names[c] and KEY_HEADING.fullmatch(fold(names[c]))]
    named.sort(key=lambda column: not fold(names[column]).startswith(("wor", "token", "term")))
    if len(candidates) > 1 and not named and names[candidates[0]]:
        raise WvtuiError(
            f"Several columns of {name} could hold the keys: "
            f"{', '.join(names[c] for c in candidates[:10])}. Head the right one `word`."
        )
    return next(iter(named + candidates), None)


def _dimensions(numeric: list[int], names: list[str]) -> list[int]:
    """Where most are numbered, as in V1, V2, V3, another column is an index or a count."""
    stems = {c: match[1] for c in numeric if (match := _NUMBERED.fullmatch(names[c]))}
    if all(number(names[column]) is not None for column in numeric):
        return numeric
    stem, count = next(iter(Counter(stems.values()).most_common(1)), ("", 0))
    if count > 1 and 2 * count >= len(numeric):
        return [column for column in numeric if stems.get(column) == stem]
    return [column for column in numeric if names[column] or not any(names)] or numeric


def _counts(row: Row, rest: list[Row]) -> bool:
    """Whether a row is a header such as pandas's `,0,1,2`, above others."""
    cells = [value for value in map(number, row.cells) if value is not None]
    counts = any(cells == list(range(start, start + len(cells))) for start in (0, 1))
    if not counts or not any(_is_vector(other, len(row.cells)) for other in rest[1:]):
        return False
    labels = [cell for cell in row.cells if number(cell) is None]
    is_labelled = any(not cell or KEY_HEADING.fullmatch(fold(cell)) for cell in labels)
    is_whole = len(cells) > 1 and not _has_decimals(row)
    return is_labelled or (is_whole and any(map(_has_decimals, rest[1:])))


def _is_vector(row: Row, width: int) -> bool:
    """A faulty one counts too, so that it is reported, and not dropped as a title."""
    numbers = sum(number(cell) is not None for cell in row.cells)
    is_full = len(row.cells) == width and numbers and 2 * numbers >= width - 3
    return bool(is_full and (width < 3 or row.filled > 2)) or _has_decimals(row)


def _has_decimals(row: Row) -> bool:
    return (
        sum(not cell.lstrip("-").isdecimal() and number(cell) is not None for cell in row.cells) > 1
    )


def _has_numbers(row: Row) -> bool:
    return 2 * sum(number(cell) is not None for cell in row.cells) >= row.filled > 0


def _is_numeric(cells: tuple[str, ...]) -> bool:
    """Mostly so: a stray text among numbers is reported with its line."""
    numbers = sum(number(cell) is not None or cell.lower() in _NOT_FINITE for cell in cells)
    decimals = any(not cell.isdecimal() and number(cell) is not None for cell in cells)
    return numbers == len(cells) or (decimals and 3 * numbers >= 2 * len(cells))
