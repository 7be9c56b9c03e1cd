"""A report's figure, drawn for print: as wide as a column or a page, and legible in grey.

A figure has no title, because its caption is the author's. matplotlib is imported late.
"""

import io
import logging
import math
import os
import sys
import textwrap
import threading
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from itertools import count
from typing import Any

import numpy as np
import regex

from wvtui.engine.common.display import visible
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.studies.report import (
    Dots,
    Figure,
    Lines,
    Lists,
    Row,
    Scale,
    Scatter,
    Table,
    is_number,
)
from wvtui.render.fonts import BASE_FONT, choose_fonts, outline_unembeddable
from wvtui.render.tables import cell_text

Look = dict[str, Any]
"""Properties of a matplotlib line."""
Point = tuple[float, float]
Points = dict[int, Point]
"""By the number of their row."""

# Sizes are in inches.
_COLUMN, _PAGE = 3.3, 6.7
_ROW_HEIGHT = 0.145
_ROWS_IN_PANEL = 60
_ROWS_IN_LIST, _LISTS_ACROSS = 20, 3
_MOST_GROUPS = 24
_MAP_WIDTHS = {_COLUMN: 40, 4.8: 80, _PAGE: math.inf}
"""With the most words for which each is tried."""
_MOST_LABELS = 200
_LONGEST_LABEL = 40

# Okabe and Ito's palette. Marks and dashes tell the groups apart in grey.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#000000", "#E69F00", "#56B4E9")
_MARKS = "o^sDvPX*"
_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1.2, 1, 1.2)), (0, (8, 2)))
_GREY = "#777777"
_BASELINE: Look = {"linestyle": "", "marker": "o", "mfc": "white", "mec": _GREY, "mew": 0.7}

_STYLE: dict[Any, Any] = {
    "font.size": 8,
    "font.sans-serif": [BASE_FONT, "Verdana"],  # as wide, for an SVG viewer without the first
    "text.parse_math": False,
    "text.hinting": "no_hinting",  # so that a word is as wide in every format
    "axes.titlesize": 8,
    "axes.titlepad": 4,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-7, 7),
    "grid.color": "#E4E4E4",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "lines.markeredgewidth": 0,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "legend.columnspacing": 1.2,
    "legend.handletextpad": 0.4,
    "legend.borderaxespad": 0.2,
    **{f"{axis}tick.labelsize": 7 for axis in "xy"},
    **{f"{axis}tick.major.size": 2.5 for axis in "xy"},
    **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
    **{f"{axis}tick.minor.size": 1.5 for axis in "xy"},
    **{f"{axis}tick.minor.width": 0.4 for axis in "xy"},
    "savefig.dpi": 300,
    "pdf.fonttype": 42,  # publishers refuse Type 3
    "svg.fonttype": "none",
    "svg.hashsalt": "wvtui",  # the same ids on each run
}
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_STYLE_LOCK = threading.RLock()


def as_image(figure: Figure, format: str) -> tuple[bytes, list[str]]:
    """An `svg`, `pdf` or `png` file, and notices."""
    file = io.BytesIO()
    with _drawn(figure, format) as (page, notices):
        metadata = {"Title": visible(figure.table.title), **_UNDATED[format]}
        page.savefig(file, format=format, metadata=metadata)
    return file.getvalue(), notices


def draw(figure: Figure) -> Any:
    """A matplotlib Figure, for the user to change. Notices are Python warnings."""
    with _drawn(figure) as (page, notices):
        pass
    for notice in notices:
        warnings.warn(notice, stacklevel=2)
    return page


@contextmanager
def _drawn(figure: Figure, format: str = "") -> Iterator[tuple[Any, list[str]]]:
    with _quiet():
        _import_matplotlib()
        from matplotlib import rc_context, rcdefaults, rcParams
        from matplotlib.backends.backend_agg import FigureCanvasAgg
        from matplotlib.figure import Figure as Page

        with rc_context():
            rcdefaults()
            fonts = choose_fonts(_words_in(figure))
            notices = list(fonts.notices)
            rcParams.update(_STYLE)
            rcParams["font.family"] = [*fonts.families, "sans-serif"]
            page = Page(layout="constrained", dpi=144)
            FigureCanvasAgg(page)
            if isinstance(figure, Dots) and isinstance(figure.table, Lists):
                _draw_lists(page, figure, notices)
            elif isinstance(figure, Dots):
                _draw_dots(page, figure, notices)
            elif isinstance(figure, Scatter):
                _draw_scatter(page, figure, notices)
            else:
                _draw_lines(page, figure, notices)
            if format == "pdf":
                outline_unembeddable(page, fonts)
            yield page, notices


