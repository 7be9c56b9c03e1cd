"""Numbers and lists as they stand in a cell of a table."""

import math

BETWEEN_ITEMS = " | "


def number(cell: str) -> float | None:
    """A finite number, with a decimal point or comma. `nan` and `infinity` are words."""
    try:
        value = float(cell.replace(",", ".").replace("−", "-").replace("_", "?"))
    except ValueError:
        return None
    return value if math.isfinite(value) else None
