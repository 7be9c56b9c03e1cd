"""A run's loss and quality as it goes, alone or over those of others."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content

from wvtui.app.panes.train.loss_axis import highest_cut_off, loss_axis
from wvtui.app.results import Result
from wvtui.app.run_list import Seen
from wvtui.app.text import MUTED, advice, lines, literal
from wvtui.app.widgets.chart import CUT_OFF, PROGRESS, Axis, Chart, Series
from wvtui.app.widgets.readout import entitle
from wvtui.engine.common.display import duration
from wvtui.engine.runs.events import Log, read_events
from wvtui.engine.runs.neighbour_change import INTERVAL
from wvtui.engine.runs.run import Run
from wvtui.engine.runs.status import State
from wvtui.engine.storage.records import Record
from wvtui.engine.studies.curves import NEIGHBOUR_CHANGE, curves_report
from wvtui.engine.studies.report import Lines, Report

MOST_OF_A_SET = 9
"""Each curve is told from the others by one digit."""
_SMOOTHINGS = {"": 0.0, "smoothed": 0.05, "very smooth": 0.15}
"""The share of a curve's points on each side that a point is averaged with."""


@dataclass(frozen=True)
class Overlay:
    names: tuple[str, ...] = ()
    log_axis: bool = False
    smoothing: str = ""
    whole_loss: bool = False
    """Whether the loss axis reaches up to a steep start too."""

    def toggled(self, names: Sequence[str]) -> Self:
        """One run comes or goes. Several take the place of all others, or go together."""
        if set(names) <= set(self.names):
            return self.among(set(self.names) - set(names))
        return replace(self, names=(*self.names, *names) if len(names) == 1 else tuple(names))

    def among(self, names: Collection[str]) -> Self:
        return replace(self, names=tuple(name for name in self.names if name in names))

    def smoother(self) -> Self:
        levels = list(_SMOOTHINGS)
        return replace(self, smoothing=levels[(levels.index(self.smoothing) + 1) % len(levels)])

    def smoothed(self, values: Sequence[float]) -> list[float]:
        """A centred mean, so nothing lags. It narrows towards the ends, which stay as measured."""
        reach = math.ceil(len(values) * _SMOOTHINGS[self.smoothing])
        reaches = (min(reach, at, len(values) - 1 - at) for at in range(len(values)))
        return [sum(values[at - r : at + r + 1]) / (2 * r + 1) for at, r in enumerate(reaches)]


_POINTS = 300
_NO_LOSS_YET = "The loss is drawn here once training has begun."
_NO_SCORES = (
    "Benchmark scores are drawn here as the run goes. If no benchmark suits its words, the "
    "change of their neighbours is drawn."
)
_NEVER_SCORED = "This run has no scores. The form for a new run (`n`) takes benchmarks of your own."


@dataclass(frozen=True)
class Logs:
    seen: Seen
    history: list[Record]
    scores: list[Record]

    @classmethod
    def read(cls, seen: Seen) -> "Logs":
        history, scores = (read_events(seen.run.folder, log, _POINTS) for log in _LOGS)
        return cls(seen, history, scores)

    def loss(self, name: str, colour: int) -> Series:
        points = [event for event in self.history if event.get("loss") is not None]
        return Series([p["progress"] for p in points], [p["loss"] for p in points], name, colour)

    def score(self, benchmark: str, name: str, colour: int) -> Series:
        points = [event for event in self.scores if benchmark in event["scores"]]
        values = [point["scores"][benchmark] for point in points]
        label = f"{name} {values[-1]:.2f}" if values else name
        return Series([point["progress"] for point in points], values, label, colour)

    def change(self, name: str, colour: int) -> Series:
        points = [event for event in self.scores if "neighbour_change" in event]
        values = [point["neighbour_change"] for point in points]
        label = f"{name} {values[-1]:.0%}" if values else name
        return Series([point["progress"] for point in points], values, label, colour)


_LOGS = (Log.HISTORY, Log.SCORES)


