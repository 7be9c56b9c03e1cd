"""The frame of every dialog, and the small questions. Each calls back only with an answer."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, TypeVar

from textual import on
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.message import Message
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Input

from wvtui.app.text import advice, message
from wvtui.app.widgets.boxes import Box
from wvtui.app.widgets.browser import Browser
from wvtui.app.widgets.readout import Readout, entitle
from wvtui.app.widgets.table import Column, Table
from wvtui.engine.common.errors import WvtuiError, explained

Answer = TypeVar("Answer")


class Dialog(ModalScreen[Answer]):
    """Escape closes it without an answer."""

    AUTO_FOCUS = "*"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,ctrl+c", "close", show=False)]

    def __init__(self, heading: str, keys: str) -> None:
        super().__init__()
        self._heading, self._keys = heading, keys

    def body(self) -> Iterable[Widget]:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        frame = Vertical(*self.body(), Readout(advice(self._keys), classes="keys"), classes="frame")
        entitle(frame, self._heading)
        yield frame

    def answer(self, value: Answer | None) -> None:
        """A key that is held down must not answer twice."""
        if self.is_active:
            self.dismiss(value)

    def action_close(self) -> None:
        self.answer(None)


def ask(app: App[None], dialog: Dialog[Any], then: Callable[[Any], object]) -> None:
    app.push_screen(dialog, lambda answer: None if answer is None else then(answer))  # type: ignore[arg-type]


def confirm(app: App[None], heading: str, question: str, then: Callable[[], object]) -> None:
    ask(app, Confirmation(heading, question), lambda _: then())


def choose(
    app: App[None], heading: str, names: Sequence[str], then: Callable[[str], object]
) -> None:
    ask(app, Selection(heading, names), then)


class Confirmation(Dialog[bool]):
    """Only `y` agrees: a stray Enter must not stop or delete anything."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("y", "agree"), Binding("n", "close")]

    def __init__(self, heading: str, question: str) -> None:
        super().__init__(heading, "`y` yes   `n` no")
        self._question = question

    def body(self) -> Iterable[Widget]:
        yield Readout(message(self._question, ""))

    def action_agree(self) -> None:
        self.answer(True)


class Prompt(Dialog[str]):
    def __init__(
        self, heading: str, question: str, value: str, check: Callable[[str], object] = str
    ) -> None:
        """If `check` refuses the answer, the dialog stays open with what was typed."""
        super().__init__(heading, "`enter` ok   `esc` back")
        self._question, self._box, self._check = question, Box(value), check
        self._refusal = Readout(classes="notes")

    def body(self) -> Iterable[Widget]:
        yield Readout(self._question)
        yield from (self._box, self._refusal)

    def on_input_submitted(self, _: Input.Submitted) -> None:
        try:
            with explained():
                self._check(text := self._box.text.strip())
        except WvtuiError as error:
            self._refusal.show(message(error))
        else:
            self.answer(text)


class Picker(Dialog[Answer]):
    """A list that typing narrows. The focus stays in the box, so that no letter is a command."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "table('cursor_up')", priority=True),
        Binding("down", "table('cursor_down')", priority=True),
        Binding("pageup", "table('page_up')", priority=True),
        Binding("pagedown", "table('page_down')", priority=True),
        Binding("home", "table('scroll_top')", priority=True),
        Binding("end", "table('scroll_bottom')", priority=True),
    ]

    def __init__(self, heading: str, keys: str, table: Table, hint: str = "type to filter") -> None:
        super().__init__(heading, keys)
        self.box, self.table = Box(placeholder=hint), table
        table.can_focus = False

    def body(self) -> Iterable[Widget]:
        yield self.box
        yield self.table

    def on_mount(self) -> None:
        self.table.explain(advice("Nothing matches. `backspace` widens the list."))
        self.list_matches()

    def list_matches(self) -> None:
        raise NotImplementedError

    def take(self, subject: Any) -> None:
        self.answer(subject)

    def matches(self, *texts: str) -> bool:
        whole = " ".join(texts).casefold()
        return all(word in whole for word in self.box.text.casefold().split())

    def row_named(self, names: Sequence[str]) -> int:
        """Where the cursor belongs: a name typed in full wins over longer ones that contain it."""
        typed = self.box.text.strip().casefold()
        ranks = [(name != typed, not name.startswith(typed)) for name in map(str.casefold, names)]
        return ranks.index(min(ranks)) if ranks else 0

    def action_table(self, action: str) -> None:
        getattr(self.table, f"action_{action}")()

    def on_input_changed(self) -> None:
        self.list_matches()

    @on(Input.Submitted)
    @on(Table.RowSelected)
    def _take_row(self, event: Message) -> None:
        event.stop()
        if (subject := self.table.subject) is not None:
            self.take(subject)


class Selection(Picker[str]):
    def __init__(self, heading: str, names: Sequence[str]) -> None:
        super().__init__(heading, "`↑↓` move   `enter` choose   `esc` back", Table(header=False))
        self._names = names

    def list_matches(self) -> None:
        names = list(filter(self.matches, self._names))
        rows = [[name] for name in names]
        self.table.fill([Column("name")], rows, names, cursor=self.row_named(names))


class FilePicker(Dialog[str]):
    def __init__(
        self, heading: str, *, folders: bool = False, offers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(heading, "`↑↓` move   `tab` complete   `enter` choose   `esc` back")
        self._browser = Browser(folders=folders, offers=offers)

    def body(self) -> Iterable[Widget]:
        yield self._browser

    def on_browser_picked(self, event: Browser.Picked) -> None:
        self.answer(event.path)
