"""The Analogy tab: A is to B as C is to what, or any sum, with a drawing of the offsets."""

from collections.abc import Callable
from dataclasses import replace
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container, Horizontal, Vertical
from textual.events import DescendantFocus
from textual.widgets import Input, Label

from wvtui.app.background import Task
from wvtui.app.keys import key
from wvtui.app.panes.pane import Pane
from wvtui.app.results import Result
from wvtui.app.text import advice, warnings
from wvtui.app.widgets.answers import ANSWERS, Answers, Guess, hides_focus
from wvtui.app.widgets.boxes import WordBox
from wvtui.app.widgets.readout import Readout
from wvtui.app.widgets.recent import Entry, Recent
from wvtui.app.widgets.set_report import SetReport
from wvtui.app.widgets.table import Table
from wvtui.app.widgets.word_map import WordMap
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.search.exact import Answer, Method, Neighbour, nearest
from wvtui.engine.search.query import Query, analogy_query, parse_query
from wvtui.engine.studies.nearest import answer_report
from wvtui.engine.studies.pca import analogy_offsets, map_figure
from wvtui.engine.studies.report import Report
from wvtui.engine.vectors.model import Model
from wvtui.render.text_map import Link, Look

_HINT = (
    "An analogy is drawn here as two arrows: from the first word to the second, and from the third "
    "to the answer under the cursor. The better it holds, the nearer their cosine is to 1."
)
_SET_ANSWERS = 10
_EXAMPLE = ("man", "king", "woman")
_METHODS = {
    Method.ADD: (
        "Answers: 3CosAdd",
        "Type three words, with `tab` between them, or a sum. `enter` tries the example.",
    ),
    Method.MUL: (
        "Answers: 3CosMul",
        "3CosAdd adds the three similarities. 3CosMul multiplies them, so that none can dominate.",
    ),
}


_ARROWS = (Link(0, 1, "cyan"), Link(2, 3, "yellow"))
_RECENT_KEYS = "`ctrl+r` brings the last one back  `esc` and `enter` choose one"


def _spelled(entry: Entry) -> str:
    return "{} is to {} as {} is to ?".format(*entry) if len(entry) > 1 else entry[0]


class _Answers(Answers):
    KEYS = "`enter` look up  `e` save"


