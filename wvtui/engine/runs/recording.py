"""Writes down a run as it trains: loss points, benchmark scores and snapshots, each at its pace."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from wvtui.engine.analysis.glance import quick_scores, scorers_for
from wvtui.engine.runs.events import Log, append_event, log_sizes
from wvtui.engine.runs.heartbeat import Heartbeat
from wvtui.engine.runs.run import Run
from wvtui.engine.training.fitting import Fitting
from wvtui.engine.training.trainer import Tally

_POINT_PROGRESS = 0.015


class Pace:
    """Spaces a chore out: often at first, rarely in a long run, and within a share of the time."""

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
    def doing(self) -> Iterator[None]:
        start = time.monotonic()
        yield
        now = time.monotonic()
        relaxed = min((now - self._began) / self._per_doubling, self._longest)
        self._affordable = now + max(self._shortest, (now - start) / self._share)
        self._next = max(self._affordable, now + relaxed)


class Recorder:
    def __init__(self, run: Run, fitting: Fitting, heartbeat: Heartbeat) -> None:
        self._run, self._fitting, self._heartbeat = run, fitting, heartbeat
        self._points = Pace(shortest=0.2, longest=10, per_doubling=200, share=0.01)
        self._scores = Pace(shortest=0.5, longest=300, per_doubling=30, share=0.02)
        self._snapshots = Pace(shortest=1.5, longest=600, per_doubling=15, share=0.025)
        self._tally, self._recorded = Tally(), fitting.progress
        self._seconds, self._clock = heartbeat.status.train_seconds, time.monotonic()
        self._start = self._last_point = (fitting.progress, self._seconds)

    def record(self, tally: Tally) -> None:
        """Take note of a round, and do the chores that are due."""
        self._heartbeat.require_ownership()
        self._tally += tally
        progress, since = self._fitting.progress, self._last_point[0]
        if not since or self._points.is_due or progress - since >= _POINT_PROGRESS:
            self._add_point()
        if self._scores.is_due or progress == 1:
            self._add_scores()
        epochs = self._fitting.epochs
        ends_epoch = int(progress * epochs) > int(self._recorded * epochs)
        self._recorded = progress
        if (
            self._snapshots.is_due
            or progress == 1
            or (ends_epoch and self._snapshots.is_affordable)
        ):
            self.checkpoint()

    def checkpoint(self) -> None:
        if self._fitting.is_saved:
            return
        self._add_point()
        self._heartbeat.require_ownership()
        began = time.monotonic()
        with self._snapshots.doing():
            recipe = self._run.recipe()
            about = {
                "corpus": {"paths": recipe.corpus},
                "run": {"seconds": self._tick(), "logs": log_sizes(self._run.folder)},
            }
            if recipe.base:
                about["from"] = {key: recipe.base[key] for key in ("name", "fingerprint")}
            self._fitting.save(self._run.folder, about)
        spent = self._heartbeat.status.checkpoint_seconds + time.monotonic() - began
        self._heartbeat.update(
            progress=self._fitting.progress, train_seconds=self._tick(), checkpoint_seconds=spent
        )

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
        if not self._tally.examples:
            return
        progress, seconds = self._fitting.progress, self._tick()
        speed = (progress - self._last_point[0]) / (seconds - self._last_point[1])
        mean_speed = (progress - self._start[0]) / (seconds - self._start[1])
        point = {
            "progress": progress,
            "loss": self._tally.loss / self._tally.examples,
            "lr": self._fitting.learning_rate,
            "words_per_second": round(speed * self._fitting.tokens),
        }
        with self._points.doing():
            append_event(self._run.folder, Log.HISTORY, point | {"seconds": round(seconds, 3)})
        left = (1 - progress) / mean_speed
        self._heartbeat.update(**point, train_seconds=seconds, seconds_left=left)
        self._tally, self._last_point = Tally(), (progress, seconds)

    def _add_scores(self) -> None:
        scorers_for(self._fitting.words)  # slow only the first time, which must not set the pace
        with self._scores.doing():
            scores = quick_scores(self._fitting.model(self._run.name))
        if scores:
            event = {"progress": self._fitting.progress, "scores": scores}
            append_event(self._run.folder, Log.SCORES, event)
            self._heartbeat.update(scores=scores)
