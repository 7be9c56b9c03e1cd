"""Brings the ranks of a run together: those that torchrun started, or some of our own."""

import os
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from wvtui.engine.runs.processes import spawn
from wvtui.engine.training.distributed import seats
from wvtui.engine.training.distributed.seats import Seat
from wvtui.engine.workspace.errors import WvtuiError

if TYPE_CHECKING:
    from wvtui.engine.training.distributed.group import Group

_GRACE_SECONDS = 5.0


@contextmanager
def torchrun_ranks() -> Iterator[None]:
    """Under torchrun only rank 0 runs the block. The others serve it, and exit when it is over."""
    if (seat := seats.torchrun_seat()).ranks == 1:
        yield
        return
    if seat.rank:
        from wvtui.engine.runs.follower import serve

        serve(seat, "env://")
    with _leading(seat, "env://"):
        yield


@contextmanager
def local_ranks(count: int, log: Path) -> Iterator[None]:
    """Lead so many ranks on this machine. They meet through a file, and talk over the loopback."""
    loopback = next((name for _, name in socket.if_nameindex() if name in ("lo", "lo0")), "lo")
    os.environ.setdefault("GLOO_SOCKET_IFNAME", loopback)
    with ExitStack() as stack:
        rendezvous = f"file://{stack.enter_context(tempfile.TemporaryDirectory())}/ranks"
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        pipes["stderr"] = stack.enter_context(log.open("ab")).fileno()
        followers = [
            # Leaving the block closes a follower's input, which ends it, and waits for it.
            stack.enter_context(
                spawn("wvtui.engine.runs.follower", str(rank), str(count), rendezvous, **pipes)
            )
            for rank in range(1, count)
        ]
        if not all(follower.stdout and follower.stdout.readline() for follower in followers):
            raise WvtuiError(f"A rank ended before it could join. The details are in {log}.")
        with _leading(Seat(0, count, 0, count), rendezvous):
            yield


def when_stuck(group: "Group", give_up: Callable[[WvtuiError], None]) -> None:
    """If a rank is lost, and the main thread does not notice, say so and end the process."""

    def watch() -> None:
        group.pulse.ended.wait()
        if trouble := group.pulse.trouble:
            time.sleep(_GRACE_SECONDS)
            if seats.joined is group:
                try:
                    give_up(trouble)
                finally:
                    os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _leading(seat: Seat, rendezvous: str) -> Iterator[None]:
    from wvtui.engine.training.distributed.group import Group  # brings torch

    group = Group(seat, rendezvous)
    try:
        yield
    finally:
        group.leave()
