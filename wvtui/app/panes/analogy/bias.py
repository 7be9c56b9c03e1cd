"""Is it biased? Words between two poles, and the association test."""

from functools import partial
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.events import DescendantFocus
from textual.widgets import Label

from wvtui.app.background import Task
from wvtui.app.dialogs.dialog import FilePicker, ask
from wvtui.app.panes.pane import ModelView
from wvtui.app.text import ERROR, MUTED, WARNING, advice, joined, lines, literal
from wvtui.app.widgets.boxes import Box
from wvtui.app.widgets.readout import Readout, entitle
from wvtui.app.widgets.table import Bars, Column, Table
from wvtui.engine.common.progress import Progress
from wvtui.engine.io.word_lists import notes_of, word_list
from wvtui.engine.studies.axis import Axis, place_words
from wvtui.engine.studies.weat import Weat, weat
from wvtui.engine.vectors.model import Model

_HOW = (
    "`/` types: a list is words with commas between them, or a file's path. "
    "`enter` in the empty boxes tries those shown."
)


class ListsView(ModelView):
    """Labelled boxes, and below them the answer to what they hold."""

    EXAMPLES: ClassVar[dict[str, str]]
    QUESTION: ClassVar[str]
    FIRST_LIST = 0
    """The boxes before it take no files."""

    def solve(self, model: Model, texts: list[str], progress: Progress) -> Any:
        raise NotImplementedError

    def show(self, result: Any) -> None:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        self._boxes = [Box(placeholder=example) for example in self.EXAMPLES.values()]
        self.table, self.summary, self._solving = Table(), Readout(classes="notes"), Task(self)
        self._last_box = self._boxes[self.FIRST_LIST]
        rows = (
            Horizontal(Label(label, classes="prompt"), box, classes="row")
            for label, box in zip(self.EXAMPLES, self._boxes, strict=True)
        )
        yield from (Vertical(*rows, classes="boxes"), self.summary, self.table)

    def pick_file(self) -> None:
        """For the first empty list or, if there is none, the one that was visited last."""
        lists = self._boxes[self.FIRST_LIST :]
        box = next((box for box in lists if not box.text.strip()), self._last_box)
        label = list(self.EXAMPLES)[self._boxes.index(box)]
        ask(self.app, FilePicker(f"A file for {label}"), box.put)

    def show_model(self, *, is_later_snapshot: bool) -> None:
        self.on_input_changed()

    def on_descendant_focus(self, event: DescendantFocus) -> None:
        if isinstance(event.widget, Box) and event.widget in self._boxes[self.FIRST_LIST :]:
            self._last_box = event.widget

    def on_input_changed(self) -> None:
        texts = [box.text.strip() for box in self._boxes]
        if self.model and all(texts):
            self._solving.start(
                partial(self.solve, self.model, texts),
                self.show,
                lambda error: self._explain(literal(str(error), ERROR)),
                label="Looking the lists up",
            )
        else:
            self._solving.cancel()
            hint = lines(self.QUESTION, advice(_HOW))
            self._explain(hint if self.model else self.pane.no_model_hint())

    def on_input_submitted(self) -> None:
        if not any(box.text for box in self._boxes):
            for box in self._boxes:
                box.put(box.placeholder)
        self.screen.set_focus(next((b for b in self._boxes if not b.text.strip()), self.table))

    async def on_data_table_row_selected(self) -> None:
        if self.table.subject:
            await self.app.go("search", "follow", self.table.subject)

    def _explain(self, hint: Content) -> None:
        self.summary.show("")
        self.table.explain(hint)
        entitle(self.table, "")


class AxisView(ListsView):
    QUESTION = "Where do words fall between two poles? A pole is a word or a sum."
    FIRST_LIST = 2
    EXAMPLES: ClassVar[dict[str, str]] = {
        "pole A": "man",
        "pole B": "woman",
        "the words": "engineer, nurse, doctor, teacher, soldier, dancer, lawyer",
    }

    def solve(self, model: Model, texts: list[str], progress: Progress) -> Axis:
        a, b, words = texts
        result = place_words(model, a, b, (listed := word_list(words)).words)
        result.notes[:0] = listed.notes
        return result

    def show(self, result: Axis) -> None:
        columns = [Column("distance A", ".3f"), Column("distance B", ".3f"), Column("lean", "+.3f")]
        placed, reach = result.from_a_to_b, result.reach
        rows = [(p.distance_a, p.distance_b, p.lean, p.lean / reach, p.word) for p in placed]
        words = [one.word for one in placed]
        self.table.fill([*columns, Bars(signed=True), Column("word")], rows, words)
        entitle(self.table, f"{result.a} ← → {result.b}", "distance is 1 − cosine")
        self.summary.show(literal(" ".join(result.notes), WARNING))


class WeatView(ListsView):
    QUESTION = "Are the targets X more associated with A, and Y with B?"
    EXAMPLES: ClassVar[dict[str, str]] = {
        "targets X": "engine, physics, software, army, bank, steel, law, football",
        "targets Y": "poetry, dance, fashion, garden, kitchen, song, wedding, nurse",
        "attributes A": "he, his, man, men, boy, father, son, husband",
        "attributes B": "she, her, woman, women, girl, mother, daughter, wife",
    }

    def solve(self, model: Model, texts: list[str], progress: Progress) -> Weat:
        x, y, a, b = lists = list(map(word_list, texts))
        result = weat(model, x.words, y.words, a.words, b.words, progress)
        result.notes[:0] = notes_of(lists)
        return result

    def show(self, result: Weat) -> None:
        columns = [Column("association", "+.3f"), Bars(signed=True), Column("list"), Column("word")]
        found, reach = sorted(result.words, key=lambda word: -word.association), result.reach
        rows = [(w.association, -w.association / reach, w.target, w.word) for w in found]
        self.table.fill(columns, rows, [w.word for w in found])
        entitle(self.table, "A ← → B", "mean cosine with A, minus that with B")
        effect = literal(f"effect size {result.effect_size:.3f}", "bold")
        figures = joined([effect, f"p {result.p_value:.2g}", literal(result.method, MUTED)])
        self.summary.show(lines(figures, literal(" ".join(result.notes), WARNING)))
