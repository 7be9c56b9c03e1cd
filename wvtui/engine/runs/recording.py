"""Writes down a run as it trains: loss points, benchmark scores and snapshots, each at its pace.

While a GPU trains, a thread scores and saves a copy of its tables.
"""

import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace

from wvtui.engine.evaluation.online import quick_scores, scorers_for
from wvtui.engine.runs.events import Log, append_event, log_sizes
from wvtui.engine.runs.heartbeat import Heartbeat
from wvtui.engine.runs.run import Run
from wvtui.engine.storage.about import BaseInfo, RunInfo
from wvtui.engine.training.fitting import Fitting
from wvtui.engine.training.trainer import LossSum

_POINT_PROGRESS = 0.015


class Pace:
    """Schedules a task: often at first, rarely in a long run, and within a share of the time."""

    def __init__(self, *, shortest: float, longest: float, per_doubling: int, share: float) -> None:
        self._shortest, self._longest = shortest, longest
        self._per_doubling, self._share = per_doubling, share
        self._began = time.monotonic()
        self._next = self._affordable = self._began + shortest

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._next

    @property
    def is_affordable(self) -> bool:
        """Whether doing it now, though early, would keep within the share."""
        return time.monotonic() >= self._affordable

    @contextmanager
    def doing(self, spent: float = 0.0) -> Iterator[None]:
        """`spent` is what the task has cost before the block."""
        start = time.monotonic() - spent
        yield
        now = time.monotonic()
        relaxed = min((now - self._began) / self._per_doubling, self._longest)
        self._affordable = now + max(self._shortest, (now - start) / self._share)
        self._next = max(self._affordable, now + relaxed)


@dataclass(frozen=True)
class _TaskResult:
    progress: float
    scores: dict[str, float]
    saving_seconds: float | None
    """None if no snapshot was due."""


