"""Creates the back end that an algorithm declares: on the CPU, on a GPU, or on several ranks."""

from typing import Any

from wvtui.engine.training.algorithms import training_module
from wvtui.engine.training.distributed import rank
from wvtui.engine.training.gpu.device_selection import place
from wvtui.engine.training.settings import Settings
from wvtui.engine.training.trainer import Backend


def create_backend(problem: Any, settings: Settings) -> Backend:
    """`problem` is the algorithm's own description of its tables and its examples."""
    if not (group := rank.joined):
        return _local_backend(problem, settings)
    leader = training_module(settings.method.ranks_backend).Leader
    backend: Backend = leader(group, create_replica(group, problem, settings))
    return backend


def create_replica(group: rank.JoinedGroup, problem: Any, settings: Settings) -> Any:
    """This rank's part of a run that several share."""
    module = training_module(settings.method.ranks_backend)
    return module.create_replica(group, problem, _local_backend(problem, settings), settings)


def _local_backend(problem: Any, settings: Settings) -> Backend:
    if on_gpu := _gpu_backend(problem, settings):
        return on_gpu
    on_cpu: Backend = training_module(settings.method.cpu_backend).create_backend(problem, settings)
    return on_cpu


def _gpu_backend(problem: Any, settings: Settings) -> Backend | None:
    placement = place(settings, rank_info=rank.current_rank())
    if not placement.gpu:
        return None
    from wvtui.engine.training.gpu.launcher import Launcher  # brings torch

    launcher = Launcher.on(placement.device, fused=placement.fused, label=placement.label)
    on_gpu: Backend = training_module(settings.method.gpu_backend).create_backend(problem, launcher)
    return on_gpu
