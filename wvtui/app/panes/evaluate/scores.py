"""The benchmarks, scored one after another on the open model, and one result up close."""

from pathlib import Path

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content

from wvtui.app import results
from wvtui.app.background import Cancelled, Task
from wvtui.app.panes.pane import ModelView
from wvtui.app.text import MUTED, advice, message, warnings
from wvtui.app.widgets.chart import Chart
from wvtui.app.widgets.readout import Readout, entitle
from wvtui.app.widgets.report import show_figure
from wvtui.app.widgets.set_report import SetReport
from wvtui.app.widgets.table import Bars, Column, Row, Table
from wvtui.engine.common.display import named
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.evaluation.analogy import AnalogyResult
from wvtui.engine.evaluation.benchmarks import BUNDLED, SAMPLES, Result, benchmark_names, evaluate
from wvtui.engine.evaluation.similarity import SimilarityResult
from wvtui.engine.search.exact import Method
from wvtui.engine.studies.evaluate import results_report
from wvtui.engine.studies.report import Report, Scatter
from wvtui.engine.vectors.model import Model

_MISSES = 50
_PAIR_COLUMNS = (
    Column("people", ".2f"),
    Column("model", ".2f"),
    Column("word", leads=True),
    Column("and", leads=True),
)
_SECTION_COLUMNS = (
    Column("right", ".1%"),
    Bars(colour="green"),
    Column("used", ",", optional=True),
    Column("of", ",", optional=True),
    Column("section", leads=True),
)
_MISS_COLUMNS = (Column("as in", optional=True), Column("word"), Column("wanted"), Column("got"))
_NOTHING_USED = "The model knows the words of none of these items."


class Details(Horizontal):
    def __init__(self) -> None:
        super().__init__()
        self._chart = Chart("Details")
        self._sections, self._misses = Table("Sections", id="sections"), Table("Worst misses")
        self._result: Result | None = None
        self._report, self._command = Report([]), ""

    def compose(self) -> ComposeResult:
        yield from (self._chart, self._sections, self._misses)

    def explain(self, hint: Content) -> None:
        self._result = None
        self.remove_class("-analogies")
        self._chart.explain(hint)
        entitle(self._chart, "Details")
        self._misses.explain(Content())
        entitle(self._misses, "Worst misses")

    def show(self, model: Model, result: Result, command: str) -> None:
        if result is self._result:
            return
        if not result.used:
            self.explain(advice(_NOTHING_USED))
            return
        self._result, self._command = result, command
        self._report = results_report(model, [result], _MISSES)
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
        [figure] = self._report.figures
        assert isinstance(figure, Scatter)
        show_figure(self._chart, self._report, figure, self._command)
        entitle(self._chart, "Model ↑ against people →")
        worst = result.worst(_MISSES)
        self._misses.explain(advice("The model orders all pairs as people do."))
        rows = [(pair.human, pair.model, pair.first, pair.second) for pair in worst]
        self._misses.fill(_PAIR_COLUMNS, rows, [pair.first for pair in worst])
        self._misses.result = self._saved(f"{result.benchmark}-misses")
        entitle(self._misses, "Worst misses")

    def _show_sections(self, result: AnalogyResult) -> None:
        rows = [(result.accuracy, result.accuracy, result.used, result.total, "all")]
        rows += [(s.accuracy, s.accuracy, s.used, s.total, s.name) for s in result.sections]
        self._sections.fill(_SECTION_COLUMNS, rows, [None, *(s.name for s in result.sections)])
        self._sections.result = self._saved(f"{result.benchmark}-sections")
        self._show_misses(result)

    def _show_misses(self, result: AnalogyResult) -> None:
        section = self._sections.subject
        worst = result.worst(_MISSES, section)
        self._misses.explain(advice("No question that could be asked was missed."))
        rows = [(f"{miss.a} → {miss.b}", miss.c, miss.expected, miss.answer) for miss in worst]
        self._misses.fill(_MISS_COLUMNS, rows, [f"{m.b} - {m.a} + {m.c}" for m in worst])
        entitle(self._misses, f"Worst misses · {section}" if section else "Worst misses")
        self._misses.result = self._saved(f"{result.benchmark}-misses")
        if section:  # a command lists only the worst of all sections
            keys = ["a", "b", "c", "expected", "answer"]
            plain = [[getattr(miss, key) for key in keys] for miss in worst]
            self._misses.result = results.Result.of_rows(f"{section}-misses", keys, plain)

    def _saved(self, part: str) -> results.Result:
        return results.Result.of(self._report, self._command, part)


_COLUMNS = (
    Column("score", lambda score: score if isinstance(score, str) else f"{score:.3f}"),
    Bars(colour="green"),
    Column("measure", str),
    Column("p", ".0e", optional=True),
    Column("used", ","),
    Column("of", ","),
    Column("coverage", ".0%", optional=True),
    Column("benchmark", leads=True),
)
_METHODS = {Method.ADD: "3CosAdd", Method.MUL: "3CosMul"}
_MISSING_SHOWN = 5


