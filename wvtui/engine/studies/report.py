"""What a study returns. Every front end has one renderer for it, and no study prints.

Cells hold data: numbers, words, None, or lists of them. Bars, marks and remarks are the renderer's.
"""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Flag, auto
from typing import Any

from wvtui.engine.storage.records import Record
from wvtui.engine.vectors.model import Model

Row = Mapping[str, Any]


class In(Flag):
    """The outputs that hold a part of a report."""

    SCREEN = auto()
    """A terminal, the workbench or a notebook."""
    PIPE = auto()
    FILE = auto()
    JSON = auto()
    ALL = SCREEN | PIPE | FILE | JSON


@dataclass(frozen=True)
class Column:
    key: str
    format: str = ""
    """For people, such as `.3f`; none for words. Pipes and files get the plain value."""
    title: str = ""
    shown: In = In.ALL
    """JSON has whole rows, whatever the columns are."""
    last: bool = False
    """In a command's table it stands last, as terminals disagree on the width of foreign words."""
    mark: str = ""
    """In a column of booleans, what people see for True, such as `*`. False is then blank."""
    missing: str = ""
    """What people and pipes see for None, such as `n/a`."""
    floor: float | None = None
    """People see a smaller number as `<0.001`, for example."""
    spell: Callable[[Any], str] | None = None
    """For people, what no `format` can do, such as `3.1 GB`."""

    @property
    def heading(self) -> str:
        return self.title or self.key.replace("_", " ")

    def is_numeric(self, rows: Sequence[Row]) -> bool:
        """Whether it stands at the right."""
        values = [value for row in rows if (value := row.get(self.key)) is not None]
        return bool(self.format or values) and all(map(is_number, values))

    def text(self, value: Any) -> str:
        """A cell for people. Its renderer has yet to escape it."""
        if value is None:
            return self.missing
        if isinstance(value, list | tuple):
            return " ".join(map(self.text, value))
        if self.spell:
            return self.spell(value)
        if self.mark:
            return self.mark if value else ""
        if self.floor is not None and value < self.floor:
            return f"<{self.floor}"
        return format(value, self.format)


class ColumnRows(Sequence[Row]):
    """A million rows, held as lists or arrays and made as they are read. NaN is None."""

    def __init__(self, columns: Mapping[str, Any]) -> None:
        self._columns = columns

    def __len__(self) -> int:
        return len(next(iter(self._columns.values())))

    def __getitem__(self, place: Any) -> Any:
        if not isinstance(place, slice):
            return self[(first := range(len(self))[place]) : first + 1][0]
        parts = (column[place] for column in self._columns.values())
        lists = (part if isinstance(part, list) else strict(part.tolist()) for part in parts)
        return [dict(zip(self._columns, row, strict=True)) for row in zip(*lists, strict=True)]

    def __iter__(self) -> Iterator[Row]:
        for first in range(0, len(self), 4096):
            yield from self[first : first + 4096]


@dataclass(frozen=True)
class Table:
    name: str
    """Its key in JSON, and what `--part` calls it."""
    title: str
    columns: Sequence[Column]
    rows: Sequence[Row]
    shown: In = In.ALL
    """A screen also draws the figures of the tables that it shows, and no others."""
    caption: str = ""
    """What people are told under it, such as a verdict. It holds even without rows."""
    dimmed: Sequence[Row] = ()
    """Rows that were set aside. A screen shows them faintly above the others, with the reason."""
    dimmed_because: str = ""
    constants: Row = field(default_factory=dict)
    """What holds for all rows. A spreadsheet gets a column for each, and JSON a field."""

    def columns_in(self, output: In) -> list[Column]:
        return [column for column in self.columns if output in column.shown]

    def to_record(self) -> Record:
        return {self.name: self.rows, **self.constants}


@dataclass(frozen=True)
class Concordance(Table):
    """A word in its contexts. Its last three columns are `before`, `word` and `after`."""

    marked: Collection[str] = ()
    """The tokens that stand out."""


@dataclass(frozen=True)
class Lists(Table):
    """A ranked list of words for each `group`, which people see side by side."""

    word: str = "word"
    value: str = "similarity"
    """The columns of a list's entries."""
    remark: str | None = None
    """A column of words that stand behind an entry."""


@dataclass(frozen=True)
class Values:
    """Single values, as a table of one row. In JSON, they stand at the top level."""

    columns: Sequence[Column]
    row: Row
    name: str = "summary"
    shown: In = In.ALL

    def columns_in(self, output: In) -> list[Column]:
        """Those that have a value."""
        shown = (column for column in self.columns if output in column.shown)
        return [column for column in shown if self.row.get(column.key) not in (None, "")]

    @property
    def rows(self) -> list[Row]:
        return [self.row]

    def to_record(self) -> Record:
        return dict(self.row)