class AnalogyPane(Pane):
    ENTER = "Look the word under the cursor up in Search"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("slash", "words", "words", "Type the three words of an analogy"),
        key("s", "sum", "sum", "Type any sum, such as 0.5 * cat + dog"),
        key("r", "reverse", "swap", "Swap the first two words"),
        key("ctrl+r", "recent", "recent", "Bring back a recent analogy, and then the one before"),
        key("x", "axis", "axis", "Place words between two poles, in Studies"),
        key("w", "weat", "bias", "Test an association for bias with WEAT, in Studies"),
    ]

    def compose(self) -> ComposeResult:
        a, b, c = self._boxes = [WordBox(lambda: self.model, word) for word in _EXAMPLE]
        self._sum = WordBox(lambda: self.model, "king - man + woman")
        self._tables = {method: _Answers(title) for method, (title, _) in _METHODS.items()}
        self._notes, self._solving, self._asks_sum = Readout(classes="notes"), Task(self), False
        links = (Label(text, classes="prompt") for text in ("is to", "as", "is to ?"))
        self._offsets = WordMap("Offsets")
        self._asked: tuple[Model, Answer] | None = None
        yield Vertical(
            Horizontal(a, next(links), b, next(links), c, next(links), classes="row"),
            Horizontal(Label("or a sum", classes="prompt"), self._sum, classes="row"),
            classes="boxes form",
        )
        self._recent = Recent(
            "Recent analogies", "analogies", _RECENT_KEYS, sizes=(1, 3), spell=_spelled
        )
        yield self._recent
        yield self._notes
        yield Container(Horizontal(*self._tables.values()), Vertical(self._offsets))
        self._set = SetReport()
        yield self._set

    def show_model(self, *, is_later_snapshot: bool) -> None:
        self.set_class(self.app.models.set is not None, "-set")
        self._solve()

    def show_floor(self) -> None:
        self._solve()

    def action_words(self) -> None:
        self._boxes[0].begin_typing()
        self._boxes[0].focus()

    def action_sum(self) -> None:
        self._sum.focus()

    def action_reverse(self) -> None:
        a, b, _ = self._words()
        self._boxes[0].put(b)
        self._boxes[1].put(a)

    def action_recent(self) -> None:
        if entry := self._recent.step(self._entry(), 1):
            self._put(entry)
        else:
            self.app.notify("There is no earlier analogy.")

    def on_recent_chosen(self, event: Recent.Chosen) -> None:
        self._put(event.entry)
        self._focus_answers()

    def on_set_report_answered(self) -> None:
        self._recent.answered(*self._entry())

    def on_descendant_blur(self) -> None:
        if not isinstance(self.screen.focused, WordBox):
            self._recent.keep()

    async def action_axis(self) -> None:
        await self.app.go("studies", "ask", "axis")

    async def action_weat(self) -> None:
        await self.app.go("studies", "ask", "weat")

    def on_input_changed(self, event: Input.Changed) -> None:
        self._take_row(asks_sum=event.input is self._sum)

    def _take_row(self, *, asks_sum: bool) -> None:
        self._asks_sum = asks_sum
        self._recent.edited()
        with self.prevent(Input.Changed):  # the two rows never contradict each other
            for box in self._boxes if self._asks_sum else ():
                box.put("")
            if not self._asks_sum:
                a, b, c = words = self._words()
                self._sum.put(f"{b} - {a} + {c}" if all(words) else "")
        self._solve()

    def on_input_submitted(self) -> None:
        if not any(self._words()) and not self._sum.text:
            self._put(_EXAMPLE)
        empty = [box for box in self._boxes if not box.text.strip() and not self._asks_sum]
        if empty:
            self.screen.set_focus(empty[0])
        else:
            self._focus_answers()

    def _focus_answers(self) -> None:
        if self.app.models.set:
            self._set.take_focus()
        else:
            self.screen.set_focus(self._tables[Method.ADD])

    async def on_data_table_row_selected(self, event: Answers.RowSelected) -> None:
        assert isinstance(event.data_table, Table)
        if isinstance(subject := event.data_table.subject, Guess):
            for box in [self._sum] if self._asks_sum else self._boxes:
                box.put(subject.mend(box.text))
        elif subject:
            word = subject.word if isinstance(subject, Neighbour) else subject["word"]
            await self.app.go("search", "follow", word)

    @on(Answers.RowHighlighted)
    @on(DescendantFocus)
    def _draw_offsets(self) -> None:
        """To the answer under the cursor."""
        table = next((t for t in self._tables.values() if t.has_focus), self._tables[Method.ADD])
        row = table.subject.row if isinstance(table.subject, Neighbour) else None
        model, answer = self._asked or (None, None)
        offsets = model and answer and row is not None and analogy_offsets(model, answer.query, row)
        if not offsets or not answer:
            self._offsets.explain(advice(_HINT), title="Offsets")
            return
        plane = offsets.projection
        cosine = "one is zero" if offsets.cosine is None else f"cosine {offsets.cosine:.3f}"
        looks, title = {3: Look("●", "bold")}, f"Offsets · {cosine}"
        self._offsets.show(plane.points, plane.caption, looks=looks, links=_ARROWS, title=title)
        figure = map_figure(plane, "offsets", floor=answer.floor)
        figure = replace(figure, emphasised=[3], arrows=[(0, 1), (2, 3)])
        self._offsets.result = Result.of(Report([figure.table], [figure]))

    def _words(self) -> list[str]:
        return [box.text.strip() for box in self._boxes]

    def _entry(self) -> Entry:
        return (self._sum.text,) if self._asks_sum else tuple(self._words())

    def _put(self, entry: Entry) -> None:
        boxes = self._boxes if len(entry) > 1 else [self._sum]
        with self.prevent(Input.Changed):
            for box, text in zip(boxes, entry, strict=True):
                box.put(text)
        self._take_row(asks_sum=len(entry) == 1)

    def _solve(self) -> None:
        self._recent.offer(not "".join(self._entry()).strip())
        if hides_focus(self):
            self._focus_answers()
        model, (a, b, c), text = self.model, self._words(), self._sum.text
        if model and text.strip() and self._asks_sum:
            self._ask(model, lambda: parse_query(model, text), "nearest", query=text)
        elif model and text.strip():
            self._ask(model, lambda: analogy_query(model, a, b, c), "analogy", a=a, b=b, c=c)
        else:
            self._solving.cancel()
            self._notes.show("")
            self._set.explain(advice(_METHODS[Method.ADD][1]))
            for method, table in self._tables.items():
                table.explain(advice(_METHODS[method][1]) if model else self.no_model_hint())
            self._draw_offsets()

    def _ask(self, model: Model, parse: Callable[[], Query], study: str, **words: str) -> None:
        min_count = self.app.models.min_count(model)
        if self.app.models.set:
            self._set.ask(study, **words, k=_SET_ANSWERS, min_count=min_count)
            return
        commands = [
            self.app.models.command(
                study, **words, k=ANSWERS, method=method.value, min_count=min_count
            )
            for method in self._tables
        ]

        def solve(_: object) -> list[Answer]:
            query = parse()
            return [
                nearest(model, query, ANSWERS, method=method, min_count=min_count)
                for method in self._tables
            ]

        def show(answers: list[Answer]) -> None:
            self._notes.show(warnings(answers[0].notes))
            for table, answer, command in zip(
                self._tables.values(), answers, commands, strict=True
            ):
                table.show(answer, Result.of(answer_report(model, answer), command))
            self._asked = (model, answers[0])
            self._recent.answered(*self._entry())
            self._draw_offsets()

        def failed(error: WvtuiError) -> None:
            first, second = self._tables.values()
            self._notes.show(first.show_error(model, error))
            second.explain(advice(_METHODS[Method.MUL][1]))
            self._draw_offsets()

        self._solving.start(solve, show, failed, label="Solving the analogy")
