"""Lists of models and sets: to open or manage one, and to choose several."""

from collections.abc import Iterable, Sequence
from itertools import starmap
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widget import Widget
from textual.widgets import Input

from wvtui.app.background import Task
from wvtui.app.base import BaseApp
from wvtui.app.dialogs import model_actions
from wvtui.app.dialogs.dialog import Answer, Picker, ask
from wvtui.app.dialogs.model_actions import VectorFilePicker
from wvtui.app.dialogs.palette import Action, Palette
from wvtui.app.text import advice, percent
from wvtui.app.widgets.boxes import Box
from wvtui.app.widgets.folding import FoldingTable
from wvtui.app.widgets.readout import Readout
from wvtui.app.widgets.table import Column, Row
from wvtui.engine.library.listing import Entry, entries, with_sets
from wvtui.engine.library.opening import open_model
from wvtui.engine.runs.status import State
from wvtui.engine.storage.home import BUNDLED_MODEL

_COLUMNS = (
    Column("name", keep_end=True),
    Column("words", ","),
    Column("dim", "d"),
    Column("about"),
)


class ModelList(Picker[Answer]):
    app: BaseApp
    table: FoldingTable
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right", "fold(False)", priority=True),
        Binding("left", "fold(True)", priority=True),
    ]

    def __init__(self, heading: str, keys: str) -> None:
        super().__init__(heading, keys, FoldingTable(self.draw))
        self.offered: dict[str, list[str]] = {}
        """The names of each set's runs. A model has none."""
        self.known: dict[str, Entry] = {}

    def on_mount(self) -> None:
        Task(self).start(lambda _: _openable(), self.offer, hold_keys=True)

    def offer(self, found: list[Entry]) -> None:
        self.offered = {one.name: [run.name for run in one.members if run.words] for one in found}
        self.known = {one.name: one for entry in found for one in (entry, *entry.members)}

    def draw(self, select: str | None = None) -> None:
        """Without a name to select, the cursor stays where it is."""
        labels = self.table.labels(self._matching(), select)
        names = list(labels)
        self.fill(labels, names.index(select) if select in labels else None)

    def fill(self, labels: dict[str, str], cursor: int | None) -> None:
        self.table.fill(_COLUMNS, [*starmap(self.row, labels.items())], [*labels], cursor=cursor)

    def row(self, name: str, label: str) -> Row:
        entry = self.known.get(name)
        return (label, entry.words, entry.dim, _about(entry)) if entry else (label, *[None] * 3)

    def list_matches(self) -> None:
        if not self.offered:
            self.table.explain(advice("Looking…"))
            return
        self.table.explain(advice("No model matches. `backspace` widens the list."))
        labels = self.table.labels(self._matching(), None)
        self.fill(labels, self.row_named(list(labels)))

    def action_fold(self, fold: bool) -> None:
        self.table.action_fold(fold)

    def _matching(self) -> dict[str, list[str]]:
        """The runs of a set that does not match are listed as models."""

        def fits(name: str) -> bool:
            return self.matches(name, _about(self.known[name]) if name in self.known else "")

        found: dict[str, list[str]] = {}
        for name, runs in self.offered.items():
            found |= {name: runs} if fits(name) else {run: [] for run in filter(self.matches, runs)}
        return found


