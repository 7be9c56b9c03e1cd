"""What a reader gives."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

Pieces = Iterable[str | bytes]
"""Bytes are UTF-8."""


@dataclass(slots=True)
class Document:
    text: str | Pieces
    """Whole or, for a file of any length, in pieces."""
    row: int = 0
    """From 1, if it is one of its file's rows or sentences. Else it is the whole file."""
    id: str = ""
    """Where the file gives none, the row's number or the file's name is filled in."""
    fields: Mapping[str, str] = field(default_factory=dict)
    name: str = ""
    """Its file's."""
    skipped_rows: int = 0
    """Empty rows just before it, which are no documents, but count for the numbers."""
