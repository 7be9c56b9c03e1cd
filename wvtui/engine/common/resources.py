"""The CPUs and memory that this process may use, which on a cluster are not the machine's."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

_MOUNT = Path("/sys/fs/cgroup")
_MEMBERSHIP = Path("/proc/self/cgroup")


def permitted_cpus() -> int:
    """The smaller of the affinity mask and the control groups' quotas."""
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limits = [cpus or 1]
    for group in _control_groups("cpu"):
        quota = _numbers(group, "cpu.max") or _numbers(
            group, "cpu.cfs_quota_us", "cpu.cfs_period_us"
        )
        if quota and quota[0] > 0:
            limits.append(math.ceil(quota[0] / quota[1]))
    return min(limits)


def permitted_memory() -> int:
    """The bytes that are free on the machine, or the control groups' limit if that is less."""
    limits = [psutil.virtual_memory().available]
    for group in _control_groups("memory"):
        limits += _numbers(group, "memory.max") or _numbers(group, "memory.limit_in_bytes")
    return min(limits)


def _control_groups(controller: str) -> Iterator[Path]:
    """This process's groups (version 1 or 2) and their parents, whose limits bind it too."""
    if not _MEMBERSHIP.exists():
        return
    for line in _MEMBERSHIP.read_text().splitlines():
        _, controllers, place = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            group = Path(place.lstrip("/"))
            yield from (_MOUNT / controllers / level for level in (group, *group.parents))


def _numbers(group: Path, *names: str) -> list[int]:
    """The numbers in these files; none where a file is absent or says `max`."""
    with suppress(OSError, ValueError):
        return [int(word) for name in names for word in (group / name).read_text().split()]
    return []
