"""The Compare tab: the models that are compared, and the choice of view."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input

from wvtui.app.background import Cancelled, Failed, Task
from wvtui.app.dialogs.dialog import Prompt, ask, choose
from wvtui.app.dialogs.models import ModelPicker
from wvtui.app.keys import SAVE_IN_FOOTER, key
from wvtui.app.open_model import renamed_reference
from wvtui.app.panes.compare.contexts import Contexts
from wvtui.app.panes.compare.shifts import ShiftsView
from wvtui.app.panes.compare.word import WordView
from wvtui.app.panes.pane import ViewsPane
from wvtui.app.preferences import from_anywhere, recall, remember
from wvtui.app.results import Result
from wvtui.app.text import MUTED, advice, joined, lines, literal, message, warnings
from wvtui.app.widgets.readout import Readout
from wvtui.app.widgets.table import Column, Table
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.limits import MAX_WORDS
from wvtui.engine.common.progress import Progress
from wvtui.engine.library.opening import open_model
from wvtui.engine.storage.home import find_folder
from wvtui.engine.studies.compare import comparison_report, open_models
from wvtui.engine.studies.semantic_shift import Comparison, most_shifted
from wvtui.engine.studies.settings_diff import spelled
from wvtui.render.command import shell_command


class SettingsView(Table):
    """A row for each model, unless a column for each takes less room."""

    def __init__(self) -> None:
        super().__init__("Where their settings differ")

    def show(self, comparison: Comparison, references: Sequence[str]) -> None:
        grid = [["", *comparison.names]]
        grid += [[one.setting, *map(spelled, one.values)] for one in comparison.differences]
        if len(grid) == 1:
            self.explain(advice("The models differ in nothing that they tell about themselves."))
            return
        if len(grid[0]) > len(grid):
            grid = list(map(list, zip(*grid, strict=True)))
            grid[0][0] = "model"
        headings, *rows = grid
        self.fill([Column(title or "setting", keep_end=True) for title in headings], rows)
        self.result = Result(
            lambda: comparison_report(comparison, most_shifted(comparison)),
            ["differences"],
            command=shell_command("compare", references, {}),
        )


_WELCOME = (
    "How do two corpora use a word? Press `c` to choose two or more models, or one set of groups, "
    "such as a model for each decade.\n"
    "`v` goes through the views. In context uses BERT, GPT or ELMo, and needs no model of yours."
)
_LEGEND = "distance: how far the word moved. usual: how far words as frequent move."
_FURTHER_COLUMNS = {
    # By whether there are replicates, and whether the view is that of one word.
    (False, False): "excess: the gap between the two, as a z-score.",
    (False, True): "excess: their gap as a z-score. =: a neighbour in another model too.",
    (True, False): "q and *: a test against the word's own noise, and not against usual.",
    (True, True): "p: a test against the noise between replicates (within), and not against usual. "
    "share: the replicates that list a neighbour. =: a neighbour in another group too.",
}
_CANDIDATES = {
    "the usual frequent words": None,
    "the 1,000 most frequent": 1_000,
    "the 50,000 most frequent": 50_000,
    "all shared words, however rare": MAX_WORDS,
}


class ComparePane(ViewsPane):
    ENTER = "Show the word under the cursor in each model"
    BINDINGS: ClassVar[list[BindingType]] = [
        SAVE_IN_FOOTER,
        key("c", "choose", "choose", "Choose the models to compare"),
        key("v", "view", "view", "Go on to a word, the settings, and a word in context"),
        key("slash", "type", "type", "Type a word or, in context, into that view's box"),
        key(
            "s", "sort", "sort", "List shifts by distance, by p-value, or by excess over the usual"
        ),
        key("w", "words", "words", "List exactly the words that you name", show=False),
        key("p", "pair", "pair", "Compare two of a set's groups"),
        key("f", "frequent", "frequent", "Choose how frequent a listed word has to be", show=False),
    ]
    VIEW_KEYS = Contexts.BINDINGS

    def compose(self) -> ComposeResult:
        self._shifts, self._word, self._settings = ShiftsView(), WordView(), SettingsView()
        self._contexts = Contexts()
        views: dict[str, Widget] = {
            "Shifts": self._shifts,
            "Word": self._word,
            "Settings": self._settings,
            "In context": self._contexts,
        }
        self._compared, self._notes = Readout(id="compared"), Readout(classes="notes")
        self._comparing, self._legend = Task(self), Readout(id="columns")
        self._references: Sequence[str] = ()
        self._compared_references: Sequence[str] = ()
        self._comparison: Comparison | None = None
        self._open_at_choice: str | None = None
        """The model or set that was open when the user chose what to compare."""
        self._groups: list[str] = []
        """Those that a pair can be chosen from, each as `SET:GROUP`."""
        yield Horizontal(self.strip_for(views), self._compared, classes="row")
        yield from (self._notes, *views.values(), self._legend)

    def on_mount(self) -> None:
        self._explain(advice(_WELCOME))
        self.app.models.name_changed.subscribe(self, self._follow_renaming)
        match recall().get("compared"):
            case {"models": [*references], "open": str(opened)} if references:
                self._open_at_choice = opened
                self._compare(list(map(str, references)), self._forget)

    def _forget(self, error: WvtuiError) -> None:
        """The models of last time are gone, or are not wanted now."""
        if not isinstance(error, Cancelled):
            remember(compared=None)
        self._references, self._open_at_choice = (), None
        self._explain(advice(_WELCOME))
        self.show_model(is_later_snapshot=False)

    def _follow_renaming(self, names: Mapping[str, str]) -> None:
        is_settled = self._comparison and not self._comparing.is_busy
        references = self._compared_references if is_settled else self._references
        self._groups = [renamed_reference(one, names) for one in self._groups]
        self._open_at_choice = self._open_at_choice and renamed_reference(
            self._open_at_choice, names
        )
        if (renamed := [renamed_reference(one, names) for one in references]) != list(references):
            self._compare(renamed)

    def show_model(self, *, is_later_snapshot: bool) -> None:
        """A set of groups is compared once it is opened, until the user chooses otherwise."""
        super().show_model(is_later_snapshot=is_later_snapshot)
        opened = self.app.models.set
        if opened and len(opened.groups) > 1 and opened.name != self._open_at_choice:
            self._open_at_choice = None
            self._compare([opened.name])

    def show_floor(self) -> None:
        self._shifts.look_at_word()
        self._word.find()

    def update_view(self) -> None:
        self.set_class(self.view is self._contexts, "-in-context")
        self._legend.display = self.view in (self._shifts, self._word)
        if self._comparison:
            more = _FURTHER_COLUMNS[self._comparison.has_replicates, self.view is self._word]
            self._legend.show(literal(f"{_LEGEND} {more}", MUTED))
            self._legend.set_class(self._comparison.has_replicates, "-tested")

    def act(self, action: str, *arguments: object) -> None:
        if hasattr(self, f"action_{action}"):
            super().act(action, *arguments)
        else:
            self.show_view(self._contexts)
            self.call_later(getattr(self._contexts, f"action_{action}"))

    def take_focus(self) -> None:
        """A table if there is one, so that letters stay keys."""
        own = [widget for widget in self.screen.focus_chain if self in widget.ancestors]
        self.screen.set_focus(min(own, key=lambda w: isinstance(w, Input), default=None))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "choose":
            return not self._contexts.display
        if action == "pair":
            return len(self._groups) > 2 and not self._contexts.display
        is_listing = self._comparison is not None and self.view is self._shifts
        return is_listing or action not in ("sort", "frequent", "words")

    def on_data_table_row_selected(self, event: Table.RowSelected) -> None:
        table = event.data_table
        if isinstance(table, Table) and table.subject and self.view in (self._shifts, self._word):
            self._word.box.put(table.subject["word"])
            self.show_view(self._word)

    def action_choose(self) -> None:
        picker = ModelPicker("Compare which models? Choose the earliest first")
        ask(self.app, picker, self.action_compare)

    def action_compare(self, references: Sequence[str]) -> None:
        self._open_at_choice = self.app.models.reference
        if self._contexts.display:
            self.show_view(self._shifts)
        self._compare(references)

    def _compare(self, references: Sequence[str], failed: Failed | None = None) -> None:
        """The comparison before stays until this one is ready."""
        self._references = references
        if not self._comparison:
            self._explain(advice("Aligning the models…"))
        work = partial(_compared, references)
        done = partial(self._take, references)
        self._comparing.start(work, done, failed or self._fail, label="Comparing")

    def action_type(self) -> None:
        if self._contexts.display:
            self._contexts.begin_typing()
        else:
            self.show_view(self._word)
            self.screen.set_focus(self._word.box)

    def action_sort(self) -> None:
        if self._comparison:
            orders = self._shifts.orders(self._comparison) * 2
            self._shifts.order = orders[orders.index(self._shifts.order) + 1]
        self._list_shifts()

    def action_words(self) -> None:
        def take(words: str) -> None:
            self._shifts.words = words
            self._list_shifts()

        question = (
            "Words with commas between them, or a file of words. None lists the frequent ones:"
        )
        ask(self.app, Prompt("List which words?", question, self._shifts.words), take)

    def action_pair(self) -> None:
        def take(first: str) -> None:
            others = [group for group in self._groups if group != first]
            choose(self.app, "And which?", others, lambda last: self.action_compare([first, last]))

        if self._groups:
            choose(self.app, "Compare which group?", self._groups, take)
        else:
            self.app.notify("First compare a set of groups. c chooses one.")

    def action_frequent(self) -> None:
        def take(name: str) -> None:
            self._shifts.among, self._shifts.words = _CANDIDATES[name], ""
            self._list_shifts()

        choose(self.app, "List shifts among", list(_CANDIDATES), take)

    def _list_shifts(self) -> None:
        self.show_view(self._shifts)
        if self._comparison:
            self._shifts.show(self._comparison, self._compared_references)

    def _take(self, references: Sequence[str], comparison: Comparison) -> None:
        self._compared_references = references
        if self._open_at_choice is not None:
            lasting = [
                one if find_folder(one) or one in self.app.run_list.listed else from_anywhere(one)
                for one in references
            ]
            remember(compared={"models": lasting, "open": self._open_at_choice})
        if not set(references) <= set(self._groups):
            grouped = (one for one in comparison.sets if one.has_groups)
            self._groups = [f"{one.name}:{label}" for one in grouped for label in one.groups]
        self._comparison, (first, *between, last) = comparison, comparison.names
        names = " → ".join([first, f"{len(between)} more", last] if between else [first, last])
        shared = literal(f"{comparison.shared_words:,} shared", MUTED)
        self._compared.show(joined([literal(names, "bold"), shared]))
        self._notes.show(warnings(comparison.caveats))
        self.update_view()
        for view in (self._shifts, self._word, self._settings):
            view.show(comparison, references)
        self.refresh_bindings()

    def _fail(self, error: WvtuiError) -> None:
        if self._comparison:
            self.app.notify(str(error), severity="error")
        else:
            self._explain(lines(message(error), advice("`c` chooses the models.")))

    def _explain(self, hint: Content) -> None:
        for view in (self._shifts, self._word, self._settings):
            view.explain(hint)


def _compared(references: Sequence[str], progress: Progress) -> Comparison:
    return Comparison(open_models(references, partial(open_model, progress=progress)), progress)