class Recorder:
    def __init__(self, run: Run, fitting: Fitting, heartbeat: Heartbeat) -> None:
        self._run, self._fitting, self._heartbeat = run, fitting, heartbeat
        self._points = Pace(shortest=0.2, longest=10, per_doubling=200, share=0.01)
        self._scores = Pace(shortest=0.5, longest=300, per_doubling=30, share=0.02)
        self._snapshots = Pace(shortest=1.5, longest=600, per_doubling=15, share=0.025)
        self._loss_sum, self._recorded = LossSum(), fitting.progress
        self._seconds, self._clock = heartbeat.status.train_seconds, time.monotonic()
        self._start = self._last_point = (fitting.progress, self._seconds)
        self._thread = ThreadPoolExecutor(1, "recorder")
        self._pending: Future[_TaskResult] | None = None
        self._copying = 0.0
        """The seconds that the device waited for the pending tasks' copy."""

    def record(self, loss_sum: LossSum) -> None:
        """Take note of a round, and do the tasks that are due."""
        self._heartbeat.require_ownership()
        self._loss_sum += loss_sum
        progress, since = self._fitting.progress, self._last_point[0]
        if not since or self._points.is_due or progress - since >= _POINT_PROGRESS:
            self._add_point()
        epochs, is_last = self._fitting.epochs, progress == 1
        ends_epoch = int(progress * epochs) > int(self._recorded * epochs)
        self._recorded = progress
        if self._pending and not self._pending.done() and not is_last:
            return  # the thread still reads the one copy of the tables
        self._await_tasks()
        scores = self._scores.is_due or is_last
        saves = self._snapshots.is_due or is_last or (ends_epoch and self._snapshots.is_affordable)
        if scores or saves:
            self._begin_tasks(scores=scores, saves=saves)
        if is_last:
            self._await_tasks()

    def checkpoint(self) -> None:
        """When this returns, a resume would come to this very point."""
        self._await_tasks()
        if not self._fitting.is_saved:
            self._begin_tasks(scores=False, saves=True)
            self._await_tasks()

    def close(self) -> None:
        """However the run ends, nothing may be written once its folder is given up."""
        self._thread.shutdown()

    @contextmanager
    def clock_stopped(self) -> Iterator[None]:
        self._tick()
        yield
        self._clock = time.monotonic()

    def _tick(self) -> float:
        now = time.monotonic()
        self._seconds, self._clock = self._seconds + now - self._clock, now
        return self._seconds

    def _add_point(self) -> None:
        if not self._loss_sum.examples:
            return
        progress, seconds = self._fitting.progress, self._tick()
        speed = (progress - self._last_point[0]) / (seconds - self._last_point[1])
        mean_speed = (progress - self._start[0]) / (seconds - self._start[1])
        point = {
            "progress": progress,
            "loss": self._loss_sum.loss / self._loss_sum.examples,
            "lr": self._fitting.learning_rate,
            "words_per_second": round(speed * self._fitting.tokens),
        }
        with self._points.doing():
            append_event(self._run.folder, Log.HISTORY, point | {"seconds": round(seconds, 3)})
        left = (1 - progress) / mean_speed
        self._heartbeat.update(**point, train_seconds=seconds, seconds_left=left)
        self._loss_sum, self._last_point = LossSum(), (progress, seconds)

    def _begin_tasks(self, *, scores: bool, saves: bool) -> None:
        """On the CPU they are done here and now. A device only waits for a copy of its tables."""
        fitting, began = self._fitting, time.monotonic()
        if saves:
            self._add_point()
        # The curve grows on meanwhile, and a resume must cut it back to this point.
        reached = RunInfo(self._tick(), log_sizes(self._run.folder)) if saves else None
        if not fitting.can_freeze:
            self._record_result(self._do_tasks(fitting, scores, reached, 0.0), waited=None)
            return
        state = fitting.frozen()
        self._copying = time.monotonic() - began
        self._pending = self._thread.submit(self._do_tasks, state, scores, reached, self._copying)

    def _await_tasks(self) -> None:
        """What the thread has raised, such as a full disk, is raised here."""
        pending, self._pending, began = self._pending, None, time.monotonic()
        if pending:
            done = pending.result()
            self._record_result(done, waited=self._copying + time.monotonic() - began)

    def _record_result(self, done: _TaskResult, waited: float | None) -> None:
        if done.scores:
            self._heartbeat.update(scores=done.scores)
        if done.saving_seconds is None:
            return
        self._fitting.is_saved = done.progress == self._fitting.progress
        lost = done.saving_seconds if waited is None else waited
        self._heartbeat.update(
            progress=self._fitting.progress,
            train_seconds=self._tick(),
            checkpoint_seconds=self._heartbeat.status.checkpoint_seconds + lost,
        )

    def _do_tasks(
        self, state: Fitting, scores: bool, reached: RunInfo | None, copying: float
    ) -> _TaskResult:
        """It may run in the thread, so it leaves the status and the curve alone."""
        found = self._add_scores(state, copying) if scores else {}
        if reached is None:
            return _TaskResult(state.progress, found, None)
        self._heartbeat.require_ownership()
        began = time.monotonic()
        with self._snapshots.doing(copying):
            recipe = self._run.recipe()
            logs = reached.logs | {Log.SCORES: log_sizes(self._run.folder)[Log.SCORES]}
            base = (
                BaseInfo(recipe.base["name"], recipe.base["fingerprint"]) if recipe.base else None
            )
            state.save(
                self._run.folder, paths=recipe.corpus, run=replace(reached, logs=logs), base=base
            )
        return _TaskResult(state.progress, found, time.monotonic() - began)

    def _add_scores(self, state: Fitting, copying: float) -> dict[str, float]:
        scorers_for(state.words)  # slow only the first time, which must not set the pace
        with self._scores.doing(copying):
            scores = quick_scores(state.model(self._run.name))
        if scores:
            self._heartbeat.require_ownership()
            event = {"progress": state.progress, "scores": scores}
            append_event(self._run.folder, Log.SCORES, event)
        return scores
