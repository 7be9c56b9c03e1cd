"""Chooses the device and the kernels for a job, and tries them before it trusts them."""

import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from wvtui.engine.common.display import size
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.training.distributed.rank import ALONE, RankInfo
from wvtui.engine.training.gpu import discovery
from wvtui.engine.training.gpu.break_even import Workload, cpu_seconds, start_seconds
from wvtui.engine.training.gpu.device_spec import (
    DeviceSpec,
    asked_device,
    method_name,
    parse_device,
    spec_of,
)
from wvtui.engine.training.gpu.discovery import Gpu
from wvtui.engine.training.gpu.sizes import WORKING_BYTES
from wvtui.engine.training.settings import Settings

_ASK_THE_DOCTOR = "`wvtui doctor` says what to mend."

_starting = threading.Lock()
"""A run's head start places it from another thread. The run then waits, and finds all cached."""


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


def place(
    settings: Settings,
    table_bytes: int | None = None,
    rank_info: RankInfo = ALONE,
    cpu_seconds: float | None = None,
) -> Placement:
    """What cannot be had is an error if it was asked for, and a notice under `auto`.

    `cpu_seconds` is how long the CPU would train. A short job is placed without importing torch.
    """
    spec = spec_of(settings, rank_info.ranks)
    if spec.kind == "cpu":
        return Placement()
    if not settings.method.runs_on_gpu(settings):
        return Placement(notices=(f"{method_name(settings)} has no GPU kernel and uses the CPU.",))
    # All ranks take the leader's kind of device, so only the leader may fall back.
    may_fall_back = spec.kind == "auto" and rank_info.rank == 0
    if may_fall_back and discovery.why_no_cuda():
        return Placement()
    is_short = cpu_seconds is not None and cpu_seconds < start_seconds(settings)
    if may_fall_back and rank_info.ranks == 1 and is_short:
        notice = "The CPU trains, since starting the GPU would take longer than this short job."
        return Placement(notices=(f"{notice} --device cuda uses the GPU all the same.",))
    try:
        with _starting:
            return _on_gpu(spec, settings, table_bytes, rank_info)
    except WvtuiError as error:
        if not may_fall_back:
            raise WvtuiError(f"{error} --device cpu trains without a GPU.") from error
        return Placement(notices=(f"{error} The CPU trains instead.",))


def place_network(device: str | None) -> Placement:
    """Where a torch network such as BERT runs, given `--device`. It has worked there once."""
    spec = parse_device(asked_device(device))
    if spec.kind == "cpu" or (spec.kind == "auto" and discovery.why_no_cuda()):
        return Placement()
    try:
        return Placement(working_gpu(DeviceSpec(spec.kind, spec.numbers[:1]), ALONE, products=True))
    except WvtuiError as error:
        if spec.kind != "auto":
            raise WvtuiError(f"{error} --device cpu works without a GPU.") from error
        return Placement(notices=(f"{error} The CPU works instead.",))


@cache
def working_gpu(spec: DeviceSpec, rank_info: RankInfo, *, products: bool) -> Gpu:
    """The card with the most free memory on which a small operation works.

    The choice is kept, since our own context would make the card look fuller the next time.
    """
    faults = []
    for gpu in _candidates(spec, rank_info):
        if not (fault := gpu.fault(products=products)):
            return gpu
        faults.append(f"{gpu.device} ({gpu.name}) failed a first small operation: {fault}.")
    raise WvtuiError(f"{faults[0]} {_ASK_THE_DOCTOR}")


def _candidates(spec: DeviceSpec, rank_info: RankInfo) -> list[Gpu]:
    if spec.kind == "mps":
        return [discovery.apple_gpu()]
    gpus = discovery.cuda_gpus()
    if missing := [number for number in spec.numbers if number >= len(gpus)]:
        seen = ", ".join(gpu.device for gpu in gpus)
        raise WvtuiError(f"There is no cuda:{missing[0]}: this process sees {seen}.")
    offered = [gpus[number] for number in spec.numbers] or gpus
    if rank_info.ranks == 1:
        return offered if len(offered) == 1 else sorted(offered, key=Gpu.free_bytes, reverse=True)
    if rank_info.local_ranks > len(offered):
        raise WvtuiError(
            f"{rank_info.local_ranks} ranks on this machine need a GPU each, "
            f"and have {len(offered)}."
        )
    return [offered[rank_info.local_rank]]


def _on_gpu(
    spec: DeviceSpec, settings: Settings, table_bytes: int | None, rank_info: RankInfo
) -> Placement:
    """Plain torch is probably slower than the CPU kernel, so only a named device gets it."""
    is_dense = settings.method.needs_torch
    tries_triton = spec.kind != "mps" and os.environ.get("WVTUI_TRITON") != "0"
    if spec.kind == "auto" and not (tries_triton or is_dense):
        raise WvtuiError("WVTUI_TRITON=0 turns the Triton kernels off.")
    gpu = working_gpu(spec, rank_info, products=is_dense)
    if table_bytes is not None:
        _require_room(gpu, table_bytes + WORKING_BYTES)
    if is_dense:
        return Placement(gpu)  # it has no kernel of ours to check
    kernel = _kernel_settings(settings)
    notices: tuple[str, ...] = ()
    if tries_triton:
        if not (fault := _fault(gpu, kernel, fused=True)):
            return Placement(gpu, fused=True)
        failed = f"The Triton kernel failed its check ({fault})"
        if spec.kind == "auto":
            raise WvtuiError(f"{failed}. {_ASK_THE_DOCTOR}")
        notices = (f"{failed}, so the slower plain torch trains. {_ASK_THE_DOCTOR}",)
    if fault := _fault(gpu, kernel, fused=False):
        raise WvtuiError(f"{gpu.device} ({gpu.name}) failed its check: {fault}.")
    return Placement(gpu, notices=notices)


def _require_room(gpu: Gpu, needed: int) -> None:
    if needed > (free := gpu.free_bytes()):
        raise WvtuiError(
            f"The model needs {size(needed)} on {gpu.device} ({gpu.name}), which has {size(free)} "
            "free. A higher --min-count or a lower --dim makes it smaller."
        )


def _kernel_settings(settings: Settings) -> Settings:
    """Only what a kernel is compiled for, which is all known before the corpus is read."""
    names = ("algorithm", "dim", "window", "negative")
    return Settings(**{name: getattr(settings, name) for name in names if settings.applies(name)})


@cache
def _fault(gpu: Gpu, settings: Settings, *, fused: bool) -> str | None:
    from wvtui.engine.training.gpu.self_test import fault_of  # brings torch

    return fault_of(gpu.device, settings, fused=fused)


def start_gpu_early(corpus: Sequence[str], settings: Settings, rank_info: RankInfo) -> None:
    """Place the run in a thread, by a guess at its size. The real placing finds the work done."""
    kind = spec_of(settings, rank_info.ranks).kind
    may_use_gpu = kind in ("cuda", "mps") or (kind == "auto" and not discovery.why_no_cuda())
    if may_use_gpu and settings.method.runs_on_gpu(settings):
        # No daemon: a process that ends in the middle of torch's import may abort.
        threading.Thread(
            target=_start, args=(corpus, settings, rank_info), name="head start"
        ).start()


def _start(corpus: Sequence[str], settings: Settings, rank_info: RankInfo) -> None:
    with suppress(Exception):  # the real placing meets the same fault, and reports it
        work = Workload.guessed(corpus, settings)
        settings = settings.resolved(work.tokens)
        place(settings, rank_info=rank_info, cpu_seconds=cpu_seconds(work, settings))
