"""Groups' ranked lists side by side, in as much detail as the width allows."""

import math
from dataclasses import dataclass

from rich.cells import cell_len, set_cell_size

from wvtui.engine.common.display import visible
from wvtui.engine.studies.report import Column, Lists, Row

_GAP = 2
_LONGEST_WORD = 24
_NAMES = {"share": "share of replicates that list it", "low": "95% interval"}

Band = dict[str, list[tuple[str, Row]]]
"""Groups that fit beside each other, with each entry's text and row."""


@dataclass(frozen=True)
class SideBySide:
    bands: list[Band]
    legend: str
    """What the figures of an entry are."""


def side_by_side(table: Lists, width: int, *, words_first: bool = False) -> SideBySide:
    """In the fewest bands, and within that number in the most detail."""
    layouts = (_laid_out(table, detail, width, words_first) for detail in _details(table))
    return min(layouts, key=lambda layout: len(layout.bands))


def _details(table: Lists) -> list[tuple[str, ...]]:
    if any(column.key == "share" for column in table.columns):
        return [(table.value, "low", "share"), (table.value, "share"), ("share",)]
    return [(table.value,)]


def _laid_out(table: Lists, detail: tuple[str, ...], width: int, words_first: bool) -> SideBySide:
    rows: dict[str, list[Row]] = {}
    for row in table.rows:
        rows.setdefault(row["group"], []).append(row)
    lists = {group: _entries(table, own, detail, words_first) for group, own in rows.items()}
    widths = [
        _GAP + max(map(cell_len, [visible(group), *(text for text, _ in entries)]))
        for group, entries in lists.items()
    ]
    beside = len(lists)
    if sum(widths) > width + _GAP:  # bands below each other share their columns
        bands = math.ceil(len(lists) / max((width + _GAP) // max(widths), 1))
        beside = math.ceil(len(lists) / bands)
    items = list(lists.items())
    return SideBySide(
        [dict(items[start : start + beside]) for start in range(0, len(items), beside or 1)],
        ", ".join(_NAMES.get(key, key) for key in detail),
    )


def _entries(
    table: Lists, rows: list[Row], detail: tuple[str, ...], words_first: bool
) -> list[tuple[str, Row]]:
    is_percent = any(c.key == table.value and c.format.endswith("%") for c in table.columns)
    form = ".1%" if is_percent else ".2f"

    def figure(row: Row, key: str) -> str:
        if key == "low":
            return "" if row["low"] is None else f"({row['low']:{form}}, {row['high']:{form}})"
        return format(row[key], ".0%" if key == "share" else form)

    def word(row: Row) -> str:
        text = visible(Column(table.word).text(row[table.word]))
        text = text if len(text) <= _LONGEST_WORD else f"{text[: _LONGEST_WORD - 1]}…"
        remark = table.remark and row[table.remark]
        return f"{text} ({visible(remark)})" if remark else text

    widths = {key: max(len(figure(row, key)) for row in rows) for key in detail}
    longest = max(cell_len(word(row)) for row in rows)

    def entry(row: Row) -> str:
        figures = " ".join(figure(row, key).rjust(widths[key]) for key in detail)
        if words_first:
            return f"{set_cell_size(word(row), longest)} {figures}"
        return f"{figures} {word(row)}"

    return [(entry(row), row) for row in rows]
