"""The frame of every dialog, and the small questions. Each calls back only with an answer."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, TypeVar

from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Input

from wvtui.app.text import advice, message
from wvtui.app.widgets.boxes import Box
from wvtui.app.widgets.browser import Browser
from wvtui.app.widgets.readout import Readout, entitle
from wvtui.app.widgets.table import Column, Table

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
    def __init__(self, heading: str, question: str, value: str) -> None:
        super().__init__(heading, "`enter` ok   `esc` back")
        self._question, self._box = question, Box(value)

    def body(self) -> Iterable[Widget]:
        yield Readout(self._question)
        yield self._box

    def on_input_submitted(self, _: Input.Submitted) -> None:
        self.answer(self._box.text.strip())


class Selection(Dialog[str]):
    def __init__(self, heading: str, names: Sequence[str]) -> None:
        super().__init__(heading, "`enter` choose   `esc` back")
        self._names, self._table = names, Table(header=False)

    def body(self) -> Iterable[Widget]:
        yield self._table

    def on_mount(self) -> None:
        self._table.fill([Column("name")], [[name] for name in self._names], self._names)

    def on_data_table_row_selected(self) -> None:
        self.answer(self._table.subject)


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
