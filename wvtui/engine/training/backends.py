"""Gives each algorithm its back end: on the CPU, on a GPU, or on several ranks."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from wvtui.engine.training.algorithms.word2vec import Problem
from wvtui.engine.training.distributed import rank
from wvtui.engine.training.gpu.device_selection import place
from wvtui.engine.training.schedule import Schedule
from wvtui.engine.training.settings import Settings
from wvtui.engine.training.trainer import Backend

if TYPE_CHECKING:
    from wvtui.engine.training.distributed.group import Group
    from wvtui.engine.training.distributed.replicas import Replica

_FEWEST_SPANS_A_THREAD = 32

# Back ends are imported where they are chosen, since they bring numba or torch.


def word2vec_backend(problem: Problem, settings: Settings) -> Backend:
    if not (group := rank.joined):
        return _own_word2vec_backend(problem, settings)

    from wvtui.engine.training.distributed.replicas import Leader

    return Leader(group, word2vec_replica(group, problem, settings))


def word2vec_replica(group: "Group", problem: Problem, settings: Settings) -> "Replica":
    import torch

    from wvtui.engine.training.distributed.replicas import Replica

    torch.set_num_threads(_threads(settings))
    steps = Schedule.under(settings, len(problem.ids)).steps
    return Replica(group, problem, _own_word2vec_backend(problem, settings), steps)


def _own_word2vec_backend(problem: Problem, settings: Settings) -> Backend:
    if backend := _gpu_backend(problem, settings):
        return backend

    from wvtui.engine.training.cpu.backend import CpuBackend

    return CpuBackend(problem, _window_threads(problem.ids, settings))


def glove_backend(problem: Any, settings: Settings) -> Backend:
    if backend := _gpu_backend(problem, settings):
        return backend

    from wvtui.engine.training.cpu.glove import GloveBackend

    return GloveBackend(problem, _threads(settings))


def fasttext_backend(problem: Any, settings: Settings) -> Backend:
    if backend := _gpu_backend(problem, settings):
        return backend

    from wvtui.engine.training.cpu.fasttext import FastTextBackend

    return FastTextBackend(problem, _window_threads(problem.ids, settings))


def torch_device(settings: Settings) -> str:
    """For an algorithm that is written in torch anyway."""
    return place(settings).device


def _gpu_backend(problem: Any, settings: Settings) -> Backend | None:
    placement = place(settings, rank_info=rank.current_rank())
    if not placement.gpu:
        return None

    from wvtui.engine.training.gpu.checking import module_for
    from wvtui.engine.training.gpu.launcher import Launcher

    launcher = Launcher.on(placement.device, fused=placement.fused, label=placement.label)
    backend: Backend = module_for(settings).create_backend(problem, launcher)
    return backend


def _window_threads(ids: np.ndarray, settings: Settings) -> int:
    """A short run gets fewer: their copies of the hot rows would meet too seldom."""
    spans = Schedule.under(settings, len(ids)).steps // rank.current_rank().ranks
    # From 64 threads on, exchanges grow rarer too, so the copies' lag grows with the square.
    return max(min(_threads(settings), spans // _FEWEST_SPANS_A_THREAD, math.isqrt(spans)), 1)


def _threads(settings: Settings) -> int:
    """The ranks on a machine share its threads."""
    return max((settings.threads or 1) // rank.current_rank().local_ranks, 1)
