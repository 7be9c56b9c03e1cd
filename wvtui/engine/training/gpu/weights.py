"""The tables on a device, and their way back to the host."""

import numpy as np
import torch

from wvtui.engine.training.gpu.sizes import row_width
from wvtui.engine.training.trainer import Tables
from wvtui.engine.vectors.model import row_blocks


class Weights:
    """Rows are padded with zeros, which no update changes. The host's tables are the mirror."""

    def __init__(self, tables: Tables, device: torch.device) -> None:
        self._mirror, self._mirror_is_current = tables, True
        self.tensors = {name: _upload(table, device) for name, table in tables.items()}

    def touch(self) -> None:
        self._mirror_is_current = False

    def on_host(self) -> Tables:
        if not self._mirror_is_current:
            for name, table in self._mirror.items():
                for rows in row_blocks(table):
                    table[rows] = self.tensors[name][rows, : table.shape[1]].cpu().numpy()
            self._mirror_is_current = True
        return self._mirror


def _upload(table: np.ndarray, device: torch.device) -> torch.Tensor:
    count, dim = table.shape
    tensor = torch.zeros((count, row_width(dim)), dtype=torch.float32, device=device)
    for rows in row_blocks(table):  # whole, the copy would need a second table on both sides
        tensor[rows, :dim] = upload(table[rows], device)
    return tensor


def upload(array: np.ndarray, device: torch.device) -> torch.Tensor:
    """Unsigned numbers keep their bits but become signed, since torch cannot compute with them."""
    copy = np.array(array, order="C")  # torch objects to read-only memory
    signed = copy.view(f"i{copy.itemsize}") if copy.dtype.kind == "u" else copy
    return torch.from_numpy(signed).to(device)
