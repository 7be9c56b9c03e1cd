"""Why two words are close: the contexts that they share, and their lines in the corpus."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.message import Message

from wvtui.app.background import Task
from wvtui.app.base import BaseApp
from wvtui.app.dialogs.dialog import FilePicker, ask
from wvtui.app.text import ERROR, WARNING, advice, lines, literal
from wvtui.app.widgets.readout import Readout, entitle
from wvtui.app.widgets.table import Column, Table
from wvtui.engine.common.display import amount
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.progress import Progress
from wvtui.engine.corpus.concordance import Line
from wvtui.engine.corpus.files import samples
from wvtui.engine.corpus.stream import Stream
from wvtui.engine.studies.concordance import (
    Explanation,
    NoCorpus,
    explain,
    named_corpus,
    own_corpus,
)
from wvtui.engine.vectors.model import Model
from wvtui.render.corpus_line import centred
from wvtui.render.spreadsheet import Sheet

_ROWS = 40
_REMEDY = "`o` chooses a text to look in. One that is open in the Corpus tab serves too."


class Concordance(Table):
    def __init__(self) -> None:
        super().__init__(header=False)
        self._lines: Sequence[Line] = ()

    def show(self, found: Sequence[Line], marked: Collection[str]) -> None:
        self._lines = found
        column = Column("line", lambda line: centred(line, self.size.width - 1, marked))
        self.fill([column], [[line] for line in found])

    def sheet(self) -> Sheet:
        rows = [[" ".join(one.before), one.word, " ".join(one.after)] for one in self._lines]
        return [["before", "word", "after"], *rows] if self.row_count else []


class Why(Vertical):
    app: BaseApp
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "leave", show=False)]

    class Left(Message):
        pass

    def __init__(self) -> None:
        super().__init__()
        self._notes, self._contexts = Readout(classes="notes"), Table()
        self._concordances = (Concordance(), Concordance())
        self._explaining, self._quoting = Task(self), Task(self)
        self._named: dict[str, Stream] = {}
        self._explanation: Explanation | None = None

    def compose(self) -> ComposeResult:
        yield self._notes
        yield Horizontal(
            Vertical(self._contexts, classes="contexts"), Vertical(*self._concordances)
        )

    def open(self, model: Model, words: list[str], corpus: Sequence[str] = ()) -> None:
        self.close()
        self._asked, self.display = (model, words), True
        self._notes.show("")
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
    ) -> Explanation:
        if corpus:
            self._named[model.name] = named_corpus(model, corpus, {}, progress)
        try:
            stream = self._named.get(model.name) or own_corpus(model, progress)
        except NoCorpus:
            if not self.app.corpus:
                raise
            stream = self.app.corpus.stream
        return explain(model, stream, words, _ROWS, progress=progress)

    def _fail(self, error: WvtuiError) -> None:
        cause = error.cause if isinstance(error, NoCorpus) else str(error)
        self._notes.show(lines(literal(cause, ERROR), advice(_REMEDY)))

    def _show(self, found: Explanation) -> None:
        self._explanation = found
        self._notes.show(literal(" ".join(found.notes), WARNING))
        lifts = [Column(one.word, lambda lift: f"{amount(lift)}×", widest=6) for one in found.words]
        rows = [(*context.lifts, context.word) for context in found.contexts]
        first = (*(None for _ in lifts), "(any)" if rows else "(none)")
        self._contexts.fill([*lifts, Column("context")], [first, *rows], [None, *found.contexts])
        self._quote()

    def _quote(self) -> None:
        """The lines that have the context under the cursor."""
        if not (found := self._explanation):
            return
        chosen = self._contexts.subject
        marked = {context.word for context in ([chosen] if chosen else found.contexts)}

        def show(quoted: list[list[Line]]) -> None:
            for number, word in enumerate(found.words):
                table, title = self._concordances[number], f"{word.word} · {word.count:,} times"
                near = f", {chosen.counts[number]:,} near {chosen.word}" if chosen else ""
                entitle(table, title + near)
                table.show(quoted[number], marked)

        self._quoting.start(lambda _: found.lines(_ROWS, chosen and chosen.word), show)
