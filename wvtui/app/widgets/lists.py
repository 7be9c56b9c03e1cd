"""Groups' ranked lists side by side, with a cursor that moves from entry to entry."""

from itertools import zip_longest
from typing import Any

from rich.text import Text
from textual.coordinate import Coordinate

from wvtui.app.results import Result
from wvtui.app.widgets.readout import entitle
from wvtui.app.widgets.table import Column, Table
from wvtui.engine.common.display import visible
from wvtui.engine.studies.report import Lists, Row
from wvtui.render.lists import side_by_side

_FEWEST_ENTRIES = 5


class ListsTable(Table):
    """Where the groups take several bands, each list is cut so that all groups are in view."""

    def __init__(self) -> None:
        super().__init__(header=False)
        self.cursor_type = "cell"
        self._lists: Lists | None = None
        self._entries: list[list[Row | None]] = []

    @property
    def subject(self) -> Row | None:
        row, column = self.cursor_coordinate
        line = self._entries[row] if 0 <= row < len(self._entries) else []
        return line[column] if 0 <= column < len(line) else None

    def show(self, lists: Lists, result: Result) -> None:
        self._lists, self.result = lists, result
        self._arrange()

    def on_resize(self) -> None:
        self._arrange()

    def on_data_table_cell_selected(self, event: Table.CellSelected) -> None:
        self.post_message(self.RowSelected(self, event.coordinate.row, event.cell_key.row_key))

    def _arrange(self) -> None:
        if not self._lists:
            return
        layout = side_by_side(self._lists, (self.size.width or 80) - 2, words_first=True)
        across, bands = len(layout.bands[0]), len(layout.bands)
        most = max(self.size.height // bands - 1, _FEWEST_ENTRIES) if bands > 1 else None
        lines: list[list[tuple[Any, Row | None]]] = []
        for band in layout.bands:
            lines.append([(Text(visible(group), "bold underline"), None) for group in band])
            entries = (own[:most] for own in band.values())
            lines += map(list, zip_longest(*entries, fillvalue=("", None)))
        lines = [line + [("", None)] * (across - len(line)) for line in lines]
        self._entries = [[row for _, row in line] for line in lines]
        cells = [[text for text, _ in line] for line in lines]
        column = self.cursor_column
        self.fill([_Entries("")] * across, cells, cursor=None, result=self.result)
        self.cursor_coordinate = Coordinate(self.cursor_row or 1, column)
        entitle(self, self._lists.title, layout.legend)


class _Entries(Column):
    def cell(self, value: Any) -> Text:
        """A second blank keeps a figure apart from the next group's word."""
        return value.copy() if isinstance(value, Text) else Text(f"{value} ", end="")
