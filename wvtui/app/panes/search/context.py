"""The words that a trained model expects around the query."""

from wvtui.app.background import Task
from wvtui.app.text import ERROR, advice, literal
from wvtui.app.widgets.answers import ANSWERS
from wvtui.app.widgets.columns import Bars, Column
from wvtui.app.widgets.table import Table
from wvtui.engine.search.query import Query
from wvtui.engine.studies.predict import Prediction, predict
from wvtui.engine.vectors.model import Model

_COLUMNS = (Column("chance", ".2%"), Bars(colour="green"), Column("word"))


class LikelyContext(Table):
    def __init__(self) -> None:
        super().__init__("Likely context", id="context")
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
            self._predicting.start(
                lambda _: predict(model, word, ANSWERS),
                self._show,
                lambda error: self.explain(literal(str(error), ERROR)),
            )

    def _show(self, prediction: Prediction) -> None:
        words = prediction.words
        rows = [(w.probability, w.probability / words[0].probability, w.word) for w in words]
        self.fill(_COLUMNS, rows, words)
