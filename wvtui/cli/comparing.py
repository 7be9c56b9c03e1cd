"""The command that sets models side by side."""

import sys
from dataclasses import asdict
from itertools import zip_longest
from typing import Annotated

import typer

from wvtui.cli.arguments import AsJson, Encoding, Limit, Vectors, opened
from wvtui.cli.printing import Column, notify, print_json, print_table, progress_bar
from wvtui.engine.common.errors import UsageError
from wvtui.engine.storage.records import Record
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

_NEIGHBOURS, _SHIFTED = 10, 20
_SHIFT_COLUMNS = [Column("distance", ".3f"), Column("usual", ".3f"), Column("excess", "+.1f")]
_MOST_SIDE_BY_SIDE = 3


def compare(
    models: Annotated[
        list[str],
        typer.Argument(metavar="MODEL MODEL...", help="Names or vector files, in their order."),
    ],
    word: Annotated[
        list[str] | None,
        typer.Option(help="Give this word's neighbours in each model, and its path. Repeatable."),
    ] = None,
    versus: Annotated[
        list[str] | None,
        typer.Option(help="Give each --word's similarity with this one in each model. Repeatable."),
    ] = None,
    k: Annotated[
        int | None,
        typer.Option(
            "-k", min=1, help=f"Default: {_SHIFTED} shifted words, and {_NEIGHBOURS} neighbours."
        ),
    ] = None,
    by: Annotated[
        Order,
        typer.Option(help="List by distance, or by its excess over what is usual at a frequency."),
    ] = Order.DISTANCE,
    min_count: Annotated[
        int | None,
        typer.Option(
            min=1, help=f"List words that occur so often in both. Default: {USUAL_MIN_COUNT}."
        ),
    ] = None,
    among: Annotated[
        int | None,
        typer.Option(
            min=1, help=f"List from so many most frequent words. Default: up to {USUAL_AMONG:,}."
        ),
    ] = None,
    limit: Limit = None,
    vectors: Vectors = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Show how models use a word, and the words whose use differs most."""
    require_comparable(len(models))
    if versus and not word:
        raise UsageError("--versus names the second word of a pair. Give the first with --word.")
    found, partners = [opened(model, limit, vectors, encoding) for model in models], versus or []
    with progress_bar() as progress:
        comparison = Comparison(found, progress)
        paths = [
            word_path(comparison, text, k or _NEIGHBOURS, partners=partners, progress=progress)
            for text in word or []
        ]
        shifts = most_shifted(
            comparison, k or _SHIFTED, order=by, among=among, min_count=min_count, progress=progress
        )
    notes = list(dict.fromkeys([*comparison.notes, *(n for path in paths for n in path.notes)]))
    notify(*notes, *(stop.error for path in paths for stop in path.stops))
    if as_json:
        words = [_path_report(path, partners) for path in paths]
        print_json(_report(comparison, shifts) | {"words": words, "notes": notes})
    elif paths:
        for path in paths:
            _print_path(path, partners)
    else:
        _print_shifts(comparison, shifts)


def _report(comparison: Comparison, shifts: Shifts) -> Record:
    return {
        "models": comparison.names,
        "shared_words": comparison.shared_words,
        "anchors": comparison.overall.alignment.anchors,
        "candidates": shifts.candidates,
        "min_count": shifts.min_count,
        "median_distance": shifts.median,
        "standing_out": shifts.standing_out,
        "shifted": list(map(_shifted_report, shifts.words)),
        "differences": list(map(asdict, comparison.differences)),
        "partial": any(model.caveat for model in comparison.models),
    }


def _shifted_report(one: Shifted) -> Record:
    return {"word": one.word, **_shift_report(one.shift), "counts": one.counts, "ranks": one.ranks}


def _shift_report(shift: Shift | None) -> Record:
    if shift is None:
        return dict.fromkeys(("distance", "usual", "excess", "stands_out"))
    return asdict(shift) | {"stands_out": shift.stands_out}


def _path_report(path: WordPath, partners: list[str]) -> Record:
    return {"word": path.word, "path": [_stop_report(stop, partners) for stop in path.stops]}


def _stop_report(stop: Stop, partners: list[str]) -> Record:
    return {
        "model": stop.model,
        "error": stop.error,
        "count": stop.count,
        "rank": stop.rank,
        **_shift_report(stop.shift),
        "step": _shift_report(stop.step) if stop.step else None,
        "overlap": None if stop.kept is None else len(stop.kept),
        "kept": stop.kept,
        "versus": dict(zip(partners, stop.similarities, strict=True)),
        "neighbours": [{"word": n.word, "similarity": n.similarity} for n in stop.neighbours],
    }


def _print_shifts(comparison: Comparison, shifts: Shifts) -> None:
    first, *_, last = comparison.names
    unit = "rank" if None in shifts.words[0].counts else "count"
    frequencies = [Column(f"first_{unit}", ","), Column(f"last_{unit}", ",")]
    rows = [
        row
        | {column.key: n for column, n in zip(frequencies, row[f"{unit}s"], strict=True)}
        | {" ": "*" * row["stands_out"]}
        for row in map(_shifted_report, shifts.words)
    ]
    mark = Column(" ", on_screen_only=True)
    columns = [Column("word", last=True), *_SHIFT_COLUMNS, mark, *frequencies]
    print_table(columns, rows, title=f"From {first} to {last}")
    sys.stdout.flush()
    notify(
        f"{shifts.candidates:,} of {comparison.shared_words:,} shared words were candidates. "
        f"Their median distance is {shifts.median:.3f}, and {shifts.standing_out:,} stand out (*)."
    )
    if sys.stdout.isatty() and comparison.differences:
        rows = [
            {"setting": one.setting} | dict(zip(_keys(comparison.names), one.values, strict=True))
            for one in comparison.differences
        ]
        columns = [Column("setting"), *(Column(key, spelled) for key in _keys(comparison.names))]
        print_table(columns, rows, title="Where their making differs")


def _print_path(path: WordPath, partners: list[str]) -> None:
    """A pipe gets one line for each model, with the neighbours at its end."""
    versus = [f"vs {partner}" for partner in partners]
    rows = [
        _stop_report(stop, partners)
        | dict(zip(versus, stop.similarities, strict=True))
        | {"word": path.word, "step": stop.step and stop.step.distance}
        | {"neighbours": " ".join(neighbour.word for neighbour in stop.neighbours)}
        for stop in path.stops
    ]
    columns = [Column("model"), Column("count", ","), Column("rank", ","), *_SHIFT_COLUMNS]
    columns += [Column("step", ".3f"), Column("overlap"), *(Column(key, ".3f") for key in versus)]
    if not sys.stdout.isatty():
        print_table([Column("word"), *columns, Column("neighbours")], rows)
        return
    idle = {"rank" if all(stop.count or stop.error for stop in path.stops) else "count"}
    idle |= {"step"} if len(rows) == 2 else set()
    print_table([column for column in columns if column.key not in idle], rows, title=path.word)
    title = "Neighbours (= is also in a list beside it)"
    if len(rows) > _MOST_SIDE_BY_SIDE:
        print_table([Column("model"), Column("neighbours")], rows, title="Neighbours")
        return
    lists = [
        [f"{n.similarity:.3f} {'=' if path.recurs(n.word) else ' '} {n.word}" for n in s.neighbours]
        for s in path.stops
    ]
    keys = _keys([stop.model for stop in path.stops])
    cells = [dict(zip(keys, row, strict=True)) for row in zip_longest(*lists)]
    print_table(list(map(Column, keys)), cells, title=title)


def _keys(names: list[str]) -> list[str]:
    """Headings lose the blank, which keeps a model's name apart from any other column's."""
    return [f"{name} " for name in names]
