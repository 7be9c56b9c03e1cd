"""What a panel shows, as data: for saving it, copying it, and repeating it as a command."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from textual.widget import Widget

from wvtui.engine.studies.report import Column, Dots, Figure, In, Lines, Report, Table


@dataclass(frozen=True)
class Result:
    report: Callable[[], Report]
    """It may read files, so it is called off the screen's thread."""
    tables: Sequence[str]
    figures: Sequence[str] = ()
    """The names of the report's parts that can be saved, the panel's own first."""
    command: str = ""
    about: Mapping[str, str] = field(default_factory=dict)
    """What each figure shows, by its name."""

    @classmethod
    def of(cls, report: Report, command: str = "", own: str = "") -> Self:
        """`own` names the table or figure that the panel shows."""
        figures = sorted(report.figures, key=lambda one: own not in (one.name, one.table.name))
        names = {own, *(one.table.name for one in figures if one.name == own)}
        parts = sorted(report.parts_in(In.FILE), key=lambda part: part.name not in names)
        tables = [part.name for part in parts if not isinstance(part, Table) or part.rows]
        about = {one.name: _description(one) for one in figures}
        return cls(lambda: report, tables, list(about), command, about)

    @classmethod
    def of_rows(
        cls, name: str, keys: Sequence[str], rows: Sequence[Sequence[Any]], command: str = ""
    ) -> Self:
        """For a table that is no study's."""

        def report() -> Report:
            records = [dict(zip(keys, row, strict=True)) for row in rows]
            floats = {key for row in records for key in keys if isinstance(row[key], float)}
            columns = [Column(key, ".4g" if key in floats else "") for key in keys]
            return Report([Table(name, name.capitalize(), columns, records)])

        return cls(report, [name], command=command)


def _description(figure: Figure) -> str:
    if isinstance(figure, Dots):
        return f"A dot plot. {figure.scale.title}"
    if isinstance(figure, Lines):
        return f"A line chart. {figure.y_scale.title}"
    return "A map of the words" if figure.is_map else f"A scatter plot. {figure.y_scale.title}"


class Panel:
    """A widget that has a result."""

    result: Result | None = None


def results_in(pane: Widget) -> tuple[list[Result], list[Result]]:
    """Those in view: ordered for saving a table, and for saving a figure.

    A table is first looked for in the panel that has the focus, and a figure in a map or a chart.
    """
    panels = [
        (widget, widget.result)
        for widget in pane.query("*")
        if isinstance(widget, Panel) and widget.result
        if all(node.display for node in widget.ancestors_with_self)
    ]
    panels.sort(key=lambda panel: not panel[0].has_focus)
    drawn = sorted(panels, key=lambda panel: not panel[0].has_class("picture"))
    return [result for _, result in panels], [result for _, result in drawn]
