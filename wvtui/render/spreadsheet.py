"""A table as text for a spreadsheet, in which a word such as `=SUM(A1)` stays a word."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from wvtui.engine.common.display import visible
from wvtui.engine.storage.atomic import replacing

Sheet = Iterable[Sequence[object]]

_FORMULA_STARTS = ("=", "+", "-", "@")


def as_tsv(sheet: Sheet) -> str:
    return _written(sheet, delimiter="\t", lineterminator="\n")


def save_sheet(sheet: Sheet, path: Path) -> None:
    """CSV or, under the name `.tsv` or `.txt`, the very text that copying gives."""
    if path.suffix.lower() in (".tsv", ".txt"):
        data = as_tsv(sheet).encode()
    else:
        # Quotes keep `a;=b` whole where semicolons separate. Excel needs the mark to read UTF-8.
        data = _written(sheet, quoting=csv.QUOTE_NONNUMERIC).encode("utf-8-sig")
    with replacing(path) as file:
        file.write(data)


def _written(sheet: Sheet, **dialect: object) -> str:
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(map(_cell, row) for row in sheet)  # type: ignore[arg-type]
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, float):
        return float(f"{value:.7g}")
    if not isinstance(value, str):
        return value
    text = visible(value)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
