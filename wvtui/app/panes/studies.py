"""The Studies tab. A study's form follows from its options, and its view from its report."""

import importlib
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Grid, Horizontal
from textual.content import Content
from textual.events import DescendantBlur, DescendantFocus
from textual.widgets import Input

from wvtui.app.background import Cancelled, Task
from wvtui.app.dialogs.about import About
from wvtui.app.dialogs.catalogue import offer_download
from wvtui.app.dialogs.dialog import FilePicker, ask, confirm
from wvtui.app.dialogs.forms import ValuesDialog
from wvtui.app.dialogs.models import ModelPicker
from wvtui.app.keys import OF_A_WORD_LIST, key
from wvtui.app.open_corpus import join_paths, split_paths
from wvtui.app.panes.pane import ModelView, Pane
from wvtui.app.preferences import from_anywhere, recall, remember
from wvtui.app.text import MUTED, advice, joined, lines, literal, message
from wvtui.app.widgets.boxes import Box, WordBox
from wvtui.app.widgets.form import Choice, Field
from wvtui.app.widgets.readout import Readout
from wvtui.app.widgets.report import ReportView
from wvtui.app.widgets.table import Column, Table
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.options import Option, Options
from wvtui.engine.common.progress import Progress
from wvtui.engine.io.catalogue import NotDownloaded
from wvtui.engine.library.opening import open_model
from wvtui.engine.search.floor import MinCount
from wvtui.engine.studies import STUDIES, study_named
from wvtui.engine.studies import report as reports
from wvtui.engine.studies.min_count import is_floor
from wvtui.engine.studies.report import In, Report, Values
from wvtui.engine.studies.study import Study, Subject
from wvtui.engine.vectors.model import Model
from wvtui.render.command import shell_command

_EXAMPLES = {
    "axis": ["man", "woman", "engineer, nurse, doctor, teacher, soldier, dancer, lawyer"],
    "weat": [
        "engine, physics, software, army, bank, steel, law, football",
        "poetry, dance, fashion, garden, kitchen, song, wedding, nurse",
        "he, his, man, men, boy, father, son, husband",
        "she, her, woman, women, girl, mother, daughter, wife",
    ],
    "map": ["cat, dog, horse, car, bus, train, red, green"],
    "why": ["river", "lake"],
    "senses": ["bank"],
    "wordnet": ["car"],
    "similarity": ["cat", "dog"],
    "predict": ["river"],
}
"""For a study's first arguments. A study needs none."""
_FIRST_VALUES: dict[tuple[str | None, str], Any] = {("predict", "others"): True}
"""Where a form starts otherwise than its command, whose default scripts rely on."""
_ROLES = {
    "axis": {"a": "pole", "b": "pole"},
    "weat": {"x": "targets", "y": "targets", "a": "attributes", "b": "attributes"},
    "why": {"a": "word", "b": "word"},
}
_OWN_VIEWS = {"axis": "axis:AxisView", "expand": "word_list:WordListView"}
"""The subclasses of `StudyView`, by their modules in this package."""
_CHANGE = "Has a meaning changed?"
_IN_COMPARE = (
    "The Compare tab finds the words that shifted between periods or corpora, and follows one "
    "word through them. `enter` goes there."
)
_AFTER_FAILURE = "`/` edits the form, and `r` tries again."
_NEXT_STEPS = "`/` edit   `e` save   `y` copy   `!` show as a command"


def _listed() -> dict[str, Study]:
    """Those under the heading Study come first, and among them those of the open model."""
    studies = [(name, study) for name in STUDIES if (study := study_named(name)).is_listed]
    studies.sort(key=lambda one: (STUDIES[one[0]][0] != "Study", one[1].subject != Subject.MODEL))
    return dict(studies)


def _is_in_form(option: Option) -> bool:
    """A filter is part of the question. An encoding seldom is."""
    return option.name == "where" or not (option.is_setting or option.name == "encoding")


