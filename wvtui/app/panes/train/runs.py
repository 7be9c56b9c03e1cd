"""The list of runs."""

from collections.abc import Mapping, Sequence

from rich.text import Text

from wvtui.app.run_list import MARKS, Seen
from wvtui.app.text import COLOURS, advice, percent
from wvtui.app.widgets.columns import Column
from wvtui.app.widgets.table import Table
from wvtui.engine.runs.status import State, Status


def _mark(state: State) -> Text:
    return Text(*MARKS[state], end="")


def _curve(colour: int) -> Text:
    return Text(str((colour + 1) % 10), COLOURS[colour % len(COLOURS)], end="")


_COLUMNS = (
    Column("state", _mark),
    Column("", _curve),
    Column("name", keep_end=True),
    Column("result", str),
)


class Runs(Table):
    """A row's subject is the run's name."""

    def __init__(self) -> None:
        super().__init__("Runs", id="runs", header=False)

    def show(self, runs: Mapping[str, Seen], overlaid: Sequence[str], select: str | None) -> None:
        """The cursor stays with its run when others come and go."""
        names, wanted = list(runs), select or self.subject
        rows = [
            (
                seen.status.state,
                overlaid.index(name) if name in overlaid else None,
                name,
                _result(seen.status),
            )
            for name, seen in runs.items()
        ]
        self.fill(_COLUMNS, rows, names, cursor=names.index(wanted) if wanted in runs else None)
        if not runs:
            self.explain(advice("No runs yet.\n\n`n` starts one."))


def _result(status: Status) -> str:
    if status.state == State.FINISHED:
        return next((f"{score:.2f}" for score in status.scores.values()), "")
    return (
        status.state if status.state in (State.FAILED, State.QUEUED) else percent(status.progress)
    )
