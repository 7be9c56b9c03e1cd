"""The phrases that were learnt from a corpus."""

from textual.app import ComposeResult

from wvtui.app.background import Task
from wvtui.app.panes.corpus.reading import Corpus
from wvtui.app.panes.corpus.view import View
from wvtui.app.text import advice
from wvtui.app.widgets.columns import Bars, Column
from wvtui.app.widgets.readout import entitle
from wvtui.app.widgets.table import Table
from wvtui.engine.corpus.phrases import Phrase, learned_phrases, phrase_count

_LISTED = 500
_COLUMNS = (Column("count", ","), Column("score", ".2f"), Bars(), Column("phrase"))


class PhrasesView(View):
    def __init__(self, corpus: Corpus) -> None:
        super().__init__(corpus, "/ finds phrases that begin…")
        self._table, self._finding = Table("Phrases"), Task(self)

    def compose(self) -> ComposeResult:
        yield self.box
        yield self._table

    def answer(self) -> None:
        stream, begun = self.corpus.stream, self.box.text
        if not self.corpus.options.phrases:
            self._table.explain(advice("`p` learns phrases such as new_york from this corpus."))
            return

        def show(phrases: list[Phrase]) -> None:
            self._table.fill(_COLUMNS, [(p.count, p.score, p.score, p.phrase) for p in phrases])
            remark = "score: 0 for words that meet by chance, 1 for words that never part"
            entitle(self._table, f"{phrase_count(stream):,} phrases", remark)
            if not phrases:
                self._table.explain(advice("None. `s` sets a lower phrase-threshold."))

        self._finding.start(lambda _: learned_phrases(stream, begun, _LISTED), show)