class StudyView(ModelView):
    """One study's form, and its report below."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "submit", "run", priority=True),
        Binding("ctrl+o", "browse", "browse", priority=True),
        Binding("escape", "leave", "other keys", priority=True),
        Binding("escape", "back", "questions"),
    ]
    FORM: ClassVar[tuple[str, ...]] = ()
    """The options in the form, if it is not to have all. The others are settings."""

    def __init__(self, name: str, study: Study) -> None:
        super().__init__(name=name)
        self.study, self.settings = study, dict[str, Any]()
        self._models: Field | None = None
        if study.subject is Subject.MODELS:
            option = Option("models", str, (), study.models_help, required=True, argument=True)
            self._models = Field(replace(option, many=True, unset="ctrl+o chooses them"), "")
        own = [option for option in study.options.declared() if _is_in_form(option)]
        own.sort(key=lambda one: (not one.argument, not one.many, one.name == "where"))
        if self.FORM:
            own = [option for name in self.FORM for option in own if option.name == name]
        self._fields = [*filter(None, [self._models]), *map(self._field, own)]
        arguments = [field for field in self._fields if field.option.argument]
        self._examples = dict(zip(arguments, _EXAMPLES.get(name, ()), strict=False))
        for field in self._fields:
            is_long = field.option.argument or field.option.many or field.option.is_word_list
            field.set_class(
                is_long or field.option.required or field.option.name == "where", "-long"
            )
            field.role = _ROLES.get(name, {}).get(field.option.name, "")
            if field.option.argument and field is not self._models:
                unset = "" if field.option.unset == "auto" else field.option.unset
                field.offer(self._examples.get(field, unset))
        self._help, self.report, self._working = Readout(id="study-help"), ReportView(), Task(self)
        self._heading = Readout(study.question, id="question")
        self._by_model: tuple[Options | None, dict[str, reports.Row]] = (None, {})
        self._is_asked = False
        self._floor = next((field for field in self._fields if is_floor(field.option)), None)
        self._usual_floor: MinCount = None

    def _field(self, option: Option) -> Field:
        box = WordBox(lambda: self.model, "") if option.is_words or option.is_word_list else None
        first = option.default if option.choices or option.kind is bool else None
        return Field(option, _FIRST_VALUES.get((self.name, option.name), first), box)

    def compose(self) -> ComposeResult:
        yield from (self._heading, Grid(*self._fields, classes="form"), self._help, self.report)

    def on_mount(self) -> None:
        self.app.models.name_changed.subscribe(self, self._follow_renaming)
        if isinstance(last := recall().get(f"study {self.name}"), dict):
            self._restore(last)

    def _restore(self, last: Mapping[str, Any]) -> None:
        """The form as it last gave an answer. It waits for Enter, since the work may be long."""
        with self.prevent(Input.Changed):
            for field in self._fields:
                if field.takes(value := last.get(field.option.name)):
                    field.put(value)
        with suppress(WvtuiError):
            given = (option for option in self.further_settings if option.name in last)
            self.settings = {option.name: option.parse(last[option.name]) for option in given}
        self._invite()

    def _follow_renaming(self, names: Mapping[str, str]) -> None:
        held = split_paths(self._models.value) if self._models else []
        if self._models and any(one in names for one in held):
            with self.prevent(Input.Changed):
                self._models.put(join_paths([names.get(one, one) for one in held]))
            if self._is_asked:
                self.run()

    @property
    def _focused(self) -> Field | None:
        return next((field for field in self._fields if field.control is self.screen.focused), None)

    @property
    def _missing(self) -> list[Field]:
        return [field for field in self._fields if field.option.required and field.value == ""]

    @property
    def _is_untouched(self) -> bool:
        return bool(self._examples) and not any(field.value for field in self._examples)

    @property
    def further_settings(self) -> list[Option]:
        """The options for which the form has no room."""
        in_form = {field.option.name for field in self._fields}
        return [option for option in self.study.options.declared() if option.name not in in_form]

    def values(self) -> dict[str, Any]:
        values = {field.option.name: _value(field) for field in self._fields}
        if self._floor and not self._floor.value:
            is_lifted = self._floor.option.default and not self.app.models.has_floor
            values[self._floor.option.name] = 1 if is_lifted else self._usual_floor
        return values

    def fill(self, values: Mapping[str, str]) -> None:
        """With what another view hands on. The focus goes to the field that is to fill next."""
        given = [field for field in self._fields if field.option.name in values]
        with self.prevent(Input.Changed):
            for field in given:
                field.put(values[field.option.name])
        self._invite()
        given[-1].control.action_move(1)

    def show_floor(self) -> None:
        self.follow(self.model)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action == "back" or self._focused is not None

    def edit(self) -> None:
        # A corpus that is not required is the model's own, and mostly stays so.
        if fields := self._missing or [
            f for f in self._fields if f.option.name != "corpus" or f.option.required
        ]:
            self.screen.set_focus(fields[0].control)
        else:
            self.run(may_ask=True)

    def run_again(self) -> None:
        if self._missing:
            self.edit()
        elif self.run(may_ask=True):
            self.report.take_focus()

    def swap(self) -> None:
        if len(boxes := [field for field in self._fields if isinstance(field.control, Box)]) > 1:
            first, second = boxes[0].value, boxes[1].value
            with self.prevent(Input.Changed):
                boxes[0].put(second)
                boxes[1].put(first)
            self.run()

    def follow(self, model: Model | None) -> None:
        """An empty field for the floor stands for the workbench's."""
        before, self._usual_floor = self._usual_floor, self.app.models.min_count(model)
        is_same_model = model is self.model
        super().follow(model)
        if self._floor and before != self._usual_floor:
            self._floor.offer(self._usual_floor)
            if is_same_model and self._is_asked and not self._floor.value:
                self.run()

    def show_model(self, *, is_later_snapshot: bool) -> None:
        """A live run's snapshots would never let slow work finish; its last one counts."""
        is_outrun = is_later_snapshot and self._working.is_busy and self.model and self.model.caveat
        if not self._is_asked:
            self._invite()
        elif self.study.subject is Subject.MODEL and not is_outrun:
            self.run()

    def action_leave(self) -> None:
        if self.report.result:
            self.report.take_focus()
        else:
            self.action_back()

    def action_back(self) -> None:
        self.query_ancestor(Pane).remove_class("-widened").take_focus()

    def action_submit(self) -> None:
        if self._is_untouched:
            with self.prevent(Input.Changed):
                for field, example in self._examples.items():
                    field.put(example)
        if self._models and self._models is self._focused and not self._models.value:
            self.action_browse()
        elif missing := self._missing:
            place = self._fields.index
            if self._focused and place(self._focused) >= place(missing[0]):
                self._explain(message(f'Fill in "{missing[0].label}" first.'))
            self.edit()
        elif self.run(may_ask=True):
            self.report.take_focus()

    def action_browse(self) -> None:
        if not (field := self._focused) or field.option.kind is not str or field.option.choices:
            return

        def take(paths: list[str]) -> None:
            with self.prevent(Input.Changed):
                field.put(join_paths(paths) if is_list else paths[0])
            if self._missing:
                self.edit()
            else:
                self.run(may_ask=True)

        is_list = field.option.many and not field.option.is_word_list
        held = split_paths(field.value) if is_list else []
        if field is self._models:
            ask(self.app, ModelPicker(self.study.question, held), take)
        else:
            picker = FilePicker(f"A file for {field.label}", folders=is_list)
            ask(self.app, picker, lambda path: take([*held, path]))

    def on_input_changed(self, event: Input.Changed) -> None:
        field = event.input.parent
        assert isinstance(field, Field)
        is_path = field is self._models or (
            field.option.kind is str and not isinstance(field.control, WordBox)
        )
        if is_path or not (event.value or self._is_asked):
            self._invite()
        else:
            self.run()

    def on_choice_changed(self, _: Choice.Changed) -> None:
        if self._is_asked:
            self.run()

    @on(DescendantFocus)
    @on(DescendantBlur)
    @on(Choice.Changed)
    def _show_help(self) -> None:
        self._help.show(self._help_text())
        self._offer_examples()

    def _offer_examples(self) -> None:
        """Beside the user's own words, an optional field's example would pass for input."""
        for field, example in self._examples.items():
            is_offered = self._is_untouched or field.option.required
            field.offer(example if is_offered else "optional")

    def _help_text(self) -> Content:
        if field := self._focused:
            return message(field.help, MUTED)
        return advice(_NEXT_STEPS) if self.report.result else message(self.study.help, MUTED)

    def run(self, *, may_ask: bool = False) -> bool:
        """Whether it has begun. No dialog opens unasked, since typed letters would answer it."""
        model, needs_model = self.model, self.study.subject is Subject.MODEL
        if self.study.written_files and not may_ask:  # another model must not replace the file
            self._invite()
            return False
        if self._missing or (needs_model and not model):
            self._is_asked = not self._missing
            self._working.cancel()
            self._explain(self._hint())
            return False
        self._is_asked = True
        values, typed = self.values(), {one.option.name: one.value for one in self._fields}
        typed = {name: _lasting(value) for name, value in (typed | self.settings).items()}
        references = values.pop("models") if self._models else []
        try:
            options = self.study.options(**values, **self.settings)
        except WvtuiError as error:
            self._working.cancel()
            self._explain(message(error))
            return False
        if needs_model:
            command = self.app.models.command(str(self.name), **options.values())
        else:
            command = shell_command(str(self.name), references, options)

        opened = self.app.models.set or model

        def work(progress: Progress) -> Report:
            self.study.check(options)
            opener = partial(open_model, progress=progress)
            subject = opened if needs_model else self.study.open_subject(references, opener)
            return self.study.answer(subject, options, progress)

        def show(report: Report) -> None:
            if model and opened and needs_model:
                side = f" ({model.other_side})" if model.other_side else ""
                report = self._with_earlier_models(report, opened.name + side, options)
            self.report.show(report, command)
            remember(study=self.name, **{f"study {self.name}": typed})
            self._show_help()

        def failed(error: WvtuiError) -> None:
            if isinstance(error, Cancelled):
                self._is_asked = False  # or the next model would start it again
            self._explain(lines(message(error), None if self._focused else advice(_AFTER_FAILURE)))
            if may_ask and isinstance(error, NotDownloaded):
                offer_download(self.app, error.item, self.run)

        def start() -> None:
            if not self.report.result:
                self._explain(advice("Working…"))
            self._working.start(work, show, failed, label=self.study.question.rstrip("?"))

        if taken := list(filter(os.path.lexists, self._written_files(opened, options))):
            confirm(self.app, "Replace", f"{taken[0]} exists. Replace it?", start)
        else:
            start()
        return True

    def _written_files(self, subject: Any, options: Options) -> list[Path]:
        with suppress(WvtuiError):  # the study's check explains it
            return self.study.written_files(subject, options) if self.study.written_files else []
        return []

    def _with_earlier_models(self, report: Report, name: str, options: Options) -> Report:
        """Where the same is asked of one model after another, their single values form a table."""
        parts = report.parts_in(In.SCREEN)
        if not (values := next((part for part in parts if isinstance(part, Values)), None)):
            return report
        if self._by_model[0] != options:
            self._by_model = (options, {})
        (rows := self._by_model[1])[name] = {**values.row, "model": name}
        if len(rows) < 2:
            return report
        figures = [column for column in values.columns_in(In.SCREEN) if column.format]
        columns = [*figures, reports.Column("model", last=True)]
        table = reports.Table("models", "By model", columns, list(rows.values()), ~In.JSON)
        return replace(report, parts=[table, *report.parts])

    def _invite(self) -> None:
        self._is_asked = False
        self._working.cancel()
        self._explain(self._hint())

    def _hint(self) -> Content:
        if self.study.subject is Subject.MODEL and not self.model:
            return self.no_model_hint()
        enter = (
            "`enter` in the empty form tries the example."
            if self._is_untouched
            else "`enter` in the form runs it."
        )
        more = "`esc` and then `s` shows more settings." if self.further_settings else ""
        changed = ", ".join(f"{n.replace('_', '-')} = {v}" for n, v in self.settings.items())
        keys = joined(map(advice, [enter, "`ctrl+o` picks a file.", more]), " ")
        return lines(keys, f"These settings apply too: {changed}." if changed else None)

    def _explain(self, hint: Content) -> None:
        self.report.explain(hint)
        self._show_help()


