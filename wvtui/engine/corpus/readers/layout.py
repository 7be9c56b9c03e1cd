"""What the compiled parsers need to know of a table. It is kept apart, since they bring numba."""

from typing import NamedTuple

from wvtui.engine.io.tables.rows import BLANKS, Dialect


class Layout(NamedTuple):
    dialect: Dialect | None
    """None for JSON Lines."""
    names: tuple[str, ...]
    text_column: int
    id_column: int | None
    fields: dict[str, int]

    @property
    def is_supported(self) -> bool:
        if not self.dialect:
            return True
        separator = self.dialect.separator
        if separator in (None, "\t") and self.dialect.width != len(self.names):
            return False
        return separator is None or (separator.isascii() and separator not in (BLANKS, '"'))
