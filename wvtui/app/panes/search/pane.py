"""The box, its history, and the choice of what is searched."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.widgets import Input, Label

from wvtui.app.keys import key
from wvtui.app.panes.pane import Pane
from wvtui.app.panes.search.documents import Documents
from wvtui.app.panes.search.words import Words
from wvtui.app.text import advice
from wvtui.app.widgets.answers import Guess
from wvtui.app.widgets.boxes import WordBox
from wvtui.app.widgets.readout import Readout
from wvtui.app.widgets.table import Table
from wvtui.engine.analysis.prediction import can_predict
from wvtui.engine.search.documents import has_documents
from wvtui.engine.vectors.sides import sides_of

_HINT = (
    "Type a word, or a sum such as `king - man + woman`.\n\n"
    "`enter` moves to the answers, and there follows one. `?` lists the keys."
)


class SearchPane(Pane):
    ENTER = "Follow the word under the cursor"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("slash", "type", "search", "Type a word, a sum or a text"),
        key("backspace", "back", "back", "Go back to the search before"),
        key("v", "versus", "vs", "Compare with a word of your choice"),
        key("c", "context", "context", "Show the likely context words, or the dimensions"),
        key("w", "side", "vectors", "Use the word vectors, the context vectors or their mean"),
        key("d", "documents", "documents", "Search a doc2vec model's documents, or its words"),
        key("i", "index", "index", "Build the index again after cancelling it", show=False),
    ]

    def compose(self) -> ComposeResult:
        self._box = WordBox(lambda: self.model, "a word, or a sum", id="query")
        self._versus = WordBox(lambda: self.model, "another word", id="versus")
        badge = Readout(id="badge")
        self._words, self._documents = Words(badge), Documents()
        self._history: list[str] = []
        self._abilities: dict[str, bool] = {}
        self._first_row = (Label(">", classes="prompt"), self._box)
        yield Horizontal(
            *self._first_row,
            Label("vs", classes="prompt words"),
            self._versus,
            badge,
            classes="row",
        )
        yield self._words
        yield self._documents

    def show_model(self, *, is_later_snapshot: bool) -> None:
        if model := self.model:
            self._abilities = {
                "context": can_predict(model),
                "documents": has_documents(model),
                "side": len(sides_of(model)) > 1,
            }
            self.set_class(self._abilities["context"], "-predicts")
            if not self._abilities["documents"]:
                self.remove_class("-documents")
            self.refresh_bindings()
            self.app.models.want_index()
        self._search()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "context" and self.screen.has_class("-wide"):
            return False  # it is in view already
        return self._abilities.get(action, True)

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.input is self._box:
            self._search()
        else:
            self._words.compare_with(self._versus.text)

    def on_input_submitted(self) -> None:
        self._box.action_leave()

    def on_data_table_row_selected(self, event: Table.RowSelected) -> None:
        assert isinstance(event.data_table, Table)
        if isinstance(subject := event.data_table.subject, Guess):
            self._box.put(subject.mend(self._box.text))
        elif subject:
            self.action_follow(subject.word)

    def action_follow(self, word: str) -> None:
        self._note_down()
        self.remove_class("-documents")
        self._box.put(word)
        self._words.neighbours.focus()

    def action_type(self) -> None:
        self._note_down()
        self._box.begin_typing()
        self._box.focus()

    def action_back(self) -> None:
        while self._history:
            if (text := self._history.pop()) != self._box.text:
                self._box.put(text)
                return

    def action_versus(self) -> None:
        self.remove_class("-context")
        self._versus.focus()

    def action_context(self) -> None:
        if self._can("context", "has no output layer to predict context words from"):
            self.toggle_class("-context")
            self._words.neighbours.focus()

    def action_documents(self) -> None:
        if self._can("documents", "has no documents; doc2vec models have"):
            self.toggle_class("-documents")
            self._search()
            self.action_type()

    def action_side(self) -> None:
        if self.model and self._can("side", "keeps only one vector for each word"):
            sides = sides_of(self.model)
            following = sides[(sides.index(self.model.side) + 1) % len(sides)]
            self.app.models.open(self.app.models.reference, following)

    def action_index(self) -> None:
        self.app.models.want_index(again=True)

    def _can(self, ability: str, why_not: str) -> bool:
        if self.model and not self._abilities[ability]:
            self.app.notify(f"{self.model.name} {why_not}.")
        return self._abilities.get(ability, False)

    def _note_down(self) -> None:
        if self._box.text:
            self._history.append(self._box.text)

    def _search(self) -> None:
        text, wants_documents = self._box.text, self.has_class("-documents")
        self._box.placeholder = "any text" if wants_documents else "a word, or a sum"
        if self.model is None:
            self._words.explain(self.no_model_hint())
        elif wants_documents:
            self._documents.search(self.model, text)
        elif text.strip():
            self._words.search(self.model, self.app.models.index, text)
        else:
            self._words.explain(advice(_HINT))
