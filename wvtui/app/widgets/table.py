"""A framed table that fits its width, can be copied and saved, and says why it is empty."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.coordinate import Coordinate
from textual.strip import Strip
from textual.visual import Visual
from textual.widgets import DataTable

from wvtui.app.widgets.readout import entitle
from wvtui.engine.common.display import visible
from wvtui.render.spreadsheet import Sheet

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


class Table(DataTable[Text]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("home", "scroll_top", show=False),
        Binding("end", "scroll_bottom", show=False),
    ]

    def __init__(self, title: str = "", *, id: str | None = None, header: bool = True) -> None:
        super().__init__(
            id=id,
            classes="panel",
            cursor_type="row",
            cell_padding=0,
            show_header=header,
            cursor_foreground_priority="css",
        )
        entitle(self, title)
        self._fields: Sequence[Column] = ()
        self._values: Sequence[Row] = ()
        self._subjects: Sequence[Any] = ()
        self._dimmed: Collection[int] = ()
        self._hint = Content()
        self._shape: object = None

    @property
    def subject(self) -> Any:
        """What the row under the cursor stands for, if there is one."""
        return self._subjects[self.cursor_row] if self.cursor_row < len(self._subjects) else None

    def fill(
        self,
        columns: Sequence[Column],
        rows: Sequence[Row],
        subjects: Sequence[Any] = (),
        *,
        dimmed: Collection[int] = (),
        cursor: int | None = 0,
    ) -> None:
        """Show these rows. With a `cursor` of None, it stays where it is."""
        self._fields, self._values, self._subjects, self._dimmed = columns, rows, subjects, dimmed
        self._draw()
        if cursor is not None and cursor != self.cursor_row:
            self.move_cursor(row=cursor)

    def explain(self, hint: Content) -> None:
        """Show no rows, but why, or what to do next."""
        self.fill((), ())
        if not hint.is_same(self._hint):
            self._hint = hint
            self.refresh()

    def sheet(self) -> Sheet:
        """Headings and values, in full."""
        kept = [
            place
            for place, column in enumerate(self._fields)
            if column.title and any(row[place] is not None for row in self._values)
        ]
        headings = [column.title for column in self._fields]
        return [[row[place] for place in kept] for row in (headings, *self._values)] if kept else []

    def on_resize(self) -> None:
        self._draw()

    def render_line(self, y: int) -> Strip:
        if self._values:
            return super().render_line(y)
        width, height = self.size
        strips = Visual.to_strips(self, self._hint, width, height, self.visual_style, pad=True)
        return strips[y] if y < len(strips) else Strip.blank(width, self.rich_style)

    def _draw(self) -> None:
        """Touches only the cells that differ, so that an unchanged table costs no output."""
        room = self.size.width or 80  # the last column's gap is the scrollbar's
        columns = laid_out(self._fields, self._values, room, self.show_header)
        rows = list(zip(*(cells for _, _, cells in columns), strict=True))
        for number in self._dimmed:
            for cell in rows[number]:
                cell.stylize("dim")
        shape = ([(heading, width) for heading, width, _ in columns], len(rows))
        if shape == self._shape:
            for number, row in enumerate(rows):
                for place, (cell, old) in enumerate(zip(row, self.get_row_at(number), strict=True)):
                    if cell != old:
                        self.update_cell_at(Coordinate(number, place), cell)
            return
        self._shape, cursor = shape, self.cursor_row
        self.clear(columns=True)
        for number, (heading, width, _) in enumerate(columns, 1):
            self.add_column(heading, width=width - (number == len(columns)))
        self.add_rows(rows)
        self.move_cursor(row=cursor)
