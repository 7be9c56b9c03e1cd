"""An n-gram model of the corpus: a text's probability, what comes next, and perplexity."""

import math
from pathlib import Path

from textual.app import ComposeResult
from textual.containers import Horizontal

from wvtui.app.background import Task
from wvtui.app.dialogs.dialog import FilePicker, ask
from wvtui.app.dialogs.forms import OptionsDialog
from wvtui.app.open_corpus import Corpus
from wvtui.app.panes.corpus.words import View
from wvtui.app.text import ERROR, Parts, advice, joined, literal
from wvtui.app.widgets.readout import Readout, entitle
from wvtui.app.widgets.table import Bars, Column, Table
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.corpus.ngrams.counts import NgramOptions
from wvtui.engine.corpus.ngrams.language_model import (
    LanguageModel,
    Perplexity,
    Scored,
    held_out_perplexity,
    open_ngrams,
    score_text,
)

_SUGGESTIONS = 40
_END = "</s>"
_WORD_COLUMNS = (
    Column("chance", ".2g"),
    Column("seen in", lambda order: f"{order}-gram" if order else "none"),
    Column("word"),
)
_NEXT_COLUMNS = (Column("chance", ".1%"), Bars(colour="green"), Column("word"))
_HINT = "Type a sentence, to see how likely each word is after those before it."


class NgramsView(View):
    def __init__(self, corpus: Corpus) -> None:
        super().__init__(corpus, "/ types a sentence, or its beginning")
        self._words, self._next = Table("Word by word"), Table("Next")
        self._summary = Readout(classes="notes")
        self._counting, self._scoring, self._testing = Task(self), Task(self), Task(self)
        self._options, self._completes = NgramOptions(), False
        self._model: LanguageModel | None = None

    def compose(self) -> ComposeResult:
        yield self.box
        yield Horizontal(self._words, self._next)
        yield self._summary

    def on_mount(self) -> None:
        self._count(self._options)

    def change_settings(self) -> None:
        ask(self.app, OptionsDialog("N-gram model", self._options), self._count)

    def test_on_file(self) -> None:
        ask(self.app, FilePicker("Perplexity of a held-out text", folders=True), self._test)

    def answer(self) -> None:
        if model := self._model:
            text = self.box.text
            self._scoring.start(
                lambda _: score_text(model, text, _SUGGESTIONS), self._show, self._fail
            )

    def on_data_table_row_selected(self, event: Table.RowSelected) -> None:
        if event.data_table is self._next and (word := self._next.subject) not in (None, _END):
            words = self.box.text.split()
            self.box.put(" ".join([*(words[:-1] if self._completes else words), word, ""]))

    def _count(self, options: NgramOptions) -> None:
        def counted(model: LanguageModel) -> None:
            self._model = model
            self.answer()

        self._options, self._model = options, None
        self._testing.cancel()
        self._words.explain(advice("Counting…"))
        self._next.explain(advice(""))
        self._summary.show(
            joined([self._description(), advice("`s` changes it, `h` gives perplexity")])
        )
        self._counting.start(
            lambda progress: open_ngrams(self.corpus.stream, options, progress),
            counted,
            self._fail,
            label=f"Counting {options.order}-grams",
        )

    def _description(self) -> str:
        return f"{self._options.order}-grams, {self._options.smoothing}"

    def _fail(self, error: WvtuiError) -> None:
        self._words.explain(literal(str(error), ERROR))

    def _show(self, scored: Scored) -> None:
        rows = [
            (w.probability, w.order, w.word + " (unknown)" * (not w.known)) for w in scored.words
        ]
        self._words.fill(_WORD_COLUMNS, rows, cursor=max(len(rows) - 1, 0))
        total = scored.log_probability
        remark = f"log probability {total:.2f}" if math.isfinite(total) else "impossible"
        entitle(self._words, "Word by word", remark if rows else "")
        if not rows:
            self._words.explain(advice(_HINT))
        self._completes, found = scored.half_typed is not None, scored.next
        top = found[0].probability if found else 1
        rows_next = [(s.probability, s.probability / (top or 1), s.word) for s in found]
        self._next.fill(_NEXT_COLUMNS, rows_next, [s.word for s in found])
        entitle(self._next, f"Completes {scored.half_typed}" if self._completes else "Next")

    def _test(self, path: str) -> None:
        if not (model := self._model):
            return

        def show(found: Perplexity) -> None:
            parts: Parts = [
                self._description(),
                literal(f"perplexity {found.perplexity:,.1f} on {Path(path).name}", "bold"),
                f"{found.tokens:,} tokens, {found.unknown:,} unknown",
                f"{found.known_perplexity:,.1f} without those" if found.unknown else None,
                f"{found.impossible:,} impossible" if found.impossible else None,
            ]
            self._summary.show(joined(parts))

        label = f"Scoring {Path(path).name}"
        self._testing.start(lambda p: held_out_perplexity(model, [path], p), show, label=label)
