"""A small text table as rows of cells, whatever its separator."""

import csv
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

_SEPARATORS = "\t;,:|"
_FEWEST_CELLS = 3
_SAMPLED_LINES = 200


class Row(NamedTuple):
    line: int
    section: str
    """From the last `: name` line above, as in Google's analogies."""
    cells: list[str]

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")


@dataclass(frozen=True)
class Table:
    rows: list[Row]
    """Without comments, section lines and empty rows, but with any title and header."""
    separator: str | None
    """None where blanks separate the cells."""

    @property
    def sample(self) -> list[Row]:
        return _spread(self.rows)

    @property
    def width(self) -> int:
        """How many cells the usual row fills."""
        widths = Counter(row.filled for row in self.sample if row.filled >= _FEWEST_CELLS)
        return max(reversed(widths), key=widths.__getitem__, default=0)


def read_table(lines: Sequence[str]) -> Table:
    kept, section = [], ""
    for number, line in enumerate(lines, 1):
        content = line.strip('\ufeff \u00a0\t;,"\n')
        if content.startswith(":") and (content[1:2].isspace() or content[1:].isidentifier()):
            section = content[1:].strip()
        elif content and not content.startswith("#"):
            kept.append((number, section, line.lstrip("\ufeff")))
    separator = _separator([line for _, _, line in _spread(kept)])
    rows = (Row(number, section, _cells(line, separator)) for number, section, line in kept)
    return Table([row for row in rows if row.filled], separator)


def number(cell: str) -> float | None:
    """A finite number, with a decimal point or comma. `nan` and `infinity` are words."""
    try:
        value = float(cell.replace(",", ".").replace("−", "-").replace("_", "?"))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _separator(lines: list[str]) -> str | None:
    def rows_under(separator: str | None) -> int:
        return sum(len(_cells(line, separator)) >= _FEWEST_CELLS for line in lines)

    # Blanks also split titles and names of several words, so any real separator goes first.
    best = max(_SEPARATORS, key=rows_under)
    return best if 2 * rows_under(best) >= max(1, rows_under(None)) else None


def _cells(line: str, separator: str | None) -> list[str]:
    if '"' not in line:
        return line.split() if separator is None else list(map(str.strip, line.split(separator)))
    line = line if separator else line.strip()
    reader = csv.reader([line], delimiter=separator or " ", skipinitialspace=True)
    return [cell.strip() for cell in next(reader)]


def _spread(rows: list) -> list:
    return rows[:: len(rows) // _SAMPLED_LINES + 1]
