"""Once a second every rank hears from every other, whatever their main threads wait for.

A collective in NCCL hangs when a peer has gone. Here a dead process shows at once, and a dead
machine within SILENCE.
"""

import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import Any

import torch.distributed as dist

from wvtui.engine.training.distributed.seats import RankLost, Seat
from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.records import Record

SILENCE = timedelta(seconds=60)

_BEAT_SECONDS = 1.0


class Pulse:
    def __init__(self, seat: Seat) -> None:
        self.tell: Callable[[], Record] = dict
        """Gives this rank's news."""
        self.heard: list[Record] = []
        """The latest news of the other ranks."""
        self.trouble: WvtuiError | None = None
        self.stop_wanted = False
        """Whether any rank was told to stop. Each may set it, and the others hear of it."""
        self.is_unfinished = False
        """Whether the leader leaves without a finished run. It spreads in the same way."""
        self.ended = threading.Event()
        self._seat, self._group = seat, dist.new_group(backend="gloo", timeout=SILENCE)
        self._leaving, self._error = threading.Event(), ""
        threading.Thread(target=self._beat, daemon=True).start()

    def end(self, error: str = "") -> None:
        """End the pulse on all ranks, for that reason or in good order."""
        self._error = error and f"Rank {self._seat.rank} on {socket.gethostname()}: {error}"
        self._leaving.set()
        self.ended.wait()

    def _beat(self) -> None:
        try:
            while not any(beat["leaves"] for beat in self._exchange()):
                self._leaving.wait(_BEAT_SECONDS)
            with suppress(RuntimeError):  # nobody may go before everyone has heard
                dist.barrier(self._group)
        except RuntimeError:
            self.trouble = RankLost(
                f"One of the {self._seat.ranks} ranks was lost: its process or its machine is gone."
            )
        finally:
            self.ended.set()

    def _exchange(self) -> list[Record]:
        own = {"leaves": self._leaving.is_set(), "error": self._error, "news": self.tell()}
        own |= {"stop": self.stop_wanted, "unfinished": self.is_unfinished}
        beats: list[Any] = [None] * self._seat.ranks
        dist.all_gather_object(beats, own, self._group)
        self.heard = [beat["news"] for rank, beat in enumerate(beats) if rank != self._seat.rank]
        if any(beat["stop"] for beat in beats):
            self.stop_wanted = True
        if any(beat["unfinished"] for beat in beats):
            self.is_unfinished = True
        if errors := [beat["error"] for beat in beats if beat["leaves"] and beat["error"]]:
            self.trouble = WvtuiError(errors[0])
        return beats
