"""Several models, ranked on one benchmark after another."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rich.text import Text
from textual.app import ComposeResult
from textual.content import Content

from wvtui.app.background import Cancelled, Task
from wvtui.app.panes.evaluate.scores import ScoresView, samples_of
from wvtui.app.panes.pane import ModelView
from wvtui.app.text import ERROR, MUTED, advice, lines, literal
from wvtui.app.widgets.readout import Readout, entitle
from wvtui.app.widgets.table import Bars, Column, Row, Table
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.progress import Progress
from wvtui.engine.evaluation.benchmarks import BUNDLED
from wvtui.engine.evaluation.ranking import Ranking, chance, rank_models
from wvtui.engine.library.opening import open_model
from wvtui.engine.runs.sweeps import seed_groups
from wvtui.engine.vectors.model import Model


class Standings(Table):
    def show(self, ranking: Ranking) -> None:
        found = ranking.standings
        ends = [end for s in found for end in (s.low, s.high, s.score) if end is not None]
        has_seeds = any(len(standing.models) > 1 for standing in found)
        columns = (
            Column("score", ".3f"),
            Column("low", ".3f", optional=True),
            Column("high", ".3f", optional=True),
            Interval(scale=(min(ends, default=0), max(ends, default=1))),
            Column("p", chance),
            Column("seeds", "d"),
            Column("spread", ".3f"),
            Column("setting", keep_end=True),
        )
        rows = [
            (
                s.score,
                s.low,
                s.high,
                s,
                s.p_value,
                len(s.models) * has_seeds or None,
                s.spread,
                s.name,
            )
            for s in found
        ]
        self.fill(columns, rows, [standing.name for standing in found], cursor=None)
        title = f"{ranking.benchmark} · {ranking.measure}, with 95% intervals"
        entitle(self, title, "p: against the first")

    def explain(self, hint: Content) -> None:
        super().explain(hint)
        entitle(self, "Ranking")


@dataclass(frozen=True)
class Interval(Bars):
    """Draws a Standing. One that may be the best is a thick line, and a beaten one thin."""

    scale: tuple[float, float] = (0, 1)

    def drawn(self, standing: Any, width: int) -> Text:
        if standing.low is None:
            return Text(end="")
        least, most = self.scale
        low, score, high = (
            round((value - least) / ((most - least) or 1) * (width - 1))
            for value in (standing.low, standing.score, standing.high)
        )
        line, mark, colour = ("─", "○", "cyan") if standing.is_beaten else ("━", "●", "green")
        drawn = " " * min(low, score) + line * (score - low) + mark + line * (high - score)
        return Text(drawn, colour, end="")


_COLUMNS = (Column("shared", ","), Column("of", ","), Column("benchmark"), Column("best"))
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
        self._labelled: Mapping[str, Sequence[str]] | None = None
        self._groups: dict[str, list[Model]] = {}
        self._opened: dict[str, Model] = {}
        self._outcomes: dict[str, Ranking | WvtuiError | None] = {}
        self._table, self._standings = Table("Benchmarks", id="ranked"), Standings()
        self._verdict = Readout(classes="notes")

    def compose(self) -> ComposeResult:
        yield from (self._table, self._standings, self._verdict)

    def on_mount(self) -> None:
        self._explain(advice(_WELCOME))

    def rank(
        self, references: Sequence[str], labelled: Mapping[str, Sequence[str]] | None = None
    ) -> None:
        """Unless they come `labelled`, the models are grouped by their stored settings."""
        self.references, self._labelled = references, labelled
        self.again()

    def again(self) -> None:
        references, labelled = self.references, self._labelled

        def open_all(progress: Progress) -> dict[str, Model]:
            return {one: open_model(one, progress=progress) for one in references}

        def opened(models: dict[str, Model]) -> None:
            given = {name: [models[one] for one in ones] for name, ones in (labelled or {}).items()}
            self._opened, self._groups = models, given or seed_groups(models.values())
            samples = [sample for model in models.values() for sample in samples_of(model)]
            self._outcomes = dict.fromkeys([*samples, *BUNDLED, *self._scores.added])
            self._rank_next()

        def failed(error: WvtuiError) -> None:
            self._explain(lines(literal(str(error), ERROR), advice("`b` chooses the models.")))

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
        elif group := self._groups.get(self._standings.subject):
            self.app.models.open(next(one for one, m in self._opened.items() if m is group[0]))

    def _rank_next(self) -> None:
        self._working.cancel()
        self._show()
        waiting = [name for name, outcome in self._outcomes.items() if outcome is None]
        if not waiting:
            return
        name, groups, method = waiting[0], self._groups, self._scores.method

        def ended(outcome: Ranking | WvtuiError) -> None:
            stopped = waiting if isinstance(outcome, Cancelled) else [name]
            self._outcomes |= dict.fromkeys(stopped, outcome)
            self._rank_next()

        self._working.start(
            lambda progress: rank_models(groups, [name], method=method, progress=progress)[0],
            ended,
            ended,
            label="Ranking",
        )

    def _explain(self, hint: Content) -> None:
        self._outcomes = {}
        self._table.styles.height = "1fr"
        self._table.explain(hint)
        self._standings.explain(Content())
        self._verdict.show("")

    def _show(self) -> None:
        rows = [_row(name, outcome) for name, outcome in self._outcomes.items()]
        self._table.styles.height = len(rows) + 3
        self._table.fill(_COLUMNS, rows, list(self._outcomes), cursor=None)
        self._show_standings()

    def _show_standings(self) -> None:
        outcome = self._outcomes.get(self._table.subject)
        if isinstance(outcome, Ranking):
            self._standings.show(outcome)
            notes = literal(" ".join(outcome.notes), MUTED)
            self._verdict.show(lines(literal(outcome.verdict, "bold"), notes))
        else:
            self._standings.explain(literal(str(outcome), ERROR) if outcome else advice("Ranking…"))
            self._verdict.show("")


def _row(name: str, outcome: Ranking | WvtuiError | None) -> Row:
    if not isinstance(outcome, Ranking):
        state = "cancelled" if isinstance(outcome, Cancelled) else "failed" if outcome else "…"
        return (None, None, Path(name).name, state)
    close = len(outcome.contenders)
    undecided = f"{close} within noise" if outcome.is_tested else "cannot tell"
    return (outcome.used, outcome.total, outcome.benchmark, outcome.winner or undecided)
