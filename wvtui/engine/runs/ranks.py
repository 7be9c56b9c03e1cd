"""Brings the ranks of a run together: those that torchrun started, or some of our own."""

import os
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.jobs.processes import spawn
from wvtui.engine.runs.requests import signals_held
from wvtui.engine.training.distributed import rank
from wvtui.engine.training.distributed.rank import JoinedGroup, RankInfo
from wvtui.engine.training.distributed.torchrun import ending_with_agent

_FOLLOWER = "wvtui.engine.runs.follower"
_GRACE_SECONDS = 5.0


@contextmanager
def torchrun_ranks() -> Iterator[None]:
    """Under torchrun only rank 0 runs the block. The others serve it, and exit when it is over.

    If the block raises, torchrun fails on every machine.
    """
    rank_info = rank.torchrun_rank()
    with ending_with_agent():
        if rank_info.rank:
            from wvtui.engine.runs.follower import serve

            serve(rank_info, "env://")
        with _leading(rank_info, "env://") if rank_info.ranks > 1 else nullcontext():
            yield


@contextmanager
def local_ranks(count: int, log: Path) -> Iterator[None]:
    """Lead so many ranks on this machine. They meet through a file, and talk over the loopback."""
    with ExitStack() as stack:
        stack.enter_context(_on_loopback())
        rendezvous = f"file://{stack.enter_context(tempfile.TemporaryDirectory())}/ranks"
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        pipes["stderr"] = stack.enter_context(log.open("ab")).fileno()
        with signals_held():  # a scheduler's SIGTERM must not kill a rank that the leader awaits
            followers = [
                # Leaving the block closes a follower's input, which ends it, and waits for it.
                stack.enter_context(spawn(_FOLLOWER, str(number), str(count), rendezvous, **pipes))
                for number in range(1, count)
            ]
        if not all(follower.stdout and follower.stdout.readline() for follower in followers):
            raise WvtuiError(f"A rank ended before it could join. The details are in {log}.")
        with _leading(RankInfo(0, count, 0, count), rendezvous):
            yield


@contextmanager
def _on_loopback() -> Iterator[None]:
    """A site's own values are meant for jobs on several machines, so they are overridden."""
    loopback = next((name for _, name in socket.if_nameindex() if name in ("lo", "lo0")), "lo")
    settings = {
        "GLOO_SOCKET_IFNAME": loopback,
        "NCCL_SOCKET_IFNAME": f"={loopback}",  # without the sign, it is a prefix
        # No InfiniBand or plugin. NVLink, PCIe and shared memory are no network, and come first.
        "NCCL_NET": "Socket",
        "NCCL_COMM_ID": None,  # its address would decide the interface
        "NCCL_RAS_ADDR": None,  # NCCL's diagnostics then listen on localhost
    }
    usual = {name: os.environ.get(name) for name in settings}
    _set_environment(settings)
    try:
        yield
    finally:
        _set_environment(usual)


def _set_environment(values: dict[str, str | None]) -> None:
    for name, value in values.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


def when_stuck(group: JoinedGroup, give_up: Callable[[WvtuiError], None]) -> None:
    """If a rank is lost, and the main thread does not notice, say so and end the process."""

    def watch() -> None:
        group.heartbeat.ended.wait()
        if failure := group.heartbeat.failure:
            time.sleep(_GRACE_SECONDS)
            if rank.joined is group:
                try:
                    give_up(failure)
                finally:
                    os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _leading(rank_info: RankInfo, rendezvous: str) -> Iterator[None]:
    from wvtui.engine.training.distributed.group import Group  # brings torch

    group = Group(rank_info, rendezvous)
    try:
        yield
    except BaseException:
        group.heartbeat.is_unfinished = True
        raise
    finally:
        group.leave()
