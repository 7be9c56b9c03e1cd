"""What the trainer has been asked to do, by request file or by signal."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from wvtui.engine.runs.run import Request, Run
from wvtui.engine.training.distributed import rank
from wvtui.engine.training.distributed.torchrun import shutdown_signals

SIGNALS = {
    signal.SIGINT: Request.STOP,
    signal.SIGTERM: Request.STOP,
    signal.SIGUSR1: Request.CHECKPOINT,
}


def signal_requests() -> dict[signal.Signals, Request | None]:
    """What each signal asks of a trainer. A hang-up asks nothing, unless torchrun passes it on."""
    return {signal.SIGHUP: None, **SIGNALS, **dict.fromkeys(shutdown_signals(), Request.STOP)}


class PendingRequests:
    def __init__(self, run: Run) -> None:
        self._run = run
        self.signalled: set[Request] = set()

    def is_pending(self, request: Request) -> bool:
        if request == Request.STOP and rank.joined and rank.joined.heartbeat.stop_wanted:
            return True
        return request in self.signalled or self._run.request_file(request).exists()

    def take(self, request: Request) -> bool:
        """Whether the request was pending. This clears it, unless it is another rank's stop."""
        if was_pending := self.is_pending(request):
            self.signalled.discard(request)
            self._run.request_file(request).unlink(missing_ok=True)
        return was_pending


@contextmanager
def signals_held() -> Iterator[None]:
    """A trainer that is started within the block gets its signals only once it listens."""
    usual = signal.pthread_sigmask(signal.SIG_BLOCK, SIGNALS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, usual)


@contextmanager
def listening(run: Run) -> Iterator[PendingRequests]:
    """While the block lasts, signals become requests."""
    requests = PendingRequests(run)
    with handling_signals(requests.signalled.add):
        yield requests


@contextmanager
def handling_signals(ask: Callable[[Request], None]) -> Iterator[None]:
    """While the block lasts, `ask` gets the request that a trainer's signal stands for."""
    handlers: dict[signal.Signals, Any] = {}
    if threading.current_thread() is threading.main_thread():
        handlers = {
            number: (lambda *_, request=request: ask(request)) if request else signal.SIG_IGN
            for number, request in signal_requests().items()
        }
    usual = {number: signal.signal(number, handler) for number, handler in handlers.items()}
    signal.pthread_sigmask(signal.SIG_UNBLOCK, handlers)
    try:
        yield
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