def _import_matplotlib() -> None:
    """It fails on a backend that is not installed, which a notebook hands on to its commands."""
    if "matplotlib" in sys.modules:
        return
    backend = os.environ.pop("MPLBACKEND", None)
    try:
        import matplotlib
    except UnicodeDecodeError as error:
        raise WvtuiError("matplotlib cannot start, as your matplotlibrc is not UTF-8.") from error
    finally:
        if backend is not None:
            os.environ["MPLBACKEND"] = backend
    with suppress(ValueError):  # a valid one still holds for the user's own plots
        if backend:
            matplotlib.rcParams["backend"] = backend


@contextmanager
def _quiet() -> Iterator[None]:
    """matplotlib's remarks, as on a read-only home or a missing glyph, would garble the screen."""
    loggers = [logging.getLogger(name) for name in ("matplotlib", "fontTools")]
    with _STYLE_LOCK, warnings.catch_warnings(action="ignore"):
        levels = [logger.level for logger in loggers]
        for logger in loggers:
            logger.setLevel(logging.CRITICAL)
        try:
            yield
        finally:
            for logger, level in zip(loggers, levels, strict=True):
                logger.setLevel(level)


def _words_in(figure: Figure) -> list[str]:
    if isinstance(figure, Dots):
        keys, scales = [figure.label, figure.group], [figure.scale]
    elif isinstance(figure, Scatter):
        keys, scales = [figure.label, figure.group], [figure.x_scale, figure.y_scale]
    else:
        keys, scales = [figure.x, figure.series], [figure.x_scale, figure.y_scale]
    titles = [visible(text) for s in scales for text in (s.title, s.negative, s.positive)]
    return [*titles, *(_label(row.get(key)) for row in figure.table.rows for key in keys if key)]


def _label(value: Any) -> str:
    text = cell_text(value, "g" if isinstance(value, float) else "")
    if len(text) <= _LONGEST_LABEL:
        return text
    # The runs of a sweep differ only at the end of their names.
    return f"{text[: _LONGEST_LABEL // 2]}…{text[1 - _LONGEST_LABEL // 2 :]}"


def _is_drawable(value: Any, scale: Scale) -> bool:
    return is_number(value) and math.isfinite(value) and (value > 0 or not scale.is_log)


def _drawable(rows: Sequence[Row], scales: dict[str, Scale], notices: list[str]) -> list[int]:
    kept = [
        number
        for number, row in enumerate(rows)
        if all(_is_drawable(row.get(key), scale) for key, scale in scales.items())
    ]
    if not kept:
        raise WvtuiError("This result has no values to draw. Save it as a table.")
    if len(kept) < len(rows):
        notices.append(f"{len(rows) - len(kept):,} row(s) have no value that the figure can show.")
    return kept


def _groups(rows: Sequence[Row], key: str | None) -> list[Any]:
    groups = list(dict.fromkeys(_group(row, key) for row in rows))
    if len(groups) > _MOST_GROUPS:
        raise WvtuiError(
            f"A figure can tell {_MOST_GROUPS} groups apart, and this one has {len(groups):,}. "
            "Choose fewer, or save the table."
        )
    return groups


def _group(row: Row, key: str | None) -> str:
    return cell_text(row.get(key)) if key else ""


def _look(number: int) -> Look:
    colour, mark = _COLOURS[number % len(_COLOURS)], _MARKS[number % len(_MARKS)]
    return {"color": colour, "marker": mark, "linestyle": ""}


