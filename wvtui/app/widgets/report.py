"""The one renderer of Reports: values, tables with bars or intervals, maps, charts and notes."""

import math
import re
import textwrap
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.events import Key
from textual.widget import Widget

from wvtui.app.results import Panel, Result
from wvtui.app.text import COLOURS, MUTED, advice, joined, lines, literal, warnings, wrapped
from wvtui.app.widgets.chart import Axis, Chart, Series
from wvtui.app.widgets.lists import ListsTable
from wvtui.app.widgets.readout import Readout, entitle
from wvtui.app.widgets.table import Bars, Column, Intervals, Table
from wvtui.app.widgets.word_map import WordMap
from wvtui.engine.common.display import visible
from wvtui.engine.corpus.concordance import Line
from wvtui.engine.studies import report as reports
from wvtui.engine.studies.pca import Point
from wvtui.engine.studies.report import Concordance, Dots, In, Lines, Report, Scale, Scatter, Values
from wvtui.render.corpus_line import centred
from wvtui.render.text_map import Link, Look

Part = Values | reports.Table | Scatter | Lines

_SHORTEST_BAR = 11
_LONGEST_SIDE, _LONGEST_TICK = 20, 14
_LOWEST_TABLE, _LOWEST_LISTS = 6, 8
_FEWEST_NOTE_LINES = 4
_MOST_DOTS = 5000
_DODGE = 0.07
_PROSE = ("line", "document", "definition", "partner", "file")
"""A command prints these last, as it does the word. Here the word leads, and they stay behind."""
_SIDE = re.compile(r"_[ab]$|^(first|last)_|\b(low|high)$")
"""What tells the two columns of a pair apart, as in `distance_a` and `distance_b`."""


