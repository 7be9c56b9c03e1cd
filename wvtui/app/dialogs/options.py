"""A dialog for a group of declared options, with the help of the one that has the focus."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, TypeVar

from textual import on
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.events import DescendantFocus
from textual.widget import Widget

from wvtui.app.dialogs.dialog import Answer, Dialog
from wvtui.app.text import ERROR, MUTED, literal
from wvtui.app.widgets.form import Field, Form
from wvtui.app.widgets.readout import Readout
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.options import Option, Options

Group = TypeVar("Group", bound=Options)


class FormDialog(Dialog[Answer]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "app.focus_previous", priority=True),
        Binding("down", "app.focus_next", priority=True),
        Binding("enter", "submit", priority=True),
    ]

    def __init__(
        self,
        heading: str,
        verb: str,
        columns: Sequence[Sequence[Option]],
        values: Mapping[str, Any],
    ) -> None:
        super().__init__(heading, f"`↑↓` move   `←→` choose   `enter` {verb}   `esc` back")
        self.form = Form(columns, values)
        self._help, self.verdict = Readout(id="option-help"), Readout(id="verdict")

    def leading_fields(self) -> Iterable[Field]:
        return ()

    def body(self) -> Iterable[Widget]:
        yield VerticalScroll(*self.leading_fields(), self.form, can_focus=False, id="fields")
        yield self._help
        yield self.verdict

    @on(DescendantFocus)
    @on(Form.Changed)
    def explain_field(self) -> None:
        if self.focused and isinstance(field := self.focused.parent, Field):
            self._help.show(literal(field.help, MUTED))

    def refuse(self, error: WvtuiError) -> None:
        self.verdict.show(literal(str(error), ERROR))


class OptionsDialog(FormDialog[Group]):
    """Answers with the options, changed. `only` names those to offer."""

    def __init__(self, heading: str, options: Group, only: Sequence[str] = ()) -> None:
        offered = [option for option in options.declared() if option.name in only or not only]
        super().__init__(heading, "apply", [offered], options.values())
        self._options = options

    def action_submit(self) -> None:
        try:
            self.answer(self._options.among(self._options.values() | self.form.values()))
        except WvtuiError as error:
            self.refuse(error)
