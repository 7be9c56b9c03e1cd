"""The words whose use differs most, with the neighbours of the one under the cursor."""

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content

from wvtui.app.background import Task
from wvtui.app.panes.compare.figures import SHIFT_COLUMNS, neighbour_line, shift_cells
from wvtui.app.text import ERROR, KEY, advice, joined, lines, literal
from wvtui.app.widgets.columns import Bars, Column
from wvtui.app.widgets.readout import Readout, entitle
from wvtui.app.widgets.table import Table
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.studies.semantic_shift import (
    Comparison,
    Order,
    Shifts,
    WordPath,
    most_shifted,
    word_path,
)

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
