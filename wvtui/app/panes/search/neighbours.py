"""A query's neighbours, by rank or by sense, with their map and the likely context words."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from textual.content import Content

from wvtui.app.background import Task
from wvtui.app.base import BaseApp
from wvtui.app.results import Result
from wvtui.app.text import advice, message
from wvtui.app.widgets.answers import ANSWERS, WORD, Answers
from wvtui.app.widgets.floor import floor_key
from wvtui.app.widgets.readout import entitle
from wvtui.app.widgets.report import screen_table
from wvtui.app.widgets.table import Bars, Column, Table
from wvtui.app.widgets.word_map import WordMap
from wvtui.engine.common.display import amount
from wvtui.engine.common.progress import Progress
from wvtui.engine.search.exact import Answer, Neighbour
from wvtui.engine.search.floor import MinCount, floor_of
from wvtui.engine.search.query import Query
from wvtui.engine.studies import predict
from wvtui.engine.studies.pca import (
    Projection,
    map_neighbourhood,
    map_report,
)
from wvtui.engine.studies.report import Column as ReportColumn
from wvtui.engine.studies.report import Report, Scatter
from wvtui.engine.studies.senses import Sense, SensesOptions, senses_report
from wvtui.engine.vectors.model import Model
from wvtui.render.text_map import Look, sense_looks

_SENSE_COLUMNS = (
    WORD,
    Column("sense", "d"),
    Column("cosine", ".3f"),
    Bars(),
    Column("count", amount, optional=True),
)
_LIST_COLUMNS = (WORD, Column("x", "+.2f"), Column("y", "+.2f"))
_CONTEXT_COLUMNS = (WORD, Column("probability", ".2%"), Bars())
_MAP_HINT = "A map of a word's neighbours, or of a list such as `cat, dog, car, bus`."
_CELLS_A_WORD, _MOST_MAPPED = 28, 50


class Neighbours(Answers):
    """Its lower edge names the keys that the footer has no room for."""

    app: BaseApp
    KEYS = "`x` why  `s` senses  `e` save"

    def __init__(self) -> None:
        super().__init__("Neighbours", id="neighbours")
        self._relating = Task(self)
        self._relations: tuple[tuple[str, str], dict[str, str]] | None = None
        """The last model and word that WordNet was asked about, and the neighbours' labels."""

    def show_related(
        self, model: Model, answer: Answer, result: Result, *, keep_cursor: bool
    ) -> None:
        """The neighbours stand at once, and WordNet's labels follow."""
        first, *others = answer.query.terms
        if others or first.weight < 0:
            self.show(answer, result, keep_cursor=keep_cursor)
            return
        asked = (model.name, first.found.word)

        def take(relations: dict[str, str] | None) -> None:
            had_column = self._relations is not None
            self._relations = None if relations is None else (asked, relations)
            if had_column or relations is not None:
                self.show(answer, result, keep_cursor=True, relations=relations)

        known = self._relations and (self._relations[1] if self._relations[0] == asked else {})
        self.show(answer, result, keep_cursor=keep_cursor, relations=known)
        # The study and the doctor tell of a WordNet that is missing or damaged.
        self._relating.start(partial(_relate, model, answer), take, lambda _: take(None))

    def fill(self, *arguments: Any, **options: Any) -> None:
        """Labels that are still on their way belong to the rows before."""
        self._relating.cancel()
        super().fill(*arguments, **options)

    def show_senses(
        self, model: Model, query: Query, senses: list[Sense], min_count: MinCount
    ) -> None:
        """As many words of each as lets all senses be seen at once."""
        each = max((self.size.height - 1) // max(len(senses), 1), 3)
        found = [(n, one) for n, sense in enumerate(senses, 1) for one in sense.neighbours[:each]]
        rows = [(one.word, n, one.similarity, one.similarity, one.count) for n, one in found]
        options = SensesOptions(query.text, each, min_count)
        command = self.app.models.command("senses", **options.values())
        result = Result.of(senses_report(model, query, senses, options), command, "words")
        self.fill(_SENSE_COLUMNS, rows, [one for _, one in found], result=result)
        strengths = ", ".join(f"{sense.strength:.2f}" for sense in senses)
        title = f"Senses, of strength {strengths}" if len(senses) > 1 else "One sense found"
        keys = f"{floor_key(self, floor_of(model, min_count))}  `x` why  `s` by rank  `e` save"
        entitle(self, title, advice(keys.strip()))

    def show_list(self, projection: Projection, result: Result) -> None:
        points = projection.points
        self.fill(
            _LIST_COLUMNS,
            [(point.word, point.x, point.y) for point in points],
            points,
            result=result,
        )
        entitle(self, "Words", advice("`x` corpus lines  `e` save"))


def _relate(model: Model, answer: Answer, progress: Progress) -> dict[str, str] | None:
    from wvtui.engine.wordnet.finding import find_wordnet  # the first answer needs none of these
    from wvtui.engine.wordnet.keys import is_english
    from wvtui.engine.wordnet.relations import Relations

    if not is_english(model, wordnet := find_wordnet()):
        return None
    relations, labels = Relations(wordnet, model, answer.query.terms[0].found.word), {}
    for neighbour in answer.neighbours:
        progress("", None)  # ends the work once another letter has been typed
        labels[neighbour.word] = str(relations.to(neighbour.word) or "")
    return labels


class NeighbourhoodMap(WordMap):
    app: BaseApp

    def __init__(self) -> None:
        super().__init__(id="map")
        self._asked: tuple[Model, Query, Sequence[Sequence[Neighbour]], MinCount] | None = None
        self._drawn: tuple[Projection, dict[int, Look]] | None = None
        self._projecting, self._word = Task(self), ""

    def clear(self) -> None:
        self._projecting.cancel()
        self._asked = self._drawn = None
        self.explain(advice(_MAP_HINT))

    def show_list(self, projection: Projection, result: Result) -> None:
        self._take(projection, {})
        self.result = result

    def ask(
        self, model: Model, query: Query, groups: Sequence[Sequence[Neighbour]], min_count: MinCount
    ) -> None:
        """Where there are several groups, they are senses, and their numbers are the marks."""
        self._asked = (model, query, groups, min_count)
        self._project()

    def point_at(self, subject: object) -> None:
        self._word = getattr(subject, "word", "")
        if self._drawn:
            self._take(*self._drawn)

    def on_resize(self) -> None:
        self._project()

    def _project(self) -> None:
        if not self._asked or not self.display or not self.size:
            return
        model, query, groups, min_count = self._asked
        floor = floor_of(model, min_count)
        each = max(min(self.size.area // _CELLS_A_WORD, _MOST_MAPPED) // max(len(groups), 1), 3)
        shown = [group[:each] for group in groups]
        words = [one for group in shown for one in group]

        def show(projection: Projection) -> None:
            self._take(projection, sense_looks(list(map(len, shown))))
            report = map_report(model, projection, floor)
            if len(shown) > 1:
                self.result = Result.of(_by_sense(report, shown))
            else:
                command = self.app.models.command(
                    "map", words=query.text, k=max(len(words), 1), min_count=min_count
                )
                self.result = Result.of(report, command)

        self._projecting.start(lambda _: map_neighbourhood(model, query, words, floor), show)

    def _take(self, projection: Projection, looks: dict[int, Look]) -> None:
        self._drawn, pointed = (projection, looks), {}
        for number, point in enumerate(projection.points):
            if point.word == self._word:
                look = looks.get(number, Look())
                pointed[number] = Look(look.mark, f"{look.style} reverse")
        self.show(projection.points, projection.caption, looks=looks | pointed)


def _by_sense(report: Report, senses: Sequence[Sequence[Neighbour]]) -> Report:
    """The map's report, with each word's sense. Its first row is the query, which has none."""
    [figure] = report.figures
    numbers = [None, *(number for number, sense in enumerate(senses, 1) for _ in sense)]
    rows = [{**row, "sense": n} for row, n in zip(figure.table.rows, numbers, strict=True)]
    table = replace(figure.table, columns=[*figure.table.columns, ReportColumn("sense")], rows=rows)
    assert isinstance(figure, Scatter)
    return replace(report, parts=[table], figures=[replace(figure, table=table, group="sense")])


class LikelyContext(Table):
    app: BaseApp

    def __init__(self) -> None:
        super().__init__("Likely context words", id="context")
        self._asked: tuple[Model, Query] | None = None
        self._predicting = Task(self)

    def ask(self, asked: tuple[Model, Query] | None) -> None:
        self._asked = asked
        self.on_show()

    def on_show(self) -> None:
        """It costs a pass over all words, which a hidden table can save."""
        self._predicting.cancel()
        if not self._asked or len(self._asked[1].terms) > 1:
            self.explain(advice("For a single word: the words that the model expects around it."))
        elif self.display:
            model, word = self._asked[0], self._asked[1].terms[0].found.word
            options = predict.PredictOptions(word, ANSWERS, others=True)
            command = self.app.models.command("predict", **options.values())
            self._predicting.start(
                partial(predict.run, model, options),
                partial(self._show, word, command),
                lambda error: self.explain(message(error)),
            )

    def explain(self, hint: Content) -> None:
        super().explain(hint)
        entitle(self, "Likely context words", advice("`p` map"))

    def _show(self, word: str, command: str, report: Report) -> None:
        found = screen_table(report, "words").rows
        top = max((row["probability"] for row in found), default=0) or 1
        rows = [(row["word"], row["probability"], row["probability"] / top) for row in found]
        result = Result.of(report, command, "words")
        self.fill(_CONTEXT_COLUMNS, rows, found, result=result)
        entitle(self, f"Likely context words of {word}", advice("`p` map"))
