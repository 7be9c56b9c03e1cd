"""What all tabs have in common, and those that show one of several views."""

import importlib
from collections.abc import Mapping
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.widget import Widget

from wvtui.app.base import BaseApp
from wvtui.app.keys import OF_EVERY_PANE, SAVE_IN_FOOTER
from wvtui.app.panes import TABS
from wvtui.app.results import results_in
from wvtui.app.text import advice, message
from wvtui.app.widgets.boxes import Box
from wvtui.app.widgets.tab_strip import TabStrip
from wvtui.engine.vectors.model import Model


class ModelView(Vertical):
    """A view of the open model. A hidden one catches up when it is shown."""

    app: BaseApp
    model: Model | None = None

    def follow(self, model: Model | None) -> None:
        before, self.model = self.model, model
        if model is not before or model is None:
            is_later = bool(before and model and before.caveat and before.name == model.name)
            self.show_model(is_later_snapshot=is_later)

    def show_model(self, *, is_later_snapshot: bool) -> None:
        """`self.model` has changed, or there is none."""

    def no_model_hint(self) -> Content:
        is_opening = self.app.models.is_opening
        return advice(
            "Opening the model…" if is_opening else "No model is open. `ctrl+o` opens one."
        )


class Pane(ModelView):
    """A pane's actions are its own BINDINGS, from which the help and the palette are made."""

    BINDINGS: ClassVar[list[BindingType]] = [*OF_EVERY_PANE]
    VIEW_KEYS: ClassVar[list[BindingType]] = []
    """The bindings of a view that has keys of its own, which `act` must pass on to it."""
    ENTER = ""
    """What Enter does on a row, for the help."""

    _had_floor: bool | None = None

    def on_mount(self) -> None:
        self.app.models.changed.subscribe(self, lambda _: self._catch_up())

    def enter(self) -> None:
        """The tab has been chosen."""
        self.display = True
        self._catch_up()
        self.take_focus()

    def show_floor(self) -> None:
        """The frequency floor has been lifted, or put back."""

    def act(self, action: str, *arguments: object) -> None:
        """For the palette and for other panes."""
        self.call_later(getattr(self, f"action_{action}"), *arguments)

    def take_focus(self) -> None:
        first = next((w for w in self.screen.focus_chain if self in w.ancestors), None)
        if isinstance(first, Box):
            first.focus_in_passing()
        else:
            self.screen.set_focus(first)

    @classmethod
    def palette_entries(cls) -> list[tuple[str, str, tuple[str, ...]]]:
        """Beyond its keys: a title, a help, and an action with its arguments."""
        return []

    @property
    def file_stem(self) -> str:
        """What a saved file is called, unless the user names it."""
        return str(self.id)

    def action_copy(self) -> None:
        from wvtui.app.dialogs.saving import copy_table

        if results := [result for result in results_in(self)[0] if result.tables]:
            copy_table(self.app, results[0])
        else:
            self.app.notify("There is no table to copy yet.")

    def action_save(self) -> None:
        from wvtui.app.dialogs.saving import save_as

        tables, figures = results_in(self)
        if any(result.tables or result.figures for result in tables):
            save_as(self.app, tables, figures, self.file_stem)
        else:
            self.app.notify("There is nothing to save yet.")

    def action_command(self) -> None:
        from wvtui.app.dialogs.saving import ShellCommand

        if commands := [result.command for result in results_in(self)[0] if result.command]:
            self.app.push_screen(ShellCommand(commands[0]))
        else:
            self.app.notify("No command gives what is in view.")

    def action_notes(self) -> None:
        from wvtui.app.dialogs.about import About
        from wvtui.app.widgets.report import ReportView

        in_view = (
            v for v in self.query(ReportView) if all(n.display for n in v.ancestors_with_self)
        )
        if notes := [note for view in in_view for note in view.notes]:
            facts = {f"note {n}": message(note, "") for n, note in enumerate(notes, 1)}
            self.app.push_screen(About("this result", facts))
        else:
            self.app.notify("There are no further notes.")

    def _catch_up(self) -> None:
        if self.app.pane is self:
            self.follow(self.app.models.current)
            had_floor, self._had_floor = self._had_floor, self.app.models.has_floor
            if had_floor not in (None, self._had_floor):
                self.show_floor()


def pane_class(tab: str) -> type[Pane]:
    module, _, name = TABS[tab].partition(":")
    found: type[Pane] = getattr(importlib.import_module(f"wvtui.app.panes.{module}"), name)
    return found


def keys_of(tab: str) -> list[Binding]:
    pane = pane_class(tab)
    own = (one for one in (*pane.BINDINGS, *pane.VIEW_KEYS) if one is not SAVE_IN_FOOTER)
    return [one for one in own if isinstance(one, Binding)]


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

    def show_model(self, *, is_later_snapshot: bool) -> None:
        self.update_view()

    def update_view(self) -> None:
        """`self.view` or the model is another one."""
        if isinstance(self.view, ModelView):
            self.view.follow(self.model)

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
