"""A table of the words nearest to a query, or of what an unknown word may have meant."""

from collections.abc import Mapping
from dataclasses import dataclass

from textual.content import Content
from textual.widget import Widget

from wvtui.app.results import Result
from wvtui.app.text import advice, literal, message, warnings
from wvtui.app.widgets.floor import entitle_with_floor
from wvtui.app.widgets.readout import entitle
from wvtui.app.widgets.table import Bars, Column, Table
from wvtui.engine.common.display import amount
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.search.exact import Answer
from wvtui.engine.search.lookup import UnknownWord
from wvtui.engine.vectors.model import Model

ANSWERS = 50
_COMPLETIONS = 20
WORD = Column("word", widest=32)
_GUESS_COLUMNS = (WORD, Column("count", ","))
_IN_QUERY = "in query"


def _columns(*, has_scores: bool, has_relations: bool) -> list[Column]:
    return [
        WORD,
        Column("score", ".3f"),
        Column("cosine", ".3f", optional=has_scores),
        Bars(),
        # Its width is fixed, so that nothing moves when the labels arrive.
        Column("relation".ljust(len("inflection")), "10") if has_relations else Column("", "8"),
        Column("count", amount, optional=True),
        Column("rank", ",", optional=True),
    ]


@dataclass(frozen=True)
class Guess:
    """A word of the model to put in the place of an unknown one."""

    unknown: str
    word: str

    def mend(self, text: str) -> str:
        before, found, after = f" {text} ".rpartition(f" {self.unknown} ")
        return f"{before} {self.word} {after}".strip() if found else text


class Answers(Table):
    """A row's subject is a Neighbour or a Guess."""

    KEYS = ""
    """Those that the lower edge names beside answers."""

    def __init__(self, title: str, *, id: str | None = None) -> None:
        super().__init__(title, id=id)
        self._title = title

    def show(
        self,
        answer: Answer,
        result: Result,
        *,
        keep_cursor: bool = False,
        relations: Mapping[str, str] | None = None,
    ) -> None:
        """With `relations`, there is a column for them, even if they are empty."""
        found, own = answer.left_out + answer.neighbours, len(answer.left_out)
        remarks = [_IN_QUERY] * own + [
            None if relations is None else relations.get(n.word, "") for n in answer.neighbours
        ]
        rows = [
            (n.word, n.score, n.similarity, n.similarity, remark, n.count, n.row + 1)
            for n, remark in zip(found, remarks, strict=True)
        ]
        has_scores = any(n.score is not None for n in found)
        self.fill(
            _columns(has_scores=has_scores, has_relations=relations is not None),
            rows,
            found,
            dimmed=range(own),
            cursor=None if keep_cursor else own,
            result=result,
        )
        if not rows:
            self.explain(literal("The model has no other words."))
        entitle_with_floor(self, self._title, answer.floor, remark=self.KEYS)

    def show_error(self, model: Model, error: WvtuiError) -> Content:
        """Returns what remains to be said, where guesses take the place of the message."""
        self.explain(message(error))
        if not isinstance(error, UnknownWord):
            return Content()
        begun = model.words.rows_starting(error.word, _COMPLETIONS)
        near = (model.words.row(word) for word in error.suggestions)
        rows = list(dict.fromkeys(row for row in (*begun[:5], *near, *begun) if row is not None))
        counts = [None if model.counts is None else int(model.counts[row]) for row in rows]
        guesses = [Guess(error.word, model.words[row]) for row in rows]
        self.fill(
            _GUESS_COLUMNS, [(g.word, n) for n, g in zip(counts, guesses, strict=True)], guesses
        )
        if rows:
            entitle(
                self, f"'{error.word}' is unknown. Did you mean", advice("`enter` chooses a word")
            )
        return warnings([model.subword_hint, model.caveat] if rows else [])

    def explain(self, hint: Content) -> None:
        super().explain(hint)
        entitle(self, self._title)


def hides_focus(pane: Widget) -> bool:
    """Whether the focus is on a part that has just been hidden, where keys would get lost."""
    focused = pane.screen.focused
    path = focused.ancestors_with_self if focused else []
    return pane in path and not all(node.display for node in path)
