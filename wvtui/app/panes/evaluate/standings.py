"""One benchmark's ranking as a table, with the intervals drawn on one scale."""

from dataclasses import dataclass
from typing import Any

from rich.text import Text
from textual.content import Content

from wvtui.app.widgets.columns import Bars, Column
from wvtui.app.widgets.readout import entitle
from wvtui.app.widgets.table import Table
from wvtui.engine.evaluation.ranking import Ranking, chance


class Standings(Table):
    def show(self, ranking: Ranking) -> None:
        found = ranking.standings
        ends = [end for s in found for end in (s.low, s.high, s.score) if end is not None]
        has_seeds = any(len(standing.models) > 1 for standing in found)
        columns = (
            Column("score", ".3f"),
            Column("low", ".3f", optional=True),
            Column("high", ".3f", optional=True),
            Interval(scale=(min(ends, default=0), max(ends, default=1))),
            Column("p", chance),
            Column("seeds", "d"),
            Column("spread", ".3f"),
            Column("setting", keep_end=True),
        )
        rows = [
            (
                s.score,
                s.low,
                s.high,
                s,
                s.p_value,
                len(s.models) * has_seeds or None,
                s.spread,
                s.name,
            )
            for s in found
        ]
        self.fill(columns, rows, [standing.name for standing in found], cursor=None)
        title = f"{ranking.benchmark} · {ranking.measure}, with 95% intervals"
        entitle(self, title, "p: against the first")

    def explain(self, hint: Content) -> None:
        super().explain(hint)
        entitle(self, "Ranking")


@dataclass(frozen=True)
class Interval(Bars):
    """Draws a Standing. One that may be the best is a thick line, and a beaten one thin."""

    scale: tuple[float, float] = (0, 1)

    def drawn(self, standing: Any, width: int) -> Text:
        if standing.low is None:
            return Text(end="")
        least, most = self.scale
        low, score, high = (
            round((value - least) / ((most - least) or 1) * (width - 1))
            for value in (standing.low, standing.score, standing.high)
        )
        line, mark, colour = ("─", "○", "cyan") if standing.is_beaten else ("━", "●", "green")
        drawn = " " * min(low, score) + line * (score - low) + mark + line * (high - score)
        return Text(drawn, colour, end="")
