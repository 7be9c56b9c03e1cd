"""Chooses the device and the kernels for a run, and tries them before it trusts them."""

import os
from dataclasses import dataclass, replace
from functools import cache

from wvtui.engine.training.distributed.seats import ALONE, Seat
from wvtui.engine.training.gpu import finding
from wvtui.engine.training.gpu.finding import Gpu
from wvtui.engine.training.gpu.sizes import WORKING_BYTES
from wvtui.engine.training.gpu.wishes import Wish, method_name, wish_of
from wvtui.engine.training.settings import Settings
from wvtui.engine.workspace.display import size
from wvtui.engine.workspace.errors import WvtuiError


@dataclass(frozen=True)
class Placement:
    gpu: Gpu | None = None
    """None stands for the CPU."""
    fused: bool = False
    notices: tuple[str, ...] = ()

    @property
    def device(self) -> str:
        return self.gpu.device if self.gpu else "cpu"

    @property
    def uuids(self) -> list[str]:
        return [self.gpu.uuid] if self.gpu and self.gpu.uuid else []

    @property
    def label(self) -> str:
        assert self.gpu, "the CPU back ends describe themselves"
        return (
            f"{self.device} ({self.gpu.name}), {'Triton kernel' if self.fused else 'plain torch'}"
        )


def place(settings: Settings, table_bytes: int | None = None, seat: Seat = ALONE) -> Placement:
    """What cannot be had is an error if it was asked for, and a notice under `auto`."""
    wish = wish_of(settings, seat.ranks)
    if wish.kind == "cpu":
        return Placement()
    if not settings.method.has_gpu_kernel(settings):
        return Placement(notices=(f"{method_name(settings)} has no GPU kernel and uses the CPU.",))
    has_apple_gpu = finding.is_apple_silicon() and seat.ranks == 1
    if wish.kind == "auto" and finding.why_no_cuda() and not has_apple_gpu:
        return Placement()
    try:
        gpu = _choose(wish, seat)
        if table_bytes is not None:
            _require_room(gpu, table_bytes + WORKING_BYTES)
        return _tried(gpu, settings)
    except WvtuiError as error:
        if wish.kind != "auto":
            raise WvtuiError(f"{error} --device cpu trains without a GPU.") from error
        return Placement(notices=(f"{error} The CPU trains instead.",))


def _choose(wish: Wish, seat: Seat) -> Gpu:
    if wish.kind == "mps" or (wish.kind == "auto" and finding.is_apple_silicon()):
        return finding.apple_gpu()
    gpus = finding.cuda_gpus()
    if missing := [number for number in wish.numbers if number >= len(gpus)]:
        seen = ", ".join(gpu.device for gpu in gpus)
        raise WvtuiError(f"There is no cuda:{missing[0]}: this process sees {seen}.")
    offered = [gpus[number] for number in wish.numbers] or gpus
    if seat.ranks == 1:
        return offered[0] if len(offered) == 1 else max(offered, key=Gpu.free_bytes)
    if seat.local_ranks > len(offered):
        raise WvtuiError(
            f"{seat.local_ranks} ranks on this machine need a GPU each, and have {len(offered)}."
        )
    return offered[seat.local_rank]


def _require_room(gpu: Gpu, needed: int) -> None:
    if needed > (free := gpu.free_bytes()):
        raise WvtuiError(
            f"The model needs {size(needed)} on {gpu.device} ({gpu.name}), which has {size(free)} "
            "free. A higher --min-count or a lower --dim makes it smaller."
        )


def _tried(gpu: Gpu, settings: Settings) -> Placement:
    if settings.objective == "softmax" and settings.applies("objective"):
        return Placement(gpu)  # it is its own reference: torch's autograd
    notices: tuple[str, ...] = ()
    if gpu.device != "mps" and os.environ.get("WVTUI_TRITON") != "0":
        if not (fault := _fault(gpu, replace(settings, device=None), fused=True)):
            return Placement(gpu, fused=True)
        notices = (
            f"The Triton kernel failed its check ({fault}), so the slower plain torch trains. "
            "`wvtui doctor` says what to mend.",
        )
    if fault := _fault(gpu, replace(settings, device=None), fused=False):
        raise WvtuiError(f"{gpu.device} ({gpu.name}) failed its check: {fault}.")
    return Placement(gpu, notices=notices)


@cache
def _fault(gpu: Gpu, settings: Settings, *, fused: bool) -> str | None:
    from wvtui.engine.training.gpu.checking import fault_of  # brings torch

    return fault_of(gpu.device, settings, fused=fused)
