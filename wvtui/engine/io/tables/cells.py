"""Typed values of JSON, Parquet and spreadsheets, as the text that a CSV file would hold."""

from datetime import datetime, time
from itertools import chain
from typing import Any

from wvtui.engine.io.tables.table import Items

_DEEPEST = 3


def cell_of(value: Any, depth: int = 0) -> str:
    if isinstance(value, str):
        return value.replace("\0", " ").strip()
    if isinstance(value, float):
        return "" if value != value else repr(value).removesuffix(".0")
    if isinstance(value, list) and depth < _DEEPEST:
        return _listed([cell_of(item, depth + 1) for item in value])
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, bytes):
        return cell_of(value.decode(errors="replace"))
    return "" if value is None or isinstance(value, dict | list) else str(value)


def flattened(record: dict[str, Any], prefix: str = "", depth: int = 0) -> dict[str, str]:
    """A field inside another is named as in `meta.year`. Within a list, it is a list."""
    cells: dict[str, str] = {}
    for name, value in record.items():
        if isinstance(value, dict) and depth < _DEEPEST:
            cells |= flattened(value, f"{prefix}{name}.", depth + 1)
        elif (
            isinstance(value, list)
            and value
            and all(isinstance(v, dict) for v in value)
            and depth < _DEEPEST
        ):
            inner = [flattened(item, f"{prefix}{name}.", depth + 1) for item in value]
            for key in dict.fromkeys(chain.from_iterable(inner)):
                cells[key] = _listed([item.get(key, "") for item in inner])
        else:
            cells[prefix + name] = cell_of(value)
    return cells


def _listed(cells: list[str]) -> Items:
    return Items([item for c in cells for item in (c.items if isinstance(c, Items) else [c])])
