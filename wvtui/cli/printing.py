"""Output for three readers: a person at a terminal, a pipe, and `--json`.

rich is imported only where a person is looking, which saves a script's lookup 50 ms.
"""

import json
import math
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from wvtui.engine.common.display import visible
from wvtui.engine.common.progress import Progress, silent

Row = Mapping[str, Any]


@dataclass(frozen=True)
class Column:
    key: str
    style: str | Callable[[Any], str] = ""
    """For the screen: a format such as `.3f`, or a function. A pipe gets the plain value."""
    last: bool = False
    """On the screen it stands last, since terminals disagree on the width of foreign words."""
    on_screen_only: bool = False


def print_json(document: Any) -> None:
    """One line of strict JSON."""
    text = json.dumps(_finite(document), ensure_ascii=False, allow_nan=False)
    # Terminal controls that JSON allows raw are escaped too, and so is all a locale cannot show.
    plain = text.isascii() or (text.isprintable() and sys.stdout.encoding.lower() == "utf-8")
    print(text if plain else json.dumps(_finite(document)))


def print_table(
    columns: Sequence[Column], rows: Iterable[Row], *, title: str = "", dimmed: Iterable[Row] = ()
) -> None:
    """A rich table, or TSV without a header. Title and `dimmed` rows are for the screen only."""
    if not sys.stdout.isatty():
        piped = [column.key for column in columns if not column.on_screen_only]
        for row in rows:
            print("\t".join(_plain(row.get(key)) for key in piped))
        return

    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    styled = [("dim", row) for row in dimmed] + [("", row) for row in rows]
    shown = sorted(columns, key=lambda column: column.last)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in shown:
        numeric = any(isinstance(row.get(column.key), int | float) for _, row in styled)
        heading = Text(column.key.replace("_", " ").strip())
        table.add_column(heading, justify="right" if numeric else "left", overflow="fold")
    for style, row in styled:
        table.add_row(*(Text(_shown(column, row.get(column.key))) for column in shown), style=style)
    console = Console()
    if title:
        console.print(Text("\n" + visible(title), "bold"))
    console.print(table)


def print_fields(fields: Row) -> None:
    """Names and values, one pair a line. Those without a value are left out."""
    given = {name: value for name, value in fields.items() if value not in (None, "")}
    if not sys.stdout.isatty():
        for name, value in given.items():
            print(f"{visible(name)}\t{_plain(value)}")
        return

    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table.grid(padding=(0, 2))
    table.add_column(style="cyan")
    table.add_column(overflow="fold")
    for name, value in given.items():
        shown = f"{value:,}" if type(value) is int and name != "seed" else _plain(value)
        table.add_row(Text(visible(name)), Text(shown))
    Console().print(table)


def notify(*messages: str | None) -> None:
    for message in filter(None, messages):
        print(visible(message), file=sys.stderr)


def complain(message: str) -> None:
    notify(f"Error: {message}")


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal, which appears with the first report and leaves nothing behind."""
    if not sys.stderr.isatty():
        yield silent
        return

    from rich.console import Console
    from rich.progress import BarColumn, TaskProgressColumn, TextColumn
    from rich.progress import Progress as Bars

    columns = (BarColumn(20), TaskProgressColumn(), TextColumn("{task.description}", markup=False))
    bars = Bars(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4)
    task = bars.add_task("")

    def report(phase: str, done: float | None) -> None:
        bars.tasks[0].total = None if done is None else 1
        bars.update(task, description=visible(phase), completed=done or 0)
        bars.start()

    try:
        yield report
    finally:
        if bars.live.is_started:
            bars.stop()


def _plain(value: Any) -> str:
    if value is None:
        return ""
    return f"{value:.6g}" if isinstance(value, float) else visible(str(value))


def _shown(column: Column, value: Any) -> str:
    if value is None:
        return ""
    return visible(column.style(value) if callable(column.style) else format(value, column.style))


def _finite(value: Any) -> Any:
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {key: _finite(item) for key, item in value.items()}
    return [_finite(item) for item in value] if isinstance(value, list | tuple) else value
