"""What Search shows of one model: the neighbours, a panel beside them, and corpus lines."""

import time
from collections.abc import Callable
from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.events import DescendantBlur, DescendantFocus

from wvtui.app.background import Task
from wvtui.app.base import BaseApp
from wvtui.app.panes.search.lines import CorpusLines
from wvtui.app.panes.search.neighbours import LikelyContext, NeighbourhoodMap, Neighbours
from wvtui.app.panes.search.vectors import Dimensions, Named, Strips
from wvtui.app.panes.search.why import Why
from wvtui.app.results import Result
from wvtui.app.text import MUTED, WARNING, advice, joined, literal, message, warnings
from wvtui.app.widgets.answers import ANSWERS
from wvtui.app.widgets.readout import Readout
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.search import exact
from wvtui.engine.search.exact import Answer, Neighbour
from wvtui.engine.search.floor import MinCount, floor_of
from wvtui.engine.search.query import Query, parse_query, sum_words
from wvtui.engine.studies.nearest import answer_report
from wvtui.engine.studies.pca import Projection, listed_words, map_report, map_words
from wvtui.engine.studies.predict import can_predict
from wvtui.engine.studies.senses import FAINT, Sense, find_senses
from wvtui.engine.vectors.model import Model

_FAINT_NOTE = f"A sense weaker than {FAINT} may be a rare use of the word, or chance."
_DIMENSIONS_HINT = "The vector by dimension, beside that of a neighbour or of the word after `vs`."


