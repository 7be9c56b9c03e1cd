"""A projection as lines of text, in which no two labels touch. The `map` command uses it too."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from rich.cells import cell_len
from rich.text import Text

from wvtui.engine.common.display import visible
from wvtui.engine.studies.pca import Point

Cell = tuple[int, int]
"""A row and a column."""

_LONGEST_LABEL = 24
_SENSE_COLOURS = ("cyan", "yellow", "green", "magenta")
_NUDGES = sorted(
    ((down, right) for down in range(-2, 3) for right in range(-4, 5)),
    key=lambda nudge: (2 * nudge[0]) ** 2 + nudge[1] ** 2,  # a cell is twice as high as wide
)
_BRAILLE_DOTS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))


@dataclass(frozen=True)
class Look:
    mark: str = "•"
    style: str = ""


@dataclass(frozen=True)
class Link:
    """An arrow between two points, which are given by their places in the list."""

    start: int
    end: int
    style: str = "cyan"


@dataclass(frozen=True)
class Drawing:
    lines: list[Text]
    unlabelled: list[str]
    """The words that found no room. Each is a faint dot, unless a label covers it."""


def draw(
    points: Sequence[Point],
    width: int,
    height: int,
    looks: Mapping[int, Look] | None = None,
    links: Sequence[Link] = (),
) -> Drawing:
    """Earlier points choose first. A mark moves up to two rows or four columns to find room."""
    sheet, unlabelled = _Sheet(width, height), []
    rows = _spread([-point.y for point in points], height)
    columns = _spread([point.x for point in points], width)
    cells = list(zip(rows, columns, strict=True))
    for number, point in enumerate(points):
        if placed := sheet.label(cells[number], point.word, (looks or {}).get(number, Look())):
            cells[number] = placed
        else:
            unlabelled.append(number)
    for link in links:
        for cell, glyph in _arrow(cells[link.start], cells[link.end]):
            sheet.put(cell, Text(glyph, link.style))
    for number in unlabelled:
        sheet.put(cells[number], Text(".", "dim"))
    return Drawing(sheet.lines(), [points[number].word for number in unlabelled])


def sense_looks(sizes: Sequence[int]) -> dict[int, Look]:
    """For a query, and then groups of these sizes. Several groups get numbers for marks."""
    senses = [number for number, size in enumerate(sizes) for _ in range(size)]
    looks = [Look(f"{n + 1}•", _SENSE_COLOURS[n % len(_SENSE_COLOURS)]) for n in senses]
    return dict(enumerate([Look("●", "bold"), *(looks if len(sizes) > 1 else [])]))


class _Sheet:
    def __init__(self, width: int, height: int) -> None:
        self._width = width
        self._taken = np.zeros((height, width), bool)
        self._pieces: list[dict[int, Text]] = [{} for _ in range(height)]

    def label(self, cell: Cell, word: str, look: Look) -> Cell | None:
        """Write the word beside its mark, as near to `cell` as can be. Returns the mark's cell."""
        name = Text(visible(word))
        name.truncate(max(min(_LONGEST_LABEL, self._width - 3), 1), overflow="ellipsis")
        length = name.cell_len + cell_len(look.mark)
        for down, right in _NUDGES:
            row, column = cell[0] + down, cell[1] + right
            sides = (
                (column, look.mark + name.plain),
                (column + 1 - length, name.plain + look.mark[::-1]),
            )
            for start, text in sides:
                if self._has_room(row, start, length):
                    self.put((row, start), Text(text, look.style))
                    return row, column
        return None

    def put(self, cell: Cell, text: Text) -> None:
        """What is there already stays."""
        row, column = cell
        if not self._taken[row, column]:
            self._taken[row, column : column + text.cell_len] = True
            self._pieces[row][column] = text

    def lines(self) -> list[Text]:
        lines = []
        for pieces in self._pieces:
            lines.append(line := Text())
            for column in sorted(pieces):
                line.append(" " * (column - line.cell_len)).append_text(pieces[column])
        return lines

    def _has_room(self, row: int, start: int, length: int) -> bool:
        """With a blank on either side."""
        is_inside = 0 <= row < len(self._pieces) and 0 <= start <= self._width - length
        return is_inside and not self._taken[row, max(start - 1, 0) : start + length + 1].any()


def _spread(values: Sequence[float], cells: int) -> list[int]:
    low, span = min(values), max(values) - min(values)
    return [round(((value - low) / span if span else 0.5) * (cells - 1)) for value in values]


def _arrow(start: Cell, end: Cell) -> Iterator[tuple[Cell, str]]:
    """A braille line, with its head halfway, where labels are least likely to hide it."""
    down, right = end[0] - start[0], end[1] - start[1]
    head = "←→"[right > 0] if abs(right) >= 2 * abs(down) else "↑↓"[down > 0]
    yield (start[0] + round(down / 2), start[1] + round(right / 2)), head
    dots: dict[Cell, int] = {}
    steps = max(4 * abs(down), 2 * abs(right)) + 1
    for y, x in ((np.linspace(start, end, steps) + 0.5) * (4, 2)).astype(int).tolist():
        dots[y // 4, x // 2] = dots.get((y // 4, x // 2), 0) | _BRAILLE_DOTS[y % 4][x % 2]
    yield from ((cell, chr(0x2800 + pattern)) for cell, pattern in dots.items())
