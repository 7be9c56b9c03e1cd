"""A few lines of the model's own corpus, below a word's neighbours."""

from collections.abc import Sequence
from functools import partial

from rich.text import Text
from textual.content import Content
from textual.timer import Timer
from textual.widget import Widget

from wvtui.app.background import Task
from wvtui.app.results import Panel, Result
from wvtui.app.text import MUTED, advice, joined, literal, message
from wvtui.app.widgets.readout import entitle
from wvtui.engine.common.display import visible
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.progress import Progress
from wvtui.engine.corpus.concordance import Line, example_lines
from wvtui.engine.corpus.stream import Stream, model_stream
from wvtui.engine.vectors.model import Model
from wvtui.render.corpus_line import centred

_MOST_TOKENS = 1 << 25
"""Nobody has asked for these lines, so a larger corpus is only sampled."""
_MOST_LINES = 8
_PAUSE_SECONDS = 0.15
"""They are looked for once the typing or the cursor has rested for so long."""
_TITLE = "Corpus lines"


class CorpusLines(Widget, Panel):
    """Where there is no text to quote, it shrinks to one line that says so."""

    def __init__(self) -> None:
        super().__init__(classes="panel")
        entitle(self, _TITLE)
        self._finding = Task(self)
        self._waiting: Timer | None = None
        self._asked: tuple[Model, Sequence[str]] | None = None
        self._opened: tuple[Model, Stream] | None = None
        self._found: dict[str, list[Line]] = {}
        self._hint, self._is_sampled = Content(), False

    def ask(self, model: Model, words: Sequence[str]) -> None:
        """The lines before stay in view until these have been found."""
        if self._asked == (model, words):
            return
        self.stop()
        self._asked = (model, words)
        if model.about.corpus.stream is None:
            lack = advice("No corpus lines: this model has no text. `x` looks in one of yours.")
            self._explain(lack, is_lacking=True)
        else:
            work = partial(self._find, model, words)
            start = partial(self._finding.start, work, self._show, self._fail)
            self._waiting = self.set_timer(_PAUSE_SECONDS, start)

    def stop(self) -> None:
        self._asked = None
        self._finding.cancel()
        if self._waiting:
            self._waiting.stop()

    def clear(self, model: Model | None) -> None:
        self.stop()
        self._explain(Content(), is_lacking=not model or model.about.corpus.stream is None)

    def _find(
        self, model: Model, words: Sequence[str], progress: Progress
    ) -> tuple[dict[str, list[Line]], bool] | None:
        """Only a cached corpus serves: reading the files again may take an hour."""
        if not self._opened or self._opened[0] is not model:
            if not (stream := model_stream(model.about)):
                return None
            self._opened = (model, stream)
        stream = self._opened[1]
        found = example_lines(stream, words, _MOST_LINES, progress, most_tokens=_MOST_TOKENS)
        return found, len(stream.ids) > _MOST_TOKENS

    def _show(self, found: tuple[dict[str, list[Line]], bool] | None) -> None:
        if found is None:
            lack = advice("No corpus lines: the text is not in this workspace. `x` looks for it.")
            self._explain(lack, is_lacking=True)
            return
        self._found, self._is_sampled = found
        self.remove_class("-lacking")
        rows = [
            (" ".join(line.before), line.word, " ".join(line.after))
            for lines in self._found.values()
            for line in lines
        ]
        self.result = Result.of_rows("lines", ("before", "word", "after"), rows) if rows else None
        entitle(self, f"{_TITLE} of {' and '.join(self._found)}", advice("`x` more lines"))
        self.refresh()

    def _fail(self, error: WvtuiError) -> None:
        hint = joined([literal("No corpus lines:", MUTED), message(error, MUTED)], " ")
        self._explain(hint, is_lacking=True)

    def _explain(self, hint: Content, *, is_lacking: bool) -> None:
        self._found, self._hint, self.result = {}, hint, None
        self.set_class(is_lacking, "-lacking")
        entitle(self, _TITLE)
        self.refresh()

    def render(self) -> Content | Text:
        if not self._found:
            return self._hint
        each, rows = max(self.size.height // len(self._found), 1), []
        where = "a sample of the corpus. x reads it all" if self._is_sampled else "the corpus"
        for word, lines in self._found.items():
            rows += [centred(line, self.size.width) for line in lines[:each]] or [
                Text(f"'{visible(word)}' does not occur in {where}.", MUTED)
            ]
        return Text("\n", no_wrap=True, overflow="ellipsis").join(rows)
