"""Where words fall on an axis: between two poles, or along antonym pairs."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from statistics import fmean
from typing import Any

import numpy as np

from wvtui.engine.common.display import named
from wvtui.engine.common.errors import UsageError
from wvtui.engine.common.options import Options, argument, option
from wvtui.engine.common.progress import Progress
from wvtui.engine.evaluation.correlation import FEWEST_ITEMS, correlations
from wvtui.engine.io.ratings import Ratings, read_ratings
from wvtui.engine.io.word_lists import notes_of
from wvtui.engine.io.word_pairs import word_pairs
from wvtui.engine.search import axes
from wvtui.engine.search.axes import Axis
from wvtui.engine.search.concepts import absence_notes, listed_words, pairs_option
from wvtui.engine.search.floor import AUTO, floor_of
from wvtui.engine.search.lookup import (
    KnownWords,
    MissingWords,
    known_words,
    with_direction,
)
from wvtui.engine.storage.records import Record
from wvtui.engine.studies.min_count import min_count_option, stating_floor
from wvtui.engine.studies.nearest import COSINE_BOUNDS
from wvtui.engine.studies.report import (
    Column,
    Dots,
    Estimate,
    In,
    Report,
    Scale,
    Scatter,
    Table,
    Values,
    remarks,
)
from wvtui.engine.studies.study import Study, encoding_option, k_option
from wvtui.engine.vectors.model import Model

_AMONG_WITHOUT_COUNTS = 30_000
"""Further down, published vectors hold mostly names and typing errors, which crowd both ends."""
_BESIDE_WORDS = In.ALL & ~In.PIPE
"""A pipe gets one table, that of the words."""


@dataclass(frozen=True)
class AxisOptions(Options):
    a: str | None = argument(
        str,
        'One pole: a word, a list or file of words, or a sum such as "he + man".',
        required=False,
        is_word_list=True,
    )
    b: str | None = argument(
        str, "The other pole, which is the positive side.", required=False, is_word_list=True
    )
    words: tuple[str, ...] = argument(
        str,
        "The words to place, or files of them. Without any, both ends of the axis.",
        required=False,
        many=True,
        metavar="WORD...",
        spelled="--words",
        is_word_list=True,
    )
    pairs: str | None = pairs_option(
        "In place of poles, a file of antonym pairs. The second word of each is the positive side."
    )
    ratings: str | None = option(
        str,
        None,
        "Correlate the leans with ratings of words: a table, as in survey.csv:COLUMN.",
        metavar="FILE:COLUMN",
        unset="none",
    )
    y_axis: str | None = option(
        str,
        None,
        "A second axis, for a plot: a file of pairs, or two poles such as poor,rich.",
        metavar="FILE|A,B",
        unset="none",
    )
    k: int = k_option(10, "How many words at each end.", maximum=100)
    min_count: int | str | None = min_count_option(
        "Where both ends of the axis are listed, leave out words rarer than this. 1 takes all.",
        default=AUTO,
    )
    among: int | None = option(
        int,
        None,
        "Where both ends are listed, take only the model's first N words. "
        f"Default: all, or {_AMONG_WITHOUT_COUNTS:,} if it has no counts.",
        minimum=1,
        metavar="N",
    )
    encoding: str | None = encoding_option()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.pairs and (self.a or self.b):
            raise UsageError("Give two poles or --pairs, not both. With --pairs, use --words.")
        if not self.pairs and not (self.a and self.b):
            raise UsageError("An axis needs two poles, such as man and woman, or --pairs FILE.")


def check(options: AxisOptions) -> None:
    if options.pairs:
        word_pairs(options.pairs, options.encoding)
    if options.ratings:
        read_ratings(options.ratings, options.encoding)


def run(model: Model, options: AxisOptions, progress: Progress) -> Report:
    encoding = options.encoding
    if options.pairs:
        axis = axes.axis_along(model, options.pairs, encoding)
    else:
        axis = axes.axis_between(model, str(options.a), str(options.b), encoding)
    upward = axes.axis_named(model, options.y_axis, encoding) if options.y_axis else None
    ratings = read_ratings(options.ratings, encoding) if options.ratings else None
    if options.words:
        lists = [listed_words(model, text, encoding) for text in options.words]
        words = [word for listed in lists for word in listed.words]
        report = place_words(model, axis, words, upward, ratings)
        return replace(report, notes=[*notes_of(lists), *report.notes])
    if ratings:
        return place_words(model, axis, [word for word, _ in ratings.rated], upward, ratings)
    return _ends(model, axis, upward, options)


def place_words(
    model: Model,
    axis: Axis,
    words: Sequence[str],
    upward: Axis | None = None,
    ratings: Ratings | None = None,
) -> Report:
    known = known_words(model, words)
    absent = absence_notes(model, known.missing)
    if not known.words:
        raise MissingWords("".join(absent) or "The list has no words to place.")
    rows, scale = _rows(known, axis, upward), _scale(axis)
    columns = [Column("word", last=True)]
    columns += [Column(key, ".4f") for key in ("distance_a", "distance_b") if key in rows[0]]
    columns += [Column(key, "+.4f") for key in ("lean", "low", "high") if key in rows[0]]
    if upward:
        columns.append(Column("lean_y", "+.4f", f"lean y (+ is {upward.sides[1]})"))
    if ratings:
        rated = _by_key(model, ratings)
        rows = [row | {"rating": rated.get(row["word"])} for row in rows]
        columns.append(Column("rating", ".4g", ratings.name))
    table = Table("words", "Words", columns, rows)
    ends: dict[str, Any] = {"low": "low", "high": "high"} if "low" in rows[0] else {}
    drawn = replace(scale, title="Lean, with a 95% interval over the pairs") if ends else scale
    given = [axis, upward] if upward else [axis]
    notes = [*absent, *(note for one in given for note in one.notes), *known.notes, model.caveat]
    missing = [*known.missing, *(word for one in given for word in one.missing)]
    details = {"a": axis.sides[0], "b": axis.sides[1], "missing": list(dict.fromkeys(missing))}
    report = Report(
        [table],
        [Dots("axis", table, "word", "lean", drawn, is_sorted=True, **ends)],
        notes=list(dict.fromkeys(filter(None, notes))),
        details=details | remarks(model),
        estimates=[Estimate(table, "lean", scale, ("word",))],
    )
    if ratings:
        report = _with_ratings(report, table, scale, ratings)
    report = _with_agreement(report, axis, "")
    if upward:
        report = _with_agreement(_with_plane(report, table, axis, upward), upward, "_y")
    return report


def _rows(known: KnownWords, axis: Axis, upward: Axis | None) -> list[Record]:
    columns: dict[str, np.ndarray] = {}
    if axis.poles is not None:
        from_a, from_b = np.clip(1 - known.units @ axis.poles.T, 0, 2).T
        columns = {"distance_a": from_a, "distance_b": from_b, "lean": from_a - from_b}
    elif axis.pairs:
        columns["lean"] = leans = known.units @ axis.vector
        if (margins := axes.jackknife_margins(axis.pairs, known.units)) is not None:
            columns["low"], columns["high"] = np.clip([leans - margins, leans + margins], -1, 1)
    if upward:
        columns["lean_y"] = known.units @ upward.vector
    return [
        {"word": word} | {key: float(values[place]) for key, values in columns.items()}
        for place, word in enumerate(known.words)
    ]


def _scale(axis: Axis) -> Scale:
    title = (
        "Lean: the cosine with the axis" if axis.pairs else "Lean: the difference of the cosines"
    )
    return Scale(title, *axis.sides, reach=0.1)


def _ends(model: Model, axis: Axis, upward: Axis | None, options: AxisOptions) -> Report:
    floor = floor_of(model, options.min_count)
    among = options.among or (_AMONG_WITHOUT_COUNTS if model.counts is None else None)
    given = [axis, upward] if upward else [axis]
    own = [word for one in given for word in one.words]
    found = [axes.ends_of(model, replace(one, words=own), options.k, floor, among) for one in given]
    if not (words := [word for one in found for word in one]):
        raise MissingWords(f"{model.name} has no other words that lean to either side.")
    report = place_words(model, axis, words, upward)
    estimate = report.estimates[0]
    placed = estimate.part
    assert isinstance(placed, Table)
    table = stating_floor(replace(placed, title="Both ends"), floor)
    notes = list(report.notes)
    if among and among < floor.end:
        notes.append(f"The ends are among the first {among:,} words. --among changes that.")

    def measure(others: Sequence[str]) -> list[Record]:
        keys = [word for word in others if model.words.row(word) is not None]
        return _rows(known_words(model, keys), axis, upward)

    return replace(
        report,
        parts=[table if part is placed else part for part in report.parts],
        figures=[replace(f, table=table) if f.table is placed else f for f in report.figures],
        notes=notes,
        estimates=[
            replace(estimate, part=table, measure=measure, has_two_ends=True),
            *report.estimates[1:],
        ],
    )


def _with_agreement(report: Report, axis: Axis, suffix: str) -> Report:
    """`suffix` tells the second axis's names from the first's."""
    if not axis.pairs or (agreements := axes.agreements(axis.pairs)) is None:
        return report
    rows: list[Record] = [
        {"a": a, "b": b, "pair": f"{a}/{b}", "agreement": agreement}
        for (a, b), agreement in zip(axis.pairs.pairs, agreements.tolist(), strict=True)
    ]
    rows.sort(key=lambda row: row["agreement"])
    columns = [Column("pair", last=True), Column("agreement", "+.2f")]
    title = f"Pairs of {axis.pairs.name}, the least agreeing first"
    table = Table(f"pairs{suffix}", title, columns, rows, _BESIDE_WORDS)
    used, overall = f"pairs_used{suffix}", f"agreement{suffix}"
    summary = Values(
        [Column(used, "d"), Column(overall, ".2f")],
        {used: len(rows), overall: float(agreements.mean())},
        overall,
        _BESIDE_WORDS,
    )
    notes = list(report.notes)
    if against := [row["pair"] for row in rows if row["agreement"] < 0]:
        notes.append(
            f"These pairs point against the others, and may be reversed: {named(against, 5)}."
        )
    scale = Scale("Mean cosine with the other pairs", reach=1)
    return replace(
        report,
        parts=[*report.parts, summary, table],
        figures=[*report.figures, Dots(table.name, table, "pair", "agreement", scale)],
        notes=notes,
        estimates=[
            *report.estimates,
            Estimate(table, "agreement", scale, ("pair",), COSINE_BOUNDS, replaces=(overall,)),
        ],
        details=report.details | dict(summary.row),
    )


def _with_plane(report: Report, words: Table, axis: Axis, upward: Axis) -> Report:
    """The plot has a table of its own, since a screen shows a map in its table's place."""
    across, up = (
        f"{one.sides[0]} (−) {arrows} (+) {one.sides[1]}"
        for one, arrows in ((axis, "← →"), (upward, "↓ ↑"))
    )
    table = replace(
        words, name="plane", title="Two axes", shown=In.SCREEN, caption=f"{across} · {up}"
    )
    x, y = (replace(_scale(one), title="Lean") for one in (axis, upward))
    return replace(
        report,
        parts=[table, *report.parts],
        figures=[Scatter("plane", table, "lean", "lean_y", x, y, label="word"), *report.figures],
        details=report.details | {"a_y": upward.sides[0], "b_y": upward.sides[1]},
    )


