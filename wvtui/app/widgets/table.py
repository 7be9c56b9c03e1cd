"""A framed table that fits its width, can be copied and saved, and says why it is empty."""

from collections.abc import Collection, Sequence
from typing import Any, ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.coordinate import Coordinate
from textual.strip import Strip
from textual.visual import Visual
from textual.widgets import DataTable

from wvtui.app.widgets.columns import Column, Row, laid_out
from wvtui.app.widgets.readout import entitle
from wvtui.render.spreadsheet import Sheet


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
