"""A corpus by its fields: the documents and tokens of each value, and a filter on them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.message import Message
from textual.widgets import Input

from wvtui.app.background import Task
from wvtui.app.open_corpus import Corpus
from wvtui.app.panes.corpus.words import View
from wvtui.app.text import advice
from wvtui.app.widgets.readout import entitle
from wvtui.app.widgets.table import Bars, Column, Table
from wvtui.engine.corpus.conditions import Condition, parse_conditions
from wvtui.engine.corpus.documents import Documents, Group
from wvtui.engine.io.tables.rows import number
from wvtui.engine.storage.vocabulary import fold

_LISTED = 500
_DATE = re.compile(r"\d{4}-\d\d")
_FIELD_COLUMNS = (Column("values", ","), Column("field", leads=True))
_VALUE_COLUMNS = (
    Column("documents", ","),
    Column("tokens", ","),
    Column("kept", ","),
    Bars(),
    Column("value", leads=True),
)
_NO_FIELDS = (
    "This corpus has no fields. A table's other columns are its fields. For a folder of files, "
    "`s` takes a table of metadata."
)


class FieldsView(View):
    """It lists the whole corpus's values, so that one which is filtered out can be chosen again."""

    @dataclass
    class Filtered(Message):
        where: str
        place: tuple[int, int]
        """The rows of both cursors, for the view of the filtered corpus."""

    def __init__(self, corpus: Corpus) -> None:
        super().__init__(corpus, "/ types a filter, such as year>=1900; party=Whig")
        self.box.put(corpus.options.where or "")
        self._fields, self._values = Table("Fields", id="field-names"), Table("Values")
        self._counting, self._value_row = Task(self), 0
        self._whole = Documents(corpus.whole)
        self._groups: Callable[[str], list[tuple[Group, int | None]]] = cache(self._count)

    def compose(self) -> ComposeResult:
        yield self.box
        yield Horizontal(self._fields, self._values)

    def on_mount(self) -> None:
        fields = self._whole.fields
        rows = [(field.distinct, field.name) for field in fields]
        # A field with a value for nearly each document, such as a number, tells the least.
        first = next((n for n, one in enumerate(fields) if one.distinct <= _LISTED), 0)
        self._fields.fill(_FIELD_COLUMNS, rows, fields, cursor=first)
        if not fields:
            self._values.explain(advice(_NO_FIELDS))

    def go_to(self, place: tuple[int, int]) -> None:
        self._fields.move_cursor(row=place[0])
        self._value_row = place[1]
        self._values.focus()

    def answer(self) -> None:
        """A filter takes effect on Enter, since half of one means something else."""

    @on(Input.Submitted)
    def _apply(self, event: Input.Submitted) -> None:
        event.prevent_default()  # the focus stays, in case the filter has to be mended
        self._filter(self.box.text.strip())

    def on_data_table_row_highlighted(self, event: Table.RowHighlighted) -> None:
        if event.data_table is self._fields and (field := self._fields.subject):
            self._counting.start(lambda _: self._groups(field.name), self._show)

    def on_data_table_row_selected(self, event: Table.RowSelected) -> None:
        event.stop()
        if event.data_table is self._fields:
            self._values.focus()
        elif group := self._values.subject:
            self._filter(
                _toggled(self.corpus.options.where, self._fields.subject.name, group.value)
            )

    def _filter(self, where: str) -> None:
        self.post_message(self.Filtered(where, (self._fields.cursor_row, self._values.cursor_row)))

    def _count(self, name: str) -> list[tuple[Group, int | None]]:
        """Numbers and dates in order, other values by size; each with the tokens that are kept."""
        groups = sorted(self._whole.groups(name), key=lambda group: -group.tokens)[:_LISTED]
        if all(number(group.value) is not None for group in groups if group.value):
            groups.sort(key=lambda group: number(group.value) or 0)
        elif all(_DATE.match(group.value) for group in groups if group.value):
            groups.sort(key=lambda group: group.value)
        if not self.corpus.options.where:
            return [(group, None) for group in groups]
        kept = {group.value: group.tokens for group in Documents(self.corpus.stream).groups(name)}
        return [(group, kept.get(group.value, 0)) for group in groups]

    def _show(self, counted: list[tuple[Group, int | None]]) -> None:
        field, most = self._fields.subject, max(group.tokens for group, _ in counted)
        rows = [
            (group.documents, group.tokens, kept, group.tokens / most, group.value)
            for group, kept in counted
        ]
        left_out = [row for row, (_, kept) in enumerate(counted) if kept == 0]
        groups = [group for group, _ in counted]
        empty = {row: "empty" for row, group in enumerate(groups) if not group.value}
        self._values.fill(
            _VALUE_COLUMNS, rows, groups, dimmed=left_out, remarks=empty, cursor=self._value_row
        )
        self._value_row = 0
        title = field.name + (f", the {_LISTED} largest" if field.distinct > _LISTED else "")
        entitle(self._values, title, "enter adds a value to the filter, or removes it")


def _toggled(where: str | None, field: str, value: str) -> str:
    """The filter with this value among those of its field or, if it was there, without it."""
    conditions = parse_conditions(where)
    listing = (c for c in conditions if fold(c.field) == fold(field) and c.relation == "=")
    own = next(listing, Condition(field, "=", ()))
    others = tuple(v for v in own.values if fold(v) != fold(value))
    changed = replace(own, values=others if others != own.values else (*others, value))
    kept = [c for c in conditions if c is not own] + ([changed] if changed.values else [])
    return "; ".join(map(str, kept))
