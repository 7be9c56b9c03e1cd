"""Which of torch's published builds suits a card and its driver."""

from collections.abc import Sequence
from dataclasses import dataclass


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
