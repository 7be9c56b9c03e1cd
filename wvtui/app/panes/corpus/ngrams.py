"""An n-gram model of the corpus: a text's probability, what comes next, and perplexity."""

import math
from functools import partial
from pathlib import Path

from textual.app import ComposeResult
from textual.containers import Horizontal

from wvtui.app.background import Task
from wvtui.app.dialogs.dialog import FilePicker, ask
from wvtui.app.dialogs.forms import OptionsDialog
from wvtui.app.open_corpus import Corpus, changed_values
from wvtui.app.panes.corpus.words import View
from wvtui.app.text import Parts, advice, joined, literal, message
from wvtui.app.widgets.readout import Readout, entitle
from wvtui.app.widgets.report import screen_table, show_table
from wvtui.app.widgets.table import Table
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
from wvtui.engine.studies.ngram import ngram_report

_SUGGESTIONS = 40
_END = "</s>"
_HINT = "Type a sentence, to see how likely each word is after those before it."


class NgramsView(View):
    def __init__(self, corpus: Corpus) -> None:
        super().__init__(corpus, "/ types a sentence, or its beginning")
        self._words, self._next = Table("Word by word"), Table("Next")
        self._summary = Readout(classes="notes")
        self._counting, self._scoring, self._testing = Task(self), Task(self), Task(self)
        self._options, self._completes = NgramOptions(), False
        self._model: LanguageModel | None = None
        self._held_out: tuple[list[str], Perplexity | None] = ([], None)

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
            text, show = self.box.text, partial(self._show, model, self.box.text)
            self._scoring.start(lambda _: score_text(model, text, _SUGGESTIONS), show, self._fail)

    def on_data_table_row_selected(self, event: Table.RowSelected) -> None:
        if event.data_table is self._next and (row := self._next.subject) and row["word"] != _END:
            words = self.box.text.split()
            self.box.put(" ".join([*(words[:-1] if self._completes else words), row["word"], ""]))

    def _count(self, options: NgramOptions) -> None:
        def counted(model: LanguageModel) -> None:
            self._model = model
            self.answer()

        self._options, self._model, self._held_out = options, None, ([], None)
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
        self._words.explain(message(error))

    def _show(self, model: LanguageModel, text: str, scored: Scored) -> None:
        (files, measured), rows = self._held_out, scored.words
        report, settings = ngram_report(model, scored, measured), changed_values(self._options)
        command = self.corpus.command(
            "ngram", text=text, k=_SUGGESTIONS, perplexity=files, **settings
        )
        unknown = {number: "unknown" for number, word in enumerate(rows) if not word.known}
        words, last = screen_table(report, "words"), max(len(rows) - 1, 0)
        show_table(self._words, report, words, command, remarks=unknown, cursor=last)
        total = scored.log_probability
        remark = f"log probability {total:.2f}" if math.isfinite(total) else "impossible"
        entitle(self._words, "Word by word", remark if rows else "")
        if not rows:
            self._words.explain(advice(_HINT))
        self._completes = scored.half_typed is not None
        show_table(self._next, report, screen_table(report, "next"), command)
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
            self._held_out = ([path], found)
            self.answer()

        label = f"Scoring {Path(path).name}"
        self._testing.start(lambda p: held_out_perplexity(model, [path], p), show, label=label)
