"""A corpus by its words and phrases: frequencies, Zipf's law, min-counts and line lengths."""

from collections.abc import Sequence
from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widgets import Input

from wvtui.app.background import Task
from wvtui.app.open_corpus import Corpus
from wvtui.app.results import Result
from wvtui.app.text import advice
from wvtui.app.widgets.boxes import Box
from wvtui.app.widgets.chart import Axis, Chart, Series
from wvtui.app.widgets.readout import entitle
from wvtui.app.widgets.table import Bars, Column, Table
from wvtui.engine.common.display import amount
from wvtui.engine.corpus.phrases import Phrase, learned_phrases, phrase_count
from wvtui.engine.corpus.statistics import LengthBin, WordCount, frequent_words, zipf_curve
from wvtui.engine.studies.stats import stats_report


class View(Vertical):
    """A box, and below it the answer to what is typed there."""

    def __init__(self, corpus: Corpus, placeholder: str) -> None:
        super().__init__()
        self.corpus, self.box = corpus, Box(placeholder=placeholder)

    def answer(self) -> None:
        raise NotImplementedError

    def statistics(self, table: str, figures: Sequence[str] = ()) -> Result:
        """A part of the corpus's statistics."""
        report = partial(stats_report, self.corpus.stream, _LISTED)
        return Result(report, [table], figures, self.corpus.command("stats", top=_LISTED))

    def on_mount(self) -> None:
        self.answer()

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        self.answer()

    def on_input_submitted(self) -> None:
        self.box.action_leave()


_LISTED = 500
_WORD_COLUMNS = (
    Column("rank", ","),
    Column("count", ","),
    Column("share", ".3%", optional=True),
    Column("word", leads=True),
)
_KEPT_COLUMNS = (Column("min", ","), Column("words", ","), Column("tokens", ".1%"))
_LENGTH_COLUMNS = (Column("tokens", str), Column("lines", amount), Bars())


class WordsView(View):
    def __init__(self, corpus: Corpus) -> None:
        super().__init__(corpus, "/ finds words that begin…")
        self._words, self._finding = Table("Frequency"), Task(self)
        self._zipf = Chart("Zipf: count ↑ by rank →")
        self._kept, self._lengths = Table("Min-count keeps"), Table("Line lengths")

    def compose(self) -> ComposeResult:
        with Horizontal():
            yield Vertical(self.box, self._words, id="frequency")
            with Vertical(id="shape"):
                yield self._zipf
                yield Horizontal(self._kept, self._lengths)

    def on_mount(self) -> None:
        found = self.corpus.statistics
        ranks, counts = zipf_curve(self.corpus.stream)
        self._zipf.draw([Series(ranks.tolist(), counts.tolist())], Axis(log=True), Axis(log=True))
        kept = [(row.min_count, row.words, row.token_share) for row in found.min_counts]
        self._kept.fill(_KEPT_COLUMNS, kept)
        most = max(row.lines for row in found.line_lengths)
        lengths = [(_span(row), row.lines, row.lines / most) for row in found.line_lengths]
        self._lengths.fill(_LENGTH_COLUMNS, lengths)
        entitle(self._lengths, "Line lengths", f"median {found.median_line:,}")
        self._zipf.result = self.statistics("zipf", figures=["zipf"])
        self._kept.result = self.statistics("min_counts")
        self._lengths.result = self.statistics("line_lengths")

    def answer(self) -> None:
        stream, begun = self.corpus.stream, self.box.text.strip()

        def show(words: list[WordCount]) -> None:
            rows = [(w.rank, w.count, w.count / stream.tokens, w.word) for w in words]
            self._words.fill(_WORD_COLUMNS, rows, [w.word for w in words])
            if not begun:
                self._words.result = self.statistics("top")
            entitle(
                self._words, "Frequency", f"the first {_LISTED}" if len(rows) == _LISTED else ""
            )
            if not rows:
                self._words.explain(advice("No word begins like that."))

        self._finding.start(lambda _: frequent_words(stream, begun, _LISTED), show)


def _span(row: LengthBin) -> str:
    return "1" if row.longest == 1 else f"{amount(row.shortest)}-{amount(row.longest)}"


_PHRASE_COLUMNS = (
    Column("count", ","),
    Column("score", ".2f"),
    Bars(),
    Column("phrase", leads=True),
)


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
            self._table.fill(
                _PHRASE_COLUMNS, [(p.count, p.score, p.score, p.phrase) for p in phrases]
            )
            if phrases and not begun:
                self._table.result = self.statistics("top_phrases")
            remark = "score: 0 for words that meet by chance, 1 for words that never part"
            entitle(self._table, f"{phrase_count(stream):,} phrases", remark)
            if not phrases:
                self._table.explain(advice("None. `s` sets a lower phrase-threshold."))

        self._finding.start(lambda _: learned_phrases(stream, begun, _LISTED), show)
