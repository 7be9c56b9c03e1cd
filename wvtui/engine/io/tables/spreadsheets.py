"""Workbooks of Excel and LibreOffice."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.io.signatures import ZIP_MARKS, formatted_document, nested_archive
from wvtui.engine.io.sources import Opened, damaged
from wvtui.engine.io.tables.rows import Hints, Row, Table, cell_of

_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
MARKS = (*ZIP_MARKS, _OLD_OFFICE)


@contextmanager
def open_table(opened: Opened, hints: Hints) -> Iterator[Table]:
    """The first visible sheet that has the named columns, or else any rows."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    _require_workbook(opened, content := opened.stream.read())
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=True) for name in shown}
    except CalamineError as error:
        raise damaged(opened.source, error) from error
    tables = {name: Table(opened.source, _rows(s), hints) for name, s in sheets.items() if s.height}
    if not tables:
        raise WvtuiError(f"{opened.source} is an empty workbook.")
    chosen = min(tables, key=lambda name: not tables[name].header_with(hints.names))
    if len(tables) > 1:
        others = ", ".join(f"'{name}'" for name in tables if name != chosen)
        notice = f"Read the sheet '{chosen}' of {opened.source.name}, and not {others}."
        tables[chosen].notices.append(notice)
    yield tables[chosen]


def _require_workbook(opened: Opened, content: bytes) -> None:
    if content.startswith(_OLD_OFFICE):
        if "Workbook".encode("utf-16-le") not in content:
            raise formatted_document(opened.source)
        return
    try:
        names = zipfile.ZipFile(io.BytesIO(content)).namelist()
    except (NotImplementedError, ValueError) as error:
        raise damaged(opened.source, error) from error
    if "[Content_Types].xml" not in names and "mimetype" not in names:
        raise nested_archive(opened.source)
    is_excel = any(name.startswith("xl/") for name in names)
    if not is_excel and b"opendocument.spreadsheet" not in content[:200]:
        raise formatted_document(opened.source)


def _rows(sheet: Any) -> Iterator[Row]:
    """A cell that is merged downwards, as pandas writes groups, counts in each of its rows."""
    rows, margin = sheet.to_python(skip_empty_area=False), sheet.start[1]
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    for line, values in enumerate(rows, 1):
        yield Row(line, list(map(cell_of, values[margin:])))
