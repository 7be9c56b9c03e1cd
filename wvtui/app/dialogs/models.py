"""The list of models: to open one, or to do something with it."""

from collections.abc import Iterable
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widget import Widget

from wvtui.app.background import Task
from wvtui.app.dialogs.catalogue import pick_download
from wvtui.app.dialogs.dialog import Dialog
from wvtui.app.dialogs.questions import FilePicker, ask
from wvtui.app.keys import OF_A_MODEL
from wvtui.app.text import advice, percent
from wvtui.app.widgets.columns import Column
from wvtui.app.widgets.table import Table
from wvtui.engine.library.listing import Entry, entries
from wvtui.engine.library.opening import BUNDLED_MODEL, open_model
from wvtui.engine.runs.status import State

_COLUMNS = (Column("words", ","), Column("dim", "d"), Column("name"), Column("about"))


class ModelSwitcher(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("f", "file"),
        Binding("d", "download"),
        *OF_A_MODEL,
    ]

    def __init__(self) -> None:
        *own, clean, bring = (f"`{key.key}` {key.description}" for key in OF_A_MODEL)
        others = ["`f` vector file", bring, "`d` download", clean, "`esc` back"]
        super().__init__("Models", "  ".join(["`enter` open", *own]) + "\n" + "  ".join(others))
        self._table = Table()

    def body(self) -> Iterable[Widget]:
        yield self._table

    def on_mount(self) -> None:
        self._table.explain(advice("Looking…"))
        Task(self).start(lambda _: _openable(), self._show)

    def _show(self, found: list[Entry]) -> None:
        names, current = [entry.name for entry in found], self.app.models.reference
        rows = [(entry.words, entry.dim, entry.name, _about(entry)) for entry in found]
        self._table.fill(
            _COLUMNS, rows, names, cursor=names.index(current) if current in names else 0
        )

    def on_data_table_row_selected(self) -> None:
        self.app.models.open(self._table.subject)
        self.answer(None)

    def action_manage(self, what: str) -> None:
        if name := self._table.subject:
            self.answer(None)
            self.app.action_manage(what, name)

    def action_file(self) -> None:
        self.answer(None)
        ask(self.app, FilePicker("Open a vector file"), self.app.models.open)

    def action_download(self) -> None:
        self.answer(None)
        pick_download(self.app, "vectors", self.app.models.open)


def _openable() -> list[Entry]:
    found = [entry for entry in entries() if entry.words]
    if all(entry.name != BUNDLED_MODEL for entry in found):
        model = open_model(BUNDLED_MODEL)
        found.append(Entry(BUNDLED_MODEL, State.FINISHED, 1, len(model), model.dim, "bundled"))
    return found


def _about(entry: Entry) -> str:
    state = f"{entry.state} at {percent(entry.progress)}" if entry.progress < 1 else None
    return ", ".join(filter(None, [entry.algorithm or "imported", state, "shared" * entry.shared]))
