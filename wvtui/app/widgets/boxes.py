"""Boxes to type in."""

import re
from collections.abc import Callable
from typing import Any, ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.dom import DOMNode
from textual.suggester import Suggester
from textual.widget import Widget
from textual.widgets import Input

from wvtui.app.panes import TAB_KEYS
from wvtui.engine.common.display import visible
from wvtui.engine.common.limits import MAX_QUERY_CHARACTERS
from wvtui.engine.search.lookup import find_row
from wvtui.engine.vectors.model import Model

_CANDIDATES = 20


class Control(Widget):
    """Under an ancestor of the class `form`, the arrows and Tab go round that form's controls.

    Only Escape leaves a form, so that no letter meant for a field is taken for a command.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,shift+tab", "move(-1)", show=False),
        Binding("tab", "move(1)", show=False),
        Binding("down", "down", show=False),
    ]

    @property
    def form(self) -> DOMNode | None:
        return next((node for node in self.ancestors if node.has_class("form")), None)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("move", "down") or self.form is not None

    def action_down(self) -> None:
        self.action_move(1)

    def action_move(self, step: int) -> None:
        form, chain = self.form, self.screen.focus_chain
        inside = form.walk_children(Widget) if form else []
        controls = [one for one in inside if isinstance(one, Control) and one in chain]
        if self in controls:
            self.screen.set_focus(controls[(controls.index(self) + step) % len(controls)])


class Box(Input, Control):
    """One line. Control characters show as escapes, and `text` has them as they are."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *Control.BINDINGS,  # or Input's own for scrolling would come first
        Binding("escape", "leave", "other keys"),
    ]
    BETWEEN_PASTED_LINES = " "
    KEYS_WHILE_UNTOUCHED: tuple[str, ...] = (*TAB_KEYS, "?", "/")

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
        character = "/" if key == "slash" else character  # Textual knows none for this key
        return not self._lets_pass(character) and super().check_consume_key(key, character)

    def on_key(self, event: events.Key) -> None:
        if self._lets_pass(event.character):
            event.prevent_default()
        else:
            self.begin_typing()

    def on_paste(self, event: events.Paste) -> None:
        """Textual would keep the first line only. Its own handler inserts what this leaves."""
        self.begin_typing()
        if len(pieces := re.split(r"[\t\n\v\f\r\x1c-\x1e\x85\u2028\u2029]", event.text)) > 1:
            cells = (
                piece.strip().removesuffix(self.BETWEEN_PASTED_LINES.strip()) for piece in pieces
            )
            event.text = self.BETWEEN_PASTED_LINES.join(filter(None, cells))

    def restricted(self) -> None:
        self.notify(
            f"A box holds up to {MAX_QUERY_CHARACTERS:,} characters, so this text was not entered. "
            "In Studies, a long word list can be given as a file.",
            severity="warning",
        )

    def on_mouse_down(self) -> None:
        self.begin_typing()

    def begin_typing(self) -> None:
        if self._is_untouched:
            self._is_untouched = False
            self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """In a dialog, Escape and the arrows are the dialog's."""
        if action == "leave" or (action == "down" and not self.form):
            return not self.screen.is_modal
        return Control.check_action(self, action, parameters)

    def action_down(self) -> None:
        """A box that is in no form stands above its results."""
        if self.form:
            self.action_move(1)
        else:
            self.action_leave()

    def action_leave(self) -> None:
        self._is_untouched = False
        tables = [widget for widget in self.screen.focus_chain if not isinstance(widget, Input)]
        self.screen.set_focus(tables[0] if tables else self)

    def _lets_pass(self, character: str | None) -> bool:
        return self._is_untouched and character in self.KEYS_WHILE_UNTOUCHED


class WordBox(Box):
    """Completes the word being typed with the model's most frequent one that begins so."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("tab", "complete", "complete")]
    BETWEEN_PASTED_LINES = ", "

    def __init__(self, model: Callable[[], Model | None], placeholder: str, **options: Any) -> None:
        super().__init__("", placeholder, suggester=_Completions(model), **options)

    def action_complete(self) -> None:
        typed = self.value
        if self.cursor_at_end and self.selection.is_empty:
            self.action_cursor_right()  # at the end, this takes the suggestion
        if self.value != typed:
            return
        if self.form:
            self.action_move(1)
        else:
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
