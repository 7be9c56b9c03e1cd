"""The fields of the form for a run: the few that most people need, and the rest on request."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.suggester import SuggestFromList
from textual.widgets import Input

from wvtui.app.text import MUTED, literal
from wvtui.app.widgets.boxes import Box
from wvtui.app.widgets.form import Field, Form
from wvtui.app.widgets.readout import Readout
from wvtui.engine.common.display import named
from wvtui.engine.common.options import Option
from wvtui.engine.corpus import documents
from wvtui.engine.corpus.table_preview import TablePreview
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.training.design import Design
from wvtui.engine.training.presets import PRESET
from wvtui.engine.training.settings import MACHINE_SETTINGS, Settings

MORE = Option(
    "more_settings",
    bool,
    False,
    "Shows all other settings. The defaults suit most corpora, and a setting that differs from "
    "its default is always shown.",
)
_OWN = (
    Option(
        "corpus",
        str,
        None,
        "Text files, a table such as a CSV, a folder, or a sample's name.",
        unset="",
    ),
    Option("name", str, None, "What to call the model, or the set of models.", unset=""),
    Option(
        "vary",
        str,
        None,
        "For a sweep, which trains every combination in turn: settings and their values, as in "
        "window=5,15,40 algorithm=skipgram,glove",
        unset="nothing",
    ),
    Option(
        "benchmarks",
        str,
        None,
        "Files of rated word pairs or of analogies, to score while it trains. Put blanks between "
        "them. ctrl+o browses, and offers those that have a name.",
        unset="the bundled ones that suit the text",
    ),
)
_FIRST = {
    "corpus": "",
    "name": "",
    "text_field": "a table's column with the text",
    "where": "keep only some documents",
    "by": "train a model for each group",
    "bins": "group years or numbers in ranges",
    "repeats": "10 or more for confidence intervals",
    "bootstrap": "resample documents for each repeat",
    "preset": "best: slower, with better vectors",
    "algorithm": "word2vec, GloVe, fastText and more",
    "min_count": "leave out rarer words",
    MORE.name: "dim, window, epochs, sweeps, GPU…",
}
"""In their order, and with what stands beside each."""
_APART = ("by", "preset", MORE.name)
_WIDE = ("vary", "benchmarks")
_HELP = {
    "text_field": "The column that holds the text. ctrl+o shows the first rows.",
    "by": "Train a model for each value of a field, such as each party or year.",
    "bins": "Joins the numbers or dates of the field in by into ranges: every:50 for their width, "
    "or 1900,1950 for the bounds between them.",
    "repeats": "Train so many replicates, each with another seed. Studies then give means with "
    "intervals, and a sweep can tell a win from luck.",
    "bootstrap": "Redraw each replicate's documents, with replacement. Intervals then cover the "
    "choice of documents, and not only the seed.",
}
_NO_FIELDS = "This corpus has no fields. A table's other columns are its fields."
_LONGEST_COLUMN = "the longest column"
_LISTED = 5


class NameBox(Box):
    """A column's name is typed, or stepped to with the arrows once the names are known."""

    help = ""
    _names: Sequence[str] = ("",)

    def offer(self, names: Sequence[str], unset: str, help: str) -> None:
        self._names, self.help = ["", *names], help
        self.placeholder = f"‹ {unset} ›" if names else unset
        self.suggester = SuggestFromList(names, case_sensitive=False)

    def action_cursor_right(self, select: bool = False) -> None:
        if select or not self._step(1):
            super().action_cursor_right(select)

    def action_cursor_left(self, select: bool = False) -> None:
        if select or not self._step(-1):
            super().action_cursor_left(select)

    def _step(self, step: int) -> bool:
        if is_whole := self.text in (names := self._names):
            self.put(names[(names.index(self.text) + step) % len(names)])
        return is_whole


class _FirstField(Field):
    def compose(self) -> ComposeResult:
        yield from super().compose()
        if caption := _FIRST[self.option.name]:
            yield Readout(literal(caption, MUTED), classes="caption")


