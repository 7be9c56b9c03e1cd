"""What Search shows of a set: each of its views is the study that answers the same question."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content

from wvtui.app.base import BaseApp
from wvtui.app.text import advice
from wvtui.app.widgets.readout import Readout
from wvtui.app.widgets.set_report import SetReport
from wvtui.engine.studies.pca import listed_words
from wvtui.engine.vectors.model import Model

_NEIGHBOURS = 20
_VIEWS = {
    "why": ("x", "why"),
    "senses": ("s", "senses"),
    "map": ("p", "map"),
    "predict": ("c", "predict"),
}


class SetSearch(Vertical):
    app: BaseApp

    def __init__(self, answered: Callable[[str], None]) -> None:
        super().__init__()
        self._report, self._keys = SetReport(), Readout(classes="notes")
        self._answered = answered
        self._view = "nearest"
        """The study that is shown, unless there is a second word or a list."""
        self._asked: tuple[Model, str, str] | None = None

    def compose(self) -> ComposeResult:
        yield self._report
        yield self._keys

    def take_focus(self) -> None:
        self._report.take_focus()

    def toggle(self, view: str) -> None:
        self._view = "nearest" if self._view == view else view
        if self._asked:
            self.search(*self._asked)

    def explain(self, hint: Content) -> None:
        self._asked = None
        self._report.explain(hint)
        self._keys.show("")

    def search(self, model: Model, text: str, partner: str) -> None:
        self._asked = (model, text, partner)
        floor, ask = self.app.models.min_count(model), self._report.ask
        if self._view == "why":
            ask("why", a=text, b=partner or None)
        elif partner:
            ask("similarity", first=text, second=partner)
        elif self._view == "map" or listed_words(model, text):
            ask("map", words=text, min_count=floor)
        elif self._view == "senses":
            ask("senses", word=text, min_count=floor)
        elif self._view == "predict":
            ask("predict", word=text, k=_NEIGHBOURS, others=True)
        else:
            ask("nearest", query=text, k=_NEIGHBOURS, min_count=floor)
        keys = (
            f"`{key}` {'back to neighbours' if view == self._view else name}"
            for view, (key, name) in _VIEWS.items()
        )
        self._keys.show(advice("  ".join([*keys, "`v` second word", "`e` save"])))

    def on_set_report_answered(self) -> None:
        if self._asked:
            self._answered(self._asked[1])
