"""A framed plot of curves or points, with its axes and a legend."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from textual import on
from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.content import Content
from textual.events import Mount, Resize
from textual_plot import HiResMode, NumericAxisFormatter, PlotWidget

from wvtui.app.results import Panel
from wvtui.app.text import COLOURS, coloured, wrapped
from wvtui.app.widgets.readout import Readout, entitle
from wvtui.engine.common.display import amount


def _plain(value: float) -> str:
    return (
        amount(value).replace(".0", "") if 1000 <= value < 1e15 else f"{round(value, 12) + 0:.4g}"
    )


@dataclass(frozen=True)
class Axis:
    log: bool = False
    span: tuple[float, float] | None = None
    """By default, that of the data. What lies above it is marked at the chart's upper edge."""
    label: Callable[[float], str] = _plain
    whole: bool = False
    """Whether ticks stand only at whole numbers."""
    tick_cells: int = 9
    """The width that each tick of a horizontal axis needs for its label."""

    def placed(self, values: Sequence[float] | np.ndarray) -> np.ndarray:
        """NaN for what the axis has no place for."""
        numbers = np.asarray(values, float)
        with np.errstate(all="ignore"):
            return np.log10(numbers) if self.log else numbers

    def limits(self, places: np.ndarray, beyond: float = 0) -> tuple[float, float]:
        """Never empty, and a little wider than the data, so that no point lies on the frame.

        `beyond` is a further share at the high end, which leaves room for the last tick's label.
        """
        low, high = self.span or (float(places.min()), float(places.max()))
        if high - low <= 1e-9 * max(abs(low), abs(high)):
            low, high = low - (abs(low) or 1) / 10, high + (abs(high) or 1) / 10
        margin = (high - low) / 200
        return low - margin, high + margin + (high - low) * beyond


PROGRESS = Axis(span=(0, 1), label=lambda share: f"{share:.0%}")


class Ticks(NumericAxisFormatter):
    """Round values, and no more of them than there is room for."""

    def __init__(self, axis: Axis, most: int) -> None:
        self._axis, self._most = axis, max(most, 2)

    def get_ticks(self, min_: float, max_: float, max_ticks: int = 8) -> list[float]:
        if self._axis.log and max_ - min_ < 2:
            values = self._round_values(10**min_, 10**max_, 0)
            return [math.log10(value) for value in values if value > 0]
        return self._round_values(min_, max_, 1 if self._axis.log or self._axis.whole else 0)

    def get_labels_for_ticks(self, ticks: Sequence[float]) -> list[str]:
        return [self._axis.label(10**tick if self._axis.log else tick) for tick in ticks]

    def _round_values(self, low: float, high: float, least_step: float) -> list[float]:
        power = 10.0 ** math.floor(math.log10((high - low) / self._most))
        for factor in (1, 2, 5, 10, 20):
            step = max(factor * power, least_step)
            multiples = range(math.ceil(low / step), math.floor(high / step) + 1)
            if len(multiples) <= self._most:
                break
        return [multiple * step for multiple in multiples]


_CELLS_A_SECOND = 400
"""A live chart is drawn less often the larger it is, which bounds what goes over the link."""
_LONGEST_WAIT = 5
CUT_OFF = "▲"


@dataclass(frozen=True)
class Series:
    x: Sequence[float]
    y: Sequence[float]
    name: str = ""
    """Named curves get a legend, and a number at their end that does not rest on colour."""
    colour: int = 0
    dots: bool = False


class _Plot(PlotWidget, can_focus=False, inherit_bindings=False):
    def __init__(self) -> None:
        super().__init__(allow_pan_and_zoom=False)
        self.set_reactive(PlotWidget.margin_top, 0)
        self.set_reactive(PlotWidget.margin_bottom, 1)

    def on_canvas_resize(self) -> None:
        """Left alone, the plot keeps its old size when its margin changes."""
        self.refresh(layout=True)


