"""The doctor's trials. Each is a job, so that a library that crashes takes only a child along."""

import os
import shutil
import sysconfig
from functools import partial
from pathlib import Path

from wvtui.engine.training.distributed.seats import ALONE
from wvtui.engine.training.gpu import finding
from wvtui.engine.training.gpu.placing import working_gpu
from wvtui.engine.training.gpu.wishes import Wish
from wvtui.engine.training.settings import Settings
from wvtui.engine.workspace.display import size
from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.progress import Progress
from wvtui.engine.workspace.records import Record


def torch_job(progress: Progress) -> Record:
    import torch

    if torch.ones(3) @ torch.ones(3) != 3:
        raise WvtuiError("It computes wrongly.")
    return {"version": str(torch.__version__), "cuda": torch.version.cuda}


def gpu_job(progress: Progress) -> str:
    is_apple = finding.is_apple_silicon()
    gpus = [finding.apple_gpu()] if is_apple else finding.cuda_gpus()
    _try("mps" if is_apple else "cuda", fused=False)
    return "; ".join(f"{gpu.device} {gpu.name}, {size(gpu.free_bytes())} free" for gpu in gpus)


def triton_job(progress: Progress) -> str:
    import triton

    # Triton builds a small C module before its first launch.
    if not (os.environ.get("CC") or shutil.which("gcc") or shutil.which("clang")):
        raise WvtuiError("There is no C compiler. Install gcc, or name one in CC.")
    try:
        _try("cuda", fused=True)
    except WvtuiError as error:
        if not Path(sysconfig.get_path("include"), "Python.h").exists():
            raise WvtuiError("Python.h is missing. Install python3-dev or its like.") from error
        raise
    return f"{triton.__version__}; its kernel agrees with the reference"


def numba_job(progress: Progress) -> str:
    import numba

    from wvtui.engine.training.cpu.backend import CpuBackend
    from wvtui.engine.training.cpu.simd import LANES
    from wvtui.engine.training.gpu.trials import disagreement
    from wvtui.engine.training.gpu.word2vec import trial

    if fault := disagreement(partial(trial, Settings()), partial(CpuBackend, threads=1)):
        raise WvtuiError(f"The CPU kernel is wrong: {fault}.")
    return f"{numba.__version__}; its kernel, {LANES} floats wide, agrees with the reference"


def _try(kind: str, *, fused: bool) -> None:
    """On the card that a run would take."""
    from wvtui.engine.training.gpu.checking import fault_of

    gpu = working_gpu(Wish(kind), ALONE, products=not fused)
    if fault := fault_of(gpu.device, Settings(), fused=fused):
        raise WvtuiError(f"{gpu.device} ({gpu.name}) failed its check: {fault}.")
