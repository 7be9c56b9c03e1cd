"""A report for a person at a terminal, for a pipe, and as JSON.

rich is imported only where a person is looking, which saves a script's lookup 50 ms.
"""

import json
import sys
from collections.abc import Sequence
from typing import Any

from wvtui.engine.common.display import visible
from wvtui.engine.studies.report import Column, Concordance, In, Report, Row, Table, Values, strict


def print_report(report: Report, *, as_screen: bool = False) -> None:
    """A pipe gets TSV without a header. Captions and notes go to standard error."""
    as_screen = as_screen or sys.stdout.isatty()
    for number, part in enumerate(report.parts_in(In.SCREEN if as_screen else In.PIPE)):
        if as_screen:
            from wvtui.render.screen import show_part

            remarks = show_part(part, report.figures, is_first=not number)
        else:
            _pipe(part)
            remarks = [part.caption] if isinstance(part, Table) else []
        sys.stdout.flush()  # so that a remark stands under its table where both share a file
        notify(*remarks)
    notify(*report.notes, *(report.hints if sys.stdout.isatty() else ()))


def print_table(columns: Sequence[Column], rows: Sequence[Row]) -> None:
    print_report(Report([Table("table", "", columns, rows)]))


def print_fields(fields: Row) -> None:
    """Names and values, one pair a line. Those without a value are left out."""
    print_report(Report([field_values(fields)]))


def field_values(fields: Row) -> Values:
    columns = [
        Column(name, _field_format(name, value), name)
        for name, value in fields.items()
        if value is not None
    ]
    return Values(columns, fields)


def _field_format(name: str, value: object) -> str:
    if isinstance(value, float):
        return ".6g"
    return "," if type(value) is int and name != "seed" else ""


def print_json(document: Any) -> None:
    """One line of strict JSON."""
    text = json.dumps(strict(document), ensure_ascii=False, allow_nan=False)
    # Terminal controls that JSON allows raw are escaped too, and so is all a locale cannot show.
    plain = text.isascii() or (text.isprintable() and sys.stdout.encoding.lower() == "utf-8")
    print(text if plain else json.dumps(strict(document)))


def notify(*messages: str | None) -> None:
    for message in filter(None, messages):
        print(visible(message), file=sys.stderr)


def _pipe(part: Table | Values) -> None:
    columns = part.columns_in(In.PIPE)
    if isinstance(part, Values):
        for column in columns:
            print(f"{visible(column.key)}\t{_cell(column, part.row)}")
        return
    if isinstance(part, Concordance) and part.rows:
        print()
    for row in part.rows:
        print("\t".join(_cell(column, row) for column in columns))


def _cell(column: Column, row: Row) -> str:
    value = row.get(column.key)
    return column.text(value) if value is None or column.mark else _plain(value)


def _plain(value: Any) -> str:
    if isinstance(value, list | tuple):
        return " ".join(map(_plain, value))
    return f"{value:.6g}" if isinstance(value, float) else visible(str(value))
