"""A run's event logs: one JSON object a line, appended by the trainer and polled by anyone."""

import json
import os
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import BinaryIO

from wvtui.engine.storage.records import Record

_TYPICAL_EVENT_BYTES = 150


class Log(StrEnum):
    HISTORY = "history"
    """progress, seconds, loss, lr, words_per_second"""
    SCORES = "scores"
    """progress, scores (by benchmark), and in a run without benchmarks neighbour_change"""
    NEIGHBOURS = "neighbours"
    """step, rows (the frequent words' neighbours, which the next change is measured from)"""
    USAGE = "usage"
    """time, cpu (in cores), memory (in bytes), and on GPUs gpus (a reading for each card)"""


def append_event(folder: Path, log: Log, event: Record) -> None:
    with _path(folder, log).open("a") as file:
        file.write(json.dumps(event, allow_nan=False) + "\n")


def create_logs(folder: Path) -> None:
    for log in Log:
        _path(folder, log).open("a").close()


def log_sizes(folder: Path) -> dict[str, int]:
    return {log: _size(_path(folder, log)) for log in Log}


def rewind_logs(folder: Path, sizes: dict[str, int]) -> None:
    """Forget what came after a checkpoint, so that no curve doubles back on a resume."""
    for log, size in log_sizes(folder).items():
        if size > sizes.get(log, 0):
            os.truncate(_path(folder, Log(log)), sizes.get(log, 0))


def read_events(folder: Path, log: Log, most: int = 2000) -> list[Record]:
    """All events or, of a long log, about `most` evenly spread ones with the first and the last.

    Time and memory do not depend on the log's length.
    """
    path = _path(folder, log)
    size = _size(path)
    if not size:
        return []
    with path.open("rb") as file:
        if size <= most * _TYPICAL_EVENT_BYTES:
            return _parsed(file.readlines())
        # A power of two, so that the same events are picked while the log grows.
        gap = 1 << (size // most).bit_length()
        picked = [_line_after(file, offset) for offset in range(0, size, gap)]
    events = _parsed(list(dict.fromkeys(picked)))
    return events + [last for last in latest_events(folder, log, 1) if [last] != events[-1:]]


def latest_events(folder: Path, log: Log, most: int) -> list[Record]:
    path = _path(folder, log)
    size, reach = _size(path), (most + 1) * _TYPICAL_EVENT_BYTES
    while size:
        with path.open("rb") as file:
            file.seek(max(0, size - reach))
            events = _parsed(file.readlines()[reach < size :])
        if len(events) >= most or reach >= size:
            return events[-most:]
        reach *= 4
    return []


def _line_after(file: BinaryIO, offset: int) -> bytes:
    file.seek(offset)
    if offset:
        file.readline()
    return file.readline()


def _parsed(lines: list[bytes]) -> list[Record]:
    """Passes over a line that is still being written, or that a crash tore."""
    events = []
    for line in lines:
        with suppress(ValueError):
            events += [json.loads(line)] if line.endswith(b"\n") else []
    return events


def _path(folder: Path, log: Log) -> Path:
    return folder / f"{log}.jsonl"


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0
