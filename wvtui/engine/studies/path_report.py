"""Words' paths as the tables and figures of a report."""

from collections.abc import Sequence
from dataclasses import asdict, fields, replace
from itertools import pairwise, zip_longest

import numpy as np

from wvtui.engine.common.display import named
from wvtui.engine.storage.records import Record
from wvtui.engine.studies.ensemble import Mean, PooledNeighbour
from wvtui.engine.studies.min_count import qualified
from wvtui.engine.studies.pca import map_figure, project
from wvtui.engine.studies.report import Column, Figure, In, Lines, Scale, Scatter, Table
from wvtui.engine.studies.semantic_shift import Comparison, Shift
from wvtui.engine.studies.word_path import Stop, WordPath

_MOST_SIDE_BY_SIDE = 3
_MAPPED_NEIGHBOURS, _MOST_COLOURS = 15, 7
_INTERVAL = [Column("low", ".3f"), Column("high", ".3f")]


def shift_record(shift: Shift | None) -> Record:
    if shift is None:
        return dict.fromkeys([*(field.name for field in fields(Shift)), "stands_out"])
    return asdict(shift) | {"stands_out": shift.stands_out}


def shift_columns(*, has_intervals: bool) -> list[Column]:
    distance, usual, excess = (
        Column("distance", ".3f"),
        Column("usual", ".3f"),
        Column("excess", "+.1f"),
    )
    if not has_intervals:
        return [distance, usual, excess]
    within = Column("within", shown=~In.SCREEN)
    return [distance, *_INTERVAL, within, usual, replace(excess, shown=~In.SCREEN)]


def model_columns(names: Sequence[str]) -> list[Column]:
    """Their keys cannot be those of another column, whatever a model is called."""
    return [Column(f"in {name}", title=name) for name in names]


def stop_record(stop: Stop, partners: Sequence[str]) -> Record:
    versus = list(zip(partners, stop.similarities, strict=True))
    return {
        "model": stop.model,
        "error": stop.error,
        "count": stop.count,
        "rank": stop.rank,
        **shift_record(stop.shift),
        "within": stop.within and stop.within.value,
        "step": shift_record(stop.step) if stop.step else None,
        "overlap": None if stop.kept is None else len(stop.kept),
        "kept": stop.kept,
        "versus": {partner: mean and mean.value for partner, mean in versus},
        "versus_intervals": {partner: _ends(mean) for partner, mean in versus},
        "min_count": stop.floor.min_count,
        "neighbours": list(map(_neighbour_record, stop.neighbours)),
    }


def _ends(mean: Mean | PooledNeighbour | None) -> Record:
    return {"low": mean and mean.low, "high": mean and mean.high}


def _neighbour_record(one: PooledNeighbour) -> Record:
    record = {"word": one.word, "similarity": one.similarity}
    return record if one.share is None else record | _ends(one) | {"share": one.share}


def path_parts(
    comparison: Comparison, paths: Sequence[WordPath], partners: Sequence[str]
) -> tuple[list[Table], list[Figure]]:
    if not paths:
        return [], []
    tables = [_path_table(comparison, path, partners) for path in paths]
    whole = replace(tables[0], title="Paths", shown=In.PIPE | In.FILE)
    whole = replace(whole, rows=[row for table in tables for row in table.rows])
    parts = [whole, _neighbour_table(comparison, paths)]
    for path, table in zip(paths, tables, strict=True):
        parts.append(table)
        if partners and comparison.has_replicates:
            parts.append(_versus_table(comparison, path, partners))
        parts.append(_neighbour_lists(comparison, path, table))
    return parts, _path_figures(comparison, paths, partners)


def _model_column(comparison: Comparison) -> Column:
    return Column("model", title=comparison.by or "")


def _floor_column(path: WordPath, shown: In) -> list[Column]:
    """Each model has a floor of its own."""
    has_floor = any(stop.floor.min_count for stop in path.stops)
    return [Column("min_count", ",", shown=shown)] if has_floor else []


