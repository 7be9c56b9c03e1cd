"""For learners: what training would make of a typed sentence."""

from itertools import zip_longest

from textual.app import ComposeResult
from textual.containers import Horizontal

from wvtui.app.background import Task
from wvtui.app.dialogs.dialog import ask
from wvtui.app.dialogs.forms import OptionsDialog
from wvtui.app.open_corpus import Corpus
from wvtui.app.panes.corpus.words import View
from wvtui.app.results import Result
from wvtui.app.text import advice, joined, message
from wvtui.app.widgets.readout import Readout, entitle
from wvtui.app.widgets.table import Column, Table
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.training.preview import Preview, Previewer, TokenStatus
from wvtui.engine.training.settings import Settings

_SETTINGS = ("window", "min_count", "negative", "sample")
_FATES = {
    TokenStatus.KEPT: "kept",
    TokenStatus.SUBSAMPLED: "dropped",
    TokenStatus.RARE: "rare",
    TokenStatus.UNKNOWN: "unknown",
}
_TOKEN_COLUMNS = (
    Column("count", ",", optional=True),
    Column("stays", ".0%"),
    Column("fate", str),
    Column("token", leads=True),
)
_PAIR_COLUMNS = (Column("centre"), Column("context"), Column("negatives"))


class PreviewView(View):
    def __init__(self, corpus: Corpus) -> None:
        super().__init__(corpus, "/ types a sentence")
        self._tokens, self._pairs = Table("Tokens", id="tokens"), Table("Pairs", id="pairs")
        self._summary = Readout(classes="notes")
        self._preparing, self._drawing = Task(self), Task(self)
        self._settings, self._draw = Settings.from_values(corpus.options.values()), 0
        self._previewer: Previewer | None = None

    def compose(self) -> ComposeResult:
        yield self.box
        yield Horizontal(self._tokens, self._pairs)
        yield self._summary

    def on_mount(self) -> None:
        self._prepare(self._settings)

    def change_settings(self) -> None:
        ask(self.app, OptionsDialog("What training sees", self._settings, _SETTINGS), self._prepare)

    def draw_again(self) -> None:
        self._draw += 1
        self.answer()

    def answer(self) -> None:
        if previewer := self._previewer:
            text, draw = self.box.text, self._draw
            self._drawing.start(lambda _: previewer.preview(text, draw), self._show, self._fail)

    def _prepare(self, settings: Settings) -> None:
        def ready(previewer: Previewer) -> None:
            self._previewer, chosen = previewer, previewer.settings.values()
            named = (f"{name.replace('_', '-')} {chosen[name]:g}" for name in _SETTINGS)
            self._summary.show(joined([*named, advice("`s` changes them")]))
            self.answer()

        self._settings, self._previewer = settings, None
        self._preparing.start(lambda _: Previewer(self.corpus.stream, settings), ready, self._fail)

    def _fail(self, error: WvtuiError) -> None:
        self._tokens.explain(advice(""))
        self._pairs.explain(message(error))

    def _show(self, preview: Preview) -> None:
        tokens = preview.tokens
        rows = [(t.count, t.keep_probability, _FATES[t.status], t.word) for t in tokens]
        dropped = [
            number for number, token in enumerate(tokens) if token.status != TokenStatus.KEPT
        ]
        self._tokens.fill(_TOKEN_COLUMNS, rows, dimmed=dropped)
        # One pair or negative a row: a whole window would not fit into 80 columns.
        pairs = [
            (window.centre if not number else "", context, negative)
            for window in preview.windows
            for number, (context, negative) in enumerate(
                zip_longest(window.contexts, window.negatives, fillvalue="")
            )
        ]
        self._pairs.fill(_PAIR_COLUMNS, pairs)
        whole = [(one.centre, one.contexts, one.negatives) for one in preview.windows]
        self._pairs.result = Result.of_rows("pairs", ["centre", "contexts", "negatives"], whole)
        entitle(self._pairs, f"{preview.pairs} pairs" if tokens else "Pairs")
        if not tokens:
            self._tokens.explain(advice("Its tokens, and how often subsampling lets each stay."))
            self._pairs.explain(advice("Each centre's context words, and the negatives drawn."))
        elif not pairs:
            self._pairs.explain(advice("Fewer than two tokens stayed this time. `r` draws again."))
