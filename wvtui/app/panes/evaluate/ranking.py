"""Several models, ranked on one benchmark after another."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from textual.app import ComposeResult
from textual.content import Content

from wvtui.app.background import Cancelled, Task
from wvtui.app.panes.evaluate.scores import ScoresView, samples_of
from wvtui.app.panes.pane import ModelView
from wvtui.app.results import Result
from wvtui.app.text import MUTED, advice, lines, literal, message, warnings
from wvtui.app.widgets.readout import Readout, entitle
from wvtui.app.widgets.report import screen_table, show_table
from wvtui.app.widgets.table import Column, Row, Table
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.progress import Progress
from wvtui.engine.evaluation.benchmarks import BUNDLED
from wvtui.engine.evaluation.ranking import Ranking, rank_models
from wvtui.engine.library.opening import open_model
from wvtui.engine.runs.own_benchmarks import OwnBenchmarks, kept_by, run_of
from wvtui.engine.studies.rank import Sweep, grouped, open_models, rankings_report
from wvtui.engine.studies.report import Report, remarks
from wvtui.engine.vectors.model import Model
from wvtui.render.command import shell_command

_COLUMNS = (
    Column("shared", ","),
    Column("of", ","),
    Column("benchmark", leads=True),
    Column("best"),
)
_WELCOME = (
    "Which setting is best? `b` chooses the models. They are ranked on the items that all of them "
    "cover, and those that differ only by seed count as one setting."
)


class RankingView(ModelView):
    def __init__(self, scores: ScoresView) -> None:
        """It follows the added benchmarks and the analogy method of `scores`."""
        super().__init__()
        self.references: Sequence[str] = ()
        self._scores, self._working = scores, Task(self)
        self._groups: dict[str, list[Model]] = {}
        self._opened: dict[str, Model] = {}
        self._own: OwnBenchmarks = {}
        """Those that a set was started with."""
        self._outcomes: dict[str, Ranking | WvtuiError | None] = {}
        self._table, self._standings = Table("Benchmarks", id="ranked"), Table("Ranking")
        self._verdict = Readout(classes="notes")

    def compose(self) -> ComposeResult:
        yield from (self._table, self._standings, self._verdict)

    def on_mount(self) -> None:
        self._explain(advice(_WELCOME))
        self.app.models.name_changed.subscribe(self, self._follow_renaming)

    def _follow_renaming(self, names: Mapping[str, str]) -> None:
        """A renamed run has left its set, and is then ranked beside it."""
        left = [names[one] for one in self._opened if one in names]
        if any(one in names for one in self.references):
            self.rank([names.get(one, one) for one in self.references])
        elif left:
            self.rank([*self.references, *left])

    def rank(self, references: Sequence[str]) -> None:
        """Of models and sets. Models that differ only by their seeds count as one setting."""
        self.references = references
        self.again()

    def again(self) -> None:
        references, models = self.references, dict[str, Model]()

        def open_all(progress: Progress) -> tuple[dict[str, list[Model]], OwnBenchmarks]:
            def opener(reference: str) -> Model:
                return models.setdefault(reference, open_model(reference, progress=progress))

            found = open_models(references, opener)
            run = run_of(next(iter(models.values()))) if isinstance(found[0], Sweep) else None
            return grouped(found), kept_by(run) if run else {}

        def opened(found: tuple[dict[str, list[Model]], OwnBenchmarks]) -> None:
            self._opened, (self._groups, self._own) = models, found
            samples = [sample for model in models.values() for sample in samples_of(model)]
            self._outcomes = dict.fromkeys([*self._own, *samples, *BUNDLED, *self._scores.added])
            self._rank_next()
            if added := self._scores.added:
                self._table.move_cursor(row=list(self._outcomes).index(list(added)[-1]))

        def failed(error: WvtuiError) -> None:
            self._explain(lines(message(error), advice("`b` chooses the models.")))

        if references:
            self._explain(advice("Opening the models…"))
            self._working.start(open_all, opened, failed, label="Opening the models")

    def add(self, benchmark: str) -> None:
        if self._outcomes:
            self._outcomes[benchmark] = None
            self._rank_next()
            self._table.move_cursor(row=list(self._outcomes).index(benchmark))

    def on_data_table_row_highlighted(self, event: Table.RowHighlighted) -> None:
        if event.data_table is self._table and self._outcomes:
            self._show_standings()

    def on_data_table_row_selected(self, event: Table.RowSelected) -> None:
        if event.data_table is self._table:
            self._standings.focus()
        elif (row := self._standings.subject) and (group := self._groups.get(row["name"])):
            self.app.models.open(next(one for one, m in self._opened.items() if m is group[0]))

    def _rank_next(self) -> None:
        self._working.cancel()
        self._show()
        waiting = [name for name, outcome in self._outcomes.items() if outcome is None]
        if not waiting:
            return
        name, groups, method = waiting[0], self._groups, self._scores.method
        asked = [self._own.get(name, name)]

        def ended(outcome: Ranking | WvtuiError) -> None:
            stopped = waiting if isinstance(outcome, Cancelled) else [name]
            self._outcomes |= dict.fromkeys(stopped, outcome)
            self._rank_next()

        self._working.start(
            lambda progress: rank_models(groups, asked, method=method, progress=progress)[0],
            ended,
            ended,
            label="Ranking",
        )

    def _explain(self, hint: Content) -> None:
        self._outcomes = {}
        self._table.styles.height = "1fr"
        self._table.explain(hint)
        self._standings.explain(Content())
        entitle(self._standings, "Ranking")
        self._verdict.show("")

    def _show(self) -> None:
        rows = [_row(name, outcome) for name, outcome in self._outcomes.items()]
        self._table.styles.height = len(rows) + 3
        self._table.fill(_COLUMNS, rows, list(self._outcomes), cursor=None)
        ranked = {name: one for name, one in self._outcomes.items() if isinstance(one, Ranking)}
        self._table.result = None
        if ranked:
            report = self._report(list(ranked.values()))
            self._table.result = Result(
                lambda: report, ["standings"], [], self._command(list(ranked))
            )
        self._show_standings()

    def _report(self, rankings: list[Ranking]) -> Report:
        report = rankings_report(rankings)
        return replace(report, details=report.details | remarks(*self._opened.values()))

    def _command(self, benchmarks: list[str]) -> str:
        options = {"benchmark": benchmarks, "method": self._scores.method.value}
        return shell_command("rank", self.references, options)

    def _show_standings(self) -> None:
        outcome = self._outcomes.get(self._table.subject)
        if isinstance(outcome, Ranking):
            report = self._report([outcome])
            table = screen_table(report, outcome.benchmark)
            beaten = [number for number, row in enumerate(table.rows) if row["beaten"]]
            command = self._command([self._table.subject])
            show_table(self._standings, report, table, command, dimmed=beaten, cursor=None)
            notes = warnings(outcome.notes, MUTED)
            self._verdict.show(lines(literal(outcome.verdict, "bold"), notes))
        else:
            self._standings.explain(message(outcome) if outcome else advice("Ranking…"))
            entitle(self._standings, "Ranking")
            self._verdict.show("")


def _row(name: str, outcome: Ranking | WvtuiError | None) -> Row:
    if not isinstance(outcome, Ranking):
        state = "cancelled" if isinstance(outcome, Cancelled) else "failed" if outcome else "…"
        return (None, None, Path(name).name, state)
    close = len(outcome.contenders)
    undecided = f"{close} within noise" if outcome.is_tested else "cannot tell"
    return (outcome.used, outcome.total, outcome.benchmark, outcome.winner or undecided)
