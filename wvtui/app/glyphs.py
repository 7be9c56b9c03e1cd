"""Filters for plainer terminals: drawings in ASCII, where words stay as they are, and NO_COLOR."""

from rich.segment import Segment
from rich.style import Style
from textual.color import Color
from textual.filter import LineFilter

_UPPER_DOTS, _LOWER_DOTS = 0b00011011, 0b11100100
_STAND_INS = {
    "+": "".join(map(chr, range(0x2500, 0x2580))) + "✓",
    "#": "".join(map(chr, range(0x2580, 0x25A0))),
    "-": "─╌╴╶−▔▀▃",
    "=": "━═╸╺▄▅",
    "|": "│┃║╵╷▏▎▕‖",
    "_": "▁",
    ".": "▂…",
    "*": "●•■",
    "o": "○",
    "x": "×✗",
    ">": "→›▶▸⏎",
    "<": "←‹⌫",
    "^": "↑▲",
    "v": "↓▾",
    "/": "·",
}


def _braille(dots: int) -> str:
    return " '.:"[bool(dots & _UPPER_DOTS) + 2 * bool(dots & _LOWER_DOTS)]


_TABLE = {0x2800 + dots: _braille(dots) for dots in range(256)}
_TABLE |= {ord(drawn): plain for plain, group in _STAND_INS.items() for drawn in group}
_TABLE[ord("🔎")] = "> "  # two cells wide


class AsciiDrawing(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [segment._replace(text=segment.text.translate(_TABLE)) for segment in segments]


class AlwaysStyled(LineFilter):
    """Plots draw segments without a style, on which Textual's filter for NO_COLOR crashes."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [segment._replace(style=segment.style or Style.null()) for segment in segments]