def _path_table(comparison: Comparison, path: WordPath, partners: Sequence[str]) -> Table:
    rows = []
    for stop in path.stops:
        row: Record = stop_record(stop, partners) | {"word": path.word}
        row["step"] = stop.step and stop.step.distance
        row["neighbours"] = [neighbour.word for neighbour in stop.neighbours]
        for partner in partners:
            row[f"vs {partner}"] = row["versus"][partner]
            row |= {f"vs {partner} {end}": n for end, n in row["versus_intervals"][partner].items()}
        rows.append(row)
    has_counts = all(stop.count or stop.error for stop in path.stops)
    shift, versus = shift_columns(has_intervals=comparison.has_replicates), []
    if comparison.has_replicates:
        shift = [Column("within", ".3f") if one.key == "within" else one for one in shift]
        shift.insert(1 + len(_INTERVAL), Column("p_value", ".3f", "p", floor=0.001))
    for key in (f"vs {partner}" for partner in partners):
        if comparison.has_replicates:  # a screen gets these in a table of their own
            keys = (key, f"{key} low", f"{key} high")
            versus += [Column(one, ".3f", one, ~In.SCREEN) for one in keys]
        else:
            versus.append(Column(key, ".3f", key))
    columns = [
        Column("word", shown=~In.SCREEN),
        _model_column(comparison),
        Column("count", ",", shown=In.ALL if has_counts else ~In.SCREEN),
        Column("rank", ",", shown=~In.SCREEN if has_counts else In.ALL),
        *shift,
        Column("step", ".3f", shown=In.ALL if len(rows) > 2 else ~In.SCREEN),
        Column("overlap", "d", shown=~In.SCREEN if comparison.has_replicates else In.ALL),
        *versus,
        Column("neighbours", shown=~In.SCREEN),
        *_floor_column(path, In.FILE),
    ]
    return Table("paths", path.word, columns, rows, In.SCREEN, _verdict(path))


def _verdict(path: WordPath) -> str:
    shifts = {stop.model: stop.shift for stop in path.stops if stop.shift}
    if all(shift.q_value is None for shift in shifts.values()):
        return ""
    if clear := [model for model, shift in shifts.items() if shift.stands_out]:
        return f"Tested by itself, '{path.word}' has shifted in {named(clear, 4)}."
    return f"'{path.word}' has not clearly shifted."


def _versus_table(comparison: Comparison, path: WordPath, partners: Sequence[str]) -> Table:
    rows = [
        {"partner": partner, "model": stop.model, "similarity": mean and mean.value} | _ends(mean)
        for number, partner in enumerate(partners)
        for stop in path.stops
        for mean in [stop.similarities[number]]
    ]
    columns = [_model_column(comparison), Column("similarity", ".3f"), *_INTERVAL]
    columns.append(Column("partner", title="with", last=True))
    return Table("versus", f"Similarity of {path.word}", columns, rows, In.SCREEN)


def _neighbour_table(comparison: Comparison, paths: Sequence[WordPath]) -> Table:
    columns = [Column("word"), Column("model"), Column("neighbour"), Column("similarity", ".3f")]
    if comparison.has_replicates:
        columns += [*_INTERVAL, Column("share", ".0%")]
    rows = [
        _neighbour_record(one)
        | {"word": path.word, "model": stop.model, "neighbour": one.word}
        | {"min_count": stop.floor.min_count}
        for path in paths
        for stop in path.stops
        for one in stop.neighbours
    ]
    columns += _floor_column(paths[0], In.FILE)
    return Table("neighbours", "Neighbours", columns, rows, In.FILE)


def _neighbour_lists(comparison: Comparison, path: WordPath, table: Table) -> Table:
    """Only for a screen: side by side or, for many models, a line for each."""
    shares = "the share of replicates that list it" if comparison.has_replicates else None
    if len(path.stops) > _MOST_SIDE_BY_SIDE:
        columns = [_model_column(comparison), *_floor_column(path, In.SCREEN), Column("neighbours")]
        rows = [
            {**row, "neighbours": [with_share(one) for one in stop.neighbours]}
            for row, stop in zip(table.rows, path.stops, strict=True)
        ]
        title = f"Neighbours, each with {shares}" if shares else "Neighbours"
        return Table("neighbours", title, columns, rows, In.SCREEN)

    def entry(one: PooledNeighbour) -> str:
        share = "" if one.share is None else f" {one.share:4.0%}"
        return f"{one.similarity:.3f}{share} {'=' if path.recurs(one.word) else ' '} {one.word}"

    columns = model_columns([qualified(stop.model, stop.floor) for stop in path.stops])
    lists = [list(map(entry, stop.neighbours)) for stop in path.stops]
    keys = [column.key for column in columns]
    rows = [dict(zip(keys, cells, strict=True)) for cells in zip_longest(*lists)]
    legend = f"% is {shares}; " if shares else ""
    title = f"Neighbours ({legend}= is also in a list beside it)"
    return Table("neighbours", title, columns, rows, In.SCREEN)


