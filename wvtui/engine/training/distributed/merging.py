"""How replicas agree: frequent rows often, rare rows seldom, and neither by plain sum or mean.

Between two meetings a replica closes the share 1 − exp(−a) of a row's distance to its best place,
where a grows with the row's updates. One trainer with the text of all n replicas would close
1 − exp(−n·a). So the replicas' summed moves are scaled by

    (1 − exp(−n·a)) / (n · (1 − exp(−a)))

That is their sum for a rare word, which a mean would starve, and their mean for a frequent one,
which a sum would throw far beyond its place.
"""

from collections.abc import Iterator, Mapping

import torch
from torch import Tensor

from wvtui.engine.training.distributed.group import Group

CURVATURE = 0.05
"""a is this, times the rate, times the row's pair updates."""

_TIERS = 6
"""The rarest half of the rows meets every 2^_TIERS ticks, the next quarter twice as often, …"""

_FEWEST_ROWS = 2048
_BLOCK_VALUES = 2**24


class Merger:
    def __init__(
        self, group: Group, tables: Mapping[str, Tensor], heat: Mapping[str, Tensor]
    ) -> None:
        """Rows are in order of frequency. `heat` · rate is what one stream position adds to a."""
        self._group, self._tables, self._heat = group, tables, heat
        self._agreed = {name: table.clone().contiguous() for name, table in tables.items()}
        self._exposure = torch.zeros_like(next(iter(heat.values())))
        self._ticks, self._is_settled = 0, True
        for name, rows in self._blocks(len(self._exposure)):  # the leader may have a checkpoint
            group.copy_leaders(self._agreed[name][rows])
            tables[name][rows] = self._agreed[name][rows]

    def tick(self, exposure: float) -> None:
        """All ranks together have trained so many positions, each counted at its rate."""
        self._exposure += exposure
        self._ticks, self._is_settled = self._ticks + 1, False
        tier = min((self._ticks & -self._ticks).bit_length() - 1, _TIERS)
        self._merge(max(len(self._exposure) >> (_TIERS - tier), _FEWEST_ROWS))

    def settle(self) -> None:
        """Afterwards all replicas are equal, and hold all that any of them has learnt."""
        if not self._is_settled:
            self._merge(len(self._exposure))

    def _merge(self, count: int) -> None:
        for name, rows in self._blocks(count):
            table, agreed = self._tables[name][rows], self._agreed[name][rows]
            moves = (table - agreed).contiguous()
            self._group.add_up(moves)
            scales = merged_share(
                self._heat[name][rows] * self._exposure[rows], self._group.seat.ranks
            )
            table.copy_(agreed.addcmul_(moves, scales[:, None]))
        self._exposure[:count] = 0
        self._is_settled = count >= len(self._exposure)

    def _blocks(self, count: int) -> Iterator[tuple[str, slice]]:
        for name, table in self._tables.items():
            size, end = max(_BLOCK_VALUES // table.shape[1], 1), min(count, len(table))
            yield from ((name, slice(at, min(at + size, end))) for at in range(0, end, size))


def merged_share(total: Tensor, ranks: int) -> Tensor:
    """The formula above, with total = n·a."""
    total = total.clamp(min=1e-12)
    return torch.expm1(-total) / (ranks * torch.expm1(-total / ranks))
