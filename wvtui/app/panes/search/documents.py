"""The documents nearest to a typed text, or to one of them, in a corpus of the user's choice."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.timer import Timer

from wvtui.app.background import Cancelled, Task
from wvtui.app.base import BaseApp
from wvtui.app.results import Result
from wvtui.app.text import MUTED, WARNING, advice, joined, lines, literal, message, warnings
from wvtui.app.widgets.answers import ANSWERS
from wvtui.app.widgets.readout import Readout, entitle
from wvtui.app.widgets.table import Column, Table
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.progress import Progress
from wvtui.engine.library.model_sets import ModelSet
from wvtui.engine.search.lookup import MissingWords
from wvtui.engine.storage.records import Record
from wvtui.engine.studies.concordance import NoCorpus
from wvtui.engine.studies.report import Report
from wvtui.engine.vectors.model import Model

if TYPE_CHECKING:  # these bring the readers of corpora, which are no part of the start
    from wvtui.app.panes.search.corpus_choice import CorpusChoice, Source
    from wvtui.engine.search.passage_search import SearchableCorpus
    from wvtui.engine.studies.documents import DocumentsOptions

_HINT = (
    "Type a phrase or a sentence to find the documents nearest in meaning. `enter` on one finds "
    "those like it.\n\nAfter `esc`, `o` chooses the corpus and `d` goes back to the words."
)
_REMEDY = "`esc` and then `o` chooses a corpus. One that is open in Corpus serves too."
_KEYS = "`o` corpus  `d` words"
_OF_REPLICATES, _OF_A_GROUP = 20, 5
_PAUSE_SECONDS = 0.3
"""An exact answer replaces the index's once the typing has paused for so long."""
_WIDEST_LABEL, _ROOM_FOR_TEXT = 20, 50


class Documents(Vertical):
    app: BaseApp

    def __init__(self, answered: Callable[[str], None]) -> None:
        super().__init__()
        self._answered = answered
        self.table, self._text = Table("Documents"), Readout(title="Text", id="document")
        self._preparing, self._indexing, self._searching = Task(self), Task(self), Task(self)
        self._notes = Readout(classes="notes")
        self._opened: tuple[Model, Source] | None = None
        self._is_ready = self._has_index = False
        self._asked: Record = {}
        self._shown: tuple[Report, str] | None = None
        self._refining: Timer | None = None

    @cached_property
    def _choice(self) -> "CorpusChoice":
        from wvtui.app.panes.search.corpus_choice import CorpusChoice

        return CorpusChoice(self)

    def compose(self) -> ComposeResult:
        yield self.table
        yield self._notes
        yield self._text

    def take_focus(self) -> None:
        self.screen.set_focus(self.table)

    def search(self, model: Model, text: str) -> None:
        self._asked = {"text": text} if text.strip() else {}
        if self._opened != (wanted := (model, self._choice.source(model))):
            self._prepare(*wanted)
        elif self._is_ready:
            self._find()

    def follow_corpus(self, model: Model, text: str) -> None:
        """The Corpus tab may have read another meanwhile."""
        if self._opened != (model, self._choice.source(model)):
            self.search(model, text)

    def try_again(self) -> None:
        """The next search takes up what failed or was cancelled, the index too."""
        if not self._preparing.is_busy and not self._indexing.is_busy:
            self._opened = None

    def choose_corpus(self, model: Model, then: Callable[[], None]) -> None:
        def chosen() -> None:
            self._opened = None
            then()

        self._choice.choose(model, chosen)

    def on_data_table_row_selected(self, event: Table.RowSelected) -> None:
        event.stop()
        if hit := self.table.subject:
            self._asked = {"number": hit["number"]}
            self._find()

    def on_data_table_row_highlighted(self, event: Table.RowHighlighted) -> None:
        event.stop()
        self._show_text()

    def on_resize(self) -> None:
        if self._shown:
            self._show(*self._shown, cursor=None)

    def _prepare(self, model: Model, source: "Source") -> None:
        """Apart from the searching, so that typing does not begin it anew."""
        from wvtui.engine.library.indexing import ensure_passage_index
        from wvtui.engine.studies.documents import DocumentsOptions, searchable

        self._opened, self._is_ready, self._has_index = (model, source), False, False
        self._indexing.cancel()
        models = self.app.models.set

        def work(progress: Progress) -> "SearchableCorpus | None":
            options = DocumentsOptions(text="", **source.options)
            if models:
                _prepare_all(models, options, progress)
                return None
            return searchable(model, options, progress)

        def ready(corpus: "SearchableCorpus | None") -> None:
            self._is_ready = True
            self._find()
            if corpus:
                work = partial(ensure_passage_index, model, corpus)
                self._indexing.start(work, self._take_index, label="Indexing the documents")

        def failed(error: WvtuiError) -> None:
            cause = error.__cause__.cause if isinstance(error.__cause__, NoCorpus) else error
            remedy = "`esc` and then `i` continues." if isinstance(error, Cancelled) else _REMEDY
            self._explain(lines(message(cause), advice(remedy)))

        self._explain(
            advice("Embedding the documents, which is done once. You can type meanwhile.")
        )
        self._preparing.start(work, ready, failed, label="Embedding the documents")

    def _take_index(self, has_index: bool) -> None:
        self._has_index = has_index

    def _find(self, *, is_refining: bool = False) -> None:
        from wvtui.engine.studies.documents import STUDY, DocumentsOptions

        self._stop_searching()
        if not self._asked or not self._opened:
            self._explain(advice(_HINT))
            return
        (model, source), models = self._opened, self.app.models.set
        k = ANSWERS if not models else _OF_A_GROUP if models.has_groups else _OF_REPLICATES
        approximate = self._has_index and "text" in self._asked and not is_refining
        options = DocumentsOptions(**self._asked, **source.options, k=k, approximate=approximate)
        command = self.app.models.command("documents", **options.values())

        def show(report: Report) -> None:
            self._show(report, command, cursor=None if is_refining else 0)
            if options.text:
                self._answered(options.text)
            if report.details.get("exact") is False:
                refine = partial(self._find, is_refining=True)
                self._refining = self.set_timer(_PAUSE_SECONDS, refine)

        work = partial(STUDY.answer, models or model, options)
        self._searching.start(work, show, lambda error: self._explain(message(error)))

    def _stop_searching(self) -> None:
        self._searching.cancel()
        if self._refining:
            self._refining.stop()

    def _explain(self, hint: Content) -> None:
        self._stop_searching()
        self._shown = None
        self.table.explain(hint)
        self._entitle("")
        self._show_text()

    def _show(self, report: Report, command: str, cursor: int | None) -> None:
        self._shown, found = (report, command), report.to_dict()
        lists = (
            [hit | {"group": group.get("group")} for hit in group.get("documents", [])]
            for group in found.get("groups", [found])
        )
        # Each group's best comes first, so that a low table shows them all.
        hits = [hit for peers in zip_longest(*lists) for hit in peers if hit]
        columns, rows = _cells(hits, self.size.width)
        result = Result.of(report, command, "documents") if hits else None
        if hits:
            self.table.fill(columns, rows, hits, cursor=cursor, result=result)
        else:
            self.table.explain(advice("No other document has a vector."))
        self._entitle("approximate" if found.get("exact") is False else "")
        self._show_text()

    def _entitle(self, caveat: str) -> None:
        number = self._asked.get("number") if self._shown else None
        title = f"Documents like number {number:,}" if number else "Documents"
        place = self._opened[1].name if self._opened else ""
        remark = joined([literal(caveat, WARNING), advice(_KEYS)], "  ")
        entitle(self.table, f"{title} in {place}" if place else title, remark)

    def _show_text(self) -> None:
        self._notes.show(warnings(self._shown[0].notes if self._shown else []))
        if not self._shown or not (hit := self.table.subject):
            entitle(self._text, "Text")
            self._text.show("")
            return
        name = f"number {hit['number']:,}" if hit["id"] == str(hit["number"]) else hit["id"]
        entitle(self._text, f"Text of {name}")
        fields = [
            joined([literal(name, MUTED), value], " ")
            for name, value in hit["fields"].items()
            if value
        ]
        width, height = self._text.size.width or self.size.width or 1, self._text.size.height
        labels = joined(fields).truncate(2 * width, ellipsis=True)
        # The passage itself has to be in view, and a wrapped line is seldom full.
        room = 0.9 * width * (height - math.ceil(labels.cell_length / width))
        before = hit["before"] if len(hit["before"]) + len(hit["text"]) < room else ""
        passage = literal(hit["text"], "bold" if hit["before"] or hit["after"] else "")
        text = joined([literal(before, MUTED), passage, literal(hit["after"], MUTED)], " ")
        self._text.show(lines(labels, text))


