"""The back end of the algorithms that slide a window: it subsamples chunks and learns them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from torch import Tensor

from wvtui.engine.training.gpu.launcher import Kernel, Launcher, total
from wvtui.engine.training.gpu.prefetch import device_corpus
from wvtui.engine.training.gpu.sizes import MOST_PROGRAMS
from wvtui.engine.training.gpu.subsampling import Subsampler
from wvtui.engine.training.gpu.weights import Weights, upload
from wvtui.engine.training.sampling import Sampling
from wvtui.engine.training.schedule import Spans
from wvtui.engine.training.trainer import LossSum, Tables


@dataclass(frozen=True, eq=False)
class DeviceProblem:
    """A problem on the device."""

    tables: Mapping[str, Tensor]
    damping: Mapping[str, Tensor]
    alias: Tensor
    window: int
    negative: int


class WindowedBackend:
    copies_tables = True

    def __init__(
        self,
        launcher: Launcher,
        kernel: Kernel,
        ids: np.ndarray,
        sampling: Sampling,
        tables: Tables,
        updates: Tables,
    ) -> None:
        self.device = launcher.label
        self.weights = Weights(tables, launcher.device)
        self._launcher, self._kernel = launcher, kernel
        self._problem = DeviceProblem(
            self.weights.tensors,
            {name: launcher.damping(rows) for name, rows in updates.items()},
            upload(sampling.alias, launcher.device),
            sampling.window,
            sampling.negative,
        )
        self._subsampler = Subsampler(
            device_corpus(ids, launcher.device), sampling, launcher.device
        )

    def train(self, spans: Spans) -> LossSum:
        self.weights.touch()
        return total(
            self._kernel(
                self._problem, chunk, self._launcher.programs_for(chunk.positions, MOST_PROGRAMS)
            )
            for chunk in self._subsampler.chunks(spans)
        )

    def tables(self) -> Tables:
        return self.weights.on_host()
