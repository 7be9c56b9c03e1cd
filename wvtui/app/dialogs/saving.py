"""Taking a result out of the workbench: as a file, or as the command that gives it."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from textual.app import App
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widget import Widget

from wvtui.app.background import Task
from wvtui.app.dialogs.dialog import Dialog, ask, confirm
from wvtui.app.dialogs.forms import FormDialog
from wvtui.app.results import Result
from wvtui.app.text import lines
from wvtui.app.widgets.form import Field
from wvtui.app.widgets.readout import Readout
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.options import Option
from wvtui.render.files import (
    FIGURE_ENDINGS,
    TABLE_ENDINGS,
    find_table,
    other_parts,
    require_savable,
    save_report,
)
from wvtui.render.tables import as_tsv, sheet_of

_SHELL_WORD = re.compile(r"""(?:--?\w[\w-]* (?!-))?(?:'[^']*'|"[^"]*"|\S)+""")
"""A word of a command, or an option with its value."""


def _kind_of(path: Path) -> str:
    return "figure" if path.suffix.lower() in FIGURE_ENDINGS else "table"


class SaveForm(FormDialog[tuple[Path, Result, str]]):
    """Answers with the file, and the result and the name of its part that go there."""

    def __init__(self, tables: Sequence[Result], figures: Sequence[Result], stem: str) -> None:
        super().__init__("Save", "save", [], {})
        self._parts: Mapping[str, dict[str, Result]] = {"table": {}, "figure": {}}
        for result in tables:
            for name in result.tables:
                self._parts["table"].setdefault(name, result)
        for result in figures:
            for name in result.figures:
                self._parts["figure"].setdefault(name, result)
        help = f"A table ends in {' '.join(TABLE_ENDINGS)}"
        if self._parts["figure"]:
            help += f", and a figure in {' '.join(FIGURE_ENDINGS)}"
        self._file = Field(Option("file", str, f"{stem}.csv", help), "")
        self._choices = {
            kind: Field(Option(kind, str, names[0], f"Which {kind}.", choices=names), names[0])
            for kind, parts in self._parts.items()
            if (names := tuple(parts))
        }

    def leading_fields(self) -> Iterable[Field]:
        return (self._file, *self._choices.values())

    def help_of(self, field: Field) -> str:
        if field is not self._choices.get("figure"):
            return field.help
        return self._parts["figure"][field.value].about.get(field.value, field.help)

    def on_choice_changed(self) -> None:
        self.explain_field()

    def on_input_changed(self) -> None:
        """A file that is named as a part, such as `quality.pdf`, chooses that part."""
        self.verdict.show("")
        for kind, field in self._choices.items():
            if (stem := self._path().stem) in self._parts[kind]:
                field.put(stem)

    def action_submit(self) -> None:
        path = self._path()
        kind = _kind_of(path)
        try:
            require_savable(path)
            if kind not in self._choices:
                raise WvtuiError(f"There is no {kind} in this view.")
        except WvtuiError as error:
            self.refuse(error)
        else:
            name = self._choices[kind].value
            self.answer((path, self._parts[kind][name], name))

    def _path(self) -> Path:
        suggested = self._file.option.default
        path = Path(os.path.expanduser(self._file.value or suggested))  # noqa: PTH111
        return path / suggested if os.path.isdir(path) else path  # noqa: PTH112 (Path's may raise)


def save_as(app: App[None], tables: Sequence[Result], figures: Sequence[Result], stem: str) -> None:
    def chosen(answer: tuple[Path, Result, str]) -> None:
        if os.path.lexists(answer[0]):
            confirm(app, "Replace", f"{answer[0]} exists. Replace it?", lambda: save(*answer))
        else:
            save(*answer)

    def save(path: Path, result: Result, name: str) -> None:
        part = None if path.suffix.lower() == ".json" else name  # JSON holds the whole report
        others = _other_parts(result, path, name) if part else []
        Task(app).start(
            lambda _: save_report(result.report(), path, part),
            lambda notices: app.notify(" ".join([f"Saved {path}.", *notices, *others])),
            label=f"Saving {path.name}",
        )

    ask(app, SaveForm(tables, figures, stem), chosen)


def _other_parts(result: Result, path: Path, saved: str) -> list[str]:
    kind = _kind_of(path)
    return other_parts(kind, saved, result.figures if kind == "figure" else result.tables)


def copy_table(app: App[None], result: Result) -> None:
    def copy(text: str) -> None:
        app.copy_to_clipboard(text)
        app.notify("Copied. If nothing arrives, as under some tmux, e saves it to a file.")

    Task(app).start(lambda _: as_tsv(sheet_of(find_table(result.report(), result.tables[0]))), copy)


class ShellCommand(Dialog[None]):
    """It has no frame at its sides, so that the lines can be selected and pasted as they are."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("y,enter", "copy")]

    def __init__(self, command: str) -> None:
        super().__init__("The command that gives this result", "`y` copy   `esc` back")
        self._command = command

    def body(self) -> Iterable[Widget]:
        rows = [""]
        for word in _SHELL_WORD.findall(self._command):
            if rows[-1] and len(rows[-1]) + len(word) + 4 > self.app.size.width:
                rows[-1:] = [f"{rows[-1]} \\", " "]
            rows[-1] += f" {word}" if rows[-1] else word
        yield VerticalScroll(Readout(lines(*rows)))

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(self._command)
        self.app.notify("Copied.")
        self.answer(None)
