"""torchrun's agent: the process that starts a machine's ranks, and passes signals on to them."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

_MARK = "TORCHELASTIC_RUN_ID"
_USUAL_SIGNALS = "SIGTERM,SIGINT,SIGHUP,SIGQUIT"
_POLL_SECONDS = 0.2


def is_under_torchrun() -> bool:
    return _MARK in os.environ


def shutdown_signals() -> list[signal.Signals]:
    """The agent passes these on only when it shuts down, and kills the ranks 30 seconds later."""
    if not is_under_torchrun():
        return []
    listed = os.environ.get("TORCHELASTIC_SIGNALS_TO_HANDLE", _USUAL_SIGNALS)
    names = {name.strip() for name in listed.split(",")} - {"SIGKILL", "SIGSTOP"}
    return [number for number in signal.Signals if number.name in names]


@contextmanager
def ending_with_agent() -> Iterator[None]:
    """While the block lasts, the agent's death is a SIGTERM to this process.

    A signal that it does not handle, such as SIGUSR1, kills the agent alone.
    """
    over = threading.Event()

    def watch(agent: int) -> None:
        while _lives(agent):
            time.sleep(_POLL_SECONDS)
            if over.is_set():
                return
        os.kill(os.getpid(), signal.SIGTERM)

    if agent := _find_agent():
        threading.Thread(target=watch, args=(agent,), daemon=True).start()
    try:
        yield
    finally:
        over.set()


def _find_agent() -> int | None:
    """The nearest ancestor that torchrun has not started. A wrapper script may lie between."""
    for pid in _ancestors() if is_under_torchrun() else ():
        try:
            if _MARK not in psutil.Process(pid).environ():
                return pid
        except psutil.Error:  # gone, or another user's, as init is
            return pid
    return None


def _lives(agent: int) -> bool:
    if agent == 1:  # either torchrun in a container, or init has adopted this rank already
        with suppress(psutil.Error):
            return "python" in "".join(psutil.Process(1).cmdline()[:1])
        return False
    return agent in _ancestors()  # the children of a dead process get another parent at once


def _ancestors() -> Iterator[int]:
    pid = os.getppid()
    with suppress(psutil.Error):
        while pid:
            yield pid
            pid = psutil.Process(pid).ppid()
