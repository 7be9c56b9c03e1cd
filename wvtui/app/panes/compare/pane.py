"""The models that are compared, and the choice of view."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.widget import Widget

from wvtui.app.keys import key
from wvtui.app.panes.pane import Pane
from wvtui.app.widgets.tab_strip import TabStrip
from wvtui.app.widgets.table import Table


class ComparePane(Pane):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("v", "view", "view", "Go on to the next view"),
    ]

    def compose(self) -> ComposeResult:
        self._views: dict[str, Widget] = {name: Table(name) for name in ("Word", "Shifts")}
        self._strip = TabStrip({name: name for name in self._views})
        yield Horizontal(self._strip, classes="row")
        yield from self._views.values()

    def on_mount(self) -> None:
        self.action_show("Word")

    def on_tab_strip_chosen(self, event: TabStrip.Chosen) -> None:
        event.stop()
        self.action_show(event.tab)

    def action_view(self) -> None:
        names = [*self._views, *self._views]
        self.action_show(names[names.index(self._strip.active) + 1])

    def action_show(self, name: str) -> None:
        self._strip.active = name
        for other, view in self._views.items():
            view.display = other == name
        self.take_focus()
