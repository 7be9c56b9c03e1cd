"""The ranks of a run. Rank 0 leads: it alone knows the run, and the others do as it says."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor

from wvtui.engine.training.distributed import seats
from wvtui.engine.training.distributed.pulse import Pulse
from wvtui.engine.training.distributed.seats import Seat
from wvtui.engine.workspace.errors import WvtuiError

_JOINING = timedelta(minutes=10)
_LONGEST_PAUSE = timedelta(days=20)
_VERDICT_SECONDS = 3.0


class Group:
    """Orders go by gloo, and so do the tables, unless they are on GPUs: then by NCCL."""

    def __init__(self, seat: Seat, rendezvous: str = "env://") -> None:
        self.seat = seat
        try:
            dist.init_process_group(
                "gloo", rendezvous, _JOINING, world_size=seat.ranks, rank=seat.rank
            )
            self._orders = dist.new_group(backend="gloo", timeout=_LONGEST_PAUSE)
            self.pulse = Pulse(seat)
        except RuntimeError as error:
            raise WvtuiError(
                f"The {seat.ranks} ranks did not find each other ({str(error)[:300]}). On several "
                "machines, GLOO_SOCKET_IFNAME names the network interface that joins them."
            ) from error
        self._nccl: Any = None
        seats.joined = self

    def order(self, *order: Any) -> tuple[Any, ...]:
        """The leader gives an order, and the others wait for it. All return it."""
        box = [order]
        with self.explained():
            dist.broadcast_object_list(box, 0, self._orders)
        return box[0]

    def add_up(self, tensor: Tensor) -> None:
        with self.explained():
            dist.all_reduce(tensor, group=self._carrier(tensor.device))

    def copy_leaders(self, tensor: Tensor) -> None:
        with self.explained():
            dist.broadcast(tensor, 0, self._carrier(tensor.device))

    def leave(self) -> None:
        self.pulse.end()
        if self._nccl:  # unlike destroying, this does not wait for peers that have gone
            dist.distributed_c10d._abort_process_group(self._nccl)
        dist.destroy_process_group()
        seats.joined = None

    @contextmanager
    def explained(self) -> Iterator[None]:
        """A collective only sees a closed connection. The pulse knows why it closed."""
        try:
            yield
        except RuntimeError as error:
            self.pulse.ended.wait(_VERDICT_SECONDS)
            if self.pulse.trouble:
                raise self.pulse.trouble from error
            raise

    def _carrier(self, device: torch.device) -> Any:
        if device.type != "cuda":
            return self._orders
        if not self._nccl:  # all ranks come here at the same collective, as new_group requires
            self._nccl = dist.new_group(backend="nccl")
        return self._nccl
