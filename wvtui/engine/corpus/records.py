"""The text field of CSV and JSON Lines files."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import PurePath

from wvtui.engine.corpus.tables import column_texts
from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.sources import Source

_RECORD_SUFFIXES = {".csv", ".tsv", ".jsonl", ".ndjson"}
_JSON_OBJECT = re.compile(r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:')
_JSON_LIST = re.compile(r"\[\s*(?:\{|$)")


def refuse_records(source: Source, beginning: str) -> None:
    """Read as plain text, a table's ids, labels and field names would become words."""
    suffixes = PurePath(str(source).lower()).suffixes[-2:]
    if _RECORD_SUFFIXES.intersection(suffixes) or _JSON_OBJECT.match(beginning):
        first_line = beginning.lstrip().partition("\n")[0]
        raise WvtuiError(
            f"{source} looks like CSV or JSON Lines: it begins with {first_line[:80]!r}. "
            "Name the column or field that holds the text with --text-field."
        )


def field_texts(source: Source, lines: Iterable[str], field: str) -> Iterator[str]:
    lines = iter(lines)
    for number, line in enumerate(lines, 1):
        line = line.removeprefix("\ufeff")
        if _JSON_LIST.match(line):
            raise WvtuiError(
                f"{source} is one JSON list. Write one object a line, as `jq -c '.[]'` does."
            )
        if line.strip():
            read = _json_texts if line.lstrip().startswith("{") else column_texts
            yield from read(source, chain([line], lines), field, number)


def _json_texts(source: Source, lines: Iterator[str], field: str, first: int) -> Iterator[str]:
    for number, line in enumerate(lines, first):
        if not line.strip():
            continue
        try:
            record = json.loads(line, strict=False)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise WvtuiError(
                f"Line {number} of {source} is not one JSON object, as JSON Lines needs."
            )
        if field not in record or not isinstance(record[field], str | None):
            raise WvtuiError(
                f"Line {number} of {source} has no text in '{field}'. "
                f"Its fields are: {', '.join(record)}. Name one with --text-field."
            )
        yield record[field] or ""
