"""The words whose use differs most between models, and one word's path through them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Input, Label

from wvtui.app.background import Task
from wvtui.app.base import BaseApp
from wvtui.app.results import Result
from wvtui.app.text import KEY, advice, joined, lines, literal, message, warnings
from wvtui.app.widgets.boxes import WordBox
from wvtui.app.widgets.floor import entitle_with_floor
from wvtui.app.widgets.readout import Readout, entitle
from wvtui.app.widgets.report import screen_table, show_table
from wvtui.app.widgets.table import Bars, Column, Table
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.progress import Progress
from wvtui.engine.studies.compare import comparison_report
from wvtui.engine.studies.report import Column as ReportColumn
from wvtui.engine.studies.report import Report
from wvtui.engine.studies.semantic_shift import (
    Comparison,
    Order,
    Shifts,
    Stop,
    WordPath,
    most_shifted,
    word_path,
)
from wvtui.engine.vectors.model import Model
from wvtui.render.command import shell_command


def neighbour_line(stop: Stop) -> str:
    return stop.error or " ".join(neighbour.word for neighbour in stop.neighbours)


_LISTED, _DRAWN, _NEIGHBOURS = 200, 20, 20


class ShiftsView(Vertical):
    app: BaseApp

    def __init__(self) -> None:
        super().__init__()
        self.table, self._glimpse = Table("Shifts"), Readout(title="Neighbours")
        self.order = Order.DISTANCE
        self.among: int | None = None
        self._listing, self._glimpsing = Task(self), Task(self)
        self._comparison: Comparison | None = None

    def compose(self) -> ComposeResult:
        yield from (self.table, self._glimpse)

    def explain(self, hint: Content) -> None:
        self._listing.cancel()
        self._glimpsing.cancel()
        self.table.explain(hint)
        entitle(self.table, "Shifts")
        self._glimpse.show("")

    def show(self, comparison: Comparison, references: Sequence[str]) -> None:
        self._comparison, order, among = comparison, self.order, self.among
        options = {"k": _LISTED, "by": order.value, "among": among}
        self.explain(advice("Measuring…"))
        self._listing.start(
            lambda progress: most_shifted(
                comparison, _LISTED, order=order, among=among, progress=progress
            ),
            partial(self._list, comparison, shell_command("compare", references, options)),
            self._fail,
            label="Comparing",
        )

    def on_data_table_row_highlighted(self) -> None:
        self.look_at_word()

    def _fail(self, error: WvtuiError) -> None:
        self.explain(message(error))

    def _list(self, comparison: Comparison, command: str, shifts: Shifts) -> None:
        top = comparison_report(comparison, replace(shifts, words=shifts.words[:_DRAWN]))
        report = replace(comparison_report(comparison, shifts), figures=top.figures)
        show_table(self.table, report, screen_table(report, "shifted"), command)
        title = f"Shifts by {self.order}, among {shifts.candidates:,} frequent words"
        remark = f"median {shifts.median:.3f} · {shifts.standing_out:,} stand out (*)"
        entitle(self.table, title, remark)
        self.look_at_word()

    def look_at_word(self) -> None:
        if (comparison := self._comparison) and (row := self.table.subject):
            min_count = self.app.models.min_count(*comparison.models)
            self._glimpsing.start(
                lambda progress: word_path(
                    comparison, row["word"], _NEIGHBOURS, min_count=min_count, progress=progress
                ),
                self._show_neighbours,
            )

    def _show_neighbours(self, path: WordPath) -> None:
        ends = (path.stops[0], path.stops[-1])
        names = [literal(stop.model, KEY) for stop in ends]
        width = min(max(name.cell_length for name in names), self.size.width // 3 or 20)
        rows = [
            joined([name.truncate(width, ellipsis=True, pad=True), neighbour_line(stop)], "  ")
            for name, stop in zip(names, ends, strict=True)
        ]
        self._glimpse.show(lines(*rows))
        entitle_with_floor(self._glimpse, f"Neighbours of {path.word}", *(s.floor for s in ends))


_PATH_NEIGHBOURS = 25
_MOST_LISTS, _LIST_CELLS = 5, 38
_LIST_COLUMNS = (Column("cosine", ".3f"), Bars(), Column("both"), Column("word"))
_HINT = "`/` types a word. A second one after `vs` gives the pair's similarity in each model."


class WordView(Vertical):
    app: BaseApp

    def __init__(self) -> None:
        super().__init__()
        self.box = WordBox(self._first_model, "a word, or a sum")
        self._versus = WordBox(self._first_model, "another word")
        self._notes, self._stops = Readout(classes="notes"), Table("Path", id="path")
        self._lists = [Table() for _ in range(_MOST_LISTS)]
        self._finding = Task(self)
        self._neighbours: Result | None = None
        self._comparison: Comparison | None = None
        self._references: Sequence[str] = ()
        self._path: WordPath | None = None
        self._leaves_when_found = False

    def compose(self) -> ComposeResult:
        prompts = [Label(text, classes="prompt") for text in (">", "vs")]
        yield Horizontal(prompts[0], self.box, prompts[1], self._versus, classes="row")
        yield from (self._notes, self._stops, Horizontal(*self._lists))

    def explain(self, hint: Content) -> None:
        self._finding.cancel()
        self._path = None
        self._notes.show("")
        self._stops.explain(hint)
        entitle(self._stops, "Path")
        self._show_lists()

    def show(self, comparison: Comparison, references: Sequence[str]) -> None:
        self._comparison, self._references = comparison, references
        self.find()

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        self.find()

    def on_input_submitted(self) -> None:
        """After an unknown word the focus stays, or the next try would be taken for keys."""
        if self._finding.is_busy:
            self._leaves_when_found = True
            self._finding.hold_keys()
        elif self._path or not (self._comparison and self.box.text.strip()):
            self.box.action_leave()

    def on_data_table_row_highlighted(self, event: Table.RowHighlighted) -> None:
        if event.data_table is self._stops:
            self._show_lists()

    def on_resize(self) -> None:
        self._show_lists()

    def _first_model(self) -> Model | None:
        return self._comparison.models[0] if self._comparison else None

    def find(self) -> None:
        self._leaves_when_found = False
        if not (comparison := self._comparison):
            return
        if not (text := self.box.text).strip():
            self.explain(advice(_HINT))
            return
        partners = [self._versus.text] if self._versus.text.strip() else []
        options = {"word": text, "versus": partners, "k": _PATH_NEIGHBOURS}
        min_count = self.app.models.min_count(*comparison.models)
        command = shell_command(
            "compare", self._references, options | {"neighbour_min_count": min_count}
        )

        def work(progress: Progress) -> tuple[WordPath, Report]:
            k = _PATH_NEIGHBOURS
            path = word_path(
                comparison, text, k, partners=partners, min_count=min_count, progress=progress
            )
            shifts = most_shifted(comparison, k, progress=progress)
            return path, comparison_report(comparison, shifts, [path], partners)

        self._finding.start(
            work, lambda found: self._show_path(*found, command), self._fail, label="Comparing"
        )

    def _fail(self, error: WvtuiError) -> None:
        self.explain(message(error))

    def _show_path(self, path: WordPath, report: Report, command: str) -> None:
        self._path, table = path, screen_table(report, "paths")
        if len(path.stops) > 2:  # not all lists fit below, so each row begins its own
            table = replace(table, columns=[*table.columns, ReportColumn("neighbours")])
        show_table(self._stops, report, table, command, cursor=None)
        # No figure is in view, so saving starts on the one that the command would save.
        figures = [figure.name for figure in report.figures]
        self._stops.result = replace(Result.of(report, command, "paths"), figures=figures)
        self._neighbours = Result.of(report, command, "neighbours")
        entitle(self._stops, f"Path of {path.word}", f"overlap of {_PATH_NEIGHBOURS} neighbours")
        self._notes.show(warnings(path.notes))
        self._show_lists()
        if self._leaves_when_found and self.has_focus_within:
            self.box.action_leave()

    def _show_lists(self) -> None:
        """As many as fit, up to the model under the path's cursor."""
        room = min(max(self.size.width // _LIST_CELLS, 2), _MOST_LISTS)
        first = max(self._stops.cursor_row + 1 - room, 0)
        stops = self._path.stops[first : first + room] if self._path else []
        for number, table in enumerate(self._lists):
            if number < len(stops):
                self._show_list(table, stops[number])
            elif table.has_focus:
                self._stops.focus()
            table.display = number < len(stops)

    def _show_list(self, table: Table, stop: Stop) -> None:
        assert self._path
        rows = [
            (n.similarity, n.similarity, "=" if self._path.recurs(n.word) else "", n.word)
            for n in stop.neighbours
        ]
        table.fill(_LIST_COLUMNS, rows, [{"word": n.word} for n in stop.neighbours])
        table.result = self._neighbours
        if stop.error:
            table.explain(message(stop.error))
        rank = f"rank {stop.rank:,}" if stop.rank else ""
        entitle_with_floor(table, stop.model, stop.floor, remark=rank)
