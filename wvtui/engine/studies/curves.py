"""The loss and the benchmark scores of runs, as they trained."""

from collections.abc import Sequence
from dataclasses import replace

from wvtui.engine.runs.events import Log, read_events
from wvtui.engine.runs.run import Run
from wvtui.engine.studies.report import Column, Lines, Report, Scale, Table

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
    scores = [
        {"run": run.name, "progress": event["progress"], "benchmark": benchmark, "score": score}
        for run in runs
        for event in read_events(run.folder, Log.SCORES)
        for benchmark, score in event["scores"].items()
    ]
    loss = Table("loss", "Loss", [*_RUN, *_HISTORY], history)
    quality = Table(
        "quality", "Quality", [*_RUN, Column("benchmark"), Column("score", ".3f")], scores
    )
    figures = []
    if points := [row for row in history if row.get("loss") is not None]:
        series = "run" if len(runs) > 1 else None
        scale = Scale("Mean loss per example")
        figures.append(
            Lines("loss", replace(loss, rows=points), "progress", "loss", _PROGRESS, scale, series)
        )
    return Report([loss, quality], [*figures, *_quality_figures(quality, len(runs))])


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
