"""The lines above the footer, which show slow work while it lasts."""

from textual.content import Content

from wvtui.app.background import Activity, activities
from wvtui.app.text import MUTED, advice, joined, lines, literal, meter, percent
from wvtui.app.widgets.readout import Readout

_METER_CELLS = 12


class ActivityBar(Readout):
    def __init__(self) -> None:
        super().__init__()
        self._seen_before: list[Activity] = []

    def look(self) -> None:
        """Work appears at the second look, so that what is quick never flickers past."""
        lasting = [activity for activity in activities if activity in self._seen_before]
        self._seen_before = list(activities)
        self.show(lines(*map(self._line, lasting)))

    def _line(self, activity: Activity) -> Content:
        done = activity.done
        figures = joined(
            [
                meter(done, _METER_CELLS) if done is not None else None,
                f"{percent(done):>4}" if done is not None else None,
                advice(" `ctrl+x` cancel") if activity is activities[-1] else None,
            ],
            " ",
        )
        is_said = activity.label.lower().startswith(activity.phase)
        what = joined([activity.label, None if is_said else literal(activity.phase, MUTED)], ": ")
        room = max(self.app.size.width - figures.cell_length - 3, 1)
        return what.truncate(room, ellipsis=True, pad=True) + " " + figures
