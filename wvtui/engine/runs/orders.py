"""What the trainer has been asked to do, by request file or by signal."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from wvtui.engine.runs.run import Request, Run

SIGNALS = {
    signal.SIGINT: Request.STOP,
    signal.SIGTERM: Request.STOP,
    signal.SIGUSR1: Request.CHECKPOINT,
}


class Orders:
    def __init__(self, run: Run) -> None:
        self._run = run
        self.signalled: set[Request] = set()

    def stand(self, request: Request) -> bool:
        return request in self.signalled or self._run.request_file(request).exists()

    def take(self, request: Request) -> bool:
        """Whether the request stood. It no longer does."""
        if stood := self.stand(request):
            self.signalled.discard(request)
            self._run.request_file(request).unlink(missing_ok=True)
        return stood


@contextmanager
def signals_held() -> Iterator[None]:
    """A trainer that is started within the block gets its signals only once it listens."""
    usual = signal.pthread_sigmask(signal.SIG_BLOCK, SIGNALS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, usual)


@contextmanager
def listening(run: Run) -> Iterator[Orders]:
    """While the block lasts, signals become orders, and a hang-up is ignored."""
    orders = Orders(run)
    handlers: dict[signal.Signals, Any] = {}
    if threading.current_thread() is threading.main_thread():
        handlers = dict.fromkeys(SIGNALS, lambda number, _: orders.signalled.add(SIGNALS[number]))
        handlers[signal.SIGHUP] = signal.SIG_IGN
    usual = {number: signal.signal(number, handler) for number, handler in handlers.items()}
    signal.pthread_sigmask(signal.SIG_UNBLOCK, handlers)
    try:
        yield orders
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
