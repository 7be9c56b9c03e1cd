"""The back end of the algorithms that slide a window: it thins chunks, and lanes learn them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from torch import Tensor

from wvtui.engine.training.gpu.engine import Engine, Kernel, total
from wvtui.engine.training.gpu.prefetch import feed_for
from wvtui.engine.training.gpu.sizes import MOST_LANES
from wvtui.engine.training.gpu.subsampling import Subsampler
from wvtui.engine.training.gpu.weights import Weights, upload
from wvtui.engine.training.sampling import Sampling
from wvtui.engine.training.schedule import Spans
from wvtui.engine.training.trainer import LossSum, Tables


@dataclass(frozen=True, eq=False)
class Posed:
    """A problem on the device."""

    tables: Mapping[str, Tensor]
    heat: Mapping[str, Tensor]
    alias: Tensor
    window: int
    negative: int


class WindowedBackend:
    copies_tables = True

    def __init__(
        self,
        engine: Engine,
        kernel: Kernel,
        ids: np.ndarray,
        sampling: Sampling,
        tables: Tables,
        updates: Tables,
    ) -> None:
        self.device = engine.label
        self.weights = Weights(tables, engine.device)
        self._engine, self._kernel = engine, kernel
        self._posed = Posed(
            self.weights.tensors,
            {name: engine.heat(rows) for name, rows in updates.items()},
            upload(sampling.alias, engine.device),
            sampling.window,
            sampling.negative,
        )
        self._subsampler = Subsampler(feed_for(ids, engine.device), sampling, engine.device)

    def train(self, spans: Spans) -> LossSum:
        self.weights.touch()
        return total(
            self._kernel(self._posed, chunk, self._engine.lanes_for(chunk.positions, MOST_LANES))
            for chunk in self._subsampler.chunks(spans)
        )

    def tables(self) -> Tables:
        return self.weights.on_host()
