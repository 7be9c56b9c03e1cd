"""Boxes to type in."""

import re
from collections.abc import Callable
from typing import Any, ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.suggester import Suggester
from textual.widgets import Input

from wvtui.app.panes import TAB_KEYS
from wvtui.engine.common.display import visible
from wvtui.engine.common.limits import MAX_QUERY_CHARACTERS
from wvtui.engine.search.lookup import find_row
from wvtui.engine.vectors.model import Model

_CANDIDATES = 20


class Box(Input):
    """One line. Control characters show as escapes, and `text` has them as they are."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "leave", "other keys"),
        Binding("down", "leave", show=False),
    ]

    def __init__(self, value: str = "", placeholder: str = "", **options: Any) -> None:
        self._spelled_out: dict[str, str] = {}
        self._is_untouched = False
        super().__init__(
            value, placeholder, compact=True, max_length=MAX_QUERY_CHARACTERS, **options
        )
        self.cursor_blink = False  # an idle screen sends nothing

    @property
    def text(self) -> str:
        return self._spelled_out.get(self.value, self.value)

    def put(self, text: str) -> None:
        self.value = text
        self.cursor_position = len(self.value)

    def validate_value(self, text: str) -> str:
        if (shown := visible(text)) != text:
            self._spelled_out = {shown: text}
        return shown

    def focus_in_passing(self) -> None:
        """Take the focus with its tab. Until typing begins, the tabs' digits and `?` stay keys."""
        self._is_untouched = True
        self.screen.set_focus(self)
        self.refresh_bindings()

    def check_consume_key(self, key: str, character: str | None) -> bool:
        return not self._lets_pass(character) and super().check_consume_key(key, character)

    def on_key(self, event: events.Key) -> None:
        if self._lets_pass(event.character):
            event.prevent_default()
        else:
            self.begin_typing()

    def on_mouse_down(self) -> None:
        self.begin_typing()

    def begin_typing(self) -> None:
        if self._is_untouched:
            self._is_untouched = False
            self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """In a dialog, Escape and the arrows are the dialog's."""
        return action != "leave" or not self.screen.is_modal

    def action_leave(self) -> None:
        self._is_untouched = False
        tables = [widget for widget in self.screen.focus_chain if not isinstance(widget, Input)]
        self.screen.set_focus(tables[0] if tables else self)

    def _lets_pass(self, character: str | None) -> bool:
        return self._is_untouched and character in (*TAB_KEYS, "?", "/")


class WordBox(Box):
    """Completes the word being typed with the model's most frequent one that begins so."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("tab", "complete", "complete")]

    def __init__(self, model: Callable[[], Model | None], placeholder: str, **options: Any) -> None:
        super().__init__("", placeholder, suggester=_Completions(model), **options)

    def action_complete(self) -> None:
        typed = self.value
        if self.cursor_at_end and self.selection.is_empty:
            self.action_cursor_right()  # at the end, this takes the suggestion
        if self.value == typed:
            self.screen.focus_next()


class _Completions(Suggester):
    def __init__(self, model: Callable[[], Model | None]) -> None:
        super().__init__(use_cache=False, case_sensitive=True)
        self._model = model

    async def get_suggestion(self, value: str) -> str | None:
        model, begun = self._model(), re.split(r"\s|(?<!\d),", value)[-1]
        if model is None or not begun.strip("+-*") or find_row(model, begun) is not None:
            return None
        words = (model.words[row] for row in model.words.rows_starting(begun, _CANDIDATES))
        word = next((word for word in words if word == visible(word)), None)
        return value + word[len(begun) :] if word else None
