"""Why two words are close: the contexts that they share, and their lines in the corpus."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.message import Message

from wvtui.app.background import Task
from wvtui.app.base import BaseApp
from wvtui.app.dialogs.dialog import FilePicker, ask
from wvtui.app.results import Result
from wvtui.app.text import advice, lines, message, warnings
from wvtui.app.widgets.readout import Readout, entitle
from wvtui.app.widgets.report import show_table
from wvtui.app.widgets.table import Column, Table
from wvtui.engine.common.display import amount
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.progress import Progress
from wvtui.engine.corpus.files import samples
from wvtui.engine.corpus.stream import Stream
from wvtui.engine.storage.records import Record
from wvtui.engine.studies.concordance import (
    Explanation,
    NoCorpus,
    explain,
    explanation_report,
    named_corpus,
    own_corpus,
)
from wvtui.engine.studies.report import Concordance, Report
from wvtui.engine.vectors.model import Model

_ROWS = 40
_LEGEND = "9× is nine times as often as by chance. `↓` shows the lines with that context."
_REMEDY = "`o` chooses a text to look in. One that is open in the Corpus tab serves too."


class Why(Vertical):
    app: BaseApp
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "leave", show=False)]

    class Left(Message):
        pass

    def __init__(self) -> None:
        super().__init__()
        self._notes, self._contexts = Readout(classes="notes"), Table()
        self._concordances = (Table(header=False), Table(header=False))
        self._explaining, self._quoting = Task(self), Task(self)
        self._named: dict[str, tuple[Stream, Record]] = {}
        """By model: the text that was chosen for it, and the options that name that."""
        self._explanation: tuple[Explanation, Record] | None = None

    def compose(self) -> ComposeResult:
        yield self._notes
        yield Horizontal(
            Vertical(self._contexts, classes="contexts"), Vertical(*self._concordances)
        )

    def open(self, model: Model, words: list[str], corpus: Sequence[str] = ()) -> None:
        self.close()
        self._asked, self.display = (model, words), True
        self._notes.show(advice("Searching the corpus. `ctrl+x` cancels."))
        entitle(self._contexts, "Shared contexts" if len(words) > 1 else "Typical contexts")
        self._contexts.border_subtitle = advice("`o` corpus  `esc` back")
        self._concordances[1].display = len(words) > 1
        for table, word in zip(self._concordances, words, strict=False):
            entitle(table, word)
        for emptied in (self._contexts, *self._concordances):
            emptied.explain(advice(""))
        self.screen.set_focus(self._contexts)
        work = partial(self._explain, model, words, corpus)
        self._explaining.start(work, self._show, self._fail, label="Searching the corpus")

    def close(self) -> None:
        self._explaining.cancel()
        self._quoting.cancel()
        self._explanation, self.display = None, False

    def choose_corpus(self) -> None:
        offers = dict.fromkeys(samples(), "sample")
        picker = FilePicker("Look in which text?", folders=True, offers=offers)
        ask(self.app, picker, lambda path: self.open(*self._asked, [path]))

    def action_leave(self) -> None:
        self.post_message(self.Left())

    def on_data_table_row_highlighted(self, event: Table.RowHighlighted) -> None:
        if event.data_table is self._contexts:
            self._quote()

    def _explain(
        self, model: Model, words: list[str], corpus: Sequence[str], progress: Progress
    ) -> tuple[Explanation, Record]:
        if corpus:
            self._named[model.name] = (
                named_corpus(model, corpus, {}, progress),
                {"corpus": corpus},
            )
        try:
            stream, source = self._named.get(model.name) or (own_corpus(model, progress), {})
        except NoCorpus:
            if not (read := self.app.corpus):
                raise
            stream, source = read.stream, {"corpus": read.paths} | read.options.values()
        return explain(model, stream, words, _ROWS, progress=progress), source

    def _fail(self, error: WvtuiError) -> None:
        cause = error.cause if isinstance(error, NoCorpus) else str(error)
        self._notes.show(lines(message(cause), advice(_REMEDY)))

    def _show(self, explained: tuple[Explanation, Record]) -> None:
        self._explanation, found = explained, explained[0]
        legend = advice(_LEGEND) if found.contexts else None
        self._notes.show(lines(legend, warnings(found.notes)))
        lifts = [Column(one.word, lambda lift: f"{amount(lift)}×", widest=6) for one in found.words]
        rows = [(context.word, *context.lifts) for context in found.contexts]
        first = ("(any)" if rows else "(none)", *(None for _ in lifts))
        self._contexts.fill([Column("context"), *lifts], [first, *rows], [None, *found.contexts])
        self._contexts.result = None  # it comes with the lines
        self._quote()

    def _quote(self) -> None:
        """The lines that have the context under the cursor."""
        if not self._explanation:
            return
        (found, source), (model, words) = self._explanation, self._asked
        chosen = self._contexts.subject
        near = chosen and chosen.word
        asked = dict(zip("ab", words, strict=False)) | source
        command = self.app.models.command("why", **asked, k=_ROWS, lines=_ROWS, near=near)

        def show(report: Report) -> None:
            self._contexts.result = Result.of(report, command, "contexts")
            quoted = (part for part in report.parts if isinstance(part, Concordance))
            for number, (word, part) in enumerate(zip(found.words, quoted, strict=True)):
                show_table(table := self._concordances[number], report, part, command)
                among = f", {chosen.counts[number]:,} near {near}" if chosen else ""
                entitle(table, f"{word.word} · {word.count:,} times{among}")

        self._quoting.start(lambda _: explanation_report(model, found, _ROWS, near), show)
