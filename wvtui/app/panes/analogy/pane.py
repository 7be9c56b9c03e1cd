"""Directions in the space: analogies, an axis between two poles, and the association test."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType

from wvtui.app.keys import key
from wvtui.app.panes.analogy.analogies import AnalogiesView
from wvtui.app.panes.analogy.bias import AxisView, ListsView, WeatView
from wvtui.app.panes.views import ModelViewsPane
from wvtui.app.widgets.boxes import Box


class AnalogyPane(ModelViewsPane):
    ENTER = "Look the word under the cursor up in Search"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("v", "view", "view", "Go on to the axis between two poles, and to WEAT"),
        key("slash", "words", "words", "Type the words"),
        key("s", "sum", "sum", "Type any sum, such as 0.5 * cat + dog"),
        key("r", "reverse", "reverse", "Swap the first two words, the poles or the targets"),
        key("f", "file", "file", "In Axis and WEAT, take a list of words from a file"),
        key("x", "axis", "axis", "Is it biased? Place words between two poles", show=False),
        key("w", "weat", "WEAT", "Is it biased? Test an association", show=False),
    ]

    def compose(self) -> ComposeResult:
        self._analogies, self._axis, self._weat = AnalogiesView(), AxisView(), WeatView()
        views = {"Analogy": self._analogies, "Axis": self._axis, "WEAT": self._weat}
        yield from self.with_strip(views, "`esc` `v` next view")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        is_bias = self.view is not self._analogies
        return {"sum": not is_bias, "file": is_bias}.get(action, True)

    def action_view(self) -> None:
        """The focus stays out of the boxes, where the next `v` would be a letter."""
        super().action_view()
        self._boxes()[0].action_leave()

    def action_axis(self) -> None:
        self.show_view(self._axis)
        self.action_words()

    def action_weat(self) -> None:
        self.show_view(self._weat)
        self.action_words()

    def action_words(self) -> None:
        self._boxes()[0].begin_typing()
        self._boxes()[0].focus()

    def action_sum(self) -> None:
        self.show_view(self._analogies)
        self._boxes()[-1].focus()

    def action_reverse(self) -> None:
        first, second, *_ = self._boxes()
        a, b = first.text, second.text
        first.put(b)
        second.put(a)

    def action_file(self) -> None:
        if not isinstance(self.view, ListsView):
            self.show_view(self._axis)
        assert isinstance(self.view, ListsView)
        self.view.pick_file()

    def _boxes(self) -> list[Box]:
        return list(self.view.query(Box))
