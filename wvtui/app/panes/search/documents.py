"""For doc2vec models: the documents nearest to a typed text, or to one of them."""

from functools import partial
from typing import Any

from textual.app import ComposeResult
from textual.containers import Vertical

from wvtui.app.background import Task
from wvtui.app.base import BaseApp
from wvtui.app.text import advice, lines, message, warnings
from wvtui.app.widgets.answers import ANSWERS
from wvtui.app.widgets.readout import Readout, entitle
from wvtui.app.widgets.report import screen_table, show_table
from wvtui.app.widgets.table import Table
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.studies.documents import DocumentsOptions, run
from wvtui.engine.studies.report import In, Report
from wvtui.engine.vectors.model import Model

_HINT = "Type a sentence to find the documents nearest to it. `enter` on one finds those like it."


class Documents(Vertical):
    app: BaseApp

    def __init__(self) -> None:
        super().__init__()
        self.table, self._text = Table("Documents"), Readout(title="Text", id="document")
        self._searching = Task(self)
        self._model: Model | None = None
        self._report = Report([])

    def compose(self) -> ComposeResult:
        yield self.table
        yield self._text

    def search(self, model: Model, text: str) -> None:
        self._model = model
        if text.strip():
            self._find(model, "Documents", text=text)
        else:
            self._searching.cancel()
            self.table.explain(advice(_HINT))
            self._text.show("")

    def on_data_table_row_selected(self, event: Table.RowSelected) -> None:
        event.stop()
        if (model := self._model) and (document := self.table.subject):
            number = document["number"]
            self._find(model, f"Documents like number {number:,}", number=number)

    def on_data_table_row_highlighted(self, event: Table.RowHighlighted) -> None:
        event.stop()
        self._show_text()

    def _find(self, model: Model, title: str, **asked: Any) -> None:
        command = self.app.models.command("documents", **asked, k=ANSWERS)

        def show(report: Report) -> None:
            self._report = report
            show_table(self.table, report, screen_table(report, "documents"), command)
            entitle(self.table, title)
            self._show_text()

        def failed(error: WvtuiError) -> None:
            self.table.explain(message(error))
            self._text.show("")

        self._searching.start(
            partial(run, model, DocumentsOptions(**asked, k=ANSWERS)), show, failed
        )

    def _show_text(self) -> None:
        if self.table.subject:
            whole = self._report.parts_in(In.FILE)[0].rows[self.table.cursor_row]["text"]
            self._text.show(lines(warnings(self._report.notes), whole))
