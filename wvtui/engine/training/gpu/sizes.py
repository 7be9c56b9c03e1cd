"""The sizes that the GPU back ends agree on. Planning reads them too, so nothing here is heavy."""

MOST_PROGRAMS = 1024
"""The most centre words in flight at once, whatever a card holds. Quality is measured there."""

MOST_PAIR_PROGRAMS = 4096
"""The same for GloVe's pairs, whose small kernel fits a card more often."""

PROGRAM_SPACING = 256
"""The fewest stream positions to a program. Neighbours in the text would update the same rows."""

TILE = 16
"""Rows that step together. A wider window goes in parts: too many summed steps overshoot."""

CHUNK_SPANS = 256
"""Spans to a launch."""

WORKING_BYTES = 1_200_000_000
"""Room on a card besides the tables: the CUDA context, and the chunks in flight."""


def row_width(dim: int) -> int:
    """Floats in a row: whole 64-byte lines, as on the host, so that loads and adds are wide."""
    return -(-dim // 16) * 16


def even_parts(count: int, most: int) -> list[slice]:
    """The fewest slices of at most `most`, and none much shorter than the others."""
    parts = -(-count // most)
    return [slice(count * part // parts, count * (part + 1) // parts) for part in range(parts)]