class Curves(Container):
    def __init__(self) -> None:
        super().__init__()
        self._loss, self._quality = Chart("Loss"), Chart("Quality")
        self._phases: dict[str, list[str]] = {}
        self._drawn: object = None
        self._overlay, self._loss_axis = Overlay(), Axis()

    def compose(self) -> ComposeResult:
        yield from (self._loss, self._quality)

    def show(self, runs: list[Logs], overlay: Overlay, of_set: str | None = None) -> None:
        """A set's curves stay live from one run to the next, and several have no legend here."""
        self.set_class(bool(of_set and runs[1:]), "-keyed")
        drawn = (of_set or [logs.seen.run.name for logs in runs], overlay)
        live = drawn == self._drawn and _is_training(runs)
        self._drawn, self._overlay = drawn, overlay
        self._show_loss(runs, live)
        report = partial(_report, [logs.seen.run for logs in runs], overlay.log_axis)
        if any(logs.loss("", 0).x for logs in runs):
            self._loss.result = Result(report, ["loss"], ["loss"])
        benchmarks, changing = _benchmarks(runs), sum(bool(r.change("", 0).x) for r in runs)
        # A benchmark may suit only a few of a set's groups, which would leave the rest undrawn.
        if benchmarks and not (of_set and 2 * changing >= len(runs)):
            self._show_scores(runs, benchmarks, live)
            self._quality.result = Result(report, ["quality"], ["quality"])
        elif changing:
            self._show_change(runs, live)
            self._quality.result = Result(report, [NEIGHBOUR_CHANGE], [NEIGHBOUR_CHANGE])
        else:
            is_over = runs and all(r.seen.status.state == State.FINISHED for r in runs)
            entitle(self._quality, "Quality")
            self._quality.explain(advice(_NEVER_SCORED if is_over else _NO_SCORES))

    def _show_loss(self, runs: list[Logs], live: bool) -> None:
        names = _legend(runs)
        series = [logs.loss(names[number], number) for number, logs in enumerate(runs)]
        recipe = runs[0].seen.recipe if runs else None
        if any(one.x for one in series):
            self._draw_loss(self._smoothed(series), _is_training(runs), live)
        elif recipe and not recipe.settings.method.has_loss:
            entitle(self._loss, "Phases")
            self._loss.explain(self._phase_list(runs[0].seen))
        else:
            entitle(self._loss, "Loss")
            self._loss.explain(advice(_NO_LOSS_YET))

    def _draw_loss(self, series: list[Series], is_training: bool, live: bool) -> None:
        axis, shown = Axis(log=self._overlay.log_axis), self._loss_axis if live else None
        if not self._overlay.whole_loss:
            axis = loss_axis(series, axis, is_training=is_training, shown=shown)
        self._loss_axis, highest = axis, highest_cut_off(series, axis)
        told = "cut off, up to " if self.screen.has_class("-wide") else ""
        cut = "" if highest is None else f"{CUT_OFF} {told}{highest:.3g}; z for all"
        remarks = [cut, self._overlay.smoothing]
        entitle(
            self._loss, "Loss, log axis" if axis.log else "Loss", " · ".join(filter(None, remarks))
        )
        self._loss.draw(series, PROGRESS, axis, live=live)

    def _show_scores(self, runs: list[Logs], benchmarks: list[str], live: bool) -> None:
        is_overlay = len(runs) > 1
        title = f"Quality: {benchmarks[0]}" if is_overlay else "Quality"
        entitle(self._quality, title, self._overlay.smoothing)
        if is_overlay:
            names = _legend(runs)
            series = [r.score(benchmarks[0], names[n], n) for n, r in enumerate(runs)]
        else:
            series = [runs[0].score(name, name, n) for n, name in enumerate(benchmarks)]
        values = [value for one in series for value in one.y]
        axis = Axis(span=(min([0, *values]), min(round(max(values), 1) + 0.1, 1)))
        self._quality.draw(self._smoothed(series), PROGRESS, axis, live=live)

    def _show_change(self, runs: list[Logs], live: bool) -> None:
        entitle(self._quality, "Neighbours changing", self._overlay.smoothing or f"per {INTERVAL}")
        names = _legend(runs) if len(runs) > 1 else ["share replaced"]
        series = [logs.change(names[number], number) for number, logs in enumerate(runs)]
        highest = max(value for one in series for value in one.y)
        axis = replace(PROGRESS, span=(0, min(round(highest, 1) + 0.1, 1)))
        self._quality.draw(self._smoothed(series), PROGRESS, axis, live=live)

    def _smoothed(self, series: list[Series]) -> list[Series]:
        return [replace(one, y=self._overlay.smoothed(one.y)) for one in series]

    def _phase_list(self, seen: Seen) -> Content:
        """The run's folder holds only its present phase, so these are the ones seen from here."""
        status, phases = seen.status, self._phases.setdefault(seen.run.name, [])
        if status.phase and status.phase not in phases:
            phases.append(status.phase)
        over = "✓" if status.state.is_alive or status.state == State.FINISHED else "·"
        times = f"Prepared in {duration(status.prepare_seconds)}, solved in "
        return lines(
            *(f"{'●' if phase == status.phase else over} {phase}" for phase in phases),
            f"{times}{duration(status.train_seconds)}." if status.state == State.FINISHED else None,
            literal("This method is one step, so it has no loss curve.", MUTED),
        )


def _is_training(runs: list[Logs]) -> bool:
    return any(logs.seen.state == State.TRAINING for logs in runs)


def _benchmarks(runs: list[Logs]) -> list[str]:
    """Those that the most runs have come first, since an overlay shows only one."""
    scored = (name for logs in runs for event in logs.scores[-1:] for name in event["scores"])
    return [name for name, _ in Counter(scored).most_common()]


def _report(runs: list[Run], log_axis: bool) -> Report:
    """As measured and whole, whatever is smoothed or cut off on the screen."""
    report = curves_report(runs)
    figures = [
        replace(figure, y_scale=replace(figure.y_scale, is_log=log_axis))
        if figure.name == "loss" and isinstance(figure, Lines)
        else figure
        for figure in report.figures
    ]
    return replace(report, figures=figures)


def _legend(runs: list[Logs]) -> list[str]:
    """One run needs no name, and the runs of one set need not repeat its name."""
    sets = {logs.seen.member and logs.seen.member.name for logs in runs}
    shared = f"{sets.pop()}-" if len(sets) == 1 and None not in sets else ""
    return [logs.seen.run.name.removeprefix(shared) if len(runs) > 1 else "" for logs in runs]
