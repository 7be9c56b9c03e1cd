"""Panes of several views, of which one is shown."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from wvtui.app.panes.pane import Pane
from wvtui.app.text import advice
from wvtui.app.widgets.readout import Readout
from wvtui.app.widgets.tab_strip import TabStrip
from wvtui.engine.vectors.model import Model

if TYPE_CHECKING:
    from wvtui.app.workbench import Workbench


class ModelView(Vertical):
    app: "Workbench"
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
