"""Which GPUs this process can use. Without a driver, that is known without importing torch."""

import os
import platform
import warnings
from dataclasses import dataclass
from pathlib import Path

from wvtui.engine.training.gpu.cards import read_cards
from wvtui.engine.workspace.errors import WvtuiError

_DRIVER_FILES = (Path("/dev/nvidiactl"), Path("/dev/dxg"))  # the second under WSL


@dataclass(frozen=True)
class Gpu:
    device: str
    """As torch names it. Numbers count within CUDA_VISIBLE_DEVICES."""
    name: str
    uuid: str | None = None

    def free_bytes(self) -> int:
        import torch

        if self.device == "mps":
            return torch.mps.recommended_max_memory()
        for reading in read_cards([self.uuid or ""]):
            if "memory_total" in reading:
                return int(reading["memory_total"] - reading["memory_used"])
        try:  # only as a last resort, since it leaves a context on the card
            return torch.cuda.mem_get_info(self.device)[0]
        except RuntimeError:  # full, or another process's alone
            return 0


def why_no_cuda() -> str | None:
    """A reason that shows without torch."""
    if not any(path.exists() for path in _DRIVER_FILES):
        return "This machine has no NVIDIA GPU, or no driver for it."
    if os.environ.get("CUDA_VISIBLE_DEVICES", "0").strip() in ("", "-1", "NoDevFiles"):
        return "CUDA_VISIBLE_DEVICES hides every GPU. Under SLURM, ask for one with --gpus."
    return None


def is_apple_silicon() -> bool:
    return (platform.system(), platform.machine()) == ("Darwin", "arm64")


def cuda_gpus() -> list[Gpu]:
    if reason := why_no_cuda():
        raise WvtuiError(reason)

    import torch

    if not torch.version.cuda:
        raise WvtuiError(
            f"torch {torch.__version__} is a build without CUDA. "
            "https://pytorch.org/get-started gives the command that installs one with it."
        )
    with warnings.catch_warnings(record=True) as complaints:  # torch gives its reason as one
        warnings.simplefilter("always")
        if not torch.cuda.is_available():
            reason = "".join(f" {complaint.message}" for complaint in complaints[:1])
            raise WvtuiError(f"torch finds no GPU that CUDA {torch.version.cuda} can use.{reason}")
    found = map(torch.cuda.get_device_properties, range(torch.cuda.device_count()))
    return [Gpu(f"cuda:{number}", card.name, str(card.uuid)) for number, card in enumerate(found)]


def apple_gpu() -> Gpu:
    import torch

    if not torch.backends.mps.is_available():
        raise WvtuiError("torch finds no Apple GPU (MPS) on this machine.")
    return Gpu("mps", "Apple GPU")
