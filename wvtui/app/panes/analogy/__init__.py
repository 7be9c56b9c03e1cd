"""The Analogy tab: A is to B as C is to what, or any sum, with a drawing of the offsets."""

from collections.abc import Callable
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container, Horizontal, Vertical
from textual.events import DescendantFocus
from textual.widgets import Input, Label

from wvtui.app.background import Task
from wvtui.app.keys import key
from wvtui.app.panes.analogy.bias import AxisView, ListsView, WeatView
from wvtui.app.panes.pane import ModelView, ModelViewsPane
from wvtui.app.text import WARNING, advice, literal
from wvtui.app.widgets.answers import ANSWERS, Answers, Guess
from wvtui.app.widgets.boxes import Box, WordBox
from wvtui.app.widgets.readout import Readout
from wvtui.app.widgets.word_map import WordMap
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.search.exact import Answer, Method, Neighbour, nearest
from wvtui.engine.search.query import Query, analogy_query, parse_query
from wvtui.engine.studies.pca import Offsets, analogy_offsets
from wvtui.engine.vectors.model import Model
from wvtui.render.text_map import Link, Look

_HINT = "For B - A + C: arrows from A to B, and from C to the answer under the cursor."
_ARROWS = (Link(0, 1, "cyan"), Link(2, 3, "yellow"))
_ANSWER = {3: Look("●", "bold")}


class OffsetMap(WordMap):
    def draw(self, offsets: Offsets | None) -> None:
        if offsets is None:
            self.explain(advice(_HINT), title="Offsets")
            return
        cosine = "one is zero" if offsets.cosine is None else f"cosine {offsets.cosine:.3f}"
        self.show(offsets.projection, looks=_ANSWER, links=_ARROWS, title=f"Offsets · {cosine}")


_EXAMPLE = ("man", "king", "woman")
_METHODS = {
    Method.ADD: (
        "3CosAdd",
        "Type three words or a sum. `enter` in the empty boxes tries those shown.",
    ),
    Method.MUL: ("3CosMul", "Multiplies the similarities, so that no single one can dominate."),
}


class AnalogiesView(ModelView):
    def compose(self) -> ComposeResult:
        a, b, c = self._boxes = [WordBox(lambda: self.model, word) for word in _EXAMPLE]
        self._sum = WordBox(lambda: self.model, "king - man + woman")
        self._tables = {method: Answers(title) for method, (title, _) in _METHODS.items()}
        self._notes, self._solving, self._asks_sum = Readout(classes="notes"), Task(self), False
        links = (Label(text, classes="prompt") for text in ("is to", "as", "is to ?"))
        self._offsets = OffsetMap()
        self._asked: tuple[Model, Query] | None = None
        yield Vertical(
            Horizontal(a, next(links), b, next(links), c, next(links), classes="row"),
            Horizontal(Label("or a sum", classes="prompt"), self._sum, classes="row"),
            classes="boxes",
        )
        yield self._notes
        yield Container(Horizontal(*self._tables.values()), Vertical(self._offsets))

    def show_model(self, *, is_later_snapshot: bool) -> None:
        self._solve()

    def on_input_changed(self, event: Input.Changed) -> None:
        self._asks_sum = event.input is self._sum
        with self.prevent(Input.Changed):  # the two rows never contradict each other
            for box in self._boxes if self._asks_sum else ():
                box.put("")
            if not self._asks_sum:
                a, b, c = words = self._words()
                self._sum.put(f"{b} - {a} + {c}" if all(words) else "")
        self._solve()

    def on_input_submitted(self) -> None:
        if not any(self._words()) and not self._sum.text:
            for box, word in zip(self._boxes, _EXAMPLE, strict=True):
                box.put(word)
        empty = [box for box in self._boxes if not box.text.strip() and not self._asks_sum]
        self.screen.set_focus(empty[0] if empty else self._tables[Method.ADD])

    async def on_data_table_row_selected(self, event: Answers.RowSelected) -> None:
        assert isinstance(event.data_table, Answers)
        if isinstance(subject := event.data_table.subject, Guess):
            for box in [self._sum] if self._asks_sum else self._boxes:
                box.put(subject.mend(box.text))
        elif subject:
            await self.app.go("search", "follow", subject.word)

    @on(Answers.RowHighlighted)
    @on(DescendantFocus)
    def _draw_offsets(self) -> None:
        """To the answer under the cursor."""
        table = next((t for t in self._tables.values() if t.has_focus), self._tables[Method.ADD])
        if self._asked and isinstance(table.subject, Neighbour):
            self._offsets.draw(analogy_offsets(*self._asked, table.subject.row))
        else:
            self._offsets.draw(None)

    def _words(self) -> list[str]:
        return [box.text.strip() for box in self._boxes]

    def _solve(self) -> None:
        model, (a, b, c), text = self.model, self._words(), self._sum.text
        if model and text.strip() and self._asks_sum:
            self._ask(model, lambda: parse_query(model, text))
        elif model and text.strip():
            self._ask(model, lambda: analogy_query(model, a, b, c))
        else:
            self._solving.cancel()
            self._notes.show("")
            for method, table in self._tables.items():
                table.explain(advice(_METHODS[method][1]) if model else self.pane.no_model_hint())
            self._draw_offsets()

    def _ask(self, model: Model, parse: Callable[[], Query]) -> None:
        def solve(_: object) -> list[Answer]:
            query = parse()
            return [nearest(model, query, ANSWERS, method=method) for method in self._tables]

        def show(answers: list[Answer]) -> None:
            self._notes.show(literal(" ".join(answers[0].notes), WARNING))
            for table, answer in zip(self._tables.values(), answers, strict=True):
                table.show(answer)
            self._asked = (model, answers[0].query)
            self._draw_offsets()

        def failed(error: WvtuiError) -> None:
            first, second = self._tables.values()
            self._notes.show(first.show_error(model, error))
            second.explain(advice(_METHODS[Method.MUL][1]))
            self._draw_offsets()

        self._solving.start(solve, show, failed)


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