@dataclass(frozen=True)
class Scale:
    """One axis of a figure."""

    title: str
    negative: str = ""
    positive: str = ""
    """What each side of 0 stands for. A signed scale names both."""
    is_log: bool = False
    reach: float = 0.0
    """It spans at least this far from 0, so that a faint effect does not look large."""
    marks_zero: bool = False
    """For an unsigned effect: 0 is drawn, so that people see whether an interval holds it."""


@dataclass(frozen=True)
class Dots:
    """A value for each row of a table, with its interval if it has one. Fields name columns."""

    name: str
    table: Table
    label: str
    value: str
    scale: Scale
    low: str | None = None
    high: str | None = None
    group: str | None = None
    is_sorted: bool = False
    """Whether people see the rows by their value, and not in the table's order."""
    baseline: Column | None = None
    """What each value is to be compared with. A saved figure draws it as a hollow mark."""
    group_names: Mapping[str, str] = field(default_factory=dict)
    """What a legend calls the groups, where their own values say too little."""


@dataclass(frozen=True)
class Scatter:
    """A point for each row of a table. With a `label`, it is a map, whose axes have one unit."""

    name: str
    table: Table
    x: str
    y: str
    x_scale: Scale
    y_scale: Scale
    label: str | None = None
    group: str | None = None
    emphasised: Sequence[int] = ()
    """Rows, such as the query's."""
    arrows: Sequence[tuple[int, int]] = ()
    """From row to row."""
    is_map: bool = True
    """Unset where labelled points have axes of different units. A screen then has no labels."""


@dataclass(frozen=True)
class Lines:
    """A line through the rows of each `series`. An `x` of words is taken as ordered categories."""

    name: str
    table: Table
    x: str
    y: str
    x_scale: Scale
    y_scale: Scale
    series: str | None = None
    low: str | None = None
    high: str | None = None
    order: Sequence[str] = ()
    """Of the categories along x, where the first series lacks some."""


Figure = Dots | Scatter | Lines


@dataclass(frozen=True)
class Estimate:
    """A column of numbers that a set averages over its replicates, and compares between groups."""

    part: Table | Values
    """It stands for all parts of its name, and of `replaces`."""
    value: str
    scale: Scale
    keys: tuple[str, ...] = ()
    """The columns that tell which row is which."""
    bounds: tuple[float, float] = (-math.inf, math.inf)
    measure: Callable[[Sequence[Any]], Sequence[Row]] | None = None
    """For a list of the best rows: gives the rows of other keys, as far as the model has them."""
    order: str | None = None
    """The column that ranks such a list, unless it is `value`."""
    replaces: Collection[str] = ()
    """The names of other parts that say nothing more about a set."""
    remark: str | None = None
    """The column that such a list keeps beside each word where groups stand side by side."""
    has_two_ends: bool = False
    """Whether such a list holds the lowest rows as well as the highest."""


@dataclass(frozen=True)
class Report:
    parts: Sequence[Table | Values]
    figures: Sequence[Figure] = ()
    notes: Sequence[str] = ()
    details: Record = field(default_factory=dict)
    """What only JSON holds."""
    hints: Sequence[str] = ()
    """Other ways to call the command, which only a person at a terminal is told."""
    estimates: Sequence[Estimate] = ()
    """The main one first. Of the other parts, a set shows those of one replicate."""

    def parts_in(self, output: In) -> list[Table | Values]:
        return [part for part in self.parts if output in part.shown]

    def with_notices(self, notices: Sequence[str]) -> "Report":
        """Further notes for people, such as hints, which the JSON's `notes` leave out."""
        details = {"notes": self.notes} | self.details
        return replace(self, notes=[*notices, *self.notes], details=details)

    def to_dict(self) -> Record:
        """The command's JSON, with None in place of NaN and infinity."""
        document: Record = {}
        for part in self.parts_in(In.JSON):
            document |= part.to_record()
        found: Record = strict(document | {"notes": self.notes} | self.details)
        return found


def remarks(*models: Model) -> Record:
    """The details that every study of a model gives."""
    return {"partial": any(model.progress < 1 for model in models)}


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def strict(value: Any) -> Any:
    """The value as it would come back from strict JSON."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, ColumnRows):
        return list(value)
    if isinstance(value, Mapping):
        return {key: strict(item) for key, item in value.items()}
    return [strict(item) for item in value] if isinstance(value, list | tuple) else value
