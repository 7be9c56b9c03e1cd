"""Two vectors side by side: as strips at a glance, and as a table by dimension."""

import math
from dataclasses import dataclass

import numpy as np
from textual.content import Content
from textual.reactive import reactive
from textual.widget import Widget

from wvtui.app.text import MUTED, advice, coloured, joined, lines, literal, sparklines
from wvtui.app.widgets.readout import entitle
from wvtui.app.widgets.table import Bars, Column, Table

_NAME_CELLS = 14
_KEYS = "`v` other word  `p` map"


@dataclass(frozen=True, eq=False)
class Named:
    name: str
    vector: np.ndarray

    @property
    def norm(self) -> float:
        return float(np.linalg.norm(self.vector))

    @property
    def scaled(self) -> np.ndarray:
        """Mostly from -1 to 1. Scaling by the largest value would flatten all the others."""
        usual = self.norm / math.sqrt(len(self.vector))
        return self.vector / (2.5 * usual or 1)


class Strips(Widget):
    vectors: reactive[tuple[Named, ...]] = reactive(())

    def __init__(self) -> None:
        super().__init__(classes="panel")
        entitle(self, "Whole vectors, a bar for each dimension")

    def render(self) -> Content:
        if not self.vectors:
            return Content()
        names = [literal(one.name).truncate(_NAME_CELLS, ellipsis=True) for one in self.vectors]
        longest = max(name.cell_length for name in names)
        room = max(self.size.width - longest - 13, 1)
        return lines(
            *(
                joined(
                    [
                        name.pad_right(longest + 1 - name.cell_length),
                        literal(f"norm {named.norm:<5.3g} ", MUTED),
                        coloured(sparklines(named.scaled[:room].tolist(), -1, 1)[0], number),
                        literal("…", MUTED) if len(named.vector) > room else None,
                    ],
                    "",
                )
                for number, (name, named) in enumerate(zip(names, self.vectors, strict=True))
            )
        )


class Dimensions(Table):
    def __init__(self) -> None:
        super().__init__("Dimensions", id="dimensions")

    def show(self, vectors: tuple[Named, ...], cosine: float | None) -> None:
        columns: list[Column] = [Column("dim", "d")]
        values = [list(range(len(vectors[0].vector)))]
        for named, colour in zip(vectors, ("cyan", "yellow"), strict=False):
            columns += [Column(named.name, "+.3f", widest=8), Bars(signed=True, colour=colour)]
            values += [named.vector.tolist(), named.scaled.tolist()]
        self.fill(columns, list(zip(*values, strict=True)), cursor=None)
        names = " vs ".join(named.name for named in vectors)
        title = names if cosine is None else f"cosine {cosine:.3f} · {names}"
        entitle(self, title, advice(_KEYS))

    def explain(self, hint: Content) -> None:
        super().explain(hint)
        entitle(self, "Dimensions", advice(_KEYS))