class ScoresView(ModelView):
    def compose(self) -> ComposeResult:
        self._table, self._details = Table("Benchmarks", id="benchmarks"), Details()
        self._notes, self._scoring = Readout(id="rules"), Task(self)
        self.added: list[str] = []
        self._outcomes: dict[str, Result | WvtuiError | None] = {}
        self.method = Method.ADD
        self._scored: Model | None = None
        """It stays behind the open model while a run goes on."""
        self._set = SetReport()
        yield from (self._table, self._details, self._notes, self._set)

    def show_model(self, *, is_later_snapshot: bool) -> None:
        """A live run's snapshots would never let the scoring finish; its last one counts."""
        if not (is_later_snapshot and self.model and self.model.caveat):
            self.again()

    def again(self) -> None:
        names = [*samples_of(self.model), *BUNDLED, *self.added] if self.model else []
        self._outcomes, self._scored = dict.fromkeys(names), self.model
        self.set_class(self.app.models.set is not None, "-set")
        self._score_next()

    def offers(self) -> dict[str, str]:
        return {name: "at hand" for name in benchmark_names() if name not in self._outcomes}

    def on_set_report_failed(self) -> None:
        """A file that cannot be read would otherwise fail every later attempt too."""
        del self.added[-1:]

    def on_data_table_row_highlighted(self) -> None:
        self._show_details()

    async def on_data_table_row_selected(self, event: Table.RowSelected) -> None:
        table = event.data_table
        assert isinstance(table, Table)
        if table.id:
            self.screen.focus_next()
        elif isinstance(table.subject, str):
            await self.app.go("search", "follow", table.subject)

    def add(self, reference: str) -> None:
        self.added.append(reference)
        self._outcomes[reference] = None
        self._score_next()
        self._table.move_cursor(row=list(self._outcomes).index(reference))

    def _score_next(self) -> None:
        self._scoring.cancel()
        if self.app.models.set:
            self._set.explain(advice("Scoring…"))
            self._set.ask("eval", benchmarks=list(self._outcomes), method=self.method.value)
            return
        self._show()
        waiting = [name for name, outcome in self._outcomes.items() if outcome is None]
        if not waiting or not (model := self._scored):
            return
        name, method = waiting[0], self.method

        def ended(outcome: Result | WvtuiError) -> None:
            if isinstance(outcome, WvtuiError) and not isinstance(outcome, Cancelled):
                self.added = [added for added in self.added if added != name]
            self._outcomes[name] = outcome
            self._score_next()

        self._scoring.start(
            lambda progress: evaluate(model, name, method=method, progress=progress),
            ended,
            ended,
            label=f"Scoring {Path(name).name}",
        )

    def _show(self) -> None:
        if not self._outcomes:
            self._table.explain(self.no_model_hint())
        rows = [_row(name, outcome) for name, outcome in self._outcomes.items()]
        self._table.styles.height = max(len(rows), 1) + 3
        self._table.fill(_COLUMNS, rows, list(self._outcomes), cursor=None)
        outcomes = self._outcomes.items()
        done = {name: one for name, one in outcomes if one and not isinstance(one, WvtuiError)}
        self._table.result = None
        if done and self._scored:
            report = results_report(self._scored, list(done.values()))
            self._table.result = results.Result.of(report, self._command(list(done)))
        entitle(self._table, "Benchmarks", f"x: analogies by {_METHODS[self.method]}")
        self._show_details()

    def _command(self, benchmarks: list[str], misses: int = 0) -> str:
        asked = {"benchmarks": benchmarks, "method": self.method.value, "misses": misses}
        return self.app.models.command("eval", **asked)

    def _show_details(self) -> None:
        outcome, notes = self._outcomes.get(self._table.subject), []
        if outcome is None or not self._scored:
            self._details.explain(advice("Scoring…" if self.model else ""))
        elif isinstance(outcome, WvtuiError):
            self._details.explain(message(outcome))
        else:
            command = self._command([self._table.subject], misses=_MISSES)
            self._details.show(self._scored, outcome, command)
            missing, notes = outcome.missing, outcome.notes[::-1]
            if missing:
                notes.append(f"Unknown: {named(missing, _MISSING_SHOWN)}.")
        self._notes.show(warnings(notes, MUTED))


def samples_of(model: Model) -> list[str]:
    """A model of a sample corpus is best judged on that sample's known answers."""
    paths = model.about.corpus.paths or []
    return [name for name in SAMPLES if any(Path(p).name.startswith(f"{name}.") for p in paths)]


def _row(name: str, outcome: Result | WvtuiError | None) -> Row:
    if outcome is None or isinstance(outcome, WvtuiError):
        state = "cancelled" if isinstance(outcome, Cancelled) else "failed" if outcome else "…"
        return (state, *[None] * 6, Path(name).name)
    is_pairs = isinstance(outcome, SimilarityResult)
    return (
        "n/a" if outcome.score is None else outcome.score,
        outcome.score,
        "Spearman" if is_pairs else "accuracy",
        outcome.p_value if isinstance(outcome, SimilarityResult) else None,
        outcome.used,
        outcome.total,
        outcome.used / outcome.total,
        outcome.benchmark,
    )
