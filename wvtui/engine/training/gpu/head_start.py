"""Imports torch, opens the card and compiles the kernel while the corpus is still being read."""

import threading
from collections.abc import Sequence
from contextlib import suppress

from wvtui.engine.training.distributed.seats import Seat
from wvtui.engine.training.gpu import finding
from wvtui.engine.training.gpu.break_even import Workload, cpu_seconds
from wvtui.engine.training.gpu.placing import place
from wvtui.engine.training.gpu.wishes import wish_of
from wvtui.engine.training.settings import Settings


def start_gpu_early(corpus: Sequence[str], settings: Settings, seat: Seat) -> None:
    """Place the run in a thread, by a guess at its size. The real placing finds the work done."""
    kind = wish_of(settings, seat.ranks).kind
    may_use_gpu = kind in ("cuda", "mps") or (kind == "auto" and not finding.why_no_cuda())
    if may_use_gpu and settings.method.has_gpu_kernel(settings):
        # No daemon: a process that ends in the middle of torch's import may abort.
        threading.Thread(target=_start, args=(corpus, settings, seat), name="head start").start()


def _start(corpus: Sequence[str], settings: Settings, seat: Seat) -> None:
    with suppress(Exception):  # the real placing meets the same fault, and reports it
        work = Workload.guessed(corpus, settings)
        settings = settings.resolved(work.tokens)
        place(settings, seat=seat, cpu_seconds=cpu_seconds(work, settings))