class Chart(Vertical, Panel):
    def __init__(self, title: str = "", *, id: str | None = None) -> None:
        super().__init__(id=id, classes="panel picture")
        entitle(self, title)
        self._plot, self._legend = _Plot(), Readout(classes="legend")
        self._shown: tuple[Sequence[Series], Axis, Axis] | None = None
        self._drawn_at = 0.0

    def compose(self) -> ComposeResult:
        yield Container(self._plot, classes="plot")
        yield self._legend

    def explain(self, hint: Content) -> None:
        self._shown = self.result = None
        self.remove_class("-drawn")
        self._legend.show(hint)

    def draw(self, series: Sequence[Series], x: Axis, y: Axis, *, live: bool = False) -> None:
        """A `live` chart is offered its curves again and again, and may let some offers pass."""
        wait = min(self.size.area / _CELLS_A_SECOND, _LONGEST_WAIT) + 0.5
        is_early = live and self._shown and time.monotonic() - self._drawn_at < wait
        if not is_early and (series, x, y) != self._shown:
            self._shown, self._drawn_at = (series, x, y), time.monotonic()
            self._redraw()

    @on(Mount)  # the plot forgets what it was given before
    @on(Resize)
    def _redraw(self) -> None:
        if not self._shown or not self.size:
            return
        series, x, y = self._shown
        plot, (width, height) = self._plot, self.size
        points = [_points(one, x, y, most=2 * width) for one in series]
        everything = np.concatenate(points, axis=1)
        self.set_class(bool(everything.size), "-drawn")
        named = [(n, one) for n, one in enumerate(series, 1) if one.name]
        self._legend.show(wrapped([coloured(f"{n} {s.name}", s.colour) for n, s in named], width))
        if not everything.size:
            return
        plot.clear()
        plot.set_xlimits(*x.limits(everything[0], beyond=3 / width))
        plot.set_ylimits(*(y_limits := y.limits(everything[1])))
        plot.set_x_formatter(Ticks(x, width // x.tick_cells))
        plot.set_y_formatter(y_ticks := Ticks(y, min(height // 2, 8)))
        labels = y_ticks.get_ticks_and_labels(*y_limits)[1]
        plot.margin_left = 1 + max(map(len, labels), default=0)
        top = y.span[1] if y.span else math.inf
        above = [xs[ys > top] for xs, ys in points]
        for one, (xs, ys) in zip(series, points, strict=True):
            colour = COLOURS[one.colour % len(COLOURS)]
            np.minimum(ys, top, out=ys)
            if one.dots and len(xs) < width * height / 4:  # few dots would be too faint
                plot.scatter(xs, ys, "•", colour)
            elif one.dots or len(xs) == 1:
                plot.scatter(xs, ys, marker_style=colour, hires_mode=HiResMode.BRAILLE)
            else:
                plot.plot(xs, ys, colour, HiResMode.BRAILLE)
        for one, xs in zip(series, above, strict=True):
            if len(xs):
                plot.scatter(xs, [top] * len(xs), CUT_OFF, COLOURS[one.colour % len(COLOURS)])
        for number, one in named if len(named) > 1 else ():
            xs, ys = points[number - 1]
            plot.scatter(xs[-1:], ys[-1:], str(number % 10), COLOURS[one.colour % len(COLOURS)])


def _points(series: Series, x: Axis, y: Axis, *, most: int) -> np.ndarray:
    """The finite points, as two rows; those of a long curve averaged down to `most`."""
    points = np.array([x.placed(series.x), y.placed(series.y)])
    points = points[:, np.isfinite(points).all(axis=0)]
    if series.dots or points.shape[1] <= most:
        return points
    starts = np.linspace(0, points.shape[1], most, endpoint=False).astype(int)
    means: np.ndarray = np.add.reduceat(points, starts, 1) / np.diff(starts, append=len(points[0]))
    return means
