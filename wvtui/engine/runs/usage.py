"""What a run takes of its machines: cores, memory and cards."""

import time
from collections.abc import Iterable

import psutil

from wvtui.engine.training.gpu.cards import read_cards
from wvtui.engine.workspace.display import size
from wvtui.engine.workspace.records import Record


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


def usage_event(readings: Iterable[Record]) -> Record:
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