class Words(Vertical):
    app: BaseApp

    def __init__(self, badge: Readout, answered: Callable[[str], None]) -> None:
        super().__init__()
        self.neighbours, self.context, self._map = Neighbours(), LikelyContext(), NeighbourhoodMap()
        self._badge, self._answered, self._notes = badge, answered, Readout(classes="notes")
        self._dimensions, self._strips, self._lines = Dimensions(), Strips(), CorpusLines()
        self._guessing, self._scanning, self._pairing = Task(self), Task(self), Task(self)
        self.why = Why()
        self._beside: str | None = "map"
        """The view beside the neighbours: map, dimensions or predict."""
        self._wants_senses = self._is_list = False
        self._model: Model | None = None
        self._asked: tuple[Model, Query] | None = None
        self._text = self._partner = ""

    def compose(self) -> ComposeResult:
        beside = Horizontal(self.neighbours, self._dimensions, self.context, self._map)
        self._body = Vertical(self._notes, beside, self._strips, self._lines)
        self._arrange()
        yield self._body
        yield self.why

    def take_focus(self) -> None:
        if not self.why.display:
            self.screen.set_focus(self.neighbours)

    def toggle(self, view: str) -> None:
        if view == "why":
            if not self.leave_why():
                self._open_why()
            return
        was_hidden = self.leave_why()
        if view == "senses":
            self._wants_senses = not self._wants_senses
            if self._model:
                self._find(self._model, self._text)
        elif self._is_list:
            self.app.notify("A list has only its map. Press enter on one of its words first.")
        else:
            instead = None if view == "map" else "map"
            self._beside = instead if self._beside == view and not was_hidden else view
            self._arrange()
            self._follow_cursor()

    def leave_why(self) -> bool:
        """Whether it was in view."""
        if was_open := self.why.display:
            self._body.display = True
            if self.why.has_focus_within:
                self.screen.set_focus(self.neighbours)
            self.why.close()
            self._lines.stop()  # the corpus may have been read meanwhile
            self._quote()
        return was_open

    def on_why_left(self) -> None:
        self.leave_why()

    def explain(self, hint: Content) -> None:
        self._model, self._is_list = None, False
        self._clear()
        self._arrange()
        self.neighbours.explain(hint)

    def search(self, model: Model, text: str, partner: str) -> None:
        """Without a partner, the neighbour under the cursor is compared."""
        if partner != self._partner:
            self._partner, self._beside = partner, "dimensions" if partner else "map"
            if (model, text) == (self._model, self._text):
                self._arrange()
                self._follow_cursor()
                return
        if model is not self._model:
            self._lines.clear(model)
        self._model, self._text = model, text
        self._find(model, text)

    def _open_why(self) -> None:
        if self._model and (words := self._chosen_words()):
            self._body.display = False
            self.why.open(self._model, words)
        else:
            self.app.notify("Search for a word first.")

    def _arrange(self) -> None:
        beside = "map" if self._is_list else self._beside
        if not self._model:
            beside = None
        elif beside == "predict" and not can_predict(self._model):
            beside = "map"
        self._map.display, self.context.display = beside == "map", beside == "predict"
        self._dimensions.display = self._strips.display = beside == "dimensions"
        self._lines.display = bool(self._model) and beside != "dimensions"

    def _chosen_words(self) -> list[str]:
        """The word that was asked for, and its partner or the word under the cursor."""
        terms = self._asked[1].terms if self._asked else ()
        asked = terms[0].found.word if len(terms) == 1 else None
        subject = self.neighbours.subject if self._asked or self._is_list else None
        other = self._partner or getattr(subject, "word", None)
        return [word for word in dict.fromkeys([asked, other]) if word]

    def _find(self, model: Model, text: str) -> None:
        index = self.app.models.index
        min_count = self.app.models.min_count(model)

        def timed(find: Callable[[Query], Answer]) -> tuple[Answer, float]:
            began = time.perf_counter()
            return find(parse_query(model, text)), time.perf_counter() - began

        def show(found: tuple[Answer, float]) -> None:
            self._show(model, *found, min_count)
            if not found[0].exact:
                scan()

        def failed(error: WvtuiError) -> None:
            self._is_list = False
            self._clear()
            self._notes.show(self.neighbours.show_error(model, error))

        def scan() -> None:
            self._scanning.start(
                lambda _: timed(
                    lambda query: exact.nearest(model, query, ANSWERS, min_count=min_count)
                ),
                show,
                failed,
                label="Searching",
            )

        def group(_: object) -> tuple[Query, list[Sense]]:
            return (query := parse_query(model, text)), find_senses(model, query, min_count)

        self._scanning.cancel()
        self._guessing.cancel()
        self._lines.stop()
        self._is_list = bool(listed := listed_words(model, text))
        self._arrange()
        if listed:
            show_list = partial(self._show_list, model, text)
            self._scanning.start(lambda _: map_words(model, listed), show_list, failed)
        elif self._wants_senses:
            self._scanning.start(
                group, lambda found: self._show_senses(model, *found, min_count), failed
            )
        elif index:
            self._guessing.start(
                lambda _: timed(lambda query: index.nearest(query, ANSWERS, min_count=min_count)),
                show,
                failed,
            )
        else:
            scan()

    def on_data_table_row_highlighted(self, event: Neighbours.RowHighlighted) -> None:
        if event.data_table is self.neighbours:
            self._follow_cursor()

    def _follow_cursor(self) -> None:
        self._map.point_at(self.neighbours.subject)
        self._pair()
        self._quote()

    @on(DescendantFocus)
    @on(DescendantBlur)
    def _quote(self) -> None:
        """The word under the cursor gets lines too, once the user has moved to the neighbours."""
        if self._model and self._lines.display and (words := self._chosen_words()):
            self._lines.ask(self._model, words if self.has_focus_within else words[:1])

    def _clear(self) -> None:
        for task in (self._guessing, self._scanning, self._pairing):
            task.cancel()
        self._asked, self._strips.vectors = None, ()
        self._badge.show("")
        self._notes.show("")
        self._dimensions.explain(advice(_DIMENSIONS_HINT))
        self.context.ask(None)
        self._map.clear()
        self._lines.clear(self._model)

    def _show_list(self, model: Model, text: str, projection: Projection) -> None:
        self._clear()
        report = map_report(model, projection)
        result = Result.of(report, self.app.models.command("map", words=text))
        self.neighbours.show_list(projection, result)
        self._notes.show(warnings(projection.notes))
        self._map.show_list(projection, result)
        self._follow_cursor()
        self._answered(text)

    def _show_senses(
        self, model: Model, query: Query, senses: list[Sense], min_count: MinCount
    ) -> None:
        self._asked, floor = (model, query), floor_of(model, min_count)
        self.neighbours.show_senses(model, query, senses, min_count)
        faint = _FAINT_NOTE if any(sense.strength < FAINT for sense in senses) else ""
        self._notes.show(warnings([*query.notes, *floor.notes(model, query), model.caveat, faint]))
        # Senses never take the rarest words, so "all words" would not be true.
        self._badge.show(literal(floor.label, MUTED) if floor.is_cutting else "")
        self._map.ask(model, query, [sense.neighbours for sense in senses], min_count)
        self._follow_cursor()
        self.context.ask(self._asked)
        self._answered(self._text)

    def _show(self, model: Model, answer: Answer, seconds: float, min_count: MinCount) -> None:
        query = answer.query
        is_same = self._asked is not None and self._asked[1].text == query.text
        self._asked = (model, query)
        command = self.app.models.command(
            "nearest", query=query.text, k=ANSWERS, min_count=min_count
        )
        result = Result.of(answer_report(model, answer), command)
        self.neighbours.show_related(model, answer, result, keep_cursor=is_same)
        self._notes.show(warnings(answer.notes))
        row = query.terms[0].found.row if len(query.terms) == 1 else None
        rank = "rank" if model.counts is None else "frequency rank"
        is_wide = self.screen.has_class("-wide")
        badge = [
            literal("exact", "$text-success") if answer.exact else literal("approximate", WARNING),
            literal(f"{max(seconds * 1000, 1):,.0f} ms", MUTED),
            literal(f"{rank} {row + 1:,}", MUTED) if is_wide and row is not None else None,
        ]
        self._badge.show(joined(badge))
        self._map.ask(model, query, [answer.neighbours], min_count)
        self._follow_cursor()
        if answer.exact:
            self.context.ask(self._asked)
        self._answered(self._text)

    def _pair(self) -> None:
        if not self._asked or not self._dimensions.display:
            return
        (model, query), partner, neighbour = self._asked, self._partner, self.neighbours.subject

        def find(_: object) -> Query | None:
            if partner or not isinstance(neighbour, Neighbour):
                return parse_query(model, partner) if partner else None
            return sum_words(model, neighbour.word, [(1, neighbour.word)], raw=False)

        def show(other: Query | None) -> None:
            self._strips.vectors = vectors = tuple(_named(one) for one in (query, other) if one)
            self._dimensions.show(
                vectors, exact.similarity(query, other).similarity if other else None
            )

        def failed(error: WvtuiError) -> None:
            self._strips.vectors = (_named(query),)
            self._dimensions.explain(message(error))

        self._pairing.start(find, show, failed)


def _named(query: Query) -> Named:
    """A word's vector as it is stored, or a sum's."""
    first, *others = query.terms
    if others or first.weight != 1:
        return Named(query.text, query.vector)
    return Named(first.found.word, first.found.vector)
