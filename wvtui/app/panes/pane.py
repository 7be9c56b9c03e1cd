"""What all tabs have in common, and those that show one of several views."""

import importlib
from collections.abc import Iterator, Mapping
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widget import Widget

from wvtui.app.base import BaseApp
from wvtui.app.keys import OF_EVERY_PANE
from wvtui.app.panes import TABS
from wvtui.app.text import advice
from wvtui.app.widgets.boxes import Box
from wvtui.app.widgets.readout import Readout
from wvtui.app.widgets.tab_strip import TabStrip
from wvtui.app.widgets.table import Table
from wvtui.engine.vectors.model import Model
from wvtui.render.spreadsheet import Sheet, as_tsv


class Pane(Vertical):
    """A pane's actions are its own BINDINGS, from which the help and the palette are made."""

    app: BaseApp
    BINDINGS: ClassVar[list[BindingType]] = [*OF_EVERY_PANE]
    VIEW_KEYS: ClassVar[list[BindingType]] = []
    """The bindings of a view that has keys of its own, which `act` must pass on to it."""
    ENTER = ""
    """What Enter does on a row, for the help."""

    model: Model | None = None
    """The model that the pane shows. A hidden pane catches up when it is entered."""

    def on_mount(self) -> None:
        self.app.models.changed.subscribe(self, lambda _: self._catch_up())

    def enter(self) -> None:
        """The tab has been chosen."""
        self.display = True
        self._catch_up()
        self.take_focus()

    def act(self, action: str, *arguments: object) -> None:
        """For the palette and for other panes."""
        self.call_later(getattr(self, f"action_{action}"), *arguments)

    def take_focus(self) -> None:
        first = next((w for w in self.screen.focus_chain if self in w.ancestors), None)
        if isinstance(first, Box):
            first.focus_in_passing()
        else:
            self.screen.set_focus(first)

    def show_model(self, *, is_later_snapshot: bool) -> None:
        """`self.model` has changed, or there is none."""

    def no_model_hint(self) -> Content:
        is_opening = self.app.models.is_opening
        return advice(
            "Opening the model…" if is_opening else "No model is open. `ctrl+o` opens one."
        )

    def action_copy(self) -> None:
        if sheet := self._sheet():
            self.app.copy_to_clipboard(as_tsv(sheet))
            self.app.notify("Copied. If nothing arrives, as under some tmux, e saves it to a file.")

    def action_save(self) -> None:
        from wvtui.app.dialogs.saving import save_as

        if sheet := self._sheet():
            save_as(self.app, sheet, f"{self.id}.csv")

    def _sheet(self) -> Sheet:
        """Of the table that has the focus, or else the pane's first."""
        tables = [
            w for w in (self.screen.focused, *self.screen.focus_chain) if isinstance(w, Table)
        ]
        if not (sheet := tables[0].sheet() if tables else []):
            self.app.notify("This table is empty.")
        return sheet

    def _catch_up(self) -> None:
        before, now = self.model, self.app.models.current
        if self.app.pane is self and (now is not before or now is None):
            self.model = now
            is_later = bool(before and now and before.caveat and before.name == now.name)
            self.show_model(is_later_snapshot=is_later)


def pane_class(tab: str) -> type[Pane]:
    module, _, name = TABS[tab].partition(":")
    found: type[Pane] = getattr(importlib.import_module(f"wvtui.app.panes.{module}"), name)
    return found


def keys_of(tab: str) -> list[Binding]:
    pane = pane_class(tab)
    return [one for one in (*pane.BINDINGS, *pane.VIEW_KEYS) if isinstance(one, Binding)]


class ModelView(Vertical):
    app: BaseApp
    model: Model | None = None
    """A hidden view catches up when it is shown."""

    @property
    def pane(self) -> Pane:
        return self.query_ancestor(Pane)

    def show_model(self, *, is_later_snapshot: bool) -> None:
        """`self.model` has changed, or there is none."""


class ViewsPane(Pane):
    def strip_for(self, views: Mapping[str, Widget]) -> TabStrip:
        """For `compose`. The first view is shown."""
        self._views, self._strip = views, TabStrip({name: name for name in views})
        self._choose(next(iter(views.values())))
        return self._strip

    def show_view(self, view: Widget) -> None:
        if view is not self.view:
            self._choose(view)
            self.update_view()
            self.take_focus()
            self.refresh_bindings()

    def update_view(self) -> None:
        """`self.view` is another one."""

    def on_tab_strip_chosen(self, event: TabStrip.Chosen) -> None:
        event.stop()
        self.show_view(self._views[event.tab])

    def action_view(self) -> None:
        views = [*self._views.values()] * 2
        self.show_view(views[views.index(self.view) + 1])

    def _choose(self, chosen: Widget) -> None:
        self.view = chosen
        for name, view in self._views.items():
            view.display = view is chosen
            if view is chosen:
                self._strip.active = name


class ModelViewsPane(ViewsPane):
    """All its views are of the open model."""

    view: ModelView

    def with_strip(self, views: Mapping[str, ModelView], hint: str = "") -> Iterator[Widget]:
        yield Horizontal(self.strip_for(views), Readout(advice(hint)), classes="views")
        yield from views.values()

    def show_model(self, *, is_later_snapshot: bool) -> None:
        self.update_view()

    def update_view(self) -> None:
        before, now = self.view.model, self.model
        if now is not before or now is None:
            self.view.model = now
            is_later = bool(before and now and before.caveat and before.name == now.name)
            self.view.show_model(is_later_snapshot=is_later)
