"""How slow work reports to its caller."""

from collections.abc import Callable

Progress = Callable[[str, float | None], None]
"""Takes the phase, and the share of it that is done, if known. To cancel the work, it raises."""


def silent(phase: str, done: float | None) -> None:
    """The progress callback of a caller that is not interested."""
