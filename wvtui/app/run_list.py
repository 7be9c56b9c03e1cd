"""Every run's status, polled from its folder, wherever it was started."""

import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean

from textual.app import App
from textual.signal import Signal

from wvtui.app.background import Task
from wvtui.engine.common.errors import WvtuiError, explained
from wvtui.engine.jobs.processes import NOBODY
from wvtui.engine.runs.run import Membership, Recipe, Run, all_runs
from wvtui.engine.runs.status import State, Status, overall_state
from wvtui.engine.storage.digests import file_state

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
_BRIEF_SECONDS = 10
_IDLE_SECONDS = 5
"""How often runs that wait or have ended are read again. There may be hundreds, on a slow disk."""


@dataclass(frozen=True)
class Seen:
    run: Run
    status: Status
    recipe: Recipe | None
    """None for a damaged run."""
    stamp: object = None
    """It changes when the recipe's file does."""

    @property
    def name(self) -> str:
        return self.run.name

    @property
    def state(self) -> State:
        return self.status.state

    @property
    def progress(self) -> float:
        return self.status.progress

    @property
    def is_own(self) -> bool:
        return self.run.is_own

    @property
    def is_working(self) -> bool:
        return self.state.is_alive and not self.status.is_waiting

    @property
    def member(self) -> Membership | None:
        return self.recipe.sweep if self.recipe else None


@dataclass(frozen=True)
class SeenSet:
    """A set's runs, or those of one of its groups, in the order of the queue."""

    name: str
    members: list[Seen]

    @cached_property
    def memberships(self) -> list[Membership]:
        return [seen.member for seen in self.members if seen.member]

    @cached_property
    def counts(self) -> Counter[State]:
        return Counter(seen.state for seen in self.members)

    @cached_property
    def progress(self) -> float:
        return fmean(seen.progress for seen in self.members)

    @property
    def state(self) -> State:
        """Between two of its runs, it still counts as training."""
        state = overall_state(self.counts)
        is_between = state in (State.QUEUED, State.PREPARING) and self.progress > 0
        return State.TRAINING if is_between else state

    @property
    def is_own(self) -> bool:
        return self.members[0].is_own

    @property
    def is_sweep(self) -> bool:
        return self.memberships[0].is_sweep

    @property
    def runs(self) -> list[Run]:
        return [seen.run for seen in self.members]

    @cached_property
    def groups(self) -> list["SeenSet"]:
        """The replicates of each group, or of each setting of a sweep."""
        groups: dict[str, list[Seen]] = {}
        for seen, member in zip(self.members, self.memberships, strict=True):
            groups.setdefault(member.label, []).append(seen)
        return [SeenSet(label, members) for label, members in groups.items()]

    @cached_property
    def current(self) -> Seen:
        """The run to show: the latest to have begun, or the first if they pass too fast to read."""
        first = self.members[0]
        begun = [seen for seen in reversed(self.members) if seen.progress > 0]
        are_brief = first.state == State.FINISHED and all(
            seen.status.train_seconds < _BRIEF_SECONDS for seen in begun
        )
        if self.state == State.FINISHED or are_brief or not begun:
            return first
        return next((seen for seen in begun if seen.is_working), begun[0])

    @property
    def seconds_left(self) -> float | None:
        """A run trains as long as those of its group did, or else as the others."""
        timed = [(group, _mean_seconds(group.members)) for group in self.groups]
        if not (known := [seconds for _, seconds in timed if seconds]):
            return None
        usual = fmean(known)
        # The least, since the first run also waits for the kernels to compile.
        preparing = min((s.status.prepare_seconds for s in self.members if s.progress), default=0)
        return sum(
            (1 - seen.progress) * (seconds or usual) + (0 if seen.progress else preparing)
            for group, seconds in timed
            for seen in group.members
            if seen.state.is_alive
        )

    @property
    def tally(self) -> str:
        """Such as `58 of 60 runs finished, 2 failed`."""
        lost = [f"{self.counts[s]} {s}" for s in _MISHAPS if self.counts[s]]
        finished = f"{self.counts[State.FINISHED]} of {len(self.members)} runs finished"
        return ", ".join([finished, *lost])


Listed = Seen | SeenSet
_MISHAPS = (State.FAILED, State.INTERRUPTED)


