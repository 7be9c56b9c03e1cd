"""One benchmark's result up close: a plot or the sections, and the worst misses."""

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content

from wvtui.app.text import advice
from wvtui.app.widgets.axes import Axis
from wvtui.app.widgets.chart import Chart, Series
from wvtui.app.widgets.columns import Bars, Column
from wvtui.app.widgets.readout import entitle
from wvtui.app.widgets.table import Table
from wvtui.engine.evaluation.analogy import AnalogyResult
from wvtui.engine.evaluation.benchmarks import Result
from wvtui.engine.evaluation.similarity import SimilarityResult

_MISSES = 50
_MOST_DOTS = 5000
_PAIR_COLUMNS = (Column("people", ".2f"), Column("model", ".2f"), Column("word"), Column("and"))
_SECTION_COLUMNS = (
    Column("right", ".1%"),
    Bars(colour="green"),
    Column("used", ",", optional=True),
    Column("of", ",", optional=True),
    Column("section"),
)
_MISS_COLUMNS = (Column("as in", optional=True), Column("word"), Column("wanted"), Column("got"))
_NOTHING_USED = "The model knows the words of none of these items."


class Details(Horizontal):
    def __init__(self) -> None:
        super().__init__()
        self._chart = Chart("Details")
        self._sections, self._misses = Table("Sections", id="sections"), Table("Worst misses")
        self._result: Result | None = None

    def compose(self) -> ComposeResult:
        yield from (self._chart, self._sections, self._misses)

    def explain(self, hint: Content) -> None:
        self._result = None
        self.remove_class("-analogies")
        self._chart.explain(hint)
        entitle(self._chart, "Details")
        self._misses.explain(Content())
        entitle(self._misses, "Worst misses")

    def show(self, result: Result) -> None:
        if result is self._result:
            return
        if not result.used:
            self.explain(advice(_NOTHING_USED))
            return
        self._result = result
        self.set_class(isinstance(result, AnalogyResult), "-analogies")
        if isinstance(result, SimilarityResult):
            self._show_pairs(result)
        else:
            self._show_sections(result)

    def on_data_table_row_highlighted(self, event: Table.RowHighlighted) -> None:
        event.stop()
        if event.data_table is self._sections and isinstance(self._result, AnalogyResult):
            self._show_misses(self._result)

    def _show_pairs(self, result: SimilarityResult) -> None:
        pairs = result.pairs[:: 1 + len(result.pairs) // _MOST_DOTS]
        dots = Series([pair.human for pair in pairs], [pair.model for pair in pairs], dots=True)
        entitle(self._chart, "Model ↑ against people →")
        self._chart.draw([dots], Axis(), Axis())
        worst = result.worst(_MISSES)
        self._misses.explain(advice("The model orders all pairs as people do."))
        rows = [(pair.human, pair.model, pair.first, pair.second) for pair in worst]
        self._misses.fill(_PAIR_COLUMNS, rows, [pair.first for pair in worst])
        entitle(self._misses, "Worst misses")

    def _show_sections(self, result: AnalogyResult) -> None:
        rows = [(result.accuracy, result.accuracy, result.used, result.total, "all")]
        rows += [(s.accuracy, s.accuracy, s.used, s.total, s.name) for s in result.sections]
        self._sections.fill(_SECTION_COLUMNS, rows, [None, *(s.name for s in result.sections)])
        self._show_misses(result)

    def _show_misses(self, result: AnalogyResult) -> None:
        section = self._sections.subject
        worst = result.worst(_MISSES, section)
        self._misses.explain(advice("No question that could be asked was missed."))
        rows = [(f"{miss.a} → {miss.b}", miss.c, miss.expected, miss.answer) for miss in worst]
        self._misses.fill(_MISS_COLUMNS, rows, [f"{m.b} - {m.a} + {m.c}" for m in worst])
        entitle(self._misses, f"Worst misses · {section}" if section else "Worst misses")
