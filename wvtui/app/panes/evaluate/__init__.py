"""The Evaluate tab: a model's scores, and its place among others."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType

from wvtui.app.dialogs.catalogue import pick_download
from wvtui.app.dialogs.dialog import FilePicker, ask
from wvtui.app.dialogs.models import ModelPicker
from wvtui.app.keys import SAVE_IN_FOOTER, key
from wvtui.app.panes.evaluate.ranking import RankingView
from wvtui.app.panes.evaluate.scores import ScoresView
from wvtui.app.panes.pane import ViewsPane
from wvtui.engine.search.exact import Method


class EvaluatePane(ViewsPane):
    ENTER = "Look the miss under the cursor up in Search; in Ranking, open that model"
    BINDINGS: ClassVar[list[BindingType]] = [
        SAVE_IN_FOOTER,
        key("v", "view", "view", "Switch between the scores and the ranking of models"),
        key("b", "choose", "best", "Which is best? Choose models to rank"),
        key("c", "classify", "classify", "Does it help a classifier? Ask in Studies", show=False),
        key("a", "add", "add", "Add a benchmark file of your own"),
        key("d", "download", "download", "Add a published benchmark", show=False),
        key("x", "method", "method", "Solve analogies by 3CosAdd or by 3CosMul", show=False),
        key("r", "again", "again", "Score again, as on a run's latest snapshot"),
    ]

    def compose(self) -> ComposeResult:
        self._scores = ScoresView()
        self._ranking = RankingView(self._scores)
        yield self.strip_for({"Scores": self._scores, "Ranking": self._ranking})
        yield from (self._scores, self._ranking)

    def action_choose(self) -> None:
        ask(self.app, ModelPicker("Rank which models?"), self.action_rank)

    def action_rank(self, references: Sequence[str]) -> None:
        self.show_view(self._ranking)
        self._ranking.rank(references)

    async def action_classify(self) -> None:
        await self.app.go("studies", "ask", "probe")

    def action_again(self) -> None:
        assert isinstance(self.view, ScoresView | RankingView)
        self.view.again()

    def action_method(self) -> None:
        self._scores.method = next(method for method in Method if method != self._scores.method)
        self._scores.again()
        self._ranking.again()

    def action_add(self) -> None:
        ask(
            self.app,
            FilePicker("Add a benchmark", folders=True, offers=self._scores.offers()),
            self._add,
        )

    def action_download(self) -> None:
        pick_download(self.app, "benchmark", self._add)

    def _add(self, reference: str) -> None:
        self._scores.add(reference)
        self._ranking.add(reference)
