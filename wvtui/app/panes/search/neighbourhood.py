"""A word's neighbours as a table and as a map: by rank, by sense, or from a typed list."""

from collections.abc import Sequence

from textual.content import Content

from wvtui.app.background import Task
from wvtui.app.text import advice
from wvtui.app.widgets.answers import Answers
from wvtui.app.widgets.columns import Bars, Column
from wvtui.app.widgets.readout import entitle
from wvtui.app.widgets.word_map import WordMap
from wvtui.engine.common.display import amount
from wvtui.engine.search.exact import Answer, Neighbour
from wvtui.engine.search.query import Query
from wvtui.engine.studies.pca import Projection, map_neighbourhood
from wvtui.engine.studies.senses import Sense
from wvtui.engine.vectors.model import Model
from wvtui.render.text_map import Look, sense_looks

_SENSE_COLUMNS = (
    Column("sense", "d"),
    Column("cosine", ".3f"),
    Bars(),
    Column("count", amount, optional=True),
    Column("word"),
)
_LIST_COLUMNS = (Column("x", "+.2f"), Column("y", "+.2f"), Column("word"))
_MAP_HINT = "A map of a word's neighbours, or of a list such as `cat, dog, car, bus`."
_CELLS_A_WORD, _MOST_MAPPED = 28, 50


class Neighbours(Answers):
    """Its lower edge names the keys that the footer has no room for."""

    def __init__(self) -> None:
        super().__init__("Neighbours", id="neighbours")

    def show(self, answer: Answer, *, keep_cursor: bool = False) -> None:
        super().show(answer, keep_cursor=keep_cursor)
        self.border_subtitle = advice("`x` why  `s` senses  `p` map")

    def show_senses(self, senses: Sequence[Sense]) -> None:
        """As many words of each as lets all senses be seen at once."""
        each = max((self.size.height - 1) // max(len(senses), 1), 3)
        found = [(n, one) for n, sense in enumerate(senses, 1) for one in sense.neighbours[:each]]
        rows = [(n, one.similarity, one.similarity, one.count, one.word) for n, one in found]
        self.fill(_SENSE_COLUMNS, rows, [one for _, one in found])
        strengths = " ".join(f"{sense.strength:.2f}" for sense in senses)
        entitle(self, f"Senses, of strength {strengths}" if len(senses) > 1 else "One sense found")
        self.border_subtitle = advice("`x` why  `s` by rank  `p` map")

    def show_list(self, projection: Projection) -> None:
        points = projection.points
        self.fill(_LIST_COLUMNS, [(point.x, point.y, point.word) for point in points], points)
        entitle(self, "Words")
        self.border_subtitle = advice("`x` corpus lines")

    def explain(self, hint: Content) -> None:
        super().explain(hint)
        self.border_subtitle = ""


class NeighbourhoodMap(WordMap):
    def __init__(self) -> None:
        super().__init__(id="map")
        self._asked: tuple[Model, Query, Sequence[Sequence[Neighbour]]] | None = None
        self._drawn: tuple[Projection, dict[int, Look]] | None = None
        self._projecting, self._word = Task(self), ""

    def clear(self) -> None:
        self._projecting.cancel()
        self._asked = self._drawn = None
        self.explain(advice(_MAP_HINT))

    def show_list(self, projection: Projection) -> None:
        self._take(projection, {})

    def ask(self, model: Model, query: Query, groups: Sequence[Sequence[Neighbour]]) -> None:
        """Where there are several groups, they are senses, and their numbers are the marks."""
        self._asked = (model, query, groups)
        self._project()

    def point_at(self, subject: object) -> None:
        self._word = getattr(subject, "word", "")
        if self._drawn:
            self._take(*self._drawn)

    def on_resize(self) -> None:
        self.styles.width = "2fr" if self.screen.has_class("-wide") else "1fr"
        self._project()

    def _project(self) -> None:
        if not self._asked or not self.display:
            return
        model, query, groups = self._asked
        each = max(min(self.size.area // _CELLS_A_WORD, _MOST_MAPPED) // max(len(groups), 1), 3)
        shown = [group[:each] for group in groups]
        self._projecting.start(
            lambda _: map_neighbourhood(model, query, [one for group in shown for one in group]),
            lambda projection: self._take(projection, sense_looks(list(map(len, shown)))),
        )

    def _take(self, projection: Projection, looks: dict[int, Look]) -> None:
        self._drawn, pointed = (projection, looks), {}
        for number, point in enumerate(projection.points):
            if point.word == self._word:
                look = looks.get(number, Look())
                pointed[number] = Look(look.mark, f"{look.style} reverse")
        self.show(projection, looks=looks | pointed)
