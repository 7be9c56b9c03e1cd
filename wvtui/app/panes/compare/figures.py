"""How the views show a shift, and a word's neighbours in one line."""

from wvtui.app.widgets.columns import Column
from wvtui.engine.studies.semantic_shift import STANDS_OUT, Shift, Stop

SHIFT_COLUMNS = (
    Column("distance", ".3f"),
    Column("usual", ".3f"),
    Column("excess", lambda excess: f"{excess:+.1f}{'*' if excess >= STANDS_OUT else ' '}"),
)


def shift_cells(shift: Shift | None) -> tuple[float | None, ...]:
    return (shift.distance, shift.usual, shift.excess) if shift else (None, None, None)


def neighbour_line(stop: Stop) -> str:
    return stop.error or " ".join(neighbour.word for neighbour in stop.neighbours)
