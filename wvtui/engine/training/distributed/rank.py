"""A process's place among the ranks of a run. Asking for it imports no torch."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.training.distributed.torchrun import is_under_torchrun

if TYPE_CHECKING:
    from wvtui.engine.training.distributed.group import Group


class RankLost(WvtuiError):
    """Another rank went without a word. The last checkpoint stands."""


@dataclass(frozen=True)
class RankInfo:
    rank: int
    ranks: int
    local_rank: int
    local_ranks: int
    """Those on this machine."""


ALONE = RankInfo(0, 1, 0, 1)

joined: "Group | None" = None
"""Like torch.distributed itself, a process is in at most one group."""


def current_rank() -> RankInfo:
    return joined.rank_info if joined else ALONE


def torchrun_rank() -> RankInfo:
    """Other tools set RANK and WORLD_SIZE too, for programs that are none of ours."""
    if not is_under_torchrun():
        return ALONE
    names = ("RANK", "WORLD_SIZE", "LOCAL_RANK", "LOCAL_WORLD_SIZE")
    return RankInfo(*(int(os.environ.get(name, "SIZE" in name)) for name in names))
