"""A report in Python: as HTML for a notebook, as plain text, and as a pandas DataFrame."""

from dataclasses import replace
from html import escape
from typing import Any

from rich.cells import cell_len

from wvtui.engine.common.display import visible
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.studies.report import In, Report, Table, strict
from wvtui.render.files import find_table
from wvtui.render.tables import Formatted, formatted, sheet_of

_MOST_ROWS = 60


def as_html(report: Report) -> str:
    tables = "".join(map(_html_table, _shown(report)))
    notes = "".join(f"<p><small>{escape(visible(note))}</small></p>" for note in report.notes)
    # These classes keep MathJax 2 and 3 from reading `$a$` as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{tables}{notes}</div>'


def as_text(report: Report) -> str:
    blocks = [*map(_text_table, _shown(report)), "\n".join(map(visible, report.notes))]
    return "\n\n".join(filter(None, blocks))


def as_frame(report: Report, part: str | None = None) -> Any:
    """The table named `part`, or else the main one, with the columns of its CSV file."""
    header, *rows = strict(sheet_of(find_table(report, part)))
    try:
        import pandas
    except ImportError as error:
        raise WvtuiError("A DataFrame needs pandas: pip install pandas") from error
    try:
        return pandas.DataFrame(rows, columns=header)
    except UnicodeEncodeError:  # pandas' own strings cannot hold a word with a stray byte
        return pandas.DataFrame(rows, columns=header, dtype=object)


def _shown(report: Report) -> list[Formatted]:
    """Of a long table only both ends, as pandas shows it."""
    tables = []
    for part in report.parts_in(In.SCREEN):
        if isinstance(part, Table) and len(part.rows) > _MOST_ROWS:
            half = _MOST_ROWS // 2
            ends = replace(part, rows=[*part.rows[:half], *part.rows[-half:]])
            table = formatted(ends, In.SCREEN, report.figures)
            table.rows.insert(half, ["…"] * len(table.headings))
            tables.append(replace(table, title=f"{table.title} ({len(part.rows):,} rows)"))
        else:
            tables.append(formatted(part, In.SCREEN, report.figures))
    return [table for table in tables if table.rows or table.caption]


def _html_table(table: Formatted) -> str:
    def row(tag: str, cells: list[str]) -> str:
        sides = ("right" if is_numeric else "left" for is_numeric in table.is_numeric)
        tags = (
            f'<{tag} style="text-align: {side}">{escape(cell)}</{tag}>'
            for cell, side in zip(cells, sides, strict=True)
        )
        return f"<tr>{''.join(tags)}</tr>"

    title = f"<caption>{escape(table.title)}</caption>" if table.title else ""
    head = f"<thead>{row('th', table.headings)}</thead>" if table.headings else ""
    body = "".join(row("td", cells) for cells in table.rows)
    grid = f"<table>{title}{head}<tbody>{body}</tbody></table>" if body else ""
    return f"{grid}<p>{escape(table.caption)}</p>" if table.caption else grid


def _text_table(table: Formatted) -> str:
    rows = [table.headings, *table.rows] if table.headings else table.rows
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(cell: str, width: int, is_numeric: bool) -> str:
        blanks = " " * (width - cell_len(cell))
        return blanks + cell if is_numeric else cell + blanks

    lines = ["  ".join(map(padded, row, widths, table.is_numeric)).rstrip() for row in rows]
    return "\n".join(filter(None, [table.title, *(lines if table.rows else ()), table.caption]))
