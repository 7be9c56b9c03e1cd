"""Models side by side: how each uses a word, and the words whose use differs most."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from itertools import pairwise, zip_longest

import numpy as np

from wvtui.engine.common.errors import UsageError
from wvtui.engine.common.options import Options, option
from wvtui.engine.common.progress import Progress
from wvtui.engine.search.floor import AUTO
from wvtui.engine.storage.records import Record
from wvtui.engine.studies.min_count import min_count_option, qualified, rare_words_hints
from wvtui.engine.studies.pca import map_figure, project
from wvtui.engine.studies.report import (
    Column,
    Dots,
    Figure,
    In,
    Lines,
    Report,
    Scale,
    Scatter,
    Table,
    remarks,
)
from wvtui.engine.studies.semantic_shift import (
    USUAL_AMONG,
    USUAL_MIN_COUNT,
    Comparison,
    Order,
    Shift,
    Shifted,
    Shifts,
    Stop,
    WordPath,
    most_shifted,
    require_comparable,
    word_path,
)
from wvtui.engine.studies.settings_diff import spelled
from wvtui.engine.studies.study import Opener, Study, Subject, k_option
from wvtui.engine.vectors.model import Model

_NEIGHBOURS, _SHIFTED = 10, 20
_MOST_SIDE_BY_SIDE = 3
_MAPPED_NEIGHBOURS, _MOST_COLOURS = 15, 7
_USUAL = Column("usual", title="usual for its frequency")
_SHIFT = [Column("distance", ".3f"), Column("usual", ".3f"), Column("excess", "+.1f")]


@dataclass(frozen=True)
class CompareOptions(Options):
    word: tuple[str, ...] = option(
        str,
        (),
        "Give this word's neighbours in each model, and its path. Repeatable.",
        many=True,
        unset="none",
    )
    versus: tuple[str, ...] = option(
        str,
        (),
        "Give each --word's similarity with this one in each model. Repeatable.",
        many=True,
        unset="none",
    )
    k: int | None = k_option(
        None, f"Default: {_SHIFTED} shifted words, and {_NEIGHBOURS} neighbours."
    )
    by: str = option(
        str,
        Order.DISTANCE.value,
        "List by distance, or by its excess over what is usual at a frequency.",
        choices=tuple(map(str, Order)),
    )
    min_count: int | str | None = option(
        int,
        None,
        f"List shifted words that occur so often in both. Usually, auto is {USUAL_MIN_COUNT}.",
        minimum=1,
        keywords=(AUTO,),
        metavar="N|auto",
    )
    neighbour_min_count: int | str | None = min_count_option(
        "Give a --word only neighbours that occur so often; auto suits each corpus's size."
    )
    among: int | None = option(
        int,
        None,
        f"List from so many most frequent words. Default: up to {USUAL_AMONG:,}.",
        minimum=1,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.versus and not self.word:
            raise UsageError(
                "--versus names the second word of a pair. Give the first with --word."
            )


def open_models(references: Sequence[str], open_model: Opener) -> list[Model]:
    require_comparable(len(references))
    return list(map(open_model, references))


def run(models: Sequence[Model], options: CompareOptions, progress: Progress) -> Report:
    comparison, k = Comparison(models, progress), options.k
    paths = [
        word_path(
            comparison,
            text,
            k or _NEIGHBOURS,
            partners=options.versus,
            min_count=options.neighbour_min_count,
            progress=progress,
        )
        for text in options.word
    ]
    shifts = most_shifted(
        comparison,
        k or _SHIFTED,
        order=Order(options.by),
        among=options.among,
        min_count=options.min_count,
        progress=progress,
    )
    report = comparison_report(comparison, shifts, paths, options.versus)
    if options.neighbour_min_count:
        return report
    lists = [(m, s.neighbours) for path in paths for m, s in zip(models, path.stops, strict=True)]
    return replace(report, hints=rare_words_hints(lists, "--neighbour-min-count"))


def comparison_report(
    comparison: Comparison,
    shifts: Shifts,
    paths: Sequence[WordPath] = (),
    partners: Sequence[str] = (),
) -> Report:
    """With paths, people and pipes get those, and the most shifted words are only for a file."""
    shifted = _shifted_table(comparison, shifts, In.FILE if paths else ~In.JSON)
    differences = _differences(comparison, In.FILE if paths else In.SCREEN | In.FILE)
    first, *_, last = comparison.names
    scale = Scale(f"Cosine distance from {first} to {last}", reach=1)
    parts, figures = _path_parts(paths, partners)
    details = {
        "models": comparison.names,
        "shared_words": comparison.shared_words,
        "anchors": comparison.overall.alignment.anchors,
        "candidates": shifts.candidates,
        "min_count": shifts.min_count,
        "median_distance": shifts.median,
        "standing_out": shifts.standing_out,
        "shifted": list(map(_shifted_record, shifts.words)),
        "differences": list(map(asdict, comparison.differences)),
        "words": [
            {"word": path.word, "path": [_stop_record(stop, partners) for stop in path.stops]}
            for path in paths
        ],
    }
    report = Report(
        [*parts, shifted, differences],
        [*figures, Dots("shifted", shifted, "word", "distance", scale, baseline=_USUAL)],
        list(dict.fromkeys([*comparison.notes, *(note for path in paths for note in path.notes)])),
        details | remarks(*comparison.models),
    )
    return report.with_notices([stop.error for path in paths for stop in path.stops if stop.error])


def _shift_record(shift: Shift | None) -> Record:
    if shift is None:
        return dict.fromkeys(("distance", "usual", "excess", "stands_out"))
    return asdict(shift) | {"stands_out": shift.stands_out}


def _shifted_record(one: Shifted) -> Record:
    return {"word": one.word, **_shift_record(one.shift), "counts": one.counts, "ranks": one.ranks}


def _stop_record(stop: Stop, partners: Sequence[str]) -> Record:
    return {
        "model": stop.model,
        "error": stop.error,
        "count": stop.count,
        "rank": stop.rank,
        **_shift_record(stop.shift),
        "step": _shift_record(stop.step) if stop.step else None,
        "overlap": None if stop.kept is None else len(stop.kept),
        "kept": stop.kept,
        "versus": dict(zip(partners, stop.similarities, strict=True)),
        "min_count": stop.floor.min_count,
        "neighbours": [{"word": n.word, "similarity": n.similarity} for n in stop.neighbours],
    }


def _shifted_table(comparison: Comparison, shifts: Shifts, shown: In) -> Table:
    first, *_, last = comparison.names
    unit = "rank" if None in shifts.words[0].counts else "count"
    keys = [f"first_{unit}", f"last_{unit}"]
    records = map(_shifted_record, shifts.words)
    star = Column("stands_out", shown=~In.PIPE, mark="*")
    return Table(
        "shifted",
        f"From {first} to {last}",
        [Column("word", last=True), *_SHIFT, star, *(Column(key, ",") for key in keys)],
        [record | dict(zip(keys, record[f"{unit}s"], strict=True)) for record in records],
        shown,
        caption=f"{shifts.candidates:,} of {comparison.shared_words:,} shared words were "
        f"candidates. Their median distance is {shifts.median:.3f}, and "
        f"{shifts.standing_out:,} stand out (*).",
    )


def _model_columns(names: Sequence[str]) -> list[Column]:
    """Their keys cannot be those of another column, whatever a model is called."""
    return [Column(f"in {name}", title=name) for name in names]


def _differences(comparison: Comparison, shown: In) -> Table:
    columns = [replace(column, spell=spelled) for column in _model_columns(comparison.names)]
    rows = [
        {"setting": one.setting}
        | {column.key: value for column, value in zip(columns, one.values, strict=True)}
        for one in comparison.differences
    ]
    return Table(
        "differences", "Where their settings differ", [Column("setting"), *columns], rows, shown
    )


def _path_parts(
    paths: Sequence[WordPath], partners: Sequence[str]
) -> tuple[list[Table], list[Figure]]:
    if not paths:
        return [], []
    tables = [_path_table(path, partners) for path in paths]
    whole = replace(tables[0], title="Paths", shown=In.PIPE | In.FILE)
    whole = replace(whole, rows=[row for table in tables for row in table.rows])
    columns = [Column("word"), Column("model"), Column("neighbour"), Column("similarity", ".3f")]
    neighbours = Table(
        "neighbours",
        "Neighbours",
        [*columns, *_floor_column(paths[0], In.FILE)],
        [
            {
                "word": path.word,
                "model": stop.model,
                "neighbour": n.word,
                "similarity": n.similarity,
                "min_count": stop.floor.min_count,
            }
            for path in paths
            for stop in path.stops
            for n in stop.neighbours
        ],
        In.FILE,
    )
    parts = [whole, neighbours]
    for path, table in zip(paths, tables, strict=True):
        parts += [table, _neighbour_lists(path, table)]
    return parts, _path_figures(paths, partners)


def _floor_column(path: WordPath, shown: In) -> list[Column]:
    """Each model has a floor of its own."""
    has_floor = any(stop.floor.min_count for stop in path.stops)
    return [Column("min_count", ",", shown=shown)] if has_floor else []


def _path_table(path: WordPath, partners: Sequence[str]) -> Table:
    versus = [f"vs {partner}" for partner in partners]
    rows = [
        _stop_record(stop, partners)
        | dict(zip(versus, stop.similarities, strict=True))
        | {"word": path.word, "step": stop.step and stop.step.distance}
        | {"neighbours": [neighbour.word for neighbour in stop.neighbours]}
        for stop in path.stops
    ]
    has_counts = all(stop.count or stop.error for stop in path.stops)
    columns = [
        Column("word", shown=~In.SCREEN),
        Column("model"),
        Column("count", ",", shown=In.ALL if has_counts else ~In.SCREEN),
        Column("rank", ",", shown=~In.SCREEN if has_counts else In.ALL),
        *_SHIFT,
        Column("step", ".3f", shown=In.ALL if len(rows) > 2 else ~In.SCREEN),
        Column("overlap", "d"),
        *(Column(key, ".3f", title=key) for key in versus),
        Column("neighbours", shown=~In.SCREEN),
        *_floor_column(path, In.FILE),
    ]
    return Table("paths", path.word, columns, rows, In.SCREEN)


def _neighbour_lists(path: WordPath, table: Table) -> Table:
    """Only for a screen: side by side or, for many models, a line for each."""
    if len(path.stops) > _MOST_SIDE_BY_SIDE:
        return Table(
            "neighbours",
            "Neighbours",
            [Column("model"), *_floor_column(path, In.SCREEN), Column("neighbours")],
            table.rows,
            In.SCREEN,
        )
    columns = _model_columns([qualified(stop.model, stop.floor) for stop in path.stops])
    lists = [
        [f"{n.similarity:.3f} {'=' if path.recurs(n.word) else ' '} {n.word}" for n in s.neighbours]
        for s in path.stops
    ]
    keys = [column.key for column in columns]
    rows = [dict(zip(keys, cells, strict=True)) for cells in zip_longest(*lists)]
    return Table(
        "neighbours", "Neighbours (= is also in a list beside it)", columns, rows, In.SCREEN
    )


def _path_figures(paths: Sequence[WordPath], partners: Sequence[str]) -> list[Figure]:
    def lines(name: str, title: str, points: list[tuple[str, str, float | None]]) -> Lines:
        columns = [Column("model"), Column("series"), Column("value", ".3f")]
        rows = [
            {"model": model, "series": series, "value": value} for model, series, value in points
        ]
        table = Table(name, title, columns, rows, In.FILE)
        return Lines(name, table, "model", "value", Scale("Model"), Scale(title), "series")

    stops = [(path.word, stop) for path in paths for stop in path.stops]
    # A path starts at 0, in the first model that has the word.
    distances = [
        (stop.model, word, None if stop.error else stop.shift.distance if stop.shift else 0.0)
        for word, stop in stops
    ]
    cosines = [
        (stop.model, f"{word} and {partner}", cosine)
        for word, stop in stops
        for partner, cosine in zip(partners, stop.similarities, strict=True)
    ]
    path = lines("paths", "Cosine distance from the first model", distances)
    versus = [lines("versus", "Cosine", cosines)] if partners else []
    if len(paths) == 1:
        return [*versus, _path_map("map", paths[0]), path]
    return [*versus, path, *(_path_map(f"map-{one.word}", one) for one in paths)]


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


STUDY = Study(
    question="Which words shifted?",
    help="Show how models use a word, and the words whose use differs most.",
    options=CompareOptions,
    run=run,
    subject=Subject.MODELS,
    open_models=open_models,
    models_help="Two or more names or vector files, in their order.",
    is_listed=False,
)
