"""The frame of every dialog."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widget import Widget

from wvtui.app.text import advice
from wvtui.app.widgets.readout import Readout, entitle

if TYPE_CHECKING:
    from wvtui.app.workbench import Workbench

Answer = TypeVar("Answer")


class Dialog(ModalScreen[Answer]):
    """Escape closes it without an answer."""

    app: "Workbench"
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
