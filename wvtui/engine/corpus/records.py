"""The text field of CSV and JSON Lines files."""

import csv
import json
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import PurePath

from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.sources import Source

_RECORD_SUFFIXES = {".csv", ".tsv", ".jsonl", ".ndjson"}


def refuse_records(source: Source, beginning: str) -> None:
    """Read as plain text, a table's ids, labels and field names would become words."""
    first_line = beginning.lstrip().partition("\n")[0]
    suffixes = PurePath(str(source).lower()).suffixes[-2:]
    if _RECORD_SUFFIXES.intersection(suffixes) or first_line.startswith('{"'):
        raise WvtuiError(
            f"{source} looks like CSV or JSON Lines: it begins with {first_line[:80]!r}. "
            "Name the column or field that holds the text with --text-field."
        )


def field_texts(source: Source, lines: Iterable[str], field: str) -> Iterator[str]:
    lines = iter(lines)
    for number, line in enumerate(lines, 1):
        if line := line.removeprefix("\ufeff").lstrip():
            read = _json_texts if line.startswith("{") else _csv_texts
            yield from read(source, chain([line], lines), field, number)


def _json_texts(source: Source, lines: Iterator[str], field: str, first: int) -> Iterator[str]:
    for number, line in enumerate(lines, first):
        if not line.strip():
            continue
        try:
            record = dict(json.loads(line))
        except (ValueError, TypeError) as error:
            raise WvtuiError(f"Line {number} of {source} is not one JSON object.") from error
        if field not in record or not isinstance(record[field], str | None):
            raise WvtuiError(
                f"Line {number} of {source} has no text in '{field}'. "
                f"Its fields are: {', '.join(record)}. Name one with --text-field."
            )
        yield record[field] or ""


def _csv_texts(source: Source, lines: Iterator[str], field: str, first: int) -> Iterator[str]:
    header = next(lines)
    # The separator is the one under which the header names the field.
    for delimiter in "\t;,":
        names = [name.strip() for name in next(csv.reader([header], delimiter=delimiter))]
        if field in names and (len(names) > 1 or delimiter == ","):
            break
    else:
        raise WvtuiError(
            f"{source} has no column '{field}': its first row is {header.strip()[:200]!r}. "
            "Name one of these with --text-field."
        )
    csv.field_size_limit(2**31 - 1)
    column = names.index(field)
    # Tab-separated text is rarely quoted, and there a stray quote would swallow whole rows.
    quote = None if delimiter == "\t" else '"'
    rows = csv.reader(lines, delimiter=delimiter, quotechar=quote, strict=True)
    try:
        for row in rows:
            if any(row[len(names) :]) and len(names) > 1:
                raise csv.Error(f"{len(row)} columns, and the header has {len(names)}")
            yield ",".join(row) if len(names) == 1 else "".join(row[column : column + 1])
    except csv.Error as error:
        raise WvtuiError(
            f"Cannot read line {first + rows.line_num} of {source} ({error}). "
            "Put text that holds separators or quotes in quotes."
        ) from error