def _by_key(model: Model, ratings: Ratings) -> dict[str, float]:
    """A word that is rated several times, as `Rose` and `rose` may be, gets the mean."""
    found: dict[str, list[float]] = {}
    for word, rating in ratings.rated:
        if entry := with_direction(model, word):
            found.setdefault(entry.word, []).append(rating)
    return {word: fmean(values) for word, values in found.items()}


def _with_ratings(report: Report, words: Table, scale: Scale, ratings: Ratings) -> Report:
    rated = [row for row in words.rows if row["rating"] is not None]
    found = correlations(*(np.array([row[key] for row in rated]) for key in ("lean", "rating")))
    if not found:
        raise MissingWords(
            f"A correlation needs {FEWEST_ITEMS} words whose ratings are not all the same. "
            f"{len(rated)} of the words have a vector and a rating."
        )
    title = f"Correlation of the leans with {ratings.name}"
    columns = [Column("method"), *(Column(key, "+.3f") for key in ("r", "low", "high"))]
    table = Table("correlations", title, columns, list(map(asdict, found)))
    texts = {one.method: f"{one.r:+.3f} (95%: {one.low:+.2f} to {one.high:+.2f})" for one in found}
    summary = Values(
        [*map(Column, texts), Column("rated_words", "d")],
        texts | {"rated_words": len(rated)},
        "correlation",
        In.SCREEN,
    )
    plot = Scatter(
        "ratings", words, "lean", "rating", scale, Scale(ratings.name), "word", is_map=False
    )
    details = {one.method.lower(): one.r for one in found} | {"rated_words": len(rated)}
    spanned = Scale(title, reach=1)
    estimate = Estimate(table, "r", spanned, ("method",), COSINE_BOUNDS, replaces=(summary.name,))
    return replace(
        report,
        parts=[*report.parts, summary, replace(table, shown=In.FILE | In.JSON)],
        figures=[plot, *report.figures],
        notes=[*ratings.notes, *report.notes],
        details=report.details | details,
        estimates=[estimate, *report.estimates],
    )


STUDY = Study(
    question="Where do words lie?",
    help="Place words between two poles, or on the axis of antonym pairs.",
    options=AxisOptions,
    run=run,
    check=check,
)
