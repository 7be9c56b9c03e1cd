"""A report as a file, in the format that its name ends with."""

from pathlib import Path

from wvtui.engine.studies.report import Report

TABLE_ENDINGS = (".csv", ".tsv", ".json", ".md", ".tex")
FIGURE_ENDINGS = (".svg", ".pdf", ".png")


def require_savable(path: Path) -> None:
    """Before any work: the ending must be one that can be written, and the folder must exist."""
    raise NotImplementedError


def save_report(report: Report, path: Path, part: str | None = None) -> list[str]:
    """Save the table or figure named `part`, or else the first. Returns notices."""
    raise NotImplementedError
