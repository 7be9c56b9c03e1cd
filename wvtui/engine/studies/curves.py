"""The loss, and the benchmark scores or the change of neighbours, of runs as they trained."""

from collections.abc import Sequence
from dataclasses import replace

from wvtui.engine.runs.events import Log, read_events
from wvtui.engine.runs.neighbour_change import INTERVAL
from wvtui.engine.runs.run import Run
from wvtui.engine.studies.report import Column, Lines, Report, Scale, Table

NEIGHBOUR_CHANGE = "neighbour-change"
"""The name of that table, and of its figure."""

_PROGRESS = Scale("Share of training done", reach=1)
_RUN = [Column("run"), Column("progress", ".0%")]
_HISTORY = [
    Column("loss", ".4f"),
    Column("seconds", ".1f"),
    Column("lr", ".3g"),
    Column("words_per_second", ",.0f"),
]


def curves_report(runs: Sequence[Run]) -> Report:
    """Of one run, or of several over each other. A long log is thinned."""
    history = [
        {"run": run.name} | event for run in runs for event in read_events(run.folder, Log.HISTORY)
    ]
    events = [(run, event) for run in runs for event in read_events(run.folder, Log.SCORES)]
    scores = [
        {"run": run.name, "progress": event["progress"], "benchmark": benchmark, "score": score}
        for run, event in events
        for benchmark, score in event["scores"].items()
    ]
    changes = [
        {"run": run.name, "progress": event["progress"], "changed": event["neighbour_change"]}
        for run, event in events
        if "neighbour_change" in event
    ]
    loss = Table("loss", "Loss", [*_RUN, *_HISTORY], history)
    quality = Table(
        "quality", "Quality", [*_RUN, Column("benchmark"), Column("score", ".3f")], scores
    )
    tables, figures, series = [loss, quality], [], "run" if len(runs) > 1 else None
    if points := [row for row in history if row.get("loss") is not None]:
        scale = Scale("Mean loss per example")
        figures.append(
            Lines("loss", replace(loss, rows=points), "progress", "loss", _PROGRESS, scale, series)
        )
    figures += _quality_figures(quality, len(runs))
    if changes:
        columns = [*_RUN, Column("changed", ".1%")]
        tables.append(table := Table(NEIGHBOUR_CHANGE, "Neighbour change", columns, changes))
        scale = Scale(f"Share of neighbours replaced per {INTERVAL}")
        figures.append(Lines(table.name, table, "progress", "changed", _PROGRESS, scale, series))
    return Report(tables, figures)


def _quality_figures(quality: Table, runs: int) -> list[Lines]:
    """One run's benchmarks share a figure. Several runs get one for each benchmark."""
    if runs == 1 and quality.rows:
        return [
            Lines(
                "quality",
                quality,
                "progress",
                "score",
                _PROGRESS,
                Scale("Spearman correlation or accuracy"),
                "benchmark",
            )
        ]
    figures: list[Lines] = []
    for benchmark in dict.fromkeys(row["benchmark"] for row in quality.rows):
        table = replace(
            quality, rows=[row for row in quality.rows if row["benchmark"] == benchmark]
        )
        name, scale = (
            f"quality-{benchmark}" if figures else "quality",
            Scale(f"Score on {benchmark}"),
        )
        figures.append(Lines(name, table, "progress", "score", _PROGRESS, scale, "run"))
    return figures