class ReportView(VerticalScroll, Panel):
    """It holds the focus only while it has no table to hand it to."""

    def __init__(self) -> None:
        super().__init__()
        self._widgets: list[Widget] = []
        self._notes = Readout(classes="notes")
        self._captions: list[str] = []
        self._other_notes: Sequence[str] = ()

    @property
    def notes(self) -> list[str]:
        """The verdicts, and then the other notes."""
        return [*self._captions, *self._other_notes] if self.result else []

    def compose(self) -> ComposeResult:
        yield self._notes  # first, so that a long report does not push a warning out of sight

    def explain(self, hint: Content) -> None:
        """Show no report, but why, or what to do next."""
        self.result = None
        self._arrange([])
        self._notes.show(hint)

    def show(self, report: Report, command: str = "") -> None:
        parts = _on_screen(report)
        self._arrange([_widget_for(part) for part in parts])
        self.result = Result.of(report, command)
        for widget, part in zip(self._widgets, parts, strict=True):
            if isinstance(widget, _Values) and isinstance(part, Values):
                widget.show_values(part)
            elif isinstance(widget, ListsTable) and isinstance(part, reports.Lists):
                widget.show(part, Result.of(report, command, part.name))
                widget.styles.min_height = _LOWEST_LISTS
            elif isinstance(widget, Table) and isinstance(part, reports.Table):
                show_table(widget, report, part, command, cursor=None)
                _share_height(widget, len(part.rows) + len(part.dimmed))
            elif isinstance(widget, WordMap | Chart) and isinstance(part, Scatter | Lines):
                show_figure(widget, report, part, command)
        mapped = [part.table for part in parts if _is_map(part) and isinstance(part, Scatter)]
        self._captions = [
            part.caption
            for part in report.parts_in(In.SCREEN)
            if isinstance(part, reports.Table) and part.caption and part not in mapped
        ]
        self._captions = list(dict.fromkeys(self._captions))  # groups may have the same
        self._other_notes = report.notes
        self.on_resize()
        if self.screen.focused is self:  # `has_focus` lags behind
            self.take_focus()

    def on_resize(self) -> None:
        """Notes must not bury the result, so those beyond a third of the height are a key away."""
        if not self.result:
            return
        width, room = max(self.size.width - 3, 20), max(self.size.height // 3, _FEWEST_NOTE_LINES)

        def first(count: int) -> Content:
            captions = (warnings([one], "") for one in self._captions[:count])
            others = self._other_notes[: max(count - len(self._captions), 0)]
            left = len(self.notes) - count
            more = advice(f"`N` shows {left} more note{'s' if left > 1 else ''}.") if left else None
            return lines(*captions, joined([warnings(others), more], " "))

        def fits(text: Content) -> bool:
            return sum(len(textwrap.wrap(line, width)) for line in text.plain.split("\n")) <= room

        counts = range(len(self.notes) if self._widgets else 0, 0, -1)
        fitting = next((n for n in counts if fits(first(n))), 1 if counts else len(self.notes))
        self._notes.show(first(fitting))

    def take_focus(self) -> None:
        """Without scrolling, which would take the verdict and the warnings out of sight."""
        tables = (widget for widget in self._widgets if isinstance(widget, Table))
        self.screen.set_focus(next(tables, self), scroll_visible=False)

    def on_key(self, event: Key) -> None:
        """The arrows bring the table into view, and from its first row lead back to the top."""
        table = self.screen.focused
        if not isinstance(table, Table):
            return
        if event.key in ("up", "home", "pageup") and table.cursor_row <= 0:
            self.scroll_home(animate=False)
        elif event.key in ("down", "end", "pagedown"):
            table.scroll_visible(animate=False)

    def allow_focus(self) -> bool:
        return not any(isinstance(widget, Table) for widget in self._widgets)

    def _arrange(self, kinds: list[type[Widget]]) -> None:
        """A report of the same shape keeps its widgets, and so its cursors."""
        if kinds == [type(widget) for widget in self._widgets]:
            return
        former, self._widgets = self._widgets, []
        if self.screen.focused in former:
            self.screen.set_focus(self)
        self._widgets = [kind() for kind in kinds]
        for widget in former:
            widget.display = False
            widget.remove()
        self.mount_all(self._widgets)


def _share_height(table: Table, rows: int) -> None:
    """A table takes no more than it needs. If its first rows do not fit, the report scrolls."""
    needed = rows + (3 if table.show_header else 2)
    table.styles.min_height, table.styles.max_height = min(needed, _LOWEST_TABLE), needed


def _on_screen(report: Report) -> list[Part]:
    """Single values come first. A map takes its table's place, and a chart stands above it."""
    shown = report.parts_in(In.SCREEN)
    parts: list[Part] = [part for part in shown if isinstance(part, Values)]
    for table in (part for part in shown if isinstance(part, reports.Table) and part.rows):
        drawn = [f for f in report.figures if _draws(f, table) and not isinstance(f, Dots)]
        parts += drawn if any(map(_is_map, drawn)) else [*drawn, table]
    return parts


def _draws(figure: reports.Figure, table: reports.Table) -> bool:
    """A figure may have a copy of the table, with longer labels."""
    own = figure.table
    return (own.name, own.title, own.shown) == (table.name, table.title, table.shown)


def _is_map(part: Part) -> bool:
    return isinstance(part, Scatter) and part.label is not None and part.is_map


def _widget_for(part: Part) -> type[Widget]:
    if isinstance(part, Scatter | Lines):
        return WordMap if _is_map(part) else Chart
    if isinstance(part, reports.Lists):
        return ListsTable
    return _Values if isinstance(part, Values) else Table


class _Values(Readout):
    """Its lines break between the values, and never between a name and its number."""

    _entries: Sequence[Content] = ()

    def show_values(self, values: Values) -> None:
        self._entries = [
            joined([literal(c.heading, MUTED), literal(c.text(values.row[c.key]), "bold")], " ")
            for c in values.columns_in(In.SCREEN)
        ]
        self.on_resize()

    def on_resize(self) -> None:
        self.show(wrapped(self._entries, self.size.width or self.app.size.width))


def screen_table(report: Report, name: str) -> reports.Table:
    """The first of this name that a screen shows."""
    tables = (part for part in report.parts_in(In.SCREEN) if isinstance(part, reports.Table))
    return next(table for table in tables if table.name == name)


def show_table(
    widget: Table,
    report: Report,
    table: reports.Table,
    command: str = "",
    *,
    dimmed: Collection[int] = (),
    remarks: Mapping[int, str] | None = None,
    cursor: int | None = 0,
) -> None:
    """One of a report's tables, with its bars. A row's subject is the report's row."""
    dots = next((f for f in report.figures if isinstance(f, Dots) and _draws(f, table)), None)
    if dots and dots.low and all(row.get(dots.low) is None for row in table.rows):
        dots = None  # without the intervals, bars would pass noise off as a difference
    rows = list(table.rows)
    if dots and dots.is_sorted:
        rows.sort(key=lambda row: row.get(dots.value) or 0)
    rows, aside = [*table.dimmed, *rows], range(len(table.dimmed))
    cells = _cells(table, rows, dots, lambda: widget.size.width)
    widget.show_header = len(cells) > 1
    widget.fill(
        [column for column, _ in cells],
        list(zip(*(values for _, values in cells), strict=True)),
        rows,
        dimmed=[*aside, *dimmed],
        remarks={**dict.fromkeys(aside, table.dimmed_because), **(remarks or {})},
        cursor=cursor,
        result=Result.of(report, command, table.name) if rows else None,
    )
    if dots and dots.scale.positive:
        entitle(widget, _sides(dots.scale, "←", "→"), dots.scale.title)
    else:
        entitle(widget, table.title, dots.scale.title if dots and dots.low else "")


def _cells(
    table: reports.Table, rows: Sequence[reports.Row], dots: Dots | None, width: Callable[[], int]
) -> list[tuple[Column, list[Any]]]:
    """Each column with its cells. Only the main figure stays, however narrow the table is."""
    columns = table.columns_in(In.SCREEN)
    columns = columns[:-3] if isinstance(table, Concordance) else columns
    ends = (dots.low, dots.high) if dots else ()
    figures = [column.key for column in columns if column.is_numeric(rows)]
    # A number without a format, such as a document's, only identifies its row.
    measures = [column.key for column in columns if column.key in figures and column.format]
    main = dots.value if dots else next(iter(measures or figures), None)
    cells: list[tuple[Column, list[Any]]] = []
    for column in sorted(columns, key=lambda column: column.last):
        values = [row.get(column.key) for row in rows]
        texts = [
            None if value is None and not column.missing else column.text(value) for value in values
        ]
        if column.key in figures:
            optional, is_drawn = column.key != main, column.key in ends
            pair = _SIDE.sub("~", column.key) if _SIDE.search(column.key) else ""
            cells.append((Column(column.heading, str, optional, is_drawn, pair), texts))
        else:
            is_name = all(isinstance(value, str) and " " not in value for value in values)
            leads = column.last and column.key not in _PROSE
            heading = "" if column.mark else column.heading
            cells.append((Column(heading, keep_end=is_name, leads=leads), texts))
    if dots:
        cells.insert(sum(not column.last for column in columns), _bars(dots, rows))
    if isinstance(table, Concordance):
        widest = (max(len(text or "") for text in [one.title, *texts]) for one, texts in cells)
        beside = sum(length + 2 for length in widest)

        def draw(row: reports.Row) -> Text:
            line = Line(row["before"].split(), row["word"], row["after"].split())
            return centred(line, width() - beside - 1, table.marked)

        cells.append((LineColumn("line", draw), list(rows)))
    return cells


@dataclass(frozen=True)
class LineColumn(Column):
    """Corpus lines, which are drawn by a function and yet begin at the left."""

    @property
    def is_words(self) -> bool:
        return True


def _bars(dots: Dots, rows: Sequence[reports.Row]) -> tuple[Column, list[Any]]:
    """Bars start at 0. Intervals share the span of their ends, so that their overlap shows."""
    keys = (dots.low, dots.value, dots.high)
    triples = [[_finite(row.get(key)) if key else None for key in keys] for row in rows]
    numbers = [number for triple in triples for number in triple if number is not None] or [0.0]
    numbers += [0.0] if dots.scale.marks_zero else []
    has_ends = dots.low is not None
    signed = bool(dots.scale.positive) or (min(numbers) < 0 and not has_ends)
    start = min(numbers) if has_ends and not signed else 0
    span = max(dots.scale.reach - start, *(abs(number - start) for number in numbers)) or 1
    shares = [[None if n is None else (n - start) / span for n in triple] for triple in triples]
    if has_ends:
        zero = -start / span if dots.scale.marks_zero else None
        return Intervals(signed=signed, shortest=_SHORTEST_BAR, zero=zero), shares
    return Bars(signed=signed, shortest=_SHORTEST_BAR if signed else 5), [s[1] for s in shares]


def _finite(value: float | None) -> float | None:
    return value if value is not None and math.isfinite(value) else None


def _sides(scale: Scale, down: str, up: str) -> str:
    """Each name is cut short, so that a narrow title never loses the positive one."""
    negative, positive = (
        name if len(name) <= _LONGEST_SIDE else f"{name[: _LONGEST_SIDE - 1]}…"
        for name in (scale.negative, scale.positive)
    )
    return f"{negative} (−) {down} {up} (+) {positive}"


def show_figure(
    widget: WordMap | Chart, report: Report, figure: Scatter | Lines, command: str = ""
) -> None:
    if isinstance(widget, WordMap):
        assert isinstance(figure, Scatter)
        _show_map(widget, figure)
    else:
        _show_chart(widget, figure)
    widget.result = Result.of(report, command, figure.name)


def _axes(figure: Scatter | Lines) -> tuple[str, str]:
    """What the vertical and the horizontal axis show."""
    x, y = figure.x_scale, figure.y_scale
    return (
        _sides(y, "↓", "↑") if y.positive else f"{y.title} ↑",
        _sides(x, "←", "→") if x.positive else f"{x.title} →",
    )


def _show_map(widget: WordMap, figure: Scatter) -> None:
    rows, label = figure.table.rows, str(figure.label)
    points = [Point(str(row[label]), row[figure.x], row[figure.y]) for row in rows]
    groups = list(dict.fromkeys(row[figure.group] for row in rows)) if figure.group else []
    looks = {
        place: _group_look(groups.index(row[figure.group]))
        for place, row in enumerate(rows)
        if figure.group
    }
    looks |= dict.fromkeys(figure.emphasised, Look("●", "bold"))
    title, caption = figure.table.title, figure.table.caption
    if figure.x_scale.positive or figure.y_scale.positive:
        title, caption = _axes(figure)
    title += "".join(f" · {number} {group}" for number, group in enumerate(groups, 1))
    links = [Link(*arrow) for arrow in figure.arrows]
    widget.show(points, caption, looks=looks, links=links, title=title)


def _group_look(number: int) -> Look:
    return Look(f"{number + 1}•", COLOURS[number % len(COLOURS)])


def _show_chart(widget: Chart, figure: Scatter | Lines) -> None:
    rows, x = figure.table.rows, Axis(log=figure.x_scale.is_log)
    places: dict[Any, float] = {}
    if any(isinstance(row[figure.x], str) for row in rows):
        first = figure.order if isinstance(figure, Lines) else ()
        names = list(dict.fromkeys([*first, *(row[figure.x] for row in rows)]))
        places = {name: place for place, name in enumerate(names)}
        span = (-0.4, len(names) - 0.6)
        cells = max(9, 4 + max(len(_category(names, at)) for at in range(len(names))))
        x = Axis(span=span, label=lambda at: _category(names, at), whole=True, tick_cells=cells)
    if isinstance(figure, Scatter):
        rows, key, bands = rows[:: 1 + len(rows) // _MOST_DOTS], figure.group, []
    else:
        key, bands = figure.series, [end for end in (figure.low, figure.high) if end]
    curves, ends = [], []
    series = dict.fromkeys(row[key] if key else "" for row in rows)
    for colour, name in enumerate(series):
        own = [row for row in rows if not key or row[key] == name]
        xs = [places[row[figure.x]] if places else row[figure.x] for row in own]
        ys = [_or_nan(row.get(figure.y)) for row in own]
        if bands and places:  # intervals at one place would hide each other
            xs = [x + _DODGE * (colour - (len(series) - 1) / 2) for x in xs]
        curves.append(Series(xs, ys, str(name), colour, dots=isinstance(figure, Scatter)))
        spans = ([_or_nan(row.get(end)) for end in bands] for row in own if bands)
        ends += [Series([x, x], span, "", colour) for x, span in zip(xs, spans, strict=False)]
    entitle(widget, *_axes(figure))
    widget.draw([*curves, *ends], x, Axis(log=figure.y_scale.is_log))


def _or_nan(value: float | None) -> float:
    return math.nan if value is None else value


def _category(names: Sequence[str], at: float) -> str:
    name = visible(str(names[round(at)])) if 0 <= round(at) < len(names) else ""
    return name if len(name) <= _LONGEST_TICK else f"…{name[1 - _LONGEST_TICK :]}"
