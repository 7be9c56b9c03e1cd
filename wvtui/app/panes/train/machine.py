"""What a run takes of its machine: each GPU, the CPUs and memory, with their history."""

from collections.abc import Iterator, Sequence

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content

from wvtui.app.panes.train.gauges import Gauge, cards_of, host_gauges
from wvtui.app.text import MUTED, advice, coloured, joined, lines, literal, sparklines
from wvtui.app.widgets.readout import Readout, entitle
from wvtui.engine.storage.records import Record

_TALLEST_HISTORY = 4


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
        cards = cards_of(usage)
        names = " · ".join(dict.fromkeys(card.now["name"] for card in cards))
        title = f"GPU {cards[0].place}" if len(cards) == 1 else f"{len(cards)} GPUs"
        key = "GB: this run + others / all" * any("memory_own" in card.now for card in cards)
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
