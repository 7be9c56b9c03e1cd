"""A framed table that fits its width, can be copied and saved, and says why it is empty."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.coordinate import Coordinate
from textual.strip import Strip
from textual.visual import Visual
from textual.widgets import DataTable

from wvtui.app.results import Panel, Result
from wvtui.app.widgets.readout import entitle
from wvtui.engine.common.display import visible

Row = Sequence[Any]

_LONGEST_BAR = 40
_SHORTEST_WORD, _LONGEST_WORD = 6, 24


@dataclass(frozen=True)
class Column:
    title: str
    style: str | Callable[[Any], str | Text] = ""
    """A format such as `.3f` or a function, for figures; none for words."""
    optional: bool = False
    """Left out where the table is narrow, beginning at the right."""
    is_drawn: bool = False
    """A bar shows it too, as it does an interval's ends. Such columns go first, and together."""
    pair: str = ""
    """Optional columns that have the same one are left out together."""
    widest: int = 10_000
    keep_end: bool = False
    """What is too long loses its middle, since names such as `wiki-w5` differ at their end."""
    leads: bool = False
    """It names the row, and so is shown first, wherever it stands among the columns."""

    @property
    def is_words(self) -> bool:
        return not self.style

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
    shortest: int = 5

    def drawn(self, share: Any, width: int) -> Text:
        if share is None or not self.signed:
            return Text(_bar(max(share or 0, 0), width), self.colour, end="")
        half = (width - 1) // 2
        bar = _bar(abs(share), half)
        left, right = (bar[::-1].replace("╸", "╺"), "") if share < 0 else ("", bar)
        return Text.assemble((left.rjust(half), self.colour), ("│", "dim"), (right, self.colour))


@dataclass(frozen=True)
class Intervals(Bars):
    """Triples of a low end, a value and a high end, as shares. The ends may be None."""

    zero: float | None = None
    """Where to mark 0 on a scale that is not signed."""

    def drawn(self, share: Any, width: int) -> Text:
        if share is None:
            return Text(end="")
        last = (width - 1) // 2 * 2
        low, value, high = (
            None if one is None else round(((one + 1) / 2 if self.signed else one) * last)
            for one in share
        )
        zero = 0.5 if self.signed else self.zero
        marks = {} if zero is None else {round(zero * last): "│"}
        if low is not None and high is not None:
            marks = dict.fromkeys(range(low, high), "─") | marks | {low: "├", high: "┤"}
        marks |= {} if value is None else {value: "●"}
        return Text("".join(marks.get(at, " ") for at in range(width)), self.colour, end="")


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
            Text(visible(column.title) if headed else "", end=""),
            *(column.cell(row[place]) for row in rows),
        ]
        for place, column in enumerate(columns)
        if not isinstance(column, Bars) and any(row[place] is not None for row in rows)
    }
    bars = {place: one.shortest for place, one in enumerate(columns) if isinstance(one, Bars)}
    widths = {
        place: min(max(cell.cell_len for cell in cells[place]), columns[place].widest, room)
        for place in cells
    }
    widths |= bars

    def spare() -> int:
        return room - sum(widths.values()) - len(widths)

    words = [place for place in cells if columns[place].is_words]
    # A long text is cut short before a column is left out.
    beyond = sum(max(widths[p] - _LONGEST_WORD, 0) for p in words if not columns[p].optional)
    ends = [place for place in cells if columns[place].is_drawn]
    others: dict[str | int, list[int]] = {}
    for place in reversed(cells):
        if columns[place].optional and place not in ends:
            others.setdefault(columns[place].pair or place, []).append(place)
    for dispensable in (ends, *others.values()):
        if spare() + beyond < 0:
            widths = {place: width for place, width in widths.items() if place not in dispensable}
    words = [place for place in words if place in widths]
    for _ in range(-spare() if words else 0):
        widest = max(words, key=widths.__getitem__)
        widths[widest] -= widths[widest] > _SHORTEST_WORD
    gap = 2 if spare() >= 3 * len(widths) else 1
    for_bars = max(spare() - (gap - 1) * len(widths), 0) * (2 if words else 3) // 3
    widths |= {place: min(bars[place] + for_bars // len(bars), _LONGEST_BAR) for place in bars}

    shown = []
    for place in sorted(widths, key=lambda place: (not columns[place].leads, place)):
        column, width = columns[place], widths[place]
        if isinstance(column, Bars):
            cells[place] = [Text(end=""), *(column.drawn(row[place], width) for row in rows)]
        for cell in cells[place]:
            if column.keep_end and cell.cell_len > width:
                cell.plain = f"{cell.plain[: width // 3]}…{cell.plain[width // 3 + 1 - width :]}"
            cell.truncate(width, overflow="ellipsis")
            cell.align("left" if column.is_words else "right", width)
        shown.append((cells[place][0], width + gap, cells[place][1:]))
    return shown


class Table(DataTable[Text], Panel):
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
        self._file_name = id or title.lower().replace(" ", "-") or "table"
        self._remarks: Mapping[int, str] = {}
        self._fields: Sequence[Column] = ()
        self._values: Sequence[Row] = ()
        self._subjects: Sequence[Any] = ()
        self._dimmed: Collection[int] = ()
        self._hint = Content()
        self._shape: object = None

    @property
    def subject(self) -> Any:
        """What the row under the cursor stands for, if there is one."""
        row = self.cursor_row  # in an empty table, the key up makes it -1
        return self._subjects[row] if 0 <= row < len(self._subjects) else None

    def fill(
        self,
        columns: Sequence[Column],
        rows: Sequence[Row],
        subjects: Sequence[Any] = (),
        *,
        dimmed: Collection[int] = (),
        remarks: Mapping[int, str] | None = None,
        cursor: int | None = 0,
        result: Result | None = None,
    ) -> None:
        """Show these rows. With a `cursor` of None, it stays where it is.

        `remarks` stand behind some rows, on the screen only. Without a `result`, the columns
        that have a title are what is saved.
        """
        self._remarks, self.result = remarks or {}, result or self._plain(columns, rows)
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

    def _plain(self, columns: Sequence[Column], rows: Sequence[Row]) -> Result | None:
        kept = {
            column.title.replace(" ", "_"): place
            for place, column in enumerate(columns)
            if column.title and any(row[place] is not None for row in rows)
        }
        values = [[row[place] for place in kept.values()] for row in rows]
        return Result.of_rows(self._file_name, list(kept), values) if kept else None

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
        values = list(self._values)
        for number, remark in self._remarks.items():
            values[number] = (*values[number][:-1], f"{values[number][-1]} ({remark})".lstrip())
        columns = laid_out(self._fields, values, room, self.show_header)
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
