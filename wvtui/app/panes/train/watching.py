"""The neighbours of a few words, which change with each snapshot."""

from dataclasses import dataclass

from textual.content import Content

from wvtui.app.background import Task
from wvtui.app.base import BaseApp
from wvtui.app.text import KEY, MUTED, advice, joined, lines, literal, message, percent
from wvtui.app.widgets.floor import entitle_with_floor
from wvtui.app.widgets.readout import Readout, entitle
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.runs.run import Run
from wvtui.engine.search.exact import nearest
from wvtui.engine.search.floor import AUTO, Floor, MinCount, floor_of
from wvtui.engine.search.lookup import find_row
from wvtui.engine.search.query import parse_query
from wvtui.engine.vectors.model import Model
from wvtui.engine.vectors.store import current_snapshot, open_store

_NEIGHBOURS = 15
_FAMILIAR = (
    ("king", "paris", "three", "walked", "red", "sister", "river", "good", "monday", "music"),
    ("könig", "berlin", "drei", "ging", "rot", "schwester", "fluss", "gut", "montag", "musik"),
)
_NOT_YET = "The neighbours of a few words, from the first snapshot on. `w` chooses the words."


@dataclass(frozen=True)
class _Lists:
    model: Model
    floor: Floor
    by_word: dict[str, Content]


class Watching(Readout):
    app: BaseApp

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
        min_count = AUTO if self.app.models.has_floor else None

        def look(_: object) -> tuple[object, _Lists | None] | None:
            snapshot = run and current_snapshot(run.folder)
            if (now := (snapshot, created, words, room, min_count)) == before:
                return None
            model = open_store(run.folder) if run and snapshot else None
            if model is None:
                return now, None
            found = {word: _near(model, word, min_count) for word in words or _usual(model, room)}
            return now, _Lists(model, floor_of(model, min_count), found)

        self._looking.start(look, self._take, lambda error: self.show(message(error, MUTED)))

    def _take(self, seen: tuple[object, _Lists | None] | None) -> None:
        if seen is None:
            return
        self._looked_at, lists = seen
        found = lists.by_word if lists else {}
        self.shown_words = list(found)
        names = [literal(word, KEY) for word in found]
        widest = max((name.cell_length for name in names), default=0)
        rows = (
            joined([name.truncate(widest, pad=True), near], " ")
            for name, near in zip(names, found.values(), strict=True)
        )
        self.set_class(bool(found), "-listing")
        self.show(lines(*rows) if found else advice(_NOT_YET))
        if lists:
            progress = f"at {percent(lists.model.progress)}" if lists.model.caveat else ""
            entitle_with_floor(self, "Watching", lists.floor, remark=progress)
        else:
            entitle(self, "Watching")


def _near(model: Model, word: str, min_count: MinCount) -> Content:
    try:
        answer = nearest(model, parse_query(model, word), _NEIGHBOURS, min_count=min_count)
    except WvtuiError:
        return literal("is not in this model", MUTED)
    return literal(" ".join(neighbour.word for neighbour in answer.neighbours))


def _usual(model: Model, most: int) -> list[str]:
    """Familiar words where the model has them, and else some that are common but not filler."""
    rows = {word: find_row(model, word) for words in _FAMILIAR for word in words}

    def commonness(words: tuple[str, ...]) -> int:
        return sum(len(model) - row for word in words if (row := rows[word]) is not None)

    # A German text has a few English words too, whose neighbours say little.
    familiar = [word for word in max(_FAMILIAR, key=commonness) if rows[word] is not None]
    common = [model.words[min(100 * n, n * len(model) // (most + 1))] for n in range(1, most + 1)]
    return list(dict.fromkeys(familiar + common))[:most]
