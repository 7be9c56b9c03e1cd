"""Text for the screen. Words are data: they never pass through markup."""

from collections.abc import Iterable, Sequence

from textual.content import Content

from wvtui.app.messages import reworded
from wvtui.engine.common.display import visible

MUTED, KEY, WARNING, ERROR = "dim", "bold $text-primary", "$text-warning", "$text-error"
COLOURS = ("cyan", "yellow", "green", "magenta", "blue", "red")
"""For curves and bars. They are the terminal's own, so they survive 16 colours."""

Parts = Iterable[str | Content | None]

_LEVELS = " ▁▂▃▄▅▆▇█"


def literal(text: str, style: str = "") -> Content:
    return Content.styled(visible(text), style)


def message(text: object, style: str = ERROR) -> Content:
    """An error or a remark of the engine's."""
    return literal(reworded(str(text)), style)


def warnings(notes: Iterable[str | None], style: str = WARNING) -> Content:
    return message(" ".join(filter(None, notes)), style)


def joined(parts: Parts, gap: str = " · ") -> Content:
    """The parts that are not empty, in a row."""
    given = [literal(part) if isinstance(part, str) else part for part in parts if part]
    return Content.styled(gap, MUTED).join(given)


def lines(*parts: str | Content | None) -> Content:
    return joined(parts, "\n")


def wrapped(entries: Iterable[Content], width: int) -> Content:
    """As many whole entries on each line as fit."""
    rows: list[Content] = []
    for entry in entries:
        if rows and rows[-1].cell_length + 2 + entry.cell_length <= width:
            rows[-1] = joined([rows[-1], entry], "  ")
        else:
            rows.append(entry.truncate(width, ellipsis=True))
    return lines(*rows)


def advice(text: str) -> Content:
    """Our own words on what to do next, with `keys` between backticks."""
    pieces = enumerate(text.split("`"))
    return Content.assemble(*((piece, KEY if number % 2 else MUTED) for number, piece in pieces))


def coloured(text: str, number: int) -> Content:
    return literal(text, f"ansi_{COLOURS[number % len(COLOURS)]}")


def meter(share: float, width: int) -> Content:
    filled = round(min(max(share, 0), 1) * width)
    return Content.assemble(("━" * filled, "$text-primary"), ("─" * (width - filled), MUTED))


def sparklines(values: Sequence[float], low: float, high: float, rows: int = 1) -> list[str]:
    """One column a value, as lines from the top down."""
    levels = [max(1 + round((v - low) / ((high - low) or 1) * (8 * rows - 1)), 1) for v in values]
    return [
        "".join(_LEVELS[min(max(level - 8 * row, 0), 8)] for level in levels)
        for row in reversed(range(rows))
    ]


def percent(share: float) -> str:
    """Rounded down, so that only the end reads 100%."""
    return f"{int(share * 100)}%"