class RunFields(VerticalScroll, can_focus=False):
    """It sends `Form.Changed` for what the user changes, which no suggestion replaces later."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        options = {
            option.name: replace(option, help=_HELP.get(option.name, option.help))
            for option in (*_OWN, *Design.declared(), PRESET, MORE, *Settings.declared())
        }
        self._boxes = {name: NameBox(values.get(name) or "") for name in ("text_field", "by")}
        rows = [
            (_FirstField if name in _FIRST else Field)(
                options[name], values.get(name, options[name].default), self._boxes.get(name)
            )
            for name in (*_FIRST, *_WIDE)
        ]
        aside = {*MACHINE_SETTINGS, *(option.name for option in TextOptions.declared())}
        rest = [option for option in Settings.declared() if option.name not in _FIRST]
        form = Form([[o for o in rest if (o.name in aside) == side] for side in (0, 1)], values)
        super().__init__(*rows, form, id="fields")
        self._fields = {field.option.name: field for field in rows} | form.fields
        self._suggested = self.entries()
        """Of the fields that the user has not touched."""
        self._unused: Collection[str] = ()
        for name in _APART:
            self[name].add_class("-apart")
        self.offer_columns(None, is_known=False)
        self.offer_groups(None)

    def __getitem__(self, name: str) -> Field:
        return self._fields[name]

    def entries(self) -> dict[str, Any]:
        return {name: field.value for name, field in self._fields.items() if name != MORE.name}

    def settings(self) -> dict[str, Any]:
        names = (option.name for option in Settings.declared())
        return {name: self[name].value for name in names if name not in self._unused}

    @property
    def folded(self) -> list[Field]:
        return [f for name, f in self._fields.items() if not f.display and name not in self._unused]

    def leave_out(self, unused: Collection[str]) -> None:
        self._unused = unused
        for name, field in self._fields.items():
            is_wanted = name in _FIRST or self[MORE.name].value or not _is_default(field)
            field.display = name not in unused and (
                is_wanted or field.control is self.screen.focused
            )

    def move(self, step: int) -> None:
        """Textual goes by places on the screen, which a field that has just appeared lacks."""
        controls = [field.control for field in self._fields.values() if field.display]
        at = next((n for n, one in enumerate(controls) if one is self.screen.focused), -step)
        self.screen.set_focus(controls[(at + step) % len(controls)])

    def suggest(self, name: str, value: Any, *, insist: bool = False) -> None:
        field = self[name]
        if insist or (name in self._suggested and field.value == self._suggested[name]):
            with field.control.prevent(Input.Changed):
                if str(field.value or "") != str(value or ""):
                    field.put(value)
            self._suggested[name] = field.value

    def offer_columns(self, table: TablePreview | None, *, is_known: bool) -> None:
        help, box = _HELP["text_field"], self._boxes["text_field"]
        if table:
            listed = named(table.columns, _LISTED)
            box.offer(table.columns, table.text_field, f"{help} ←→ goes through them: {listed}.")
        else:
            box.offer([], "not needed" if is_known else _LONGEST_COLUMN, help)

    def offer_groups(self, fields: Sequence[documents.Field] | None) -> None:
        help = _HELP["by"] if fields is None else f"{_HELP['by']} {_NO_FIELDS}"
        # Those with few values make the likeliest groups.
        fields = sorted(fields or (), key=lambda one: (one.distinct < 2, one.distinct))
        if fields:
            listed = named([f"{one.name} ({one.distinct:,})" for one in fields], _LISTED)
            help = f"Train a model for each value of a field. ←→ goes through them: {listed}."
        self._boxes["by"].offer([one.name for one in fields], "none", help)

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        self.post_message(Form.Changed())

    def on_choice_changed(self) -> None:
        self.post_message(Form.Changed())

    def on_form_changed(self) -> None:
        """A field stays the user's even if it is typed back to what was suggested."""
        now = self.entries()
        self._suggested = {n: value for n, value in self._suggested.items() if now[n] == value}


def _is_default(field: Field) -> bool:
    default = field.option.default
    spelled = f"{default:g}" if isinstance(default, float) else str(default)
    return field.value in ("", None, default, spelled)
