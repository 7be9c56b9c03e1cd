"""What a run takes of its machine: each GPU, the CPUs and memory, with their history."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content

from wvtui.app.text import MUTED, advice, coloured, joined, lines, literal, sparkline
from wvtui.app.widgets.readout import Readout, entitle
from wvtui.engine.workspace.display import size
from wvtui.engine.workspace.records import Record

_HOTTEST = 100
"""Degrees Celsius at the top of the temperature's history."""


@dataclass(frozen=True)
class _Gauge:
    label: str
    history: list[float]
    top: float
    text: str


class Machine(VerticalScroll):
    def __init__(self) -> None:
        super().__init__(classes="panel")
        self._readout = Readout()
        self._usage: Sequence[Record] = ()
        self._is_live = False

    def compose(self) -> ComposeResult:
        yield self._readout

    def show(self, usage: Sequence[Record], *, is_live: bool) -> None:
        self._usage, self._is_live = usage, is_live
        self.on_resize()

    def on_resize(self) -> None:
        usage, (width, height) = self._usage, self.size
        cards = _cards(usage)
        several_hosts = len({card[-1]["host"] for card in cards}) > 1
        names = [f"{c[-1]['host']}:" * several_hosts + str(c[-1]["index"]) for c in cards]
        title = f"GPU {names[0]} · {cards[0][-1]['name']}" if len(cards) == 1 else "GPUs"
        shared = any("memory_own" in card[-1] for card in cards)
        remark = "GB: this run + others / all" * shared if self._is_live else "last readings"
        entitle(self, title if cards else "Machine", remark if usage else "")
        self.set_class(bool(usage), "-listing")
        if not usage:
            self._readout.show(advice("CPU, memory and GPUs, read once a second or so."))
            return
        groups: list[Sequence[_Gauge]] = [_card_gauges(card) for card in cards]
        if len(cards) > 1 and sum(map(len, groups)) + len(cards) >= height:
            groups = [[_in_one_line(*named) for named in zip(names, groups, strict=True)]]
        elif len(cards) > 1:
            groups = [
                [_Gauge(f"GPU {name}", [], 0, card[-1]["name"]), *gauges]
                for name, card, gauges in zip(names, cards, groups, strict=True)
            ]
        gauges = [gauge for group in groups for gauge in group] + _host_gauges(usage, bool(cards))
        self._readout.show(_drawn(gauges, width - (len(gauges) > height)))


def _cards(usage: Sequence[Record]) -> list[list[Record]]:
    """The readings of each card that the run used last."""
    cards: dict[tuple[str, int], list[Record]] = {}
    for reading in usage[-1].get("gpus", ()) if usage else ():
        cards[reading["host"], reading["index"]] = []
    for reading in (reading for event in usage for reading in event.get("gpus", ())):
        cards.get((reading["host"], reading["index"]), []).append(reading)
    return list(cards.values())


def _card_gauges(readings: list[Record]) -> list[_Gauge]:
    """What the card does not offer is left out."""
    now = readings[-1]
    limit = f"/{now['power_limit']:.0f}" if "power_limit" in now else ""
    kinds: list[tuple[str, str, float, Callable[[float], str]]] = [
        ("load", "load", 1, lambda load: f"{load:.0%}"),
        ("memory", "memory_used", now.get("memory_total", 0), lambda _: _gigabytes(now)),
        ("heat", "temperature", _HOTTEST, lambda degrees: f"{degrees:.0f}°C"),
        ("power", "power", now.get("power_limit", 0), lambda watts: f"{watts:.0f}{limit} W"),
    ]
    return [
        _Gauge(label, [reading[key] for reading in readings if key in reading], top, text(now[key]))
        for label, key, top, text in kinds
        if key in now
    ]


def _gigabytes(card: Record) -> str:
    keys = ("memory_own", "memory_others") if "memory_own" in card else ("memory_used",)
    total = f"/{card['memory_total'] / 1e9:.0f}" if "memory_total" in card else ""
    return "+".join(f"{card[key] / 1e9:.1f}" for key in keys) + f"{total} GB"


def _in_one_line(name: str, gauges: Sequence[_Gauge]) -> _Gauge:
    texts = [
        g.text.split("/")[0].removesuffix(" W") + "W" if g.label == "power" else g.text
        for g in gauges
    ]
    load = next((gauge.history for gauge in gauges if gauge.label == "load"), [])
    return _Gauge(name, load, 1, " ".join(texts))


def _host_gauges(usage: Sequence[Record], in_one_line: bool) -> list[_Gauge]:
    cpu, memory = ([event[key] for event in usage] for key in ("cpu", "memory"))
    cores, held = f"{cpu[-1]:.1f} cores", size(memory[-1])
    if in_one_line:
        return [_Gauge("cpu", cpu, 1, f"{cores}, {held}")]
    return [_Gauge("cpu", cpu, 1, cores), _Gauge("memory", memory, 0, held)]


def _drawn(gauges: Sequence[_Gauge], width: int) -> Content:
    labels = max(len(gauge.label) for gauge in gauges)
    # Rounded up, so that the history does not shift whenever a figure gains a digit.
    texts = -(-max(len(gauge.text) for gauge in gauges if gauge.history or not gauge.top) // 2) * 2
    room = max(width - labels - texts - 2, 1)

    def line(gauge: _Gauge) -> Content:
        recent = gauge.history[-room:]
        spark = (
            sparkline(recent, 0, max([gauge.top, *recent])).rjust(room)
            if gauge.top or recent
            else ""
        )
        return joined(
            [literal(gauge.label.ljust(labels), MUTED), coloured(spark, 0), gauge.text], " "
        )

    return lines(*map(line, gauges))
