"""Sends only those parts of a frame that the terminal does not show already.

Textual repaints a whole widget when any of it changes, which a slow link pays for.
"""

import re

from rich.cells import cell_len
from rich.console import Console
from textual._compositor import CompositorUpdate

_MOVE = re.compile(r"(\x1b\[(\d+);(\d+)H)")
_STYLE = re.compile(r"\x1b\[[\d;]*m")


class Painted:
    """What was last sent to each place: by row and column, the text and the column behind it."""

    def __init__(self) -> None:
        self._rows: dict[str, dict[int, tuple[str, int]]] = {}

    def forget(self) -> None:
        self._rows.clear()

    def news_in(self, output: str) -> str:
        """`output` is pieces of text, each behind a move of the cursor."""
        parts, news = _MOVE.split(output.replace("\n", "")), []
        for move, row, column, text in zip(*(parts[n::4] for n in range(1, 5)), strict=True):
            shown, start = self._rows.get(row, {}), int(column)
            if not text or (start in shown and shown[start][0] == text):
                continue
            end = start + cell_len(_STYLE.sub("", text))
            spared = {at: piece for at, piece in shown.items() if at >= end or piece[1] <= start}
            self._rows[row] = spared | {start: (text, end)}
            news.append(move + text)
        return "".join(news)


class ThriftyUpdate(CompositorUpdate):
    def __init__(self, update: CompositorUpdate, painted: Painted) -> None:
        self._update, self._painted = update, painted

    def render_segments(self, console: Console) -> str:
        return self._painted.news_in(self._update.render_segments(console))
