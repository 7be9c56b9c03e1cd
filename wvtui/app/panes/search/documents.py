"""For doc2vec models: the documents nearest to a typed text, or to one of them."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.containers import Vertical

from wvtui.app.background import Task
from wvtui.app.text import ERROR, WARNING, advice, lines, literal
from wvtui.app.widgets.answers import ANSWERS
from wvtui.app.widgets.readout import Readout, entitle
from wvtui.app.widgets.table import Column, Table
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.search.documents import DocumentAnswer, documents_like, nearest_documents
from wvtui.engine.vectors.model import Model

_COLUMNS = (Column("cosine", ".3f"), Column("number", ","), Column("id", widest=24), Column("text"))
_HINT = "Type a sentence to find the documents nearest to it. `enter` on one finds those like it."


class Documents(Vertical):
    def __init__(self) -> None:
        super().__init__()
        self.table, self._text = Table("Documents"), Readout(title="Text", id="document")
        self._searching = Task(self)
        self._model: Model | None = None
        self._notes: list[str] = []

    def compose(self) -> ComposeResult:
        yield self.table
        yield self._text

    def search(self, model: Model, text: str) -> None:
        self._model = model
        if text.strip():
            self._find("Documents", lambda: nearest_documents(model, text, ANSWERS))
        else:
            self._searching.cancel()
            self.table.explain(advice(_HINT))
            self._text.show("")

    def on_data_table_row_selected(self, event: Table.RowSelected) -> None:
        event.stop()
        if (model := self._model) and (document := self.table.subject):
            title = f"Documents like number {document.number:,}"
            self._find(title, lambda: documents_like(model, document.number, ANSWERS))

    def on_data_table_row_highlighted(self, event: Table.RowHighlighted) -> None:
        event.stop()
        self._show_text()

    def _find(self, title: str, find: Callable[[], DocumentAnswer]) -> None:
        def show(answer: DocumentAnswer) -> None:
            found, self._notes = answer.documents, answer.notes
            rows = [
                (d.similarity, d.number, None if d.id == str(d.number) else d.id, d.text)
                for d in found
            ]
            self.table.fill(_COLUMNS, rows, found)
            entitle(self.table, title)
            self._show_text()

        def failed(error: WvtuiError) -> None:
            self.table.explain(literal(str(error), ERROR))
            self._text.show("")

        self._searching.start(lambda _: find(), show, failed)

    def _show_text(self) -> None:
        if document := self.table.subject:
            self._text.show(lines(literal(" ".join(self._notes), WARNING), document.text))