def _interval(row: Row, figure: Dots | Lines) -> tuple[float, float]:
    low, high = (row.get(key or "") for key in (figure.low, figure.high))
    return (math.nan, math.nan) if low is None or high is None else (low, high)


def _draw_dots(page: Any, dots: Dots, notices: list[str]) -> None:
    table = dots.table
    rows = [table.rows[n] for n in _drawable(table.rows, {dots.value: dots.scale}, notices)]
    groups = _groups(rows, dots.group)
    if dots.is_sorted:
        rows.sort(key=lambda row: -row[dots.value])
    lines = _lines_of_dots(rows, dots)
    depth = max(map(len, lines))
    line_height = _ROW_HEIGHT * (1 if depth == 1 else 0.55 * len(groups) + 0.6)
    if len(lines) <= 6:
        line_height = max(line_height, 0.21)
    in_panel = max(round(_ROWS_IN_PANEL * _ROW_HEIGHT / line_height), 3)
    labels = [_label(line[0].get(dots.label)) for line in lines]
    if len(lines) > 2 * in_panel or (len(lines) > in_panel and _widest(page, labels) > 1.8):
        end = in_panel // 3
        notices.append(
            f"The figure shows the first {end} and the last {end} of {len(lines):,} rows. "
            "A table holds them all."
        )
        labels[end:-end] = [f"({len(lines) - 2 * end:,} more)"]
        lines[end:-end] = [[]]
    panels = page.subplots(1, math.ceil(len(lines) / in_panel), squeeze=False, sharex=True)[0]
    length = math.ceil(len(lines) / len(panels))
    for axes, start in zip(panels, count(0, length)):
        shown = lines[start : start + length]
        for number, group in enumerate(groups):
            placed = [
                (y + (0.8 * ((number + 0.5) / len(groups) - 0.5) if depth > 1 else 0), row)
                for y, line in enumerate(shown)
                for row in line
                if _group(row, dots.group) == group
            ]
            ys, xs = [y for y, _ in placed], [row[dots.value] for _, row in placed]
            look = _look(number)
            lows, highs = np.reshape([_interval(row, dots) for _, row in placed], (-1, 2)).T
            axes.hlines(ys, lows, highs, color=look["color"], linewidth=1.1)
            axes.plot(xs, ys, clip_on=False, **look)
            if dots.baseline:
                starts = np.array([row.get(dots.baseline.key) for _, row in placed], float)
                axes.hlines(ys, starts, xs, color=look["color"], linewidth=0.5)
                axes.plot(starts, ys, zorder=1.9, **_BASELINE)  # under a dot at the same place
            elif dots.scale.positive and not dots.low:
                axes.hlines(ys, 0, xs, color=look["color"], linewidth=0.5)
        axes.set_yticks(range(len(shown)), labels[start : start + length])
        axes.set_ylim(length - 0.3, -0.7)
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)
        if depth == 1:
            axes.grid(axis="y")
        else:
            for y in range(1, len(shown)):
                axes.axhline(y - 0.5, color="#BBBBBB", linewidth=0.4)
    for axes in panels:
        axes.update_datalim(np.vstack([p.dataLim.get_points() for p in panels]), updatey=False)
        _set_scale(axes, "x", dots.scale)
    panel_width = max(_COLUMN, _widest(page, labels) + 2)
    page.set_size_inches(min(panel_width * len(panels), _PAGE), 2 + length * line_height)
    names = [dots.group_names.get(group, group) for group in groups]
    legend = _named(table, dots.group, names, map(_look, count()))
    if dots.baseline:
        legend = legend or [(_heading(table, dots.value), _look(0))]
        legend.append((dots.baseline.heading, _BASELINE))
    _add_legend(page, legend)
    _finish(page, (length + 0.4) * line_height, dots.scale)


