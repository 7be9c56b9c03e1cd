"""How a sweep stands, and what came of its runs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from wvtui.engine.runs.run import Run
from wvtui.engine.runs.status import State
from wvtui.engine.workspace.records import Record

if TYPE_CHECKING:
    from wvtui.engine.analysis.ranking import Ranking

_MOST_TELLING_FIRST = (
    *(State.TRAINING, State.PREPARING, State.PAUSED, State.QUEUED),
    *(State.INTERRUPTED, State.STOPPED, State.FAILED, State.FINISHED),
)


def finished_groups(runs: Sequence[Run]) -> dict[str, list[str]]:
    """The names of each setting's seeds, by the setting's label."""
    groups: dict[str, list[str]] = {}
    for run in runs:
        if run.status().state == State.FINISHED and (member := run.recipe().sweep):
            groups.setdefault(member.label, []).append(run.name)
    return groups


def sweep_report(name: str, runs: Sequence[Run], rankings: Sequence["Ranking"] = ()) -> Record:
    """The runs come in the order of the first ranking that has scores, or else of the queue."""
    results: dict[str, list[Record]] = {run.name: [] for run in runs}
    for ranking in rankings:
        items = {"benchmark": ranking.benchmark, "used": ranking.used, "total": ranking.total}
        for standing in ranking.standings:
            for model, score in zip(standing.models, standing.scores, strict=True):
                results[model].append(items | {ranking.measure: score})
    scored = (r.standings for r in rankings if r.standings[0].score is not None)
    best_first = [model for standing in next(scored, []) for model in standing.models]
    by_name = {run.name: run for run in runs}
    rows: list[Record] = [
        _row(by_name[n]) | {"results": results[n]} for n in dict.fromkeys([*best_first, *by_name])
    ]
    return {
        "name": name,
        "state": min((row["state"] for row in rows), key=_MOST_TELLING_FIRST.index),
        "progress": sum(row["progress"] for row in rows) / len(rows),
        "runs": rows,
    }


def _row(run: Run) -> Record:
    status, recipe = run.status(), run.recipe()
    return {
        "name": run.name,
        "label": recipe.sweep and recipe.sweep.label,
        "state": status.state,
        "progress": status.progress,
        "error": status.error,
        "settings": recipe.settings.used_values(),
    }
