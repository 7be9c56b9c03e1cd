"""Slow work, kept off the screen's thread.

Textual's thread workers share a small pool that is waited for at exit, so one stalled download
would hold up both a search and quitting. Here each piece of work gets a daemon thread.
"""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from textual.dom import DOMNode
from textual.worker import Worker, get_current_worker

from wvtui.engine.common.errors import WvtuiError, explained
from wvtui.engine.common.progress import Progress

Result = TypeVar("Result")
Failed = Callable[[WvtuiError], object]

_THREAD_NAME = "wvtui-task"
_HOLD_SECONDS = 3


class Cancelled(WvtuiError):
    """What a task's owner is told when the user has cancelled it."""


class _Unwanted(Exception):
    """Unwinds the work. It is no WvtuiError, which the engine might catch and carry on from."""


@dataclass(eq=False)
class Activity:
    """Work that the user sees going on, and may cancel."""

    label: str
    cancel: Callable[[], None]
    phase: str = ""
    done: float | None = None


activities: list[Activity] = []
_holding_keys: dict[Worker[None], float] = {}
"""Work that the next keys wait for, and until when."""


def keys_are_held() -> bool:
    for worker, deadline in list(_holding_keys.items()):
        if worker.is_finished or worker.is_cancelled or time.monotonic() > deadline:
            del _holding_keys[worker]
    return bool(_holding_keys)


class Task:
    """One kind of work of one widget. Starting it again drops the attempt before."""

    def __init__(self, owner: DOMNode) -> None:
        self._owner = owner
        self._worker: Worker[None] | None = None
        self._one_at_a_time = threading.Lock()

    @property
    def is_busy(self) -> bool:
        return self._worker is not None

    def start(
        self,
        work: Callable[[Progress], Result],
        done: Callable[[Result], object],
        failed: Failed | None = None,
        *,
        label: str = "",
        hold_keys: bool = False,
    ) -> None:
        """`done` or `failed` is called on the screen's thread. A `label` shows the progress."""
        self.cancel()
        failed = failed or self._complain

        def cancel_for_user() -> None:
            self.cancel()
            failed(Cancelled(f"{label} was cancelled."))

        attempt = partial(self._attempt, work, done, failed, Activity(label, cancel_for_user))
        self._worker = self._owner.run_worker(attempt, description=label or "task")
        if hold_keys:
            self.hold_keys()

    def hold_keys(self) -> None:
        """The next keys are meant for what this work brings up, so they wait a while for it."""
        if self._worker:
            _holding_keys[self._worker] = time.monotonic() + _HOLD_SECONDS

    def cancel(self) -> None:
        if self._worker:
            self._worker.cancel()
            self._worker = None

    async def _attempt(
        self,
        work: Callable[[Progress], Result],
        done: Callable[[Result], object],
        failed: Failed,
        activity: Activity,
    ) -> None:
        worker = get_current_worker()

        def progress(phase: str, share: float | None) -> None:
            if worker.is_cancelled:
                raise _Unwanted
            activity.phase, activity.done = phase, share

        future: Future[Result] = Future()
        arguments = (work, progress, future)
        threading.Thread(target=self._serve, args=arguments, name=_THREAD_NAME, daemon=True).start()
        activities.extend([activity] if activity.label else [])
        try:
            outcome = partial(done, await asyncio.wrap_future(future))
        except WvtuiError as error:
            outcome = partial(failed, error)
        finally:
            activities[:] = [other for other in activities if other is not activity]
        if self._worker is worker and self._owner.app.is_running:
            self._worker = None
            outcome()

    def _serve(self, work: Callable[[Progress], Any], progress: Progress, future: Future) -> None:
        # Attempts that were dropped while they waited here, as in fast typing, never begin.
        with self._one_at_a_time:
            if not future.set_running_or_notify_cancel():
                return
            try:
                with explained():
                    future.set_result(work(progress))
            except Exception as error:  # noqa: BLE001 (it is raised again on the screen's thread)
                future.set_exception(error)

    def _complain(self, error: WvtuiError) -> None:
        severity = "information" if isinstance(error, Cancelled) else "error"
        self._owner.app.notify(str(error), severity=severity)  # type: ignore[arg-type]


def let_tasks_unwind(seconds: float) -> None:
    """After the app has ended, give cancelled work a moment to remove its half-made files."""
    deadline = time.monotonic() + seconds
    for thread in threading.enumerate():
        if thread.name == _THREAD_NAME:
            thread.join(max(0, deadline - time.monotonic()))