def _draw_lists(page: Any, dots: Dots, notices: list[str]) -> None:
    """A panel for each group, since few of their words are the same."""
    table = dots.table
    rows = [table.rows[n] for n in _drawable(table.rows, {dots.value: dots.scale}, notices)]
    lists = {group: list[Row]() for group in _groups(rows, dots.group)}
    for row in rows:
        lists[_group(row, dots.group)].append(row)
    length = min(longest := max(map(len, lists.values())), _ROWS_IN_LIST)
    if longest > length:
        notices.append(
            f"The figure shows each group's first {length} rows. A table holds them all."
        )
    down = math.ceil(len(lists) / _LISTS_ACROSS)
    across = math.ceil(len(lists) / down)
    panels = page.subplots(down, across, squeeze=False, sharex=True).ravel()
    for axes, (group, own) in zip(panels, lists.items(), strict=False):
        shown, look = own[:length], _look(0)
        lows, highs = np.transpose([_interval(row, dots) for row in shown])
        axes.hlines(range(len(shown)), lows, highs, color=look["color"], linewidth=1.1)
        axes.plot([row[dots.value] for row in shown], range(len(shown)), clip_on=False, **look)
        axes.set_yticks(range(len(shown)), [_label(row.get(dots.label)) for row in shown])
        axes.set(ylim=(length - 0.3, -0.7), title=_label(group))
        axes.tick_params(axis="y", length=0)
        axes.tick_params(axis="x", labelbottom=True)
        axes.locator_params("x", nbins=4, steps=[1, 2, 5, 10])
        axes.spines["left"].set_visible(False)
        axes.grid(axis="y")
    for axes in panels[len(lists) :]:
        axes.remove()
    width = min(_COLUMN * across, _PAGE)
    page.set_size_inches(width, down * (length * _ROW_HEIGHT + 0.5) + 0.3)
    page.supxlabel(_wrapped(page, dots.scale.title, width), fontsize=8)


def _lines_of_dots(rows: Sequence[Row], dots: Dots) -> list[list[Row]]:
    """Groups that have the same label share a line, as models do on one benchmark."""
    lines: dict[tuple[str, int], list[Row]] = {}
    seen: Counter[tuple[str, str]] = Counter()
    for row in rows:
        label = cell_text(row.get(dots.label))
        seen[label, _group(row, dots.group)] += 1
        lines.setdefault((label, seen[label, _group(row, dots.group)]), []).append(row)
    return list(lines.values())


def _draw_scatter(page: Any, scatter: Scatter, notices: list[str]) -> None:
    rows = scatter.table.rows
    kept = _drawable(rows, {scatter.x: scatter.x_scale, scatter.y: scatter.y_scale}, notices)
    points = {n: (rows[n][scatter.x], rows[n][scatter.y]) for n in kept}
    if not scatter.label:
        _draw_points(page, scatter, points, _COLUMN)
        return
    for width in (width for width, most in _MAP_WIDTHS.items() if len(points) <= most):
        page.clear()
        axes = _draw_points(page, scatter, points, width)
        labelled = _place_labels(axes, scatter, points)
        if len(labelled) == len(points):
            return
    left = [_label(rows[n].get(scatter.label)) for n in points if n not in labelled]
    notices.append(
        f"{len(left):,} of {len(points):,} points have no label, for lack of room: "
        f"{', '.join(left[:5])}{', …' if len(left) > 5 else '.'}"
    )


def _draw_points(page: Any, scatter: Scatter, points: Points, width: float) -> Any:
    rows = scatter.table.rows
    groups = _groups([rows[n] for n in points], scatter.group)
    axes = page.subplots()
    prominent = set(_prominent(scatter, points))
    for number, group in enumerate(groups):
        members = [n for n in points if _group(rows[n], scatter.group) == group]
        for is_prominent, size, alpha in (
            (False, 2.4, 0.25 if scatter.label else 0.5),
            (True, 3.8, 1),
        ):
            if chosen := [points[n] for n in members if (n in prominent) == is_prominent]:
                is_huge = len(chosen) > 5000  # as vectors, it would be megabytes of dots
                look = _look(number) | {"markersize": size, "alpha": alpha, "rasterized": is_huge}
                axes.plot(*np.transpose(chosen), **look)
        for n in sorted(set(scatter.emphasised).intersection(members)):
            ring = {"markersize": 5, "markeredgewidth": 0.9, "markeredgecolor": "black"}
            axes.plot(*points[n], zorder=2.5, **ring, **_look(number))
    for start, end in _arrows(scatter, points):
        style = {"arrowstyle": "-|>", "color": "#444444", "linewidth": 0.8, "shrinkB": 3}
        axes.annotate("", end, start, arrowprops=style, zorder=1.5)
    page.set_size_inches(width, width + 2)
    axes.margins(0.4 / width if scatter.label else 0.04)  # room for the outermost labels
    _set_scale(axes, "x", scatter.x_scale)
    _set_scale(axes, "y", scatter.y_scale)
    _add_legend(page, _named(scatter.table, scatter.group, groups, map(_look, count())))
    is_log = scatter.x_scale.is_log or scatter.y_scale.is_log
    is_map = scatter.label and scatter.is_map and not is_log
    shape = np.clip(axes.viewLim.height / axes.viewLim.width, 0.7, 1) if is_map else 0.72
    _finish(page, shape * (width - 0.5), scatter.x_scale, scatter.y_scale, is_map=bool(is_map))
    return axes


