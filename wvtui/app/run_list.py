"""Every run's status, polled from its folder, wherever it was started."""

import time
from dataclasses import dataclass, replace

from textual.app import App
from textual.signal import Signal

from wvtui.app.background import Task
from wvtui.engine.common.errors import WvtuiError, explained
from wvtui.engine.jobs.processes import NOBODY
from wvtui.engine.runs.run import Membership, Recipe, Run, all_runs
from wvtui.engine.runs.status import State, Status

MARKS = {
    State.QUEUED: ("○", "cyan"),
    State.PREPARING: ("●", "cyan"),
    State.TRAINING: ("●", "cyan"),
    State.PAUSED: ("‖", "yellow"),
    State.STOPPED: ("■", "yellow"),
    State.INTERRUPTED: ("!", "yellow"),
    State.FAILED: ("✗", "red"),
    State.FINISHED: ("✓", "green"),
}
_ENDED_SECONDS = 5
"""How often runs that have ended are read again. A class may have hundreds, on a network disk."""


@dataclass(frozen=True)
class Seen:
    run: Run
    status: Status
    recipe: Recipe | None
    """None for a damaged run."""

    @property
    def sweep(self) -> Membership | None:
        return self.recipe.sweep if self.recipe else None


class RunList:
    def __init__(self, app: App[None]) -> None:
        self.runs: dict[str, Seen] = {}
        """By name, the newest first, and a sweep's in the order of its queue."""
        self.polled: Signal[None] = Signal(app, "runs")
        self._app, self._reading = app, Task(app)
        self._read_all = 0.0

    @property
    def alive(self) -> list[Seen]:
        """Those that wait in a queue come last."""
        alive = (seen for seen in self.runs.values() if seen.status.state.is_alive)
        return sorted(alive, key=lambda seen: seen.status.is_waiting)

    def siblings(self, seen: Seen | None) -> list[Seen]:
        """All runs of the sweep that this one belongs to, if it does."""
        if not (seen and seen.sweep):
            return []
        return [s for s in self.runs.values() if s.sweep and s.sweep.name == seen.sweep.name]

    def poll(self, *, everything: bool = False) -> None:
        if self._reading.is_busy and not everything:
            return
        known = self.runs
        if everything or time.monotonic() - self._read_all >= _ENDED_SECONDS:
            known, self._read_all = {}, time.monotonic()
        self._reading.start(lambda _: _read(known), self._take, lambda _: self._take({}))

    def _take(self, runs: dict[str, Seen]) -> None:
        for name in (seen.run.name for seen in self.alive if not seen.status.is_waiting):
            state = runs[name].status.state if name in runs else None
            if state in (State.FINISHED, State.FAILED, State.INTERRUPTED):
                severity = "information" if state == State.FINISHED else "error"
                self._app.notify(f"{name}: {state}.", severity=severity)  # type: ignore[arg-type]
        self.runs = runs
        self.polled.publish(None)


def _read(known: dict[str, Seen]) -> dict[str, Seen]:
    ended = {name: seen for name, seen in known.items() if not seen.status.state.is_alive}
    found = [ended.get(run.name) or _look_at(run) for run in all_runs()]
    found.sort(key=lambda seen: seen.sweep.place if seen.sweep else 0)
    found.sort(key=lambda seen: -seen.recipe.created if seen.recipe else 0)
    return {seen.run.name: seen for seen in found}


def _look_at(run: Run) -> Seen:
    try:
        with explained():
            return Seen(run, replace(run.status(), heartbeat=0), run.recipe())
    except WvtuiError as error:  # one bad folder must not hide the others
        return Seen(run, Status(State.FAILED, NOBODY, error=str(error)), None)
