"""The words whose use differs most between models, and one word's path through them."""

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Input, Label

from wvtui.app.background import Task
from wvtui.app.text import ERROR, KEY, WARNING, advice, joined, lines, literal
from wvtui.app.widgets.boxes import WordBox
from wvtui.app.widgets.readout import Readout, entitle
from wvtui.app.widgets.table import Bars, Column, Table
from wvtui.engine.common.display import amount
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.studies.semantic_shift import (
    STANDS_OUT,
    Comparison,
    Order,
    Shift,
    Shifts,
    Stop,
    WordPath,
    most_shifted,
    word_path,
)
from wvtui.engine.vectors.model import Model

SHIFT_COLUMNS = (
    Column("distance", ".3f"),
    Column("usual", ".3f"),
    Column("excess", lambda excess: f"{excess:+.1f}{'*' if excess >= STANDS_OUT else ' '}"),
)


def shift_cells(shift: Shift | None) -> tuple[float | None, ...]:
    return (shift.distance, shift.usual, shift.excess) if shift else (None, None, None)


def neighbour_line(stop: Stop) -> str:
    return stop.error or " ".join(neighbour.word for neighbour in stop.neighbours)


_LISTED, _NEIGHBOURS = 200, 20


class ShiftsView(Vertical):
    """A row's subject is its word."""

    def __init__(self) -> None:
        super().__init__()
        self.table, self._glimpse = Table("Shifts"), Readout(title="Neighbours")
        self.order = Order.DISTANCE
        self.among: int | None = None
        self._listing, self._glimpsing = Task(self), Task(self)
        self._comparison: Comparison | None = None

    def compose(self) -> ComposeResult:
        yield from (self.table, self._glimpse)

    def explain(self, hint: Content) -> None:
        self._listing.cancel()
        self._glimpsing.cancel()
        self.table.explain(hint)
        entitle(self.table, "Shifts")
        self._glimpse.show("")

    def show(self, comparison: Comparison) -> None:
        self._comparison, order, among = comparison, self.order, self.among
        self.explain(advice("Measuring…"))
        self._listing.start(
            lambda progress: most_shifted(
                comparison, _LISTED, order=order, among=among, progress=progress
            ),
            self._list,
            self._fail,
            label="Comparing",
        )

    def on_data_table_row_highlighted(self) -> None:
        self._look_at_word()

    def _fail(self, error: WvtuiError) -> None:
        self.explain(literal(str(error), ERROR))

    def _list(self, shifts: Shifts) -> None:
        has_counts = None not in shifts.words[0].counts
        unit = "count" if has_counts else "rank"
        frequencies = [Column(f"{end} {unit}", ",", optional=True) for end in ("first", "last")]
        rows = [
            (
                one.shift.distance,
                *shift_cells(one.shift),
                *(one.counts if has_counts else one.ranks),
                one.word,
            )
            for one in shifts.words
        ]
        columns = [Bars(), *SHIFT_COLUMNS, *frequencies, Column("word")]
        self.table.fill(columns, rows, [one.word for one in shifts.words])
        title = f"Shifts by {self.order}, among {shifts.candidates:,} frequent words"
        remark = f"median {shifts.median:.3f} · {shifts.standing_out:,} stand out (*)"
        entitle(self.table, title, remark)
        self._look_at_word()

    def _look_at_word(self) -> None:
        if (comparison := self._comparison) and (word := self.table.subject):
            self._glimpsing.start(
                lambda progress: word_path(comparison, word, _NEIGHBOURS, progress=progress),
                self._show_neighbours,
            )

    def _show_neighbours(self, path: WordPath) -> None:
        ends = (path.stops[0], path.stops[-1])
        names = [literal(stop.model, KEY) for stop in ends]
        width = min(max(name.cell_length for name in names), self.size.width // 3 or 20)
        rows = [
            joined([name.truncate(width, ellipsis=True, pad=True), neighbour_line(stop)], "  ")
            for name, stop in zip(names, ends, strict=True)
        ]
        self._glimpse.show(lines(*rows))
        entitle(self._glimpse, f"Neighbours of {path.word}")


_PATH_NEIGHBOURS = 25
_MOST_LISTS, _LIST_CELLS = 5, 38
_LIST_COLUMNS = (Column("cosine", ".3f"), Bars(), Column("both"), Column("word"))
_HINT = "`/` types a word. A second one after `vs` gives the pair's similarity in each model."


class WordView(Vertical):
    """A neighbour's row has its word as the subject."""

    def __init__(self) -> None:
        super().__init__()
        self.box = WordBox(self._first_model, "a word, or a sum")
        self._versus = WordBox(self._first_model, "another word")
        self._notes, self._stops = Readout(classes="notes"), Table("Path", id="path")
        self._lists = [Table() for _ in range(_MOST_LISTS)]
        self._finding = Task(self)
        self._comparison: Comparison | None = None
        self._path: WordPath | None = None

    def compose(self) -> ComposeResult:
        prompts = [Label(text, classes="prompt") for text in (">", "vs")]
        yield Horizontal(prompts[0], self.box, prompts[1], self._versus, classes="row")
        yield from (self._notes, self._stops, Horizontal(*self._lists))

    def explain(self, hint: Content) -> None:
        self._finding.cancel()
        self._path = None
        self._notes.show("")
        self._stops.explain(hint)
        entitle(self._stops, "Path")
        self._show_lists()

    def show(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._find()

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        self._find()

    def on_input_submitted(self) -> None:
        self.box.action_leave()

    def on_data_table_row_highlighted(self, event: Table.RowHighlighted) -> None:
        if event.data_table is self._stops:
            self._show_lists()

    def on_resize(self) -> None:
        self._show_lists()

    def _first_model(self) -> Model | None:
        return self._comparison.models[0] if self._comparison else None

    def _find(self) -> None:
        if not (comparison := self._comparison):
            return
        if not (text := self.box.text).strip():
            self.explain(advice(_HINT))
            return
        partners = [self._versus.text] if self._versus.text.strip() else []
        self._finding.start(
            lambda progress: word_path(
                comparison, text, _PATH_NEIGHBOURS, partners=partners, progress=progress
            ),
            self._show_path,
            self._fail,
            label="Comparing",
        )

    def _fail(self, error: WvtuiError) -> None:
        self.explain(literal(str(error), ERROR))

    def _show_path(self, path: WordPath) -> None:
        self._path, is_long = path, len(path.stops) > 2
        columns = [
            *SHIFT_COLUMNS,
            Column("step", ".3f"),
            Column("overlap", lambda kept: f"{kept}"),
            Column("vs", ".3f"),
            Column("count", amount, optional=True),
            Column("model", keep_end=True, widest=30),
            Column("neighbours"),
        ]
        rows = [
            (
                *shift_cells(stop.shift),
                stop.step.distance if stop.step and is_long else None,
                None if stop.kept is None else len(stop.kept),
                next(iter(stop.similarities), None),
                stop.count,
                stop.model,
                neighbour_line(stop) if is_long else None,
            )
            for stop in path.stops
        ]
        self._stops.fill(columns, rows, cursor=None)
        entitle(self._stops, f"Path of {path.word}", f"overlap of {_PATH_NEIGHBOURS} neighbours")
        self._notes.show(literal(" ".join(path.notes), WARNING))
        self._show_lists()

    def _show_lists(self) -> None:
        """As many as fit, up to the model under the path's cursor."""
        room = min(max(self.size.width // _LIST_CELLS, 2), _MOST_LISTS)
        first = max(self._stops.cursor_row + 1 - room, 0)
        stops = self._path.stops[first : first + room] if self._path else []
        for number, table in enumerate(self._lists):
            if number < len(stops):
                self._show_list(table, stops[number])
            elif table.has_focus:
                self._stops.focus()
            table.display = number < len(stops)

    def _show_list(self, table: Table, stop: Stop) -> None:
        assert self._path
        rows = [
            (n.similarity, n.similarity, "=" if self._path.recurs(n.word) else "", n.word)
            for n in stop.neighbours
        ]
        table.fill(_LIST_COLUMNS, rows, [neighbour.word for neighbour in stop.neighbours])
        if stop.error:
            table.explain(literal(stop.error, ERROR))
        entitle(table, stop.model, f"rank {stop.rank:,}" if stop.rank else "")
