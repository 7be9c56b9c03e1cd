"""What all tabs have in common."""

from typing import TYPE_CHECKING, ClassVar

from textual.binding import BindingType
from textual.containers import Vertical
from textual.content import Content

from wvtui.app.keys import OF_EVERY_PANE
from wvtui.app.text import advice
from wvtui.app.widgets.boxes import Box
from wvtui.app.widgets.table import Table
from wvtui.engine.vectors.model import Model
from wvtui.render.spreadsheet import Sheet, as_tsv

if TYPE_CHECKING:
    from wvtui.app.workbench import Workbench


class Pane(Vertical):
    """A pane's actions are its own BINDINGS, from which the help and the palette are made."""

    app: "Workbench"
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
