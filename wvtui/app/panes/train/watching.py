"""The neighbours of a few words, which change with each snapshot."""

from textual.content import Content

from wvtui.app.background import Task
from wvtui.app.text import KEY, MUTED, advice, joined, lines, literal, message, percent
from wvtui.app.widgets.readout import Readout, entitle
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.runs.run import Run
from wvtui.engine.search.exact import nearest
from wvtui.engine.search.lookup import find_row
from wvtui.engine.search.query import parse_query
from wvtui.engine.vectors.model import Model
from wvtui.engine.vectors.store import current_snapshot, open_store

_NEIGHBOURS = 15
_FAMILIAR = (
    *("king", "paris", "three", "walked", "red", "sister", "river", "good", "monday", "music"),
    *("könig", "drei", "ging", "rot", "schwester", "fluss", "gut", "montag"),
)
_NOT_YET = "The neighbours of a few words, from the first snapshot on. `w` chooses the words."


class Watching(Readout):
    def __init__(self) -> None:
        super().__init__(advice(_NOT_YET), title="Watching", id="watching")
        self.words: list[str] = []
        """The user's choice. Without one, some common words of the model are watched."""
        self.shown_words: list[str] = []
        self._looking = Task(self)
        self._looked_at: object = None

    def follow(self, run: Run | None, created: float = 0) -> None:
        if self._looking.is_busy:
            return
        words, before, room = self.words, self._looked_at, self.size.height

        def look(_: object) -> tuple[object, Model | None, dict[str, Content]] | None:
            snapshot = run and current_snapshot(run.folder)
            if (now := (snapshot, created, words, room)) == before:
                return None
            model = open_store(run.folder) if run and snapshot else None
            if model is None:
                return now, None, {}
            return now, model, {word: _near(model, word) for word in words or _usual(model, room)}

        self._looking.start(look, self._take, lambda error: self.show(message(error, MUTED)))

    def _take(self, seen: tuple[object, Model | None, dict[str, Content]] | None) -> None:
        if seen is None:
            return
        self._looked_at, model, found = seen
        self.shown_words = list(found)
        names = [literal(word, KEY) for word in found]
        widest = max((name.cell_length for name in names), default=0)
        rows = (
            joined([name.truncate(widest, pad=True), near], " ")
            for name, near in zip(names, found.values(), strict=True)
        )
        self.set_class(bool(found), "-listing")
        self.show(lines(*rows) if found else advice(_NOT_YET))
        entitle(self, "Watching", f"at {percent(model.progress)}" if model and model.caveat else "")


def _near(model: Model, word: str) -> Content:
    try:
        answer = nearest(model, parse_query(model, word), _NEIGHBOURS)
    except WvtuiError:
        return literal("is not in this model", MUTED)
    return literal(" ".join(neighbour.word for neighbour in answer.neighbours))


def _usual(model: Model, most: int) -> list[str]:
    """Familiar words where the model has them, and else some that are common but not filler."""
    familiar = [word for word in _FAMILIAR if find_row(model, word) is not None]
    common = [model.words[min(100 * n, n * len(model) // (most + 1))] for n in range(1, most + 1)]
    return list(dict.fromkeys(familiar + common))[:most]
