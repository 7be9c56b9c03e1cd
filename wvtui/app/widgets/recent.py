"""The queries that were answered last, kept from one start to the next."""

from collections.abc import Callable, Sequence

from textual.message import Message
from textual.timer import Timer

from wvtui.app.preferences import recall, remember
from wvtui.app.text import advice
from wvtui.app.widgets.boxes import Box
from wvtui.app.widgets.readout import entitle
from wvtui.app.widgets.table import Column, Table
from wvtui.engine.common.limits import MAX_QUERY_CHARACTERS

Entry = tuple[str, ...]
"""The texts of a query's boxes."""

MOST_ENTRIES = 20
_READING_SECONDS = 2.0
"""An answer that stays for so long was wanted, and is no step on the way to another word."""


class Recent(Table):
    """It lists the queries while `is_offered`, and walks through them as a shell does."""

    class Chosen(Message):
        def __init__(self, entry: Entry) -> None:
            super().__init__()
            self.entry = entry

    def __init__(
        self,
        title: str,
        preference: str,
        keys: str,
        *,
        sizes: Sequence[int] = (1,),
        spell: Callable[[Entry], str] = " ".join,
    ) -> None:
        """`sizes` are the numbers of texts that an entry may have."""
        super().__init__(header=False)
        entitle(self, title, advice(keys))
        self.display = False
        self._preference, self._sizes, self._spell = preference, sizes, spell
        self._answered: Entry | None = None
        self._reading: Timer | None = None
        self._unfinished: Entry | None = None
        """The entry that was kept during a pause, and that the typing may still go on from."""
        self._walk: list[Entry] = []
        self._place = 0

    def offer(self, is_offered: bool) -> None:
        if is_offered:
            self._drop_answer()
            self._unfinished = None
        entries = self._stored() if is_offered else []
        self.display = bool(entries)
        if entries:
            self.fill([Column("")], [(self._spell(entry),) for entry in entries], entries)

    def answered(self, *texts: str) -> None:
        """While a box has the focus, the user may be halfway through a word."""
        self._drop_answer()
        self._answered = tuple(text.strip() for text in texts)
        if isinstance(self.screen.focused, Box):
            self._reading = self.set_timer(_READING_SECONDS, self._keep_unfinished)
        else:
            self.keep()

    def edited(self) -> None:
        """The last answer is no longer that of the query in the boxes."""
        self._drop_answer()

    def keep(self) -> None:
        """The user has finished typing."""
        if entry := self._answered:
            self._store(entry)
        self._drop_answer()
        self._unfinished = None

    def step(self, typed: Entry, steps: int) -> Entry | None:
        """An earlier query for 1, and a later one for -1, down to what had been typed."""
        if not self._walk or self._walk[self._place] != typed:
            self._walk, self._place = [typed, *(e for e in self._stored() if e != typed)], 0
        if not 0 <= self._place + steps < len(self._walk):
            return None
        self._place += steps
        self._unfinished = None
        return self._walk[self._place]

    def on_data_table_row_selected(self, event: Table.RowSelected) -> None:
        event.stop()
        self.post_message(self.Chosen(self.subject))

    def on_unmount(self) -> None:
        self.keep()

    def _keep_unfinished(self) -> None:
        entry, before = self._answered, self._unfinished
        if entry and not (before and _begins(before, entry)):  # else it is being deleted
            self._store(entry)

    def _store(self, entry: Entry) -> None:
        before, stored = self._unfinished, self._stored()
        replaced = before if before and _begins(entry, before) else None
        if entry != before:  # an entry that was there before this typing is never replaced
            self._unfinished = None if entry in stored else entry
        entries = [entry, *(other for other in stored if other not in (entry, replaced))]
        remember(**{self._preference: [list(one) for one in entries[:MOST_ENTRIES]]})

    def _drop_answer(self) -> None:
        self._answered = None
        if self._reading:
            self._reading.stop()

    def _stored(self) -> list[Entry]:
        """Read anew each time, since another workbench may be open on the same workspace."""
        stored = recall().get(self._preference)
        entries = (
            tuple(entry)
            for entry in (stored if isinstance(stored, list) else [])
            if isinstance(entry, list) and len(entry) in self._sizes and all(map(_is_query, entry))
        )
        return list(dict.fromkeys(entries))[:MOST_ENTRIES]


def _is_query(text: object) -> bool:
    return isinstance(text, str) and bool(text.strip()) and len(text) <= MAX_QUERY_CHARACTERS


def _begins(entry: Entry, beginning: Entry) -> bool:
    return len(entry) == len(beginning) and all(map(str.startswith, entry, beginning))