def _lasting(value: Any) -> Any:
    """A file's name becomes a path. Without a dot or a slash, it is a word or a field."""
    is_file = isinstance(value, str) and ("." in value or "/" in value)
    return from_anywhere(value) if is_file else value


def _value(field: Field) -> Any:
    """An empty field stands for its default. A word list is split by its study."""
    if field.value == "":
        return None
    is_split = field.option.many and not field.option.is_word_list
    return split_paths(field.value) if is_split else field.value


class StudiesPane(Pane):
    ENTER = "Go to the form, or run it. In a report, look a word up or show a row's text"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("slash", "edit", "edit", "Go to the form, where ctrl+o picks a file or the models"),
        key("r", "again", "again", "Run the study again"),
        key("x", "swap", "swap", "Swap the first two fields, such as the poles"),
        key("s", "settings", "settings", "Change further settings, such as how a text is read"),
    ]
    VIEW_KEYS: ClassVar[list[BindingType]] = [*OF_A_WORD_LIST]

    @classmethod
    def palette_entries(cls) -> list[tuple[str, str, tuple[str, ...]]]:
        return [(s.question, s.help, ("ask", name)) for name, s in _listed().items()]

    def compose(self) -> ComposeResult:
        self._studies, self._views = _listed(), dict[str, StudyView]()
        self._questions, self._holder = Table("Question", id="questions", header=False), Container()
        last = str(recall().get("study"))
        self._view = self._view_of(last if last in self._studies else next(iter(self._studies)))
        with Horizontal():
            yield self._questions
            with self._holder:
                yield self._view
            yield Readout(advice(_IN_COMPARE), id="elsewhere")

    def on_mount(self) -> None:
        rows = [[study.question] for study in self._studies.values()]
        names = list(self._studies)
        first = names.index(str(self._view.name))
        self._questions.fill([Column("")], [*rows, [_CHANGE]], [*names, _CHANGE], cursor=first)

    @property
    def file_stem(self) -> str:
        return str(self._view.name)

    def show_model(self, *, is_later_snapshot: bool) -> None:
        self._view.follow(self.model)

    def show_floor(self) -> None:
        self._view.show_floor()

    def take_focus(self) -> None:
        if self.has_class("-widened"):
            self._view.action_leave()
        else:
            super().take_focus()

    def act(self, action: str, *arguments: object) -> None:
        if hasattr(self, f"action_{action}"):
            super().act(action, *arguments)
        else:
            self.call_later(self._act_on_word_list, action)

    async def _act_on_word_list(self, action: str) -> None:
        await self.action_ask("expand")
        self._view.action_leave()
        await self._view.run_action(action)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if self.has_class("-elsewhere"):
            return False
        if action in ("again", "swap") and self._view.has_class("-growing"):
            return False
        if action == "edit":
            return not isinstance(self.screen.focused, Box | Choice)
        return action != "settings" or bool(self._view.further_settings)

    def on_descendant_focus(self) -> None:
        """In a narrow window, a study takes the room of the questions while it has the focus."""
        if (focused := self.screen.focused) and self._view in focused.ancestors:
            self.add_class("-widened")

    async def on_data_table_row_highlighted(self, event: Table.RowHighlighted) -> None:
        if event.data_table is self._questions:
            self.set_class(self._questions.subject == _CHANGE, "-elsewhere")
            self.refresh_bindings()
            if self._questions.subject != _CHANGE:
                await self._show(self._questions.subject)

    async def on_data_table_row_selected(self, event: Table.RowSelected) -> None:
        table = event.data_table
        assert isinstance(table, Table)
        if table is self._questions and table.subject == _CHANGE:
            await self.app.go("compare")
        elif table is self._questions:
            await self.action_ask(table.subject)
        elif table.subject and isinstance(word := table.subject.get("word"), str):
            await self.app.go("search", "follow", word)
        elif row := table.subject:  # a narrow table has cut its texts short
            texts = {key: value for key, value in row.items() if isinstance(value, str)}
            self.app.push_screen(About("this row", {k: literal(v) for k, v in texts.items()}))

    async def action_ask(self, name: str, values: Mapping[str, str] | None = None) -> None:
        self._questions.move_cursor(row=list(self._studies).index(name))
        self.remove_class("-elsewhere")
        await self._show(name)
        if values:
            self._view.fill(values)
        else:
            self._view.edit()

    def action_edit(self) -> None:
        self._view.edit()

    def action_again(self) -> None:
        self._view.run_again()

    def action_swap(self) -> None:
        self._view.swap()

    def action_settings(self) -> None:
        def take(values: dict[str, Any]) -> None:
            view.settings = values
            view.run(may_ask=True)

        view = self._view
        if settings := view.further_settings:
            ask(self.app, ValuesDialog(view.study.question, settings, view.settings), take)

    def _view_of(self, name: str) -> StudyView:
        if name not in self._views:
            module, _, own = _OWN_VIEWS.get(name, "studies:StudyView").partition(":")
            view = getattr(importlib.import_module(f"{__package__}.{module}"), own)
            self._views[name] = view(name, self._studies[name])
        return self._views[name]

    async def _show(self, name: str) -> None:
        before, view = self._view, self._view_of(name)
        if view is before:
            return
        with self.app.batch_update():
            if not view.is_attached:
                await self._holder.mount(view)
            self.remove_class("-widened")
            before.display, view.display, self._view = False, True, view
            view.follow(self.model)
        self.refresh_bindings()
