"""Which GPUs this process can use, and which of torch's builds would suit them."""

import os
import platform
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.training.gpu.nvml import read_cards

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

    def fault(self, *, products: bool) -> str | None:
        """Why one small operation fails here, if it does. It opens a context on the card.

        torch lists a card even if its build has no kernels for it, or another process owns it.
        With `products` it is a matrix product, whose library takes a while to load.
        """
        try:
            import torch

            square = torch.arange(4.0, device=self.device).view(2, 2)
            result = (square @ square if products else square * square).sum().item()
        except Exception as error:  # noqa: BLE001 (drivers fail in ways of their own)
            return summary(error)
        return None if result == (22 if products else 14) else "it computes wrongly"


def summary(error: Exception) -> str:
    """torch and Triton follow the cause with pages of advice."""
    lines = str(error).strip().splitlines() or [""]
    return f"{type(error).__name__}: {lines[0][:300]}".rstrip(".: ")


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
    try:
        import torch
    except (ImportError, OSError) as error:  # one of CUDA's libraries may be missing
        raise WvtuiError(f"torch cannot be loaded ({summary(error)}).") from error
    if not torch.version.cuda:
        raise WvtuiError(
            f"torch {torch.__version__} is a build without CUDA. "
            "`wvtui doctor` names the one to install."
        )
    try:
        torch.cuda.init()  # unlike is_available, it raises the reason. It opens no context.
        found = list(map(torch.cuda.get_device_properties, range(torch.cuda.device_count())))
    except (RuntimeError, torch.cuda.DeferredCudaCallError) as error:
        raise WvtuiError(
            f"torch finds no GPU that CUDA {torch.version.cuda} can use ({summary(error)}). "
            "`wvtui doctor` says what to mend."
        ) from error
    return [Gpu(f"cuda:{number}", card.name, str(card.uuid)) for number, card in enumerate(found)]


def apple_gpu() -> Gpu:
    import torch

    if not torch.backends.mps.is_available():
        raise WvtuiError("torch finds no Apple GPU (MPS) on this machine.")
    return Gpu("mps", "Apple GPU")


@dataclass(frozen=True)
class Build:
    cuda: tuple[int, int]
    capabilities: range
    """Those that it holds kernels for, as in sm_70."""
    driver: int
    """The oldest that runs it. A driver serves all of its own major version of CUDA."""

    @property
    def command(self) -> str:
        """Without a version, pip takes the latest torch that was published in this build."""
        index = "https://download.pytorch.org/whl/cu{}{}".format(*self.cuda)
        return f"pip install --force-reinstall torch --index-url {index}"

    def holds(self, capabilities: Sequence[int]) -> bool:
        return all(capability in self.capabilities for capability in capabilities)


BUILDS = (
    Build((13, 0), range(75, 130), 580),
    Build((12, 6), range(50, 100), 525),
    Build((12, 8), range(75, 130), 525),
)
"""For torch 2.11 and later, the preferred one first. PyPI's own build is for CUDA 13."""


def build_advice(installed: str | None, capabilities: Sequence[int], driver: int) -> str | None:
    """What to install, unless the build for the CUDA version `installed` suits the cards."""
    own = _build_like(installed) if installed else None
    if own and own.holds(capabilities) and driver >= own.driver:
        return None
    cards = " and ".join(f"sm_{capability}" for capability in sorted(set(capabilities)))
    if not (holding := [build for build in BUILDS if build.holds(capabilities)]):
        return f"No build of torch that wvtui knows holds kernels for {cards}."
    if not own:
        cause = "This torch is built without CUDA."
    elif not own.holds(capabilities):
        cause = f"torch's build for CUDA {installed} holds no kernels for {cards}."
    else:
        cause = f"torch's build for CUDA {installed} needs driver {own.driver}, not {driver}."
    if fitting := [build for build in holding if driver >= build.driver]:
        return f"{cause} Install the one that suits this machine: `{fitting[0].command}`."
    oldest = min(holding, key=lambda build: build.driver)
    return f"{cause} Update the driver to {oldest.driver} or later, and run `{oldest.command}`."


def _build_like(cuda: str) -> Build:
    version = tuple(map(int, cuda.split(".")[:2]))
    oldest, *later = sorted(BUILDS, key=lambda build: build.cuda)
    return next((build for build in reversed(later) if build.cuda <= version), oldest)
