"""A table's columns, and how they share its width."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from rich.text import Text

from wvtui.engine.common.display import visible

Row = Sequence[Any]

_SHORTEST_BAR, _LONGEST_BAR = 5, 40
_SHORTEST_WORD = 6


@dataclass(frozen=True)
class Column:
    """Words stand in the last columns, since terminals disagree on how wide foreign ones are."""

    title: str
    style: str | Callable[[Any], str | Text] = ""
    """A format such as `.3f` or a function, for figures; none for words."""
    optional: bool = False
    """Left out where the table is narrow."""
    widest: int = 10_000
    keep_end: bool = False
    """What is too long loses its middle, since names such as `wiki-w5` differ at their end."""

    def cell(self, value: Any) -> Text:
        if value is None:
            return Text(end="")
        shown = self.style(value) if callable(self.style) else format(value, self.style)
        return shown if isinstance(shown, Text) else Text(visible(shown), end="")


@dataclass(frozen=True)
class Bars(Column):
    """Shares from 0 to 1 or, if `signed`, from -1 to 1. They take the room that is left."""

    title: str = ""
    signed: bool = False
    colour: str = "cyan"

    def drawn(self, share: float | None, width: int) -> Text:
        if share is None or not self.signed:
            return Text(_bar(max(share or 0, 0), width), self.colour, end="")
        half = (width - 1) // 2
        bar = _bar(abs(share), half)
        left, right = (bar[::-1].replace("╸", "╺"), "") if share < 0 else ("", bar)
        return Text.assemble((left.rjust(half), self.colour), ("│", "dim"), (right, self.colour))


def _bar(share: float, width: int) -> str:
    """A thin one: full blocks in neighbouring rows would melt into one shape."""
    cells, tip = divmod(round(min(share, 1) * width * 2), 2)
    return "━" * cells + "╸" * tip


def laid_out(
    columns: Sequence[Column], rows: Sequence[Row], room: int, headed: bool
) -> list[tuple[Text, int, list[Text]]]:
    """The heading, width and cells of each column that fits. The width includes a gap."""
    if not rows:
        return []
    cells = {
        place: [
            Text(visible(column.title) * headed, end=""),
            *(column.cell(row[place]) for row in rows),
        ]
        for place, column in enumerate(columns)
        if not isinstance(column, Bars) and any(row[place] is not None for row in rows)
    }
    bars = [place for place, column in enumerate(columns) if isinstance(column, Bars)]
    widths = {
        place: min(max(cell.cell_len for cell in cells[place]), columns[place].widest, room)
        for place in cells
    }
    widths |= dict.fromkeys(bars, _SHORTEST_BAR)

    def spare() -> int:
        return room - sum(widths.values()) - len(widths)

    for place in [place for place in cells if columns[place].optional][::-1]:
        if spare() < 0:
            del widths[place]
    words = [place for place in widths if place in cells and not columns[place].style]
    for _ in range(-spare() if words else 0):
        widest = max(words, key=widths.__getitem__)
        widths[widest] -= widths[widest] > _SHORTEST_WORD
    gap = 2 if spare() >= 3 * len(widths) else 1
    for_bars = max(spare() - (gap - 1) * len(widths), 0) * (2 if words else 3) // 3
    grown = min(_SHORTEST_BAR + for_bars // max(len(bars), 1), _LONGEST_BAR)

    shown = []
    for place in sorted(widths):
        column, width = columns[place], grown if place in bars else widths[place]
        if isinstance(column, Bars):
            cells[place] = [Text(end=""), *(column.drawn(row[place], width) for row in rows)]
        for cell in cells[place]:
            if column.keep_end and cell.cell_len > width:
                cell.plain = f"{cell.plain[: width // 3]}…{cell.plain[width // 3 + 1 - width :]}"
            cell.truncate(width, overflow="ellipsis")
            cell.align("right" if column.style else "left", width)
        shown.append((cells[place][0], width + gap, cells[place][1:]))
    return shown