def _mean_seconds(runs: Iterable[Seen]) -> float | None:
    timed = [
        status.train_seconds + (status.seconds_left or 0)
        for status in (seen.status for seen in runs)
        if status.state == State.FINISHED or status.seconds_left is not None
    ]
    return fmean(timed) if timed else None


class RunList:
    def __init__(self, app: App[None]) -> None:
        self.runs: dict[str, Seen] = {}
        """By name, the newest first, and a set's in the order of its queue."""
        self.listed: dict[str, Listed] = {}
        """The same, with each set in place of its runs."""
        self.polled: Signal[None] = Signal(app, "runs")
        self._app, self._reading = app, Task(app)
        self._read_all = 0.0

    @property
    def alive(self) -> list[Listed]:
        """Those that train come first."""
        alive = (one for one in self.listed.values() if one.state.is_alive)
        return sorted(alive, key=lambda one: one.state != State.TRAINING)

    def get(self, name: str) -> Listed | None:
        return self.listed.get(name) or self.runs.get(name)

    def set_of(self, one: Listed | None) -> SeenSet | None:
        """The set itself, or the one that a run is listed under."""
        if isinstance(one, Seen):
            is_under = one.member and one.name not in self.listed
            one = self.listed.get(one.member.name) if one.member and is_under else None
        return one if isinstance(one, SeenSet) else None

    def poll(self, *, everything: bool = False) -> None:
        if self._reading.is_busy and not everything:
            return
        known = self.runs
        if everything := everything or time.monotonic() - self._read_all >= _IDLE_SECONDS:
            self._read_all = time.monotonic()
        self._reading.start(
            lambda _: _read(known, everything=everything), self._take, lambda _: self._take({})
        )

    def _take(self, runs: dict[str, Seen]) -> None:
        listed = _with_sets(runs)
        for now in filter(None, (listed.get(before.name) for before in self.alive)):
            if now.state in (State.FINISHED, *_MISHAPS):
                outcome = now.tally if isinstance(now, SeenSet) else now.state
                severity = "information" if now.state == State.FINISHED else "error"
                self._app.notify(f"{now.name}: {outcome}.{self._way(now)}", severity=severity)  # type: ignore[arg-type]
        self.runs, self.listed = runs, listed
        self.polled.publish(None)

    def _way(self, ended: Listed) -> str:
        """The Train tab says what to do next, and any other tab needs a pointer."""
        if any(pane.display for pane in self._app.screen.query("#train")):
            return ""
        if ended.state == State.FINISHED:
            return " To open it, press ctrl+o and choose it."
        return " The Train tab (F2) tells why."


def _with_sets(runs: dict[str, Seen]) -> dict[str, Listed]:
    """A run hides a set of its name in another workspace, whose runs then stand alone."""
    listed: dict[str, Listed] = {}
    for seen in runs.values():
        name = seen.member.name if seen.member and seen.member.name not in runs else None
        whole = listed.setdefault(name, SeenSet(name, [])) if name else None
        if isinstance(whole, SeenSet):
            whole.members.append(seen)
        else:
            listed[seen.name] = seen
    return listed


def _read(known: dict[str, Seen], *, everything: bool) -> dict[str, Seen]:
    """Of a set's waiting runs, only the next in turn is read each time."""
    present = {run.name: run for run in all_runs()}
    found, going_on = [], set()
    for name in dict.fromkeys([*filter(present.__contains__, known), *present]):
        seen = known.get(name)
        has_turn = seen and seen.state.is_alive and _set_name(seen) not in going_on
        if not seen or everything or seen.is_working or has_turn:
            seen = _look_at(present[name], seen)
        if seen.state.is_alive:
            going_on.add(_set_name(seen))
        found.append(seen)
    found.sort(key=lambda seen: seen.member.place if seen.member else 0)
    found.sort(key=lambda seen: -seen.recipe.created if seen.recipe else 0)
    return {seen.name: seen for seen in found}


def _set_name(seen: Seen) -> str:
    return seen.member.name if seen.member else seen.name


def _look_at(run: Run, before: Seen | None) -> Seen:
    try:
        with explained():
            status, path = replace(run.status(), heartbeat=0), run.folder / "run.json"
            stamp = (path.stat().st_ino, file_state(path))
            recipe = before.recipe if before and before.stamp == stamp else run.recipe()
            return Seen(run, status, recipe, stamp)
    except WvtuiError as error:  # one bad folder must not hide the others
        return Seen(run, Status(State.FAILED, NOBODY, error=str(error)), None)
