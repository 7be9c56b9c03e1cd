"""The trainer writes its status and its use of cores, memory and cards once a second."""

import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import psutil

from wvtui.engine.common.display import size
from wvtui.engine.runs.events import Log, append_event
from wvtui.engine.runs.status import Status, has_passed_on, write_status
from wvtui.engine.storage.records import Record
from wvtui.engine.training.distributed import rank
from wvtui.engine.training.gpu.nvml import read_cards

_BEAT_SECONDS = 1.0
_NEWS_SECONDS = 0.2
_SLOWEST_USAGE_SECONDS = 5.0


class Superseded(Exception):
    """The run is no longer this trainer's, which must leave its folder alone.

    That happens where locks hold on one host only, as when a suspended trainer is taken for dead.
    """


class Heartbeat:
    def __init__(self, folder: Path, status: Status) -> None:
        self.status = status
        self._folder = folder
        self._writing, self._ended = threading.Lock(), threading.Event()
        self.meter, self._is_superseded = Meter(), False
        write_status(folder, status)
        self._written = time.monotonic()
        self._thread = threading.Thread(target=self._beat, daemon=True)
        self._thread.start()

    def update(self, **changes: Any) -> None:
        """Change the status. A new state or phase is written at once, new figures soon."""
        before, self.status = self.status, replace(self.status, **changes)
        is_news = (before.state, before.phase) != (self.status.state, self.status.phase)
        if is_news or time.monotonic() - self._written >= _NEWS_SECONDS:
            self._write()

    def require_ownership(self) -> None:
        """Raise if the run was taken over. Each heartbeat checks, so this seldom reads a file."""
        if time.monotonic() - self._written >= 2 * _BEAT_SECONDS:
            self._write()
        if self._is_superseded:
            raise Superseded

    def end(self, **changes: Any) -> None:
        self._ended.set()
        self._thread.join()
        self.status = replace(self.status, phase="", phase_done=None, seconds_left=None, **changes)
        self._write()

    def _write(self) -> None:
        with self._writing:
            if self._is_superseded or has_passed_on(self._folder, self.status.process):
                self._is_superseded = True
                self._ended.set()
                return
            write_status(self._folder, self.status)
            self._written = time.monotonic()

    def _beat(self) -> None:
        began = measured = time.monotonic()
        while not self._ended.wait(_BEAT_SECONDS):
            now = time.monotonic()
            with suppress(OSError):  # a full disk is for the training thread to report
                if now - self._written >= _BEAT_SECONDS / 2:
                    self._write()
                is_due = now - measured >= min((now - began) / 120, _SLOWEST_USAGE_SECONDS)
                if is_due and not self._is_superseded:
                    measured = now
                    self._log_usage()

    def _log_usage(self) -> None:
        other_ranks = group.heartbeat.others_usage if (group := rank.joined) else []
        append_event(self._folder, Log.USAGE, _usage_event([self.meter.read(), *other_ranks]))


class Meter:
    """Reads this process, and the cards that it has been told of."""

    def __init__(self) -> None:
        self.uuids: list[str] = []
        self._process = psutil.Process()
        self._process.cpu_percent()

    def read(self) -> Record:
        return {
            "cpu": self._process.cpu_percent() / 100,
            "memory": self._process.memory_info().rss,
            "gpus": read_cards(self.uuids) if self.uuids else [],
        }


def _usage_event(readings: Iterable[Record]) -> Record:
    """The readings of a run's processes, as one event."""
    readings = list(filter(None, readings))
    event: Record = {
        "time": round(time.time(), 1),
        "cpu": round(sum(reading["cpu"] for reading in readings), 2),
        "memory": sum(reading["memory"] for reading in readings),
    }
    cards = [card for reading in readings for card in reading["gpus"]]
    return event | {"gpus": cards} if cards else event


def describe_card(card: Record) -> str:
    """A card's reading on one line, without what the card does not offer."""
    parts = [card["name"]]
    if "load" in card:
        parts.append(f"load {card['load']:.0%}")
    if "memory_total" in card:
        parts.append(f"{size(card['memory_used'])} of {size(card['memory_total'])}")
    if "memory_own" in card:
        parts[-1] += f" (this run {size(card['memory_own'])}, others {size(card['memory_others'])})"
    if "temperature" in card:
        parts.append(f"{card['temperature']} °C")
    if "power" in card:
        limit = f" of {card['power_limit']:.0f}" if "power_limit" in card else ""
        parts.append(f"{card['power']:.0f}{limit} W")
    return ", ".join(parts)
