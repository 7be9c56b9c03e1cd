"""The Search tab: the box, its history, and the choice of what is searched."""

from collections.abc import Mapping
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.events import DescendantBlur, DescendantFocus
from textual.widgets import Input, Label

from wvtui.app.keys import key
from wvtui.app.panes.pane import Pane
from wvtui.app.panes.search.documents import Documents
from wvtui.app.panes.search.sets import SetSearch
from wvtui.app.panes.search.words import Words
from wvtui.app.text import advice
from wvtui.app.widgets.answers import Guess, hides_focus
from wvtui.app.widgets.boxes import WordBox
from wvtui.app.widgets.readout import Readout
from wvtui.app.widgets.recent import Recent
from wvtui.app.widgets.table import Table
from wvtui.engine.studies.pca import listed_words
from wvtui.engine.studies.predict import can_predict
from wvtui.engine.vectors.model import sides_of

_HINT = (
    "Type a word to see its nearest neighbours, or a sum such as `king - man + woman`. "
    "A list such as `cat, dog, car` gives a map of just those words.\n\n"
    "`enter` moves to the answers. There, `enter` looks a word up, and `?` lists the keys.\n\n"
    "`esc` and then `d` searches documents by meaning."
)
_SET_HINT = (
    "Type a word, or a sum such as `king - man + woman`. Groups stand side by side, and replicates "
    "give means with intervals.\n\n"
    "A second word in the box `vs` gives the cosine of the two in each group.\n\n"
    "`esc` and then `d` searches documents by meaning."
)
_ONE_PARTNER = (
    "Here, `vs` takes one word. To follow several through periods or groups, type them after "
    "`vs` in Compare (`F6`)."
)
_RECENT_KEYS = "`↑` brings the last one back  `↓` and `enter` choose one"


