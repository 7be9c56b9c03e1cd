"""The top line: the open model, and any live run."""

from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content

from wvtui.app.run_list import MARKS
from wvtui.app.text import KEY, MUTED, WARNING, Parts, joined, literal, percent
from wvtui.app.widgets.readout import Readout

if TYPE_CHECKING:
    from wvtui.app.workbench import Workbench


class Header(Horizontal):
    app: "Workbench"

    def compose(self) -> ComposeResult:
        yield Readout(literal("wvtui", KEY), id="open-model")
        yield Readout(id="live-run")

    def on_mount(self) -> None:
        self.app.models.changed.subscribe(self, self._show_model)
        self.app.run_list.polled.subscribe(self, self._show_runs)

    def _show_model(self, _: None) -> None:
        if not (model := self.app.models.current):
            return
        parts: Parts = [
            literal(model.name, "bold"),
            f"{len(model):,} × {model.dim}",
            f"{model.side} vectors" if model.side != "word" else None,
            literal(f"snapshot at {percent(model.progress)}", WARNING) if model.caveat else None,
        ]
        title = Content.assemble(("wvtui", KEY), "  ", joined(parts))
        self.query_one("#open-model", Readout).show(title)

    def _show_runs(self, _: None) -> None:
        readout = self.query_one("#live-run", Readout)
        if not (alive := self.app.run_list.alive):
            readout.show("")
            return
        status, others = alive[0].status, len(alive) - 1
        mark, colour = MARKS[status.state]
        parts = [
            literal(f"{mark} {status.state} {percent(status.progress):>3}", f"ansi_{colour}"),
            literal(f"+{others}", MUTED) if others else None,
        ]
        readout.show(joined(parts, " "))
