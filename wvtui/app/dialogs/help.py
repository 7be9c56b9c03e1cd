"""The list of keys, beginning with those of the tab that is shown."""

import textwrap
from collections.abc import Iterable, Iterator
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widget import Widget

from wvtui.app import keys
from wvtui.app.dialogs.dialog import Dialog
from wvtui.app.panes import TABS
from wvtui.app.panes.pane import keys_of, pane_class
from wvtui.app.text import KEY
from wvtui.app.widgets.readout import Readout

_INDENT = 12
_MOVING = [
    (f"1-{len(TABS)}", f"Go to a tab. F1-F{len(TABS)} do so while you type, too"),
    ("esc", "Leave a text box or a form, so that letters are keys again"),
    ("tab", "Take the completion, or go to the next box or table"),
]


def sections() -> dict[str, list[tuple[str, str]]]:
    """Every key with what it does, by tab."""

    def listed(bindings: Iterable[Binding]) -> list[tuple[str, str]]:
        return [(keys.spelled(binding), binding.tooltip) for binding in bindings]

    found = {"everywhere": _MOVING + listed([*keys.OF_EVERY_PANE, *keys.EVERYWHERE])}
    for tab in TABS:
        enter = pane_class(tab).ENTER
        found[tab] = ([("enter", enter)] if enter else []) + listed(keys_of(tab))
    return found


class Help(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("question_mark,q", "close")]

    def __init__(self, tab: str) -> None:
        super().__init__("Keys", "`↑↓` scroll   `esc` back")
        self._tab = tab

    def body(self) -> Iterable[Widget]:
        yield VerticalScroll(Readout(Content("\n").join(self._lines()).rstrip()))

    def _lines(self) -> Iterator[Content]:
        room = 90 if self.app.size.width >= 130 else 60  # as the style sheet sizes the frame
        for name, rows in sorted(sections().items(), key=lambda item: item[0] != self._tab):
            yield Content.styled(name.capitalize(), "bold")
            for key, does in rows:
                wrapped = ("\n" + " " * _INDENT).join(textwrap.wrap(does, room))
                yield Content.assemble((f"{key}  ".rjust(_INDENT), KEY), wrapped)
            yield Content()