class QueryBox(WordBox):
    """Up and down walk through the recent queries. Below the last, down leaves the box."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,ctrl+r", "earlier", "recent", key_display="↑"),
        Binding("down", "later", show=False),
    ]
    recent: Recent

    def action_earlier(self) -> None:
        if entry := self.recent.step((self.text,), 1):
            self.put(*entry)

    def action_later(self) -> None:
        if entry := self.recent.step((self.text,), -1):
            self.put(*entry)
        else:
            self.action_leave()


class SearchPane(Pane):
    ENTER = "Follow the word under the cursor"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("slash", "type", "type", "Type a word, a sum or a text; up recalls recent searches"),
        key("d", "documents", "documents", "Search documents by meaning, or words again"),
        key("backspace", "back", "back", "Go back to the search before"),
        key("r", "dimensions", "dimensions", "Show the raw vector by dimension, or the map again"),
        key("c", "context", "predict", "Show the likely context words, or the map again"),
        key("p", "map", "map", "Show or hide the PCA map of the neighbours", show=False),
        key("x", "why", "why", "Show shared contexts and a concordance of lines", show=False),
        key("s", "senses", "senses", "Cluster the neighbours into senses, or not", show=False),
        key("v", "versus", "similarity", "Give the cosine with a second word", show=False),
        key("o", "corpus", "corpus", "Choose the text for corpus lines or documents", show=False),
        key("w", "side", "vectors", "Use word vectors, context vectors or their mean", show=False),
        key("i", "index", "index", "Build the index again after cancelling it", show=False),
    ]

    def compose(self) -> ComposeResult:
        self._box = QueryBox(lambda: self.model, "a word, or a sum", id="query")
        self._versus = WordBox(lambda: self.model, "a second word", id="versus")
        badge = Readout(id="badge")
        words = self._recent_words = Recent("Recent searches", "searches", _RECENT_KEYS)
        texts = self._recent_texts = Recent("Recent searches", "document_searches", _RECENT_KEYS)
        self._box.recent = words
        self._words, self._set = Words(badge, words.answered), SetSearch(words.answered)
        self._documents = Documents(texts.answered)
        self._history: list[str] = []
        self._abilities: dict[str, bool] = {}
        yield Horizontal(
            Label(">", classes="prompt"),
            self._box,
            Label("vs", classes="prompt words"),
            self._versus,
            badge,
            classes="row",
        )
        yield from (words, texts, self._words, self._documents, self._set)

    def show_model(self, *, is_later_snapshot: bool) -> None:
        if model := self.model:
            self._abilities = {"context": can_predict(model), "side": len(sides_of(model)) > 1}
            self.set_class(self.app.models.set is not None, "-set")
            self.refresh_bindings()
            self.app.models.want_index()
        if not is_later_snapshot:
            self._words.leave_why()
        self._search()

    @property
    def _word_view(self) -> Words | SetSearch:
        return self._set if self.has_class("-set") else self._words

    @property
    def _wants_documents(self) -> bool:
        return self.has_class("-documents")

    def enter(self) -> None:
        super().enter()
        if self.model and self._wants_documents:
            self._documents.follow_corpus(self.model, self._box.text)

    def show_floor(self) -> None:
        self._search()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if self._wants_documents:
            return action not in ("dimensions", "context") and self._abilities.get(action, True)
        if self._word_view is self._set and action in ("corpus", "index", "dimensions"):
            return False
        return self._abilities.get(action, True)

    def on_input_changed(self) -> None:
        self._words.leave_why()
        self._box.recent.edited()
        self._search()

    def on_input_submitted(self) -> None:
        self._box.action_leave()

    def on_descendant_focus(self, event: DescendantFocus) -> None:
        if event.widget is self._box:  # however it was reached, typing replaces the query
            self._note_down()

    def on_descendant_blur(self, event: DescendantBlur) -> None:
        if event.widget is self._box:
            self._box.recent.keep()

    def on_recent_chosen(self, event: Recent.Chosen) -> None:
        self._box.put(*event.entry)
        self._focus_answers()

    def on_data_table_row_selected(self, event: Table.RowSelected) -> None:
        assert isinstance(event.data_table, Table)
        if isinstance(subject := event.data_table.subject, Guess):
            self._box.put(subject.mend(self._box.text))
        elif (
            word := subject.get("word")
            if isinstance(subject, Mapping)
            else subject and subject.word
        ):
            self.action_follow(word)

    def action_follow(self, word: str) -> None:
        self._note_down()
        self._words.leave_why()
        self._choose_documents(False)
        self._box.put(word)
        self._word_view.take_focus()

    def action_type(self) -> None:
        self._note_down()
        self._box.begin_typing()
        self._box.focus()

    def action_back(self) -> None:
        if self._words.leave_why():
            return
        while self._history:
            if (text := self._history.pop()) != self._box.text:
                self._box.put(text)
                return

    def action_why(self) -> None:
        self._toggle("why")

    def action_senses(self) -> None:
        self._toggle("senses")

    def action_map(self) -> None:
        self._toggle("map")

    def action_dimensions(self) -> None:
        if self._word_view is self._set:
            self.app.notify("Each model of a set has dimensions of its own. Open one of them.")
        else:
            self._toggle("dimensions")

    def action_context(self) -> None:
        if self._can("context", "has no output layer to predict context words from"):
            self._toggle("predict")

    def action_versus(self) -> None:
        self._words.leave_why()
        self._choose_documents(False)
        self._versus.focus()

    def action_corpus(self) -> None:
        if self.model and self._wants_documents:
            self._documents.choose_corpus(self.model, self._search_and_type)
            return
        if not self._words.why.display:
            self.action_why()
        if self._words.why.display:
            self._words.why.choose_corpus()

    def action_documents(self) -> None:
        if self.model:
            self._words.leave_why()
            self._documents.try_again()
            self._choose_documents(not self._wants_documents)
            self.action_type()

    def action_side(self) -> None:
        if self.model and self._can("side", "keeps only one vector for each word"):
            sides = sides_of(self.model)
            following = sides[(sides.index(self.model.side) + 1) % len(sides)]
            self.app.models.open(self.app.models.reference, following)

    def action_index(self) -> None:
        if self._wants_documents:
            self._documents.try_again()
            self._search()
        else:
            self.app.models.want_index(again=True)

    def _toggle(self, view: str) -> None:
        self._choose_documents(False)
        is_shown = False
        if self._versus.text and view not in ("why", "dimensions"):
            with self.prevent(Input.Changed):  # the second word's answer would hide the view
                self._versus.put("")
            self._search()
            is_shown = view == "map" and self._word_view is self._words
        if not is_shown:
            self._word_view.toggle(view)
        self._word_view.take_focus()

    def _choose_documents(self, wanted: bool) -> None:
        if wanted != self._wants_documents:
            self._box.recent.keep()
            self._box.recent.offer(False)
            self._box.recent = self._recent_texts if wanted else self._recent_words
            self._box.placeholder = "any text" if wanted else "a word, or a sum"
            self.set_class(wanted, "-documents")
            self.refresh_bindings()
            self._search()

    def _search_and_type(self) -> None:
        self._search()
        self.action_type()

    def _can(self, ability: str, why_not: str) -> bool:
        if self.model and not self._abilities[ability]:
            self.app.notify(f"{self.model.name} {why_not}.")
        return self._abilities.get(ability, False)

    def _note_down(self) -> None:
        if self._box.text:
            self._history.append(self._box.text)

    def _search(self) -> None:
        text, view = self._box.text, self._word_view
        self._box.recent.offer(not text.strip())
        if self.model is None:
            view.explain(self.no_model_hint())
        elif self._wants_documents:
            self._documents.search(self.model, text)
        elif text.strip() and listed_words(self.model, self._versus.text):
            view.explain(advice(_ONE_PARTNER))
        elif text.strip():
            view.search(self.model, text, self._versus.text.strip())
        else:
            view.explain(advice(_SET_HINT if view is self._set else _HINT))
        if hides_focus(self):
            self._focus_answers()

    def _focus_answers(self) -> None:
        (self._documents if self._wants_documents else self._word_view).take_focus()
