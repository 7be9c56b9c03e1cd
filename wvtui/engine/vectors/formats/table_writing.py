"""A CSV table for pandas, R and spreadsheets: a column of words, and one for each dimension."""

import re

from wvtui.engine.vectors.formats.decimals import decimal_rows
from wvtui.engine.vectors.outlet import Outlet

_UNFIT = re.compile(r"[\0-\x08\n-\x1f\ufeff\udc80-\udcff]|\A\s|\s\Z|\A\Z")
_FORMULA = re.compile(r"'*[=+@-]")
"""A key that has quotes before the sign gets one more too, so that each can be told again."""


def header_for(dim: int) -> list[str]:
    return ["word", *(f"dim_{number}" for number in range(1, dim + 1))]


def unescaped(key: str) -> str:
    return key.removeprefix("'") if _FORMULA.match(key) else key


def write(outlet: Outlet) -> None:
    escaped = 0
    with outlet.file() as file:
        # Excel needs the mark to read UTF-8. pandas and R's readr drop it.
        file.write((",".join(header_for(outlet.model.dim)) + "\n").encode("utf-8-sig"))
        for words, vectors in outlet.blocks(_UNFIT):
            keys = [f"'{word}" if _FORMULA.match(word) else word for word in words]
            escaped += sum(map(str.__ne__, keys, words))
            cells = (key.replace('"', '""').encode() for key in keys)
            rows = zip(cells, decimal_rows(vectors, b","), strict=True)
            file.write(b"".join(b'"%b",%b\n' % row for row in rows))
    if escaped:
        outlet.notes.append(
            f"{escaped:,} key(s) that begin with =, +, - or @ have a ' before them, so that a "
            "spreadsheet does not run them as formulas. `wvtui import` takes it off."
        )
