"""The ranks of a run. Rank 0 leads: it alone knows the run, and the others do as it says.

A collective in NCCL hangs when a peer has gone. Here a dead process shows at once, and a dead
machine within SILENCE.
"""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.storage.records import Record
from wvtui.engine.training.distributed import rank
from wvtui.engine.training.distributed.rank import GroupState, RankInfo, RankLost

SILENCE = timedelta(seconds=60)

_BEAT_SECONDS = 1.0

_JOINING = timedelta(minutes=10)
_LONGEST_PAUSE = timedelta(days=20)
_VERDICT_SECONDS = 3.0


class Group:
    """Commands go by gloo. So do the tables, unless they are on GPUs, where NCCL carries them."""

    def __init__(self, rank_info: RankInfo, rendezvous: str = "env://") -> None:
        self.rank_info = rank_info
        try:
            dist.init_process_group(
                "gloo", rendezvous, _JOINING, world_size=rank_info.ranks, rank=rank_info.rank
            )
            self._gloo = dist.new_group(backend="gloo", timeout=_LONGEST_PAUSE)
            self.heartbeat = RankHeartbeat(rank_info)
        except RuntimeError as error:
            raise WvtuiError(
                f"The {rank_info.ranks} ranks did not find each other ({str(error)[:300]}). "
                "On several machines, GLOO_SOCKET_IFNAME names the network interface "
                "that joins them."
            ) from error
        self._nccl: Any = None
        rank.joined = self

    def broadcast_command(self, *command: Any) -> tuple[Any, ...]:
        """The leader sends a command, and the others wait for it. All return it."""
        box = [command]
        with self.explained():
            dist.broadcast_object_list(box, 0, self._gloo)
        return box[0]

    def add_up(self, tensor: Tensor) -> None:
        with self.explained():
            dist.all_reduce(tensor, group=self._carrier(tensor.device))

    def copy_leaders(self, tensor: Tensor) -> None:
        with self.explained():
            dist.broadcast(tensor, 0, self._carrier(tensor.device))

    def leave(self) -> None:
        self.heartbeat.end()
        if self._nccl:
            # Unlike destroying, this does not wait for peers that have gone. torch has no public
            # function for it, so pyproject.toml pins the versions that are known to have this one.
            dist.distributed_c10d._abort_process_group(self._nccl)
        dist.destroy_process_group()
        rank.joined = None

    @contextmanager
    def explained(self) -> Iterator[None]:
        """A collective only sees a closed connection. The heartbeat knows why it closed."""
        try:
            yield
        except RuntimeError as error:
            self.heartbeat.ended.wait(_VERDICT_SECONDS)
            if self.heartbeat.failure:
                raise self.heartbeat.failure from error
            raise

    def _carrier(self, device: torch.device) -> Any:
        if device.type != "cuda":
            return self._gloo
        if not self._nccl:  # all ranks come here at the same collective, as new_group requires
            self._nccl = dist.new_group(backend="nccl")
        return self._nccl


class RankHeartbeat(GroupState):
    """Once a second, all ranks exchange their state, and so notice one that has died."""

    def __init__(self, rank_info: RankInfo) -> None:
        super().__init__()
        self.read_usage: Callable[[], Record] = dict
        self._rank_info, self._group = rank_info, dist.new_group(backend="gloo", timeout=SILENCE)
        self._leaving, self._error = threading.Event(), ""
        threading.Thread(target=self._beat, daemon=True).start()

    def end(self, error: str = "") -> None:
        """End the heartbeat on all ranks, for that reason or in good order."""
        self._error = error and f"Rank {self._rank_info.rank} on {socket.gethostname()}: {error}"
        self._leaving.set()
        self.ended.wait()

    def _beat(self) -> None:
        try:
            while not any(beat["leaves"] for beat in self._exchange()):
                self._leaving.wait(_BEAT_SECONDS)
            with suppress(RuntimeError):  # nobody may go before everyone has heard
                dist.barrier(self._group)
        except RuntimeError:
            self.failure = RankLost(
                f"One of the {self._rank_info.ranks} ranks was lost: "
                "its process or its machine is gone."
            )
        finally:
            self.ended.set()

    def _exchange(self) -> list[Record]:
        own = {"leaves": self._leaving.is_set(), "error": self._error, "usage": self.read_usage()}
        own |= {"stop": self.stop_wanted, "unfinished": self.is_unfinished}
        beats: list[Any] = [None] * self._rank_info.ranks
        dist.all_gather_object(beats, own, self._group)
        self.others_usage = [
            beat["usage"] for rank, beat in enumerate(beats) if rank != self._rank_info.rank
        ]
        if any(beat["stop"] for beat in beats):
            self.stop_wanted = True
        if any(beat["unfinished"] for beat in beats):
            self.is_unfinished = True
        if errors := [beat["error"] for beat in beats if beat["leaves"] and beat["error"]]:
            self.failure = WvtuiError(errors[0])
        return beats
