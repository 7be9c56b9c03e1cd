"""The status lines: the open model and live runs at the top, and slow work at the bottom."""

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content

from wvtui.app.background import Activity, activities
from wvtui.app.base import BaseApp
from wvtui.app.run_list import MARKS, SeenSet
from wvtui.app.text import (
    KEY,
    MUTED,
    WARNING,
    Parts,
    advice,
    joined,
    lines,
    literal,
    meter,
    percent,
)
from wvtui.app.widgets.readout import Readout
from wvtui.engine.library.model_sets import ModelSet
from wvtui.engine.runs.status import State
from wvtui.engine.studies.replicates import coverage

_PALETTE_HINT = advice("`ctrl+p` find an action")


class Header(Horizontal):
    app: BaseApp

    def compose(self) -> ComposeResult:
        yield Readout(literal("wvtui", KEY), id="open-model")
        yield Readout(_PALETTE_HINT, id="live-run")

    def on_mount(self) -> None:
        self.app.models.changed.subscribe(self, self._show_model)
        self.app.run_list.polled.subscribe(self, self._show_runs)

    def _show_model(self, _: None) -> None:
        if not (model := self.app.models.current):
            return
        models = self.app.models.set
        size: Parts = [literal(model.name, "bold"), f"{len(model):,} × {model.dim}"]
        parts: Parts = [
            *(_set_parts(models) if models else size),
            f"{model.side} vectors" if model.side != "word" else None,
            literal(f"snapshot at {percent(model.progress)}", WARNING) if model.caveat else None,
        ]
        title = Content.assemble(("wvtui", KEY), "  ", joined(parts))
        self.query_one("#open-model", Readout).show(title)

    def _show_runs(self, _: None) -> None:
        readout = self.query_one("#live-run", Readout)
        if not (alive := self.app.run_list.alive):
            readout.show(_PALETTE_HINT)
            return
        first, others = alive[0], len(alive) - 1
        mark, colour = MARKS[first.state]
        what = str(first.state)
        if isinstance(first, SeenSet) and not others:  # there is no room for both
            what += f" {first.counts[State.FINISHED]}/{len(first.members)}"
        parts = [
            literal(f"{mark} {what} {percent(first.progress):>3}", f"ansi_{colour}"),
            literal(f"+{others}", MUTED) if others else None,
        ]
        readout.show(joined(parts, " "))


def _set_parts(models: ModelSet) -> Parts:
    done = len(models.models)
    waiting = f"{done} of {done + len(models.unfinished)} runs" if models.unfinished else ""
    kind = f"by {models.by}" if models.by else f"{len(models.groups)} settings"
    return [
        literal(models.name, "bold"),
        literal(waiting, WARNING) if waiting else None,
        kind if models.has_groups else None,
        coverage(models) if models.has_replicates else None,
    ]


_METER_CELLS = 12


class ActivityBar(Readout):
    def __init__(self) -> None:
        super().__init__()
        self._seen_before: list[Activity] = []

    def look(self) -> None:
        """Work appears at the second look, so that what is quick never flickers past."""
        lasting = [activity for activity in activities if activity in self._seen_before]
        self._seen_before = list(activities)
        self.show(lines(*map(self._line, lasting)))

    def _line(self, activity: Activity) -> Content:
        done = activity.done
        figures = joined(
            [
                meter(done, _METER_CELLS) if done is not None else None,
                f"{percent(done):>4}" if done is not None else None,
                advice(" `ctrl+x` cancel") if activity is activities[-1] else None,
            ],
            " ",
        )
        is_said = activity.label.lower().startswith(activity.phase)
        what = joined([activity.label, None if is_said else literal(activity.phase, MUTED)], ": ")
        room = max(self.app.size.width - figures.cell_length - 3, 1)
        return what.truncate(room, ellipsis=True, pad=True) + " " + figures