def with_share(one: PooledNeighbour) -> str:
    return one.word if one.share is None else f"{one.word} ({one.share:.0%})"


def _path_figures(
    comparison: Comparison, paths: Sequence[WordPath], partners: Sequence[str]
) -> list[Figure]:
    def lines(name: str, title: str, points: list[tuple[str, str, Mean | None]]) -> Lines:
        columns = [Column("model"), Column("series"), Column("value", ".3f")]
        columns += _INTERVAL if comparison.has_replicates else []
        rows = [
            {"model": model, "series": series, "value": mean and mean.value} | _ends(mean)
            for model, series, mean in points
        ]
        covering = f" (bars: 95% intervals over {comparison.varying})" if comparison.varying else ""
        table = Table(name, title, columns, rows, In.FILE)
        x = Scale((comparison.by or "Model") + covering)
        figure = Lines(
            name, table, "model", "value", x, Scale(title), "series", order=comparison.names
        )
        return replace(figure, low="low", high="high") if comparison.has_replicates else figure

    stops = [(path.word, stop) for path in paths for stop in path.stops]
    # Where a path starts among replicates, the line of their noise stands for it.
    distances = [
        (one.model, word, _distance(one)) for word, one in stops if one.shift or not one.within
    ]
    distances += [
        (stop.model, "usual for its frequency", Mean(stop.shift.usual))
        for _, stop in stops
        if len(paths) == 1 and comparison.has_replicates
        if stop.shift and stop.shift.usual is not None
    ]
    distances += [
        (stop.model, f"{word}, noise among replicates", Mean(stop.within.value))
        for word, stop in stops
        if stop.within
    ]
    cosines = [
        (stop.model, f"{word} and {partner}", cosine)
        for word, stop in stops
        for partner, cosine in zip(partners, stop.similarities, strict=True)
    ]
    start = comparison.names[0] if comparison.sets else "the first model"
    path = lines("paths", f"Cosine distance from {start}", distances)
    versus = [lines("versus", "Cosine similarity", cosines)] if partners else []
    if len(paths) > 1:
        return [*versus, path, *(_path_map(f"map-{one.word}", one) for one in paths)]
    own_map = _path_map("map", paths[0])
    return [*versus, path, own_map] if comparison.sets else [*versus, own_map, path]


def _distance(stop: Stop) -> Mean | None:
    """A path starts in the first model that has the word."""
    if stop.shift:
        return Mean(stop.shift.distance, stop.shift.low, stop.shift.high)
    is_first = not stop.error and stop.kept is None
    return Mean(0.0) if is_first else None


def _path_map(name: str, path: WordPath) -> Scatter:
    """The word in each aligned model, among its nearest neighbours there."""
    stops = [(stop, stop.vectors) for stop in path.stops if stop.vectors is not None]
    labels = [f"{path.word} ({stop.model})" for stop, _ in stops]
    models, points = [stop.model for stop, _ in stops], [vectors[0] for _, vectors in stops]
    for stop, vectors in stops:
        near = stop.neighbours[: max(_MAPPED_NEIGHBOURS // len(stops), 1)]
        labels += [neighbour.word for neighbour in near]
        models += [stop.model] * len(near)
        points += list(vectors[1 : len(near) + 1])
    figure = map_figure(project(labels, np.array(points)), name, In.FILE)
    table = replace(
        figure.table,
        columns=[Column("model"), *figure.table.columns],
        rows=[{"model": m, **row} for m, row in zip(models, figure.table.rows, strict=True)],
    )
    route, group = range(len(stops)), "model" if len(stops) <= _MOST_COLOURS else None
    return replace(figure, table=table, group=group, emphasised=route, arrows=list(pairwise(route)))