def _prepare_all(models: ModelSet, options: "DocumentsOptions", progress: Progress) -> None:
    from wvtui.engine.studies.documents import searchable

    for done, model in enumerate(models.models):
        progress(f"model {done + 1} of {len(models.models)}", share := done / len(models.models))
        # A group may know no word of the corpus, which the answer will tell.
        with suppress(MissingWords):
            searchable(model, options, partial(_at_share, progress, share))


def _at_share(progress: Progress, share: float, phase: str, _: float | None) -> None:
    progress(phase, share)


def _cells(hits: Sequence[Record], width: int) -> tuple[list[Column], list[list[Any]]]:
    """The id, and as many fields as leave room for the text. All are shown below the table."""
    numbers = {"similarity": "cosine", "low": "low", "high": "high"}
    cells = [(Column("group", str), [hit["group"] for hit in hits])]
    cells += [
        (Column(title, ".2f"), [hit.get(key) for hit in hits]) for key, title in numbers.items()
    ]
    cells = [(column, values) for column, values in cells if any(v is not None for v in values)]
    has_ids = any(hit["id"] != str(hit["number"]) for hit in hits)
    names = Column("id", widest=_WIDEST_LABEL, keep_end=True) if has_ids else Column("number", str)
    cells.append((names, [hit["id"] for hit in hits]))
    room = width - sum(_width(*one) for one in cells)
    least = _ROOM_FOR_TEXT if has_ids else _WIDEST_LABEL  # a mere number says too little
    for name in hits[0]["fields"] if hits else ():
        field = Column(name, widest=_WIDEST_LABEL), [hit["fields"].get(name) for hit in hits]
        if (room := room - _width(*field)) < least:
            break
        cells.append(field)
        least = _ROOM_FOR_TEXT
    taken = sum(_width(*one) for one in cells)
    # Its own limit keeps a long text from narrowing the columns before it.
    text = Column("text", widest=max(width - taken - 3, _WIDEST_LABEL))
    cells.append((text, [hit["text"] for hit in hits]))
    return [column for column, _ in cells], list(
        map(list, zip(*(v for _, v in cells), strict=True))
    )


def _width(column: Column, values: Sequence[Any]) -> int:
    widest = max((column.cell(value).cell_len for value in values), default=0)
    return 1 + min(max(widest, len(column.title)), column.widest)
