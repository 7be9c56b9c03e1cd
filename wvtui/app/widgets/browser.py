"""Finding a file: type its path, or walk there in the list below."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.message import Message
from textual.widgets import Input, Label

from wvtui.app.background import Task
from wvtui.app.panes import TAB_KEYS
from wvtui.app.text import advice
from wvtui.app.widgets.boxes import Box
from wvtui.app.widgets.readout import entitle
from wvtui.app.widgets.table import Column, Table
from wvtui.engine.common.display import size

_MOST_ENTRIES = 300
_COLUMNS = (Column("name"), Column("size", str))


@dataclass(frozen=True)
class _Entry:
    path: str
    name: str
    remark: str = ""
    leads_on: bool = False


class PathBox(Box):
    KEYS_WHILE_UNTOUCHED = (*TAB_KEYS, "?")  # a path may begin with a slash


class Browser(Vertical):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", show=False, priority=True),
        Binding("down", "move(1)", show=False, priority=True),
        Binding("tab", "complete", "complete", priority=True),
    ]

    @dataclass
    class Picked(Message):
        path: str

    def __init__(self, *, folders: bool, offers: Mapping[str, str] | None = None) -> None:
        """`offers` are names with a remark each, which stand first while nothing is typed."""
        super().__init__()
        self._takes_folders, self._offers = folders, offers or {}
        self.box = PathBox(placeholder="type a path, or choose below", select_on_focus=False)
        self._table, self._listing = Table(header=False), Task(self)
        self._listed: str | None = None

    def compose(self) -> ComposeResult:
        yield Horizontal(Label("path", classes="prompt"), self.box, classes="row")
        yield self._table

    def on_mount(self) -> None:
        self._list()

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        self._list()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        if self._listed == self.box.text:
            self._take()
        else:
            self._list(then_take=True)

    def on_data_table_row_selected(self, event: Table.RowSelected) -> None:
        event.stop()
        self._take()

    def action_move(self, step: int) -> None:
        self._table.move_cursor(row=max(self._table.cursor_row + step, 0))

    def action_complete(self) -> None:
        if entry := self._table.subject:
            self.box.put(entry.path)

    def _take(self) -> None:
        entry = self._table.subject
        # A name that only contains what was typed is completed, and taken at a second Enter.
        if entry and (entry.leads_on or not entry.path.lower().startswith(self.box.text.lower())):
            self.box.put(entry.path)
        elif path := entry.path if entry else self.box.text.strip():
            self.post_message(self.Picked(os.path.expanduser(path)))  # noqa: PTH111

    def _list(self, *, then_take: bool = False) -> None:
        typed = self.box.text

        def show(entries: list[_Entry]) -> None:
            self._listed = typed
            self._table.explain(advice("No name in this folder matches."))
            self._table.fill(_COLUMNS, [(e.name, e.remark) for e in entries], entries)
            self._table.result = None  # a list of files is nothing to save
            is_cut = len(entries) >= _MOST_ENTRIES
            folder = typed[: typed.rfind("/") + 1] or "./"
            entitle(self._table, folder, "type on to see the rest" if is_cut else "")
            if then_take:
                self._take()

        self._listing.start(lambda _: self._entries(typed), show, hold_keys=True)

    def _entries(self, typed: str) -> list[_Entry]:
        folder, begun = typed[: (cut := typed.rfind("/") + 1)], typed[cut:]
        offers = [_Entry(n, n, about) for n, about in self._offers.items() if n.startswith(typed)]
        whole = [_Entry(folder or ".", "(this whole folder)")] if self._takes_folders else []
        above = os.path.normpath(f"{folder}..") if folder != "~/" else "~/.."
        back = _Entry("" if above == "." else above.rstrip("/") + "/", "../", leads_on=True)
        offered = {entry.path for entry in offers}
        found = [entry for entry in _files(folder, begun) if entry.path not in offered]
        if begun:
            return sorted(offers + found, key=lambda entry: entry.name.rstrip("/") != begun)
        return [*offers, *whole, back, *found] if folder else [*offers, back, *found, *whole]


def _files(folder: str, begun: str) -> list[_Entry]:
    try:
        inside = list(os.scandir(os.path.expanduser(folder or ".")))  # noqa: PTH111
    except (OSError, ValueError):
        return []
    fitting = [
        entry
        for entry in inside
        if begun.lower() in entry.name.lower() and (begun[:1] == "." or entry.name[0] != ".")
    ]
    fitting.sort(key=lambda e: (not e.name.lower().startswith(begun.lower()), e.name.lower()))
    found = []
    for entry in fitting[:_MOST_ENTRIES]:
        with suppress(OSError):  # a link to nowhere
            name = f"{entry.name}/" if entry.is_dir() else entry.name
            remark = "" if entry.is_dir() else size(entry.stat().st_size)
            found.append(_Entry(folder + name, name, remark, leads_on=entry.is_dir()))
    return found
