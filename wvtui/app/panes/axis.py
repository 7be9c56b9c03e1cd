"""The form of `axis`, in which a file of pairs takes the place of the two poles."""

from typing import Any

from textual import on
from textual.events import DescendantFocus
from textual.widgets import Input

from wvtui.app.panes.studies import StudyView
from wvtui.app.widgets.boxes import Box
from wvtui.app.widgets.form import Field
from wvtui.engine.studies.study import Study


class AxisView(StudyView):
    FORM = ("a", "b", "pairs", "words", "ratings", "y_axis", "min_count")

    def __init__(self, name: str, study: Study) -> None:
        super().__init__(name, study)
        a, b, self._pairs, self._words, self._ratings, self._y_axis, _ = self._fields
        self._poles = (a, b)
        for field in self._fields:
            field.set_class(field in (self._pairs, self._words, self._ratings), "-long")
        self._show_what_counts()

    @property
    def _missing(self) -> list[Field]:
        return [] if self._pairs.value else [pole for pole in self._poles if not pole.value]

    @property
    def _is_untouched(self) -> bool:
        return super()._is_untouched and not self._pairs.value

    def values(self) -> dict[str, Any]:
        return super().values() | ({"a": None, "b": None} if self._pairs.value else {})

    @on(DescendantFocus)
    def _make_room(self) -> None:
        """A plot or both ends need a small window to themselves, while the report has the focus."""
        is_long = self._ratings.value or self._y_axis.value or not self._words.value
        is_read = self.report.result and not self._focused
        self.set_class(bool(is_long and is_read), "-without-form")

    def edit(self) -> None:
        self.remove_class("-without-form")
        if self._pairs.value:
            self.screen.set_focus(self._words.control)
        else:
            super().edit()

    def _offer_examples(self) -> None:
        self._show_what_counts()

    def action_back(self) -> None:
        self.remove_class("-without-form")
        super().action_back()

    def swap(self) -> None:
        if self._pairs.value:
            self.app.notify("The order of the pairs' words decides the sides of this axis.")
        else:
            super().swap()

    def action_submit(self) -> None:
        """From the axis, Enter leads on to the words, while both ends are shown."""
        is_at_axis = self._focused in (*self._poles, self._pairs)
        if is_at_axis and not (self._missing or self._words.value or self._ratings.value):
            self.run(may_ask=True)
            self.screen.set_focus(self._words.control)
        else:
            super().action_submit()

    def run(self, *, may_ask: bool = False) -> bool:
        self._show_what_counts()
        return super().run(may_ask=may_ask)

    @on(Input.Changed)
    def _show_what_counts(self) -> None:
        for pole in self._poles:
            pole.disabled = bool(self._pairs.value)
            pole.offer("not used" if pole.disabled else self._examples[pole])
        assert isinstance(self._pairs.control, Box)
        self._pairs.control.placeholder = "or a file of antonyms, for a and b"
        unset = "the rated words" if self._ratings.value else "none: both ends of the axis"
        self._words.offer(self._examples[self._words] if self._is_untouched else unset)
