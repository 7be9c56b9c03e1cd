"""JSON and JSON Lines as a table."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, zip_longest
from typing import Any

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.io.decoding import Text
from wvtui.engine.io.tables.rows import (
    MOST_ROWS_AHEAD,
    Absent,
    Hints,
    Lines,
    Row,
    Table,
    cell_of,
    flattened,
)

SUFFIXES = (".json", ".jsonl", ".ndjson")
MAX_DOCUMENT_CHARACTERS = 500_000_000

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_BEGINNING = re.compile(
    rf'\s*(?:(?:\[\s*)?\{{\s*{_STRING}\s*:|(?:\[\s*){{1,2}}{_STRING}\s*(?:,\s*["\d-]|\]\s*(?:[\[\],]|\Z)))'
    r"|\s*\[?(?:\[\d+(?:, ?\d+)*\][,\n] ?){2}"
)
_DECODER = json.JSONDecoder(strict=False)
_BLANKS = re.compile(r"[\s\ufeff]*")
_ABSENT = Absent()

Records = Iterable[tuple[int, Any]]
"""Each with its line or, within one document, its number."""


def is_json(text: Text) -> bool:
    if not _BEGINNING.match(text.beginning):
        return text.source.suffix in SUFFIXES
    with suppress(ValueError, RecursionError):  # prose may begin with a bracketed quotation
        value, end = _DECODER.raw_decode(start := text.beginning[:1000].lstrip())
        return not (isinstance(value, list) and start[end:].lstrip()[:1].isalpha())
    return True


def json_table(text: Text, hints: Hints, lines: Lines | None = None) -> Table:
    lines = lines or Lines(text.lines(hints.most_characters))
    records = iter(_records(text, hints, lines))
    first = list(islice(records, MOST_ROWS_AHEAD))
    if not any(isinstance(record, dict) for _, record in first):
        rows = (Row(line, [cell_of(record)]) for line, record in chain(first, records))
        return Table(text.source, rows, hints, has_header=False)
    return Table(text.source, _named_rows(text, first, records), hints, has_header=True)


def json_document(text: Text, most: int) -> list[Any]:
    """The values of the whole text, of which `jq` writes several."""
    remedy = "Write one record a line, as `jq -c '.[]'` does, or use a part of it."
    content, values, place = text.whole(min(most, MAX_DOCUMENT_CHARACTERS), remedy), [], 0
    try:
        while (blanks := _BLANKS.match(content, place)) and blanks.end() < len(content):
            value, place = _DECODER.raw_decode(content, blanks.end())
            values.append(value)
    except (ValueError, RecursionError) as error:
        raise WvtuiError(f"{text.source} is not valid JSON ({error}). Mend it.") from error
    return values


def _records(text: Text, hints: Hints, lines: Lines) -> Records:
    first = text.first_lines(2)
    may_be_lines = len(first) > 1 or text.source.suffix in SUFFIXES[1:]
    if may_be_lines and first and (_is_value(first[0]) or (len(first) == 1 and not text.is_whole)):
        return _lines(text, lines)
    values = json_document(text, hints.most_characters)
    return enumerate(_unfolded(values[0], hints) if len(values) == 1 else values, 1)


def _is_value(line: str) -> bool:
    try:
        _DECODER.decode(line)
    except (ValueError, RecursionError):
        return False
    return True


def _lines(text: Text, lines: Lines) -> Records:
    for line in lines:
        try:
            if line := line.strip("\ufeff \t\n"):
                yield lines.number, _DECODER.decode(line)
        except (ValueError, RecursionError) as error:
            raise WvtuiError(
                f"Line {lines.number} of {text.source} is not one JSON object, as JSON Lines needs."
            ) from error


def _unfolded(document: Any, hints: Hints) -> Iterable[Any]:
    """The records of a document, in each way that pandas orients them, or inside a wrapper."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    columns, data, values = document.get("columns"), document.get("data"), document.values()
    if isinstance(columns, list) and isinstance(data, list) and _all(data, list):
        return (dict(zip(map(str, columns), row, strict=False)) for row in data)
    if _all(values, dict):
        inner = list(next(iter(values)))
        if any(name in document for name in hints.names) or _are_columns(document, inner):
            rows = ({name: cells.get(key) for name, cells in document.items()} for key in inner)
            return ({"": key} | row for key, row in zip(inner, rows, strict=True))
        return ({"": key} | record for key, record in document.items())
    lists = [value for value in values if isinstance(value, list) and _all(value, dict)]
    if len(lists) == 1 and not any(name in document for name in hints.names):
        return lists[0]
    if _all(values, list):
        return (dict(zip(document, row, strict=True)) for row in zip_longest(*values))
    return [document]


def _are_columns(document: dict[str, Any], inner: list[str]) -> bool:
    """pandas's default. Numbered dimensions hold only numbers, where numbered rows hold words."""
    cells = (cell for column in document.values() for cell in column.values())
    is_matrix = all(isinstance(cell, int | float) for cell in cells)
    return all(map(str.isdecimal, document if is_matrix else inner))


def _all(values: Any, kind: type) -> bool:
    return bool(values) and all(isinstance(value, kind) for value in values)


def _named_rows(text: Text, first: list[tuple[int, Any]], rest: Records) -> Iterator[Row]:
    """The header's list of names grows when a later record brings a new field."""
    sampled = (flattened(record) for _, record in first if isinstance(record, dict))
    known = dict.fromkeys(chain.from_iterable(sampled))
    yield Row(0, names := list(known))
    for line, record in chain(first, rest):
        if not isinstance(record, dict):
            raise WvtuiError(f"Line {line} of {text.source} is no JSON object, as the others are.")
        cells = flattened(record)
        if not cells.keys() <= known.keys():
            known |= dict.fromkeys(cells)
            names[:] = known
        yield Row(line, [cells.get(name, _ABSENT) for name in names])
