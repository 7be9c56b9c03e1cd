"""A list of actions, in which typed words find one by its title, its help or a synonym."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from wvtui.app.dialogs.dialog import Picker
from wvtui.app.widgets.table import Column, Table

_FILLERS = {"a", "an", "the", "my", "to", "of", "for", "as", "on", "in", "how", "do", "i"}
_ENDING = re.compile(r"(?<=\w{4})(ing|ed|es|e|s)$")
_SPELLINGS = {"neighbor": "neighbour", "color": "colour", "iz": "is"}
_COLUMNS = (Column("action", widest=34), Column("key", widest=6), Column("what it does"))


@dataclass(frozen=True)
class Action:
    title: str
    help: str
    synonyms: str
    """Further words that people try for it."""
    run: Callable[[], object]
    key: str = ""


def _words(text: str) -> list[str]:
    text = text.casefold()
    for american, british in _SPELLINGS.items():
        text = text.replace(american, british)
    return re.findall(r"\w+", text)


def found(actions: Sequence[Action], query: str) -> list[Action]:
    """Those that match the most words of the query. A title counts for more than a help."""
    words = _words(query)
    stems = [_ENDING.sub("", word) for word in [w for w in words if w not in _FILLERS] or words]

    def score(action: Action) -> tuple[int, int]:
        places = [(3, _words(action.title)), (2, _words(action.synonyms)), (1, _words(action.help))]
        weights = [
            next((weight for weight, own in places if any(w.startswith(stem) for w in own)), 0)
            for stem in stems
        ]
        return sum(map(bool, weights)), sum(weights) + (words == places[0][1])

    scored = sorted(((score(one), one) for one in actions), key=lambda pair: pair[0], reverse=True)
    most = max(scored[0][0][0], 1) if stems else 0
    return [action for (matched, _), action in scored if matched == most]


class Palette(Picker[Action]):
    def __init__(
        self, heading: str, actions: Sequence[Action], hint: str = "type to filter"
    ) -> None:
        super().__init__(
            heading, "`↑↓` move   `enter` do it   `esc` back", Table(header=False), hint
        )
        self._actions = actions

    def list_matches(self) -> None:
        actions = found(self._actions, self.box.text)
        self.table.fill(_COLUMNS, [(a.title, a.key or None, a.help) for a in actions], actions)