def _prominent(scatter: Scatter, points: Points) -> list[int]:
    """The rows that are drawn in full and labelled. Among very many, the others are pale."""
    if len(points) <= _MOST_LABELS:
        return list(points)
    first = sorted(points, key=lambda n: n not in scatter.emphasised)
    return first[: _MOST_LABELS // 2] if scatter.label else []


def _arrows(scatter: Scatter, points: Points) -> list[tuple[Point, Point]]:
    return [(points[a], points[b]) for a, b in scatter.arrows if a in points and b in points]


def _place_labels(axes: Any, scatter: Scatter, points: Points) -> set[int]:
    """Beside their points, and clear of each other and of arrows. Returns the rows with room."""
    import textalloc

    chosen = _prominent(scatter, points)
    places = axes.transData.transform([points[n] for n in chosen])
    point = axes.figure.dpi / 72
    # Crowded points have the least choice, so they choose first.
    near = np.linalg.norm(places[:, None] - places, axis=2) < 20 * point
    crowd = dict(zip(chosen, near.sum(axis=1), strict=True))
    chosen.sort(key=lambda n: (n not in scatter.emphasised, -crowd[n]))
    xs, ys = np.transpose([points[n] for n in chosen])
    arrows = _arrows(scatter, points)
    unit = point / axes.bbox.width
    inside = axes.bbox.padded(-2 * point).transformed(axes.transData.inverted())
    with redirect_stdout(io.StringIO()):  # it prints if no label fits
        _, _, texts, _ = textalloc.allocate(
            axes,
            xs,
            ys,
            [_label(scatter.table.rows[n].get(scatter.label or "")) for n in chosen],
            x_scatter=xs,
            y_scatter=ys,
            scatter_sizes=[2 * point] * len(chosen),
            x_lines=[[start[0], end[0]] for start, end in arrows] or None,
            y_lines=[[start[1], end[1]] for start, end in arrows] or None,
            textsize=7,
            fontweight=["bold" if n in scatter.emphasised else "normal" for n in chosen],
            xlims=inside.intervalx,
            ylims=inside.intervaly,
            margin=1.2 * unit,
            min_distance=3.6 * unit,
            max_distance=45 * unit,
            linecolor=_GREY,
            linewidth=0.4,
            nbr_candidates=600,
            draw_all=False,
            avoid_label_lines_overlap=True,
            va="center",
        )
    return {n for n, text in zip(chosen, texts, strict=True) if text is not None}


def _draw_lines(page: Any, lines: Lines, notices: list[str]) -> None:
    rows = lines.table.rows
    is_categorical = any(isinstance(row.get(lines.x), str) for row in rows)
    in_order = dict.fromkeys([*lines.order, *(_group(row, lines.x) for row in rows)])
    categories = list(in_order) if is_categorical else []
    scales = {lines.y: lines.y_scale} | ({} if is_categorical else {lines.x: lines.x_scale})
    rows = [rows[n] for n in _drawable(rows, scales, notices)]
    groups = _groups(rows, lines.series)
    places = {category: number for number, category in enumerate(categories)}

    def x_of(row: Row) -> float:
        return places[_group(row, lines.x)] if is_categorical else row[lines.x]

    axes = page.subplots()
    looks = []
    for number, group in enumerate(groups):
        members = sorted((row for row in rows if _group(row, lines.series) == group), key=x_of)
        # Intervals at one place would hide each other.
        aside = 0.07 * (number - (len(groups) - 1) / 2) if is_categorical and lines.low else 0
        xs = [x_of(row) + aside * min(1, 8 / len(groups)) for row in members]
        lows, highs = zip(*(_interval(row, lines) for row in members), strict=True)
        look = _look(number) | {"linestyle": _DASHES[number % len(_DASHES)]}
        if len(members) > 25:
            look["marker"] = ""
        axes.plot(xs, [row[lines.y] for row in members], clip_on=False, **look)
        if lines.low and look["marker"]:
            axes.vlines(xs, lows, highs, color=look["color"], linewidth=0.8)
        elif lines.low:
            axes.fill_between(xs, lows, highs, color=look["color"], alpha=0.2, linewidth=0)
        looks.append(look)
    axes.grid(axis="y")
    _set_scale(axes, "y", lines.y_scale)
    if is_categorical:
        step = math.ceil(len(categories) / 16)
        labels = [_label(category) for category in categories[::step]]
        is_crowded = _widest(page, labels) * len(labels) > _COLUMN - 1
        slant = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if is_crowded else {}
        axes.set_xticks(range(0, len(categories), step), labels, **slant)
        axes.set_xlim(-0.4, len(categories) - 0.6)
    else:
        _set_scale(axes, "x", lines.x_scale)
        if not lines.x_scale.is_log and all(isinstance(row[lines.x], int) for row in rows):
            axes.locator_params("x", integer=True)  # years, or layers
    page.set_size_inches(_COLUMN, 5)
    _add_legend(page, _named(lines.table, lines.series, groups, looks))
    _finish(page, 0.58 * _COLUMN, lines.x_scale, lines.y_scale)


def _set_scale(axes: Any, name: str, scale: Scale) -> None:
    """After the data has been drawn. `name` is `x` or `y`."""
    from matplotlib.ticker import EngFormatter

    axis, with_prefix = getattr(axes, f"{name}axis"), EngFormatter(sep="")

    def number(value: float, _: object = None) -> str:
        return with_prefix(value) if abs(value) >= 1000 else f"{value:g}".replace("-", "−")

    if scale.is_log:
        axes.set(**{f"{name}scale": "log"})
        # matplotlib's own labels are mathtext.
        low, high = axis.get_view_interval()
        axis.set_major_formatter(number)
        axis.set_minor_formatter(lambda value, _: number(value) if high < 10 * low else "")
        return
    low, high = getattr(axes.dataLim, f"interval{name}")
    axes.locator_params(name, nbins=6 if name == "x" else 7, steps=[1, 2, 5, 10])
    if scale.negative or scale.positive:
        reach = max(1.08 * abs(low), 1.08 * abs(high), scale.reach) or 1
        axes.set(**{f"{name}lim": (-reach, reach)})
    elif scale.reach:
        limits = (min(1.05 * low, 0), max(1.05 * high, scale.reach))
        axes.set(**{f"{name}lim": limits})
    if scale.negative or scale.positive or scale.marks_zero:
        (axes.axvline if name == "x" else axes.axhline)(0, color=_GREY, linewidth=0.6, zorder=1)
    if max(abs(low), abs(high)) >= 10_000:
        axis.set_major_formatter(number)


def _heading(table: Table, key: str) -> str:
    return next((visible(c.heading) for c in table.columns if c.key == key), key)


def _named(
    table: Table, key: str | None, groups: list[str], looks: Iterable[Look]
) -> list[tuple[str, Look]]:
    """The legend's entries. A bare number would say nothing, so it reads `sense 2`."""
    if key is None:
        return []
    has_words = any(isinstance(row.get(key), str) for row in table.rows)
    prefix = "" if has_words else f"{_heading(table, key)} "
    named = zip(groups, looks, strict=False)
    return [(prefix + _label(group), look) for group, look in named if group]


def _add_legend(page: Any, entries: list[tuple[str, Look]]) -> None:
    from matplotlib.lines import Line2D

    if not entries:
        return
    labels, looks = zip(*entries, strict=True)
    has_line = bool(looks[0]["linestyle"])
    entry_width = _widest(page, labels) + (0.42 if has_line else 0.25)
    page.set_figwidth(max(page.get_figwidth(), entry_width + 0.1))
    page.legend(
        [Line2D([], [], **look) for look in looks],
        labels,
        loc="outside lower center",
        ncols=int(page.get_figwidth() / entry_width),
        handlelength=2.6 if has_line else 1,
    )


def _finish(
    page: Any, height: float, x_scale: Scale, y_scale: Scale | None = None, is_map: bool = False
) -> None:
    """Name the scales, make the axes `height` high, and fix the layout for every format."""
    page.set_layout_engine("constrained")
    for axes in page.axes:
        if y_scale:
            axes.set_ylabel(_wrapped(page, y_scale.title, height))
            for end, text in enumerate(_sides(page, y_scale, height)):
                place = {"xycoords": "axes fraction", "textcoords": "offset points"}
                side = ("bottom", "top")[end]
                if text:
                    axes.annotate(text, (1, end), (3, 0), rotation=90, va=side, **place)
    page.get_layout_engine().execute(page)
    width = page.axes[0].bbox.width / page.dpi  # what the vertical labels have left
    for axes in page.axes:
        axes.set_xlabel(_wrapped(page, x_scale.title, width))
        for side, text in zip(("left", "right"), _sides(page, x_scale, width), strict=True):
            axes.set_title(text, loc=side)
    # Each change of size can change the ticks, and so the room that their labels take.
    for _ in range(3):
        page.get_layout_engine().execute(page)
        page.set_figheight(page.get_figheight() + height - page.axes[0].bbox.height / page.dpi)
        page.get_layout_engine().execute(page)
        if is_map:
            _equalise_units(page.axes[0])
    page.set_layout_engine("none")


def _equalise_units(axes: Any) -> None:
    from matplotlib.ticker import MultipleLocator

    box, data = axes.bbox, axes.viewLim.frozen()
    unit = max(data.width / box.width, data.height / box.height)
    limits = data.expanded(unit * box.width / data.width, unit * box.height / data.height)
    axes.set(xlim=limits.intervalx, ylim=limits.intervaly)
    axes.locator_params("x", nbins=int(2.6 * box.width / axes.figure.dpi))
    axes.yaxis.set_major_locator(MultipleLocator(np.diff(axes.get_xticks())[0]))


def _sides(page: Any, scale: Scale, length: float) -> tuple[str, str]:
    negative, positive = (
        _wrapped(page, s, length / 2 - 0.2) for s in (scale.negative, scale.positive)
    )
    # The left-to-right mark keeps an arrow in its place beside Arabic or Hebrew.
    mark = "\u200e" if _RIGHT_TO_LEFT.search(negative + positive) else ""
    return (f"{mark}← {negative}" if negative else "", f"{mark}{positive} →" if positive else "")


def _wrapped(page: Any, text: str, width: float) -> str:
    text = textwrap.shorten(visible(text), 300, placeholder=" …") if " " in text else _label(text)
    if (needed := _width(page, text, 8)) <= width:
        return text
    most = max(int(len(text) * width / needed), 8)
    # The narrowest measure that needs no more lines leaves no word alone on the last.
    lines = len(textwrap.wrap(text, most))
    fitting = (
        n for n in range(8, most) if len(textwrap.wrap(text, n, break_long_words=False)) == lines
    )
    measure = max(next(fitting, most), *(min(len(word), most) for word in text.split()))
    return textwrap.fill(text, measure, max_lines=3, placeholder=" …")


def _widest(page: Any, labels: Iterable[str]) -> float:
    return max(_width(page, label, 7) for label in labels)


def _width(page: Any, text: str, size: float) -> float:
    from matplotlib.font_manager import FontProperties

    font = FontProperties(size=size)
    pixels: float = page.canvas.get_renderer().get_text_width_height_descent(text, font, False)[0]
    return pixels / page.dpi