class ModelSwitcher(ModelList[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("tab", "actions", priority=True)]

    def __init__(self) -> None:
        keys = "`↑↓` move   `enter` open   `→←` show or hide a set's runs   `esc` back"
        more = "`tab` export, import, rename, fine-tune, delete, download and more"
        super().__init__("Models", f"{keys}\n{more}")

    def offer(self, found: list[Entry]) -> None:
        super().offer(found)
        self.list_matches()
        if not self.box.text:
            self.draw(self.app.models.reference)

    def take(self, subject: str) -> None:
        self.app.models.open(subject)
        self.answer(None)

    def action_actions(self) -> None:
        def act(action: Action) -> None:
            self.dismiss(None)
            action.run()

        name = self.table.subject
        heading = f"What to do with {name}" if name else "Get a model"
        ask(self.app, Palette(heading, model_actions.offered(self.app, name)), act)


def _openable() -> list[Entry]:
    found = [entry for entry in with_sets(entries()) if entry.words]
    if all(entry.name != BUNDLED_MODEL for entry in found):
        model = open_model(BUNDLED_MODEL)
        found.append(Entry(BUNDLED_MODEL, State.FINISHED, 1, len(model), model.dim, "bundled"))
    return found


def _about(entry: Entry) -> str:
    state = f"{entry.state} at {percent(entry.progress)}" if entry.progress < 1 else None
    shared = "shared" if entry.shared else None
    kind = entry.algorithm or "imported"
    parts = [state, shared, entry.outline, kind] if entry.members else [kind, state, shared]
    return ", ".join(filter(None, parts))


_PICKER_KEYS = (
    "`space` mark   `ctrl+a` mark all or none   `enter` go on   `esc` back\n"
    "`→←` show or hide a set's runs   `ctrl+o` add a vector file"
)


class ModelPicker(ModelList[list[str]]):
    """Enter takes the row under the cursor too, while fewer than two are marked.

    A set of groups or settings is enough by itself, and so are replicates at a second Enter.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "mark", priority=True),
        Binding("ctrl+a", "all", priority=True),
        Binding("ctrl+o", "file", priority=True),
    ]

    def __init__(self, title: str, marked: Sequence[str] = ()) -> None:
        """`marked` are the user's own earlier choices, which a field shows."""
        super().__init__(title, _PICKER_KEYS)
        self._marked, self._status = list(marked), Readout(id="marked")
        self.box = MarkingBox(placeholder=self.box.placeholder)

    def body(self) -> Iterable[Widget]:
        yield from (*super().body(), self._status)

    def offer(self, found: list[Entry]) -> None:
        super().offer(found)
        for name in filter(None, [self.app.models.reference, *self._marked]):
            self._include(name)
        marked = set(self._marked)
        self.table.unfolded = {name for name, runs in self.offered.items() if marked & set(runs)}
        self.list_matches()
        if self._marked and not self.box.text:
            self.draw(self._marked[0])

    def fill(self, labels: dict[str, str], cursor: int | None) -> None:
        orders = {name: f"● {number}" for number, name in enumerate(self._marked, 1)}
        rows = [(orders.get(name, "○"), *self.row(name, labels[name])) for name in labels]
        self.table.fill((Column("order"), *_COLUMNS), rows, list(labels), cursor=cursor)
        waits = len(self._marked) == 1 and not self._is_enough()
        marked = f"Marked: {', '.join(self._marked) or 'none'}."
        self._status.show(f"{marked} Choose a second one." if waits else marked)

    def take(self, subject: str) -> None:
        is_confirmed = self._marked == [subject] and self.offered.get(subject)
        if len(self._marked) < 2 or self.box.text:
            self._add(subject)
        if len(self._marked) >= 2 or is_confirmed or self._is_enough():
            self.answer(self._marked)

    def action_mark(self) -> None:
        if (name := self.table.subject) in self._marked:
            self._marked.remove(name)
            self.draw()
        elif name:
            self._add(name)
        self.table.action_cursor_down()

    def action_all(self) -> None:
        listed = list(self._matching())
        unmarked = [name for name in listed if name not in self._marked]
        others = [name for name in self._marked if name not in listed] if self.box.text else []
        self._marked = [*self._marked, *unmarked] if unmarked else others
        self.draw()

    def action_file(self) -> None:
        ask(self.app, VectorFilePicker("Add a vector file"), self._add)

    def _is_enough(self) -> bool:
        entry = self.known.get(self._marked[0]) if len(self._marked) == 1 else None
        runs = entry.members if entry else ()
        return len({run.member.label for run in runs if run.member}) > 1

    def _include(self, name: str) -> None:
        if name not in self.known:
            self.offered.setdefault(name, [])

    def _add(self, name: str) -> None:
        """The filter is emptied, so that the next name can be typed."""
        self._include(name)
        if name not in self._marked:
            self._marked.append(name)
        with self.prevent(Input.Changed):
            self.box.clear()
        self.draw(name)


class MarkingBox(Box):
    def check_consume_key(self, key: str, character: str | None) -> bool:
        return key != "space" and super().check_consume_key(key, character)
