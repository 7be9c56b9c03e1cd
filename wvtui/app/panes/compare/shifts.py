"""The words whose use differs most between models."""

from collections.abc import Sequence
from dataclasses import replace

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content

from wvtui.app.background import Task
from wvtui.app.base import BaseApp
from wvtui.app.text import KEY, advice, joined, lines, literal, message, warnings
from wvtui.app.widgets.floor import entitle_with_floor
from wvtui.app.widgets.readout import Readout, entitle
from wvtui.app.widgets.report import screen_table, show_table
from wvtui.app.widgets.table import Table
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.progress import Progress
from wvtui.engine.io.word_lists import word_list
from wvtui.engine.studies.compare import comparison_report
from wvtui.engine.studies.semantic_shift import (
    Comparison,
    Order,
    Shifts,
    missing_note,
    most_shifted,
    shifts_of,
)
from wvtui.engine.studies.word_path import Stop, WordPath, word_path
from wvtui.render.command import shell_command


def neighbour_line(stop: Stop) -> str:
    return stop.error or " ".join(neighbour.word for neighbour in stop.neighbours)


_LISTED, _DRAWN, _NEIGHBOURS = 200, 20, 20
_HOW_TO_TEST = "These are untested. A test needs models trained with repeats = 5 or more."
_NO_STARS = "Among so many tests, no shift is clear. Press `/` to test a single word."
_HIDDEN = "Not all starred words are listed. `s` sorts by p, which puts them first."


class ShiftsView(Vertical):
    app: BaseApp

    def __init__(self) -> None:
        super().__init__()
        self.table, self._glimpse = Table("Shifts"), Readout(title="Neighbours")
        self._notes, self.order = Readout(classes="notes"), Order.DISTANCE
        self.among: int | None = None
        self.words = ""
        """A file, or words with commas between. If it is empty, the frequent words are listed."""
        self._listing, self._glimpsing = Task(self), Task(self)
        self._comparison: Comparison | None = None

    def compose(self) -> ComposeResult:
        yield from (self._notes, self.table, self._glimpse)

    def explain(self, hint: Content) -> None:
        self._listing.cancel()
        self._glimpsing.cancel()
        self.table.explain(hint)
        entitle(self.table, "Shifts")
        self._glimpse.show("")
        self._notes.show("")

    def show(self, comparison: Comparison, references: Sequence[str]) -> None:
        if self.order not in self.orders(comparison):
            self.order = Order.DISTANCE
        self._comparison, order, among, words = comparison, self.order, self.among, self.words
        options = {"words": words} if words else {"k": _LISTED, "among": among}
        command = shell_command("compare", references, options | {"by": order.value})

        def work(progress: Progress) -> tuple[Shifts, list[str]]:
            if words:
                listed = word_list(words)
                found = shifts_of(comparison, listed.words, order=order, progress=progress)
                return found, listed.notes
            return most_shifted(
                comparison, _LISTED, order=order, among=among, progress=progress
            ), []

        self.explain(advice("Measuring…"))
        self._listing.start(
            work,
            lambda found: self._list(comparison, command, *found),
            self._fail,
            label="Comparing",
        )

    @staticmethod
    def orders(comparison: Comparison) -> list[Order]:
        tested = [Order.P] if comparison.overall.is_testable else []
        return [Order.DISTANCE, *tested, Order.EXCESS]

    def on_data_table_row_highlighted(self) -> None:
        self.look_at_word()

    def _fail(self, error: WvtuiError) -> None:
        self.explain(lines(message(error), advice("`w` changes the words." if self.words else "")))

    def _list(self, comparison: Comparison, command: str, shifts: Shifts, notes: list[str]) -> None:
        report = comparison_report(comparison, shifts, notes=notes)
        if shifts.missing is None:
            top = comparison_report(comparison, replace(shifts, words=shifts.words[:_DRAWN]))
            report = replace(report, figures=top.figures)
        show_table(self.table, report, screen_table(report, "shifted"), command)
        kind = "Shifts" if shifts.is_tested else "Leads"
        among = f"{shifts.candidates:,} {'frequent' if shifts.missing is None else 'chosen'} words"
        remarks = [
            f"median {shifts.median:.3f}",
            f"{shifts.standing_out:,} starred" if shifts.is_tested else "untested",
            comparison.varying and f"95% intervals over {comparison.varying}",
        ]
        entitle(self.table, f"{kind} by {self.order}, among {among}", joined(remarks))
        if shifts.missing:
            notes = [missing_note(comparison, shifts.missing), *notes]
        hints = [
            advice(_HIDDEN) if shifts.has_unlisted_stars else None,
            advice(_NO_STARS) if shifts.is_tested and not shifts.standing_out else None,
            None if comparison.overall.has_replicates else advice(_HOW_TO_TEST),
        ]
        self._notes.show(lines(warnings(notes), *hints))
        self.look_at_word()

    def look_at_word(self) -> None:
        if (comparison := self._comparison) and (row := self.table.subject):
            min_count = self.app.models.min_count(*comparison.models)
            self._glimpsing.start(
                lambda progress: word_path(
                    comparison, row["word"], _NEIGHBOURS, min_count=min_count, progress=progress
                ),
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
        entitle_with_floor(self._glimpse, f"Neighbours of {path.word}", *(s.floor for s in ends))
