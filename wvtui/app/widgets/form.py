"""A form that follows from declared options, so that a new setting needs no code here."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.message import Message
from textual.widgets import Input, Label

from wvtui.app.text import MUTED
from wvtui.app.widgets.boxes import Box, Control
from wvtui.engine.common.display import visible
from wvtui.engine.common.options import Option


class Choice(Control, can_focus=True):
    """One of a few values, in one line."""

    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,space", "step(1)", show=False),
        Binding("left", "step(-1)", show=False),
    ]

    class Changed(Message):
        pass

    def __init__(self, choices: Sequence[Any], value: Any, unset: str) -> None:
        super().__init__()
        self.choices, self.value, self._unset = choices, value, unset

    def render(self) -> Content:
        shown = {True: "yes", False: "no", None: self._unset}.get(self.value, self.value)
        return Content.assemble(("‹ ", MUTED), visible(str(shown)), (" ›", MUTED))

    def action_step(self, step: int) -> None:
        self.value = self.choices[(self.choices.index(self.value) + step) % len(self.choices)]
        self.refresh()
        self.post_message(self.Changed())

    def on_click(self) -> None:
        self.action_step(1)

    def check_consume_key(self, key: str, character: str | None) -> bool:
        """As in a box, a letter that is typed here is no command."""
        return key == "slash" or bool(character and character.isprintable())


class Field(Horizontal):
    role = ""

    def __init__(self, option: Option, value: Any, box: Box | None = None) -> None:
        """`box` takes the place of an empty plain one."""
        super().__init__(id=f"field-{option.name}")
        self.option = option
        choices = (False, True) if option.kind is bool else option.choices
        self.control: Choice | Box
        if choices:
            offered = (None, *choices) if option.default is None else choices
            self.control = Choice(offered, value, option.unset)
        else:
            self.control = box or Box(
                ""
                if value is None
                else str(value).removesuffix(".0" if option.kind is float else "")
            )
        self.offer(option.default)

    @property
    def value(self) -> Any:
        """As typed. `Options` parses it, and takes an empty one for the default."""
        return self.control.text.strip() if isinstance(self.control, Box) else self.control.value

    @property
    def label(self) -> str:
        """As messages call it, after a word that says what a single letter stands for."""
        name = self.option.name if self.option.argument else self.option.flag.lstrip("-")
        return f"{self.role} {name}".strip()

    @property
    def help(self) -> str:
        """Where the help explains one choice after another, the part on the present one."""
        if not self.option.choices:
            return self.option.help
        parts = re.split(
            rf"\b(?=(?:{'|'.join(map(re.escape, self.option.choices))}): )", self.option.help
        )
        return next((p for p in parts if p.startswith(f"{self.value}: ")), self.option.help)

    def takes(self, value: Any) -> bool:
        if isinstance(self.control, Box):
            return isinstance(value, str)
        return value in self.control.choices

    def put(self, value: Any) -> None:
        if isinstance(self.control, Box):
            self.control.put("" if value is None else str(value))
        else:
            self.control.value = value
            self.control.refresh()

    def offer(self, default: Any) -> None:
        """Show what an empty box stands for."""
        if isinstance(self.control, Box):
            shown = f"{default:g}" if isinstance(default, float) else str(default)
            self.control.placeholder = self.option.unset if default in (None, ()) else shown

    def compose(self) -> ComposeResult:
        yield Label(self.label, markup=False)
        yield self.control


class Form(Horizontal):
    class Changed(Message):
        pass

    def __init__(self, columns: Sequence[Sequence[Option]], values: Mapping[str, Any]) -> None:
        fields = [[Field(o, values.get(o.name, o.default)) for o in column] for column in columns]
        self.fields = {field.option.name: field for column in fields for field in column}
        super().__init__(*(Vertical(*column) for column in fields))

    def values(self) -> dict[str, Any]:
        """Of the fields that are shown."""
        return {name: field.value for name, field in self.fields.items() if field.display}

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        self.post_message(self.Changed())

    def on_choice_changed(self) -> None:
        self.post_message(self.Changed())
