"""One word's path through the models, and its neighbours in each."""

from collections.abc import Sequence
from dataclasses import replace

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Input, Label

from wvtui.app.background import Task
from wvtui.app.base import BaseApp
from wvtui.app.results import Result
from wvtui.app.text import advice, joined, message, warnings
from wvtui.app.widgets.boxes import WordBox
from wvtui.app.widgets.chart import Chart
from wvtui.app.widgets.floor import entitle_with_floor
from wvtui.app.widgets.readout import Readout, entitle
from wvtui.app.widgets.report import screen_table, show_figure, show_table
from wvtui.app.widgets.table import Bars, Column, Table
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.progress import Progress
from wvtui.engine.studies import report as reports
from wvtui.engine.studies.compare import comparison_report
from wvtui.engine.studies.pca import listed_words
from wvtui.engine.studies.report import In, Lines, Report
from wvtui.engine.studies.semantic_shift import Comparison, Shifts, most_shifted
from wvtui.engine.studies.word_path import Stop, WordPath, word_path
from wvtui.engine.vectors.model import Model
from wvtui.render.command import shell_command

_PATH_NEIGHBOURS = 25
_MOST_LISTS, _LIST_CELLS = 5, 38
_MOST_PARTNERS = 8
_SHARE = Column("share", ".0%")
_HINT = "`/` types a word. Further words after `vs` give its similarity with each, in each model."


class WordView(Vertical):
    app: BaseApp

    def __init__(self) -> None:
        super().__init__()
        self.box = WordBox(self._first_model, "a word, or a sum")
        self._versus = WordBox(self._first_model, "other words, with commas")
        self._notes, self._stops = Readout(classes="notes"), Table("Path", id="path")
        self._lists = [Table() for _ in range(_MOST_LISTS)]
        self._chart, self._finding = Chart(), Task(self)
        self._shifts: dict[Comparison, Shifts] = {}
        self._neighbours: Result | None = None
        self._comparison: Comparison | None = None
        self._references: Sequence[str] = ()
        self._path: WordPath | None = None
        self._leaves_when_found = False

    def compose(self) -> ComposeResult:
        prompts = [Label(text, classes="prompt") for text in (">", "vs")]
        yield Horizontal(prompts[0], self.box, prompts[1], self._versus, classes="row")
        yield from (self._notes, self._stops, Horizontal(self._chart, *self._lists))

    def explain(self, hint: Content) -> None:
        self._finding.cancel()
        self._path = None
        self._notes.show("")
        self._stops.explain(hint)
        entitle(self._stops, "Path")
        self._show_lists()

    def show(self, comparison: Comparison, references: Sequence[str]) -> None:
        self._comparison, self._references, self._shifts = comparison, references, {}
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
        other = self._versus.text.strip().removesuffix(",")
        partners = listed_words(comparison.models[0], other) or ([other] if other else [])
        if len(partners := list(dict.fromkeys(partners))) > _MOST_PARTNERS:
            self.explain(advice(f"`vs` takes up to {_MOST_PARTNERS} words."))
            return
        options = {"word": text, "versus": partners, "k": _PATH_NEIGHBOURS}
        min_count, shifts = self.app.models.min_count(*comparison.models), self._shifts
        command = shell_command(
            "compare", self._references, options | {"neighbour_min_count": min_count}
        )

        def work(progress: Progress) -> tuple[WordPath, Report]:
            k = _PATH_NEIGHBOURS
            path = word_path(
                comparison, text, k, partners=partners, min_count=min_count, progress=progress
            )
            if comparison not in shifts:  # they are the same for every word that is typed
                shifts[comparison] = most_shifted(comparison, k, progress=progress)
            return path, comparison_report(comparison, shifts[comparison], [path], partners)

        self._finding.start(
            work, lambda found: self._show_path(*found, command), self._fail, label="Comparing"
        )

    def _fail(self, error: WvtuiError) -> None:
        self.explain(message(error))

    def _show_path(self, path: WordPath, report: Report, command: str) -> None:
        assert self._comparison
        self._path, varying = path, self._comparison.varying
        table = _with_all_columns(screen_table(report, "paths"), has_replicates=bool(varying))
        show_table(self._stops, report, table, command, cursor=None)
        if self._has_chart:
            line = next(figure for figure in report.figures if isinstance(figure, Lines))
            show_figure(self._chart, report, line, command)
        # Where no figure is in view, saving starts on the one that the command would save.
        figures = [figure.name for figure in report.figures]
        self._stops.result = replace(Result.of(report, command, "paths"), figures=figures)
        self._neighbours = Result.of(report, command, "neighbours")
        remark = (
            f"95% intervals over {varying}"
            if varying
            else f"overlap of {_PATH_NEIGHBOURS} neighbours"
        )
        entitle(self._stops, f"Path of {path.word}", remark)
        # Above the similarities, the word's own verdict would seem to be about those.
        verdict = "" if self._versus.text.strip() else table.caption
        self._notes.show(joined([verdict, warnings(path.notes)], " "))
        self._show_lists()
        if self._leaves_when_found and self.has_focus_within:
            self.box.action_leave()

    @property
    def _has_chart(self) -> bool:
        return bool(self._path and len(self._path.stops) > 2)

    def _show_lists(self) -> None:
        """As many as fit, up to the model under the path's cursor. A chart takes half the room."""
        room = min(max(self.size.width // _LIST_CELLS, 2), _MOST_LISTS)
        self._chart.display = self._has_chart
        if self._has_chart:
            room //= 2
            self._chart.styles.width = f"{room * 1.3}fr"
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
        has_shares = any(n.share is not None for n in stop.neighbours)
        columns = (
            Column("cosine", ".3f"),
            _SHARE if has_shares else Bars(),
            Column("both"),
            Column("word", leads=True),
        )
        rows = [
            (
                n.similarity,
                n.share if has_shares else n.similarity,
                "=" if self._path.recurs(n.word) else "",
                n.word,
            )
            for n in stop.neighbours
        ]
        table.fill(columns, rows, [{"word": n.word} for n in stop.neighbours])
        table.result = self._neighbours
        if stop.error:
            table.explain(message(stop.error))
        rank = f"rank {stop.rank:,}" if stop.rank else ""
        entitle_with_floor(table, stop.model, stop.floor, remark=rank)


def _with_all_columns(table: reports.Table, *, has_replicates: bool) -> reports.Table:
    """A command has further tables for these. A narrow table drops columns from the right."""
    columns = list(table.columns)
    if has_replicates and (versus := [one for one in columns if one.key.startswith("vs ")]):
        # Each partner has three columns. Of several, the chart shows the intervals.
        titles = (versus[0].title, "low", "high") if len(versus) == 3 else None
        versus = versus if titles else versus[::3]
        titled = zip(versus, titles or [one.title for one in versus], strict=True)
        versus = [replace(column, title=title, shown=In.ALL) for column, title in titled]
        place = [column.key for column in columns].index("distance")
        columns[place:place] = versus
    if len(table.rows) > 2:  # not all lists fit below, so each row begins its own
        columns.append(reports.Column("neighbours"))
    return replace(table, columns=columns)
