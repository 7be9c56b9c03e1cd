"""The Evaluate tab: a model's scores, and its place among others."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType

from wvtui.app.dialogs.catalogue import pick_download
from wvtui.app.dialogs.dialog import FilePicker, ask
from wvtui.app.dialogs.models import ModelSet
from wvtui.app.keys import key
from wvtui.app.panes.evaluate.probing import ProbeView
from wvtui.app.panes.evaluate.ranking import RankingView
from wvtui.app.panes.evaluate.scores import ScoresView
from wvtui.app.panes.pane import ModelViewsPane
from wvtui.engine.search.exact import Method


class EvaluatePane(ModelViewsPane):
    ENTER = "Look the miss under the cursor up in Search; in Ranking, open that model"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("v", "view", "view", "Go on to the ranking of models, and to the classifier"),
        key("b", "choose", "best", "Which is best? Choose models to rank"),
        key("c", "classify", "classify", "Does it help a classifier? Choose labelled files"),
        key("a", "add", "add", "Add a benchmark file of your own"),
        key("s", "columns", "columns", "Name the columns of the classifier's files"),
        key("d", "download", "download", "Add a published benchmark", show=False),
        key("x", "method", "method", "Solve analogies by 3CosAdd or by 3CosMul", show=False),
        key("r", "again", "again", "Score again, as on a run's latest snapshot"),
    ]

    def compose(self) -> ComposeResult:
        self._scores, self._probe = ScoresView(), ProbeView()
        self._ranking = RankingView(self._scores)
        views = {"Scores": self._scores, "Ranking": self._ranking, "Classifier": self._probe}
        yield from self.with_strip(views)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        is_probing = self.view is self._probe
        return {"add": not is_probing, "columns": is_probing}.get(action, True)

    def action_choose(self) -> None:
        def rank(references: list[str]) -> None:
            self.show_view(self._ranking)
            self._ranking.rank(references)

        ask(self.app, ModelSet("Rank which models?", self._ranking.references), rank)

    def action_rank(self, groups: Mapping[str, Sequence[str]]) -> None:
        """`groups` has each setting's models, which differ by seed."""
        self.show_view(self._ranking)
        self._ranking.rank([model for group in groups.values() for model in group], groups)

    def action_classify(self) -> None:
        self.show_view(self._probe)
        self._probe.pick_files()

    def action_columns(self) -> None:
        self.show_view(self._probe)
        self._probe.name_columns()

    def action_again(self) -> None:
        assert isinstance(self.view, ScoresView | RankingView | ProbeView)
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
        if self.view is self._probe:
            self.show_view(self._scores)
        self._scores.add(reference)
        self._ranking.add(reference)
