"""What the GPU back ends share: where they run, with which kernels, and in how many programs.

A program is Triton's name for a CUDA thread block.
"""

import importlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from wvtui.engine.training.gpu.sizes import PROGRAM_SPACING
from wvtui.engine.training.gpu.weights import upload
from wvtui.engine.training.trainer import LossSum

STIFFNESS = 0.5
"""Keeps thousands of simultaneous steps from overshooting on frequent words.

Programs that read the same stale row all push it the same way, where one after the other would each
push less. So every update is added atomically, and scaled by

    1 / (1 + rate · (programs − 1) · damping[row])

A row's damping is the number of pair updates that it expects per centre word, times STIFFNESS.
Rare words, whose rows are seldom in two programs at once, take their full step.
"""

Kernel = Callable[..., Tensor]
"""Learns a chunk in at most so many programs, each with an equal share of its examples.
It returns rows of (summed loss, examples), and does not wait for the device."""


@dataclass(frozen=True)
class Launcher:
    device: torch.device
    fused: bool
    label: str = ""
    programs: int | None = None
    """The most, in place of the algorithm's own limit."""
    spacing: int = PROGRAM_SPACING
    stiffness: float = STIFFNESS

    @classmethod
    def on(cls, name: str, *, fused: bool, label: str = "") -> Self:
        device = torch.device(name)
        if device.type == "cuda":
            torch.cuda.set_device(device)  # or stray calls would open a context on card 0
        return cls(device, fused, label)

    def programs_for(self, positions: int, most: int) -> int:
        """A small corpus comes in small chunks, and so gets few programs."""
        return min(max(positions // self.spacing, 1), self.programs or most)

    def damping(self, updates: np.ndarray) -> Tensor:
        return upload((self.stiffness * updates).astype(np.float32), self.device)

    def kernel(self, algorithm: str) -> Kernel:
        family = "fused" if self.fused else "plain"
        kernel: Kernel = importlib.import_module(f"{__package__}.{family}.{algorithm}").learn_chunk
        return kernel


def total(loss_sums: Iterable[Tensor]) -> LossSum:
    """Waits for the device, once a round. The sum is taken on the host: MPS has no float64."""
    loss, examples = torch.cat(list(loss_sums)).cpu().double().sum(0).tolist()
    return LossSum(loss, round(examples))
