"""Choosing several models, in an order."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widget import Widget

from wvtui.app.background import Task
from wvtui.app.dialogs.dialog import Dialog
from wvtui.app.dialogs.questions import FilePicker, ask
from wvtui.app.text import advice
from wvtui.app.widgets.columns import Column
from wvtui.app.widgets.table import Table
from wvtui.engine.library.listing import Entry, entries
from wvtui.engine.library.opening import BUNDLED_MODEL

_COLUMNS = (
    Column("order"),
    Column("words", ","),
    Column("dim", "d"),
    Column("algorithm", optional=True),
    Column("name", keep_end=True),
)


class ModelSet(Dialog[list[str]]):
    """Enter takes the model under the cursor too, while fewer than two are marked."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "mark"),
        Binding("a", "all"),
        Binding("f", "file"),
    ]

    def __init__(self, title: str, marked: Sequence[str]) -> None:
        keys = "`space` mark   `a` all or none   `f` vector file   `enter` go   `esc` back"
        super().__init__(title, keys)
        self._marked, self._table = list(marked), Table()
        self._offered: dict[str, Entry | None] = {}

    def body(self) -> Iterable[Widget]:
        yield self._table

    def on_mount(self) -> None:
        self._table.explain(advice("Looking…"))
        Task(self).start(lambda _: entries(), self._offer)

    def on_data_table_row_selected(self, event: Table.RowSelected) -> None:
        event.stop()
        if len(self._marked) < 2:
            self._add(self._table.subject)
        if len(self._marked) >= 2:
            self.answer(self._marked)

    def action_mark(self) -> None:
        if (name := self._table.subject) in self._marked:
            self._marked.remove(name)
            self._draw()
        elif name:
            self._add(name)
        self._table.action_cursor_down()

    def action_all(self) -> None:
        self._marked = [] if self._marked else list(self._offered)
        self._draw()

    def action_file(self) -> None:
        ask(self.app, FilePicker("Add a vector file"), self._add)

    def _offer(self, found: list[Entry]) -> None:
        self._offered = {entry.name: entry for entry in found if entry.words}
        for name in filter(None, [BUNDLED_MODEL, self.app.models.reference, *self._marked]):
            self._offered.setdefault(name, None)
        unmarked = (row for row, name in enumerate(self._offered) if name not in self._marked)
        self._draw(cursor=next(unmarked, 0))

    def _add(self, name: str) -> None:
        self._offered.setdefault(name, None)
        self._marked += [name] * (name not in self._marked)
        self._draw()

    def _draw(self, cursor: int | None = None) -> None:
        orders = {name: f"● {number}" for number, name in enumerate(self._marked, 1)}
        rows = [
            (orders.get(name, "○"), *((e.words, e.dim, e.algorithm) if e else [None] * 3), name)
            for name, e in self._offered.items()
        ]
        self._table.fill(_COLUMNS, rows, list(self._offered), cursor=cursor)
