"""The shape in which kernels are launched."""

from typing import Any

import torch
import triton
from torch import Tensor

_TRITON = tuple(map(int, triton.__version__.split(".")[:2]))

WARPS = 2
REGISTERS = 168
SHARED_BYTES = (25 if _TRITON >= (3, 9) else 33) * 1024
"""What one lane may take of a processor. The tests hold the compiled kernels to it."""

_PROCESSOR_REGISTERS = 65536


def lanes_on(device: torch.device) -> int:
    """As many as are resident at once: 792 on an H100. More would only wait their turn."""
    card = torch.cuda.get_device_properties(device)
    by_registers = _PROCESSOR_REGISTERS // (32 * WARPS * REGISTERS)
    by_memory = card.shared_memory_per_multiprocessor // SHARED_BYTES
    return int(card.multi_processor_count * min(by_registers, by_memory))


def whole_row(table: Tensor) -> int:
    """The narrowest block that holds a row."""
    return int(triton.next_power_of_2(table.shape[1]))


def launch(kernel: Any, lanes: int, table: Tensor, *arguments: Any, **constants: Any) -> None:
    options = {"num_warps": WARPS, "num_stages": 1, "maxnreg": REGISTERS, "enable_fp_fusion": True}
    with torch.cuda.device_of(table):  # Triton takes the current card, wherever the tensors are
        kernel[(lanes,)](table, *arguments, WIDTH=table.shape[1], **constants, **options)
