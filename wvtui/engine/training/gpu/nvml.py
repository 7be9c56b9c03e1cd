"""Readings of NVIDIA cards, through NVML. It needs no torch, and opens no CUDA context."""

import os
import socket
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from wvtui.engine.storage.records import Record


def read_cards(uuids: Iterable[str] | None = None) -> list[Record]:
    """This host's cards, or those that torch knows by these ids. What one lacks is left out."""
    if not (nvml := _library()):
        return []
    if uuids is None:
        indexes = range(_offered(nvml.nvmlDeviceGetCount) or 0)
        handles = [_offered(nvml.nvmlDeviceGetHandleByIndex, index) for index in indexes]
    else:
        find = nvml.nvmlDeviceGetHandleByUUID  # a slice of a card has the second prefix
        handles = [_offered(find, f"GPU-{id}") or _offered(find, f"MIG-{id}") for id in uuids]
    return [_reading(nvml, handle) for handle in handles if handle]


def read_capabilities() -> list[int]:
    """Each of this host's cards' compute capability, as in sm_70. A driver of any age tells it."""
    if not (nvml := _library()):
        return []
    indexes = range(_offered(nvml.nvmlDeviceGetCount) or 0)
    handles = filter(None, (_offered(nvml.nvmlDeviceGetHandleByIndex, index) for index in indexes))
    found = (_offered(nvml.nvmlDeviceGetCudaComputeCapability, handle) for handle in handles)
    return [10 * major + minor for major, minor in filter(None, found)]


def read_driver() -> int | None:
    """The driver's branch, such as 580."""
    version = _offered(nvml.nvmlSystemGetDriverVersion) if (nvml := _library()) else None
    return int(version.partition(".")[0]) if version else None


@cache
def _library() -> Any:
    try:
        import pynvml
    except ImportError:
        return None
    try:
        pynvml.nvmlInit()
    except pynvml.NVMLError:
        return None
    return pynvml


def _offered(query: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return query(*arguments)
    except _library().NVMLError:
        return None


def _reading(nvml: Any, handle: Any) -> Record:
    card = _offered(nvml.nvmlDeviceGetDeviceHandleFromMigDeviceHandle, handle) or handle
    load = _offered(nvml.nvmlDeviceGetUtilizationRates, handle)
    milliwatts = _offered(nvml.nvmlDeviceGetPowerUsage, card)
    limit = _offered(nvml.nvmlDeviceGetEnforcedPowerLimit, card)
    reading = {
        "host": socket.gethostname(),
        "index": _offered(nvml.nvmlDeviceGetIndex, card) or 0,
        "name": _offered(nvml.nvmlDeviceGetName, handle) or "GPU",
        "load": None if load is None else load.gpu / 100,
        **_memory(nvml, handle),
        "temperature": _temperature(nvml, card),
        "power": milliwatts and round(milliwatts / 1000, 1),
        "power_limit": limit and limit / 1000,
    }
    return {key: value for key, value in reading.items() if value is not None}


def _memory(nvml: Any, handle: Any) -> Record:
    # The first version of the query counts what the driver reserves as used.
    query = nvml.nvmlDeviceGetMemoryInfo
    memory = _offered(query, handle, nvml.nvmlMemory_v2) or _offered(query, handle)
    if memory is None:
        return {}
    reading = {"memory_total": memory.total, "memory_used": memory.used}
    # Inside a container the driver reports the host's process ids, and ours is not among them.
    for process in _offered(nvml.nvmlDeviceGetComputeRunningProcesses, handle) or []:
        if process.pid == os.getpid() and (own := process.usedGpuMemory) is not None:
            reading |= {"memory_own": own, "memory_others": max(memory.used - own, 0)}
    return reading


def _temperature(nvml: Any, card: Any) -> int | None:
    """Old drivers have only the first query, and CUDA 14 keeps only the second."""
    for name in ("nvmlDeviceGetTemperature", "nvmlDeviceGetTemperatureV"):
        query = getattr(nvml, name, None)
        if query and (degrees := _offered(query, card, nvml.NVML_TEMPERATURE_GPU)) is not None:
            return int(degrees)
    return None
