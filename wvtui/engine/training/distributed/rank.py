"""A process's place among the ranks of a run. Asking for it imports no torch."""

import os
import threading
from dataclasses import dataclass, field
from typing import Any, Protocol

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.storage.records import Record
from wvtui.engine.training.distributed.torchrun import is_under_torchrun


class RankLost(WvtuiError):
    """Another rank has ended without saying why. The last checkpoint is still valid."""


@dataclass(frozen=True)
class RankInfo:
    rank: int
    ranks: int
    local_rank: int
    local_ranks: int
    """Those on this machine."""


ALONE = RankInfo(0, 1, 0, 1)


@dataclass(eq=False)
class GroupState:
    """What the ranks' heartbeat spreads among them."""

    others_usage: list[Record] = field(default_factory=list)
    """The other ranks' latest readings of their cores, memory and cards."""
    failure: WvtuiError | None = None
    """Why the group has ended, if a rank failed or was lost."""
    stop_wanted: bool = False
    """Whether any rank was told to stop. Each may set it, and the others hear of it."""
    is_unfinished: bool = False
    """Whether the leader leaves without a finished run. It spreads in the same way."""
    ended: threading.Event = field(default_factory=threading.Event)


class JoinedGroup(Protocol):
    """What code without torch may use of a `group.Group`."""

    rank_info: RankInfo

    @property
    def heartbeat(self) -> GroupState: ...

    def broadcast_command(self, *command: Any) -> tuple[Any, ...]: ...


joined: JoinedGroup | None = None
"""Like torch.distributed itself, a process is in at most one group."""


def current_rank() -> RankInfo:
    return joined.rank_info if joined else ALONE


def threads_per_rank(threads: int | None) -> int:
    """The ranks on a machine share its threads."""
    return max((threads or 1) // current_rank().local_ranks, 1)


def torchrun_rank() -> RankInfo:
    """Other tools set RANK and WORLD_SIZE too, for programs that are none of ours."""
    if not is_under_torchrun():
        return ALONE
    names = ("RANK", "WORLD_SIZE", "LOCAL_RANK", "LOCAL_WORLD_SIZE")
    return RankInfo(*(int(os.environ.get(name, "SIZE" in name)) for name in names))
