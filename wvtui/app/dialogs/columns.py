"""Choosing the columns of a table that hold the text and the id, with its first rows in view."""

from collections.abc import Iterable
from dataclasses import replace

from textual.widget import Widget

from wvtui.app.dialogs.options import FormDialog
from wvtui.app.widgets.columns import Column
from wvtui.app.widgets.table import Table
from wvtui.engine.common.options import Option
from wvtui.engine.corpus.options import TextOptions
from wvtui.engine.corpus.table_preview import TablePreview

_NARROWEST_COLUMN = 9


class ColumnPicker(FormDialog[TextOptions]):
    """Answers with the options, and both columns in them."""

    def __init__(self, preview: TablePreview, options: TextOptions) -> None:
        names = tuple(preview.columns)
        text = Option("text_field", str, names[0], "The column that holds the text.", choices=names)
        own_id = Option(
            "id_field",
            str,
            None,
            "The column that names a document. The others become fields to filter by.",
            choices=names,
            unset="the row's number",
        )
        values = {"text_field": preview.text_field, "id_field": preview.id_field}
        if options.text_field in names and options.id_field in (*names, None):
            values = options.values()
        super().__init__(f"The columns of {preview.name}", "read", [[text, own_id]], values)
        self._preview, self._options = preview, options
        self._rows = Table(id="first-rows")
        self._rows.can_focus = False

    def body(self) -> Iterable[Widget]:
        yield self._rows
        yield from super().body()

    def on_resize(self) -> None:
        self.call_after_refresh(self.on_form_changed)

    def on_form_changed(self) -> None:
        """The id stands first and the text last, with as many others as there is room for."""
        names, chosen = self._preview.columns, self.form.values()
        text, own_id = chosen["text_field"], chosen["id_field"]
        others = [name for name in names if name not in (text, own_id)]
        room = max(self._rows.size.width // _NARROWEST_COLUMN - 4, 1)
        columns = {own_id: Column(f"id: {own_id}", widest=20)} if own_id else {}
        widest = max(self._rows.size.width // 7, 12)
        columns |= {name: Column(name, widest=max(len(name), widest)) for name in others[:room]}
        columns[text] = Column(f"text: {text}")
        places = list(map(names.index, columns))
        rows = [[row[place] for place in places] for row in self._preview.rows]
        self._rows.fill(list(columns.values()), rows)
        self.verdict.show(f"and {len(others) - room:,} more column(s)" if others[room:] else "")

    def action_submit(self) -> None:
        self.answer(replace(self._options, **self.form.values()))
