"""The shape in which kernels are launched."""

from typing import Any

import torch
import triton
from torch import Tensor

from wvtui.engine.training.gpu.occupancy import resident_programs
from wvtui.engine.training.gpu.subsampling import Chunk
from wvtui.engine.training.gpu.windowed import DeviceProblem

WARPS = 2
REGISTERS = 168
"""The most that a thread may take, so that a multiprocessor's registers hold six programs."""

_OPTIONS = {"num_warps": WARPS, "num_stages": 1, "maxnreg": REGISTERS, "enable_fp_fusion": True}


def whole_row(table: Tensor) -> int:
    """The narrowest block that holds a row."""
    return int(triton.next_power_of_2(table.shape[1]))


def chunk_arguments(problem: DeviceProblem, chunk: Chunk) -> tuple[Tensor | int, ...]:
    """What the windowed kernels take behind their tables, from `alias` to `count`."""
    text = (chunk.words, chunk.units, chunk.draws, len(chunk.words))
    return problem.alias, len(problem.alias), *text, chunk.centres, chunk.rates, chunk.count


def launch(kernel: Any, programs: int, table: Tensor, *arguments: Any, **constants: Any) -> Tensor:
    """Run at most `programs` programs. Returns their loss sums, the kernel's last argument.

    No more are launched than are resident at once. The others would wait for a second wave, and
    the damping would count them although they read nothing stale.
    """
    loss_sum = torch.empty((programs, 2), device=table.device)
    arguments = (table, *arguments, loss_sum)
    constants |= {"WIDTH": table.shape[1], **_OPTIONS}
    with torch.cuda.device_of(table):  # Triton takes the current card, wherever the tensors are
        compiled = kernel.run(*arguments, grid=(programs,), warmup=True, **constants)
        if compiled is not None:  # the interpreter compiles nothing
            programs = min(programs, _resident(compiled, table.device))
        kernel[(programs,)](*arguments, **constants)
    return loss_sum[:programs]


def _resident(compiled: Any, device: torch.device) -> int:
    compiled._init_handles()  # only a loaded kernel knows its registers
    return resident_programs(
        torch.cuda.get_device_properties(device),
        warps=WARPS,
        registers=compiled.n_regs,
        shared_bytes=compiled.metadata.shared,
    )
