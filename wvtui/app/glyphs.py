"""`--ascii`: drawings for fonts without braille and block characters. Words stay as they are."""

from rich.segment import Segment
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
    ">": "→›▶⏎",
    "<": "←‹⌫",
    "^": "↑",
    "v": "↓",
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
