"""What a run takes of its machine: each GPU, the CPUs and memory, with their history."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content

from wvtui.app.text import MUTED, advice, coloured, joined, lines, literal, sparklines
from wvtui.app.widgets.readout import Readout, entitle
from wvtui.engine.common.display import size
from wvtui.engine.storage.records import Record

_HOTTEST = 100
"""Degrees Celsius at the top of the temperature's history."""


@dataclass(frozen=True)
class Gauge:
    label: str
    history: list[float]
    top: float
    """The history is drawn up to this, or to its highest value."""
    text: str


@dataclass(frozen=True)
class Card:
    place: str
    """Its index, after its host if the run has several."""
    readings: list[Record]

    @property
    def now(self) -> Record:
        return self.readings[-1]

    def gauges(self, *, brief: bool = False) -> list[Gauge]:
        """What the card does not offer is left out."""
        now = self.now
        limit = f"/{now['power_limit']:.0f}" if "power_limit" in now and not brief else ""
        kinds: list[tuple[str, str, float, Callable[[float], str]]] = [
            ("load", "load", 1, lambda load: f"{load:.0%}".rjust(4 if brief else 0)),
            ("memory", "memory_used", now.get("memory_total", 0), lambda _: self._gigabytes()),
            ("heat", "temperature", _HOTTEST, lambda degrees: f"{degrees:.0f}°C"),
            ("power", "power", now.get("power_limit", 0), lambda watts: f"{watts:.0f}{limit} W"),
        ]
        return [
            Gauge(label, self._history(key), top, text(now[key]))
            for label, key, top, text in kinds
            if key in now
        ]

    def in_one_line(self) -> Gauge:
        text = " ".join(gauge.text for gauge in self.gauges(brief=True))
        return Gauge(self.place, self._history("load"), 1, text)

    def _history(self, key: str) -> list[float]:
        return [reading[key] for reading in self.readings if key in reading]

    def _gigabytes(self) -> str:
        now = self.now
        keys = ("memory_own", "memory_others") if "memory_own" in now else ("memory_used",)
        total = f"/{now['memory_total'] / 1e9:.0f}" if "memory_total" in now else ""
        return "+".join(f"{now[key] / 1e9:.1f}" for key in keys) + f"{total} GB"


def cards_of(usage: Sequence[Record]) -> list[Card]:
    """The cards that the run used last, each with all its readings."""
    last = usage[-1].get("gpus", ()) if usage else ()
    found: dict[tuple[str, int], list[Record]] = {(r["host"], r["index"]): [] for r in last}
    for reading in (reading for event in usage for reading in event.get("gpus", ())):
        found.get((reading["host"], reading["index"]), []).append(reading)
    several = len({host for host, _ in found}) > 1
    return [
        Card(f"{host}:{index}" if several else str(index), seen)
        for (host, index), seen in found.items()
    ]


def host_gauges(usage: Sequence[Record], *, brief: bool) -> list[Gauge]:
    cpu, memory = ([event[key] for event in usage] for key in ("cpu", "memory"))
    cores, held = f"{cpu[-1]:.1f} cores", size(memory[-1])
    if brief:
        return [Gauge("cpu", cpu, 1, f"{cores}, {held}")]
    return [Gauge("cpu", cpu, 1, cores), Gauge("memory", memory, 1.25 * max(memory), held)]


_TALLEST_HISTORY = 4
_REDRAW_SECONDS = 2.5
"""Each reading shifts all the histories, which is much to send over a slow link."""


class Machine(VerticalScroll):
    def __init__(self) -> None:
        super().__init__(classes="panel")
        self._readout = Readout()
        self._usage: Sequence[Record] = ()
        self._is_live = False

    def compose(self) -> ComposeResult:
        yield self._readout

    def show(self, usage: Sequence[Record], *, is_live: bool) -> None:
        is_watched = is_live and self._is_live and usage and self._usage
        if is_watched and 0 < usage[-1]["time"] - self._usage[-1]["time"] < _REDRAW_SECONDS:
            return
        self._usage, self._is_live = usage, is_live
        self.on_resize()

    def on_resize(self) -> None:
        usage, (width, height) = self._usage, self.size
        cards = cards_of(usage)
        names = " · ".join(dict.fromkeys(card.now["name"] for card in cards))
        title = f"GPU {cards[0].place}" if len(cards) == 1 else f"{len(cards)} GPUs"
        is_split = any("memory_own" in card.now for card in cards)
        key = "GB: this run + others / all" if is_split else ""
        remark = key if self._is_live or not usage else "last readings"
        entitle(self, f"{title} · {names}" if cards else "Machine", remark)
        self.set_class(bool(usage), "-listing")
        if not usage:
            self._readout.show(advice("The run's share of CPUs, memory and GPUs, over time."))
            return
        gauges = cards[0].gauges() if len(cards) == 1 else [card.in_one_line() for card in cards]
        gauges += host_gauges(usage, brief=bool(cards))
        rows = min(max(height // len(gauges), 1), _TALLEST_HISTORY)
        self._readout.show(lines(*_drawn(gauges, width - (len(gauges) > height), rows)))


def _drawn(gauges: Sequence[Gauge], width: int, rows: int) -> Iterator[Content]:
    labels = max(len(gauge.label) for gauge in gauges)
    room = max(width - labels - max(len(gauge.text) for gauge in gauges) - 2, 1)
    for number, gauge in enumerate(gauges):
        recent = gauge.history[-room:]
        for row, line in enumerate(sparklines(recent, 0, max([gauge.top, *recent]), rows), 1):
            label, text = (gauge.label, gauge.text) if row == rows else ("", "")
            history = coloured(line.rjust(room), number % 2 * 2)
            yield joined([literal(label.ljust(labels), MUTED), history, text], " ")
