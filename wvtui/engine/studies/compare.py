"""Models or sets side by side: how each uses a word, and the words whose use differs most."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from wvtui.engine.common.errors import UsageError
from wvtui.engine.common.options import Options, option
from wvtui.engine.common.progress import Progress
from wvtui.engine.io.word_lists import word_list
from wvtui.engine.library.model_sets import ModelSet, open_set
from wvtui.engine.search.floor import AUTO
from wvtui.engine.storage.records import Record
from wvtui.engine.studies.min_count import min_count_option, rare_words_hints
from wvtui.engine.studies.path_report import (
    model_columns,
    path_parts,
    shift_columns,
    shift_record,
    stop_record,
)
from wvtui.engine.studies.report import Column, Dots, In, Report, Scale, Table, remarks
from wvtui.engine.studies.semantic_shift import (
    USUAL_AMONG,
    USUAL_MIN_COUNT,
    Comparison,
    Order,
    Shifted,
    Shifts,
    missing_note,
    most_shifted,
    require_comparable,
    shifts_of,
)
from wvtui.engine.studies.settings_diff import spelled
from wvtui.engine.studies.shift_significance import FALSE_DISCOVERY_RATE, FEWEST_WORDS
from wvtui.engine.studies.study import Opener, Study, Subject, encoding_option, k_option
from wvtui.engine.studies.word_path import WordPath, word_path
from wvtui.engine.vectors.model import Model

_NEIGHBOURS, _SHIFTED = 10, 20
_USUAL = Column("usual", title="usual for its frequency")
_HOW_TO_TEST = "To test these leads, train each side with --repeats 5, and compare the two sets."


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
    words: str | None = option(
        str,
        None,
        "Rank exactly these words, whatever their counts: a file, or words with commas between.",
        metavar="WORDS",
        is_word_list=True,
        unset="the frequent ones",
    )
    k: int | None = k_option(
        None, f"Default: {_SHIFTED} shifted words, and {_NEIGHBOURS} neighbours."
    )
    by: str = option(
        str,
        Order.DISTANCE.value,
        "List by distance, by its excess over what is usual at a frequency, or by p-value.",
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
    encoding: str | None = encoding_option()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.versus and not self.word:
            raise UsageError(
                "--versus names the second word of a pair. Give the first with --word."
            )


def open_models(references: Sequence[str], open_model: Opener) -> list[Model | ModelSet]:
    sets = [open_set(reference, open_model) for reference in references]
    require_comparable(sum(len(one.groups) if one else 1 for one in sets))
    return [one or open_model(name) for name, one in zip(references, sets, strict=True)]


def run(
    subjects: Sequence[Model | ModelSet], options: CompareOptions, progress: Progress
) -> Report:
    listed = None if options.words is None else word_list(options.words, options.encoding)
    comparison, k, order = Comparison(subjects, progress), options.k, Order(options.by)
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
    notes, hints = [], []
    if listed:
        shifts = shifts_of(comparison, listed.words, k, order=order, progress=progress)
        notes += listed.notes
        if options.min_count or options.among:
            notes.append("--min-count and --among do not apply to --words.")
    else:
        shifts = most_shifted(
            comparison,
            k or _SHIFTED,
            order=order,
            among=options.among,
            min_count=options.min_count,
            progress=progress,
        )
    if shifts.has_unlisted_stars and (listed or not paths):
        hints.append("Not all words that stand out are listed. --by p lists them first.")
    if not options.neighbour_min_count:
        stops = (pair for path in paths for pair in zip(comparison.models, path.stops, strict=True))
        lists = [(model, stop.neighbours) for model, stop in stops]
        hints += rare_words_hints(lists, "--neighbour-min-count")
    return replace(comparison_report(comparison, shifts, paths, options.versus, notes), hints=hints)


def comparison_report(
    comparison: Comparison,
    shifts: Shifts,
    paths: Sequence[WordPath] = (),
    partners: Sequence[str] = (),
    notes: Sequence[str] = (),
) -> Report:
    """With paths, people and pipes get those, and the most shifted words are only for a file."""
    beside_paths = In.FILE if shifts.missing is None else In.SCREEN | In.FILE
    shifted = _shifted_table(comparison, shifts, beside_paths if paths else ~In.JSON)
    differences = _differences(comparison, In.FILE if paths else In.SCREEN | In.FILE)
    parts, figures = path_parts(comparison, paths, partners)
    details = {
        "models": comparison.names,
        "replicates": [len(ensemble.replicates) for ensemble in comparison.ensembles],
        "interval": comparison.varying,
        "shared_words": comparison.shared_words,
        "anchors": comparison.overall.alignment.anchors,
        "candidates": shifts.candidates,
        "min_count": shifts.min_count,
        "median_distance": shifts.median,
        "tested": shifts.is_tested,
        "standing_out": shifts.standing_out,
        "shifted": list(map(_shifted_record, shifts.words)),
        "missing": shifts.missing or [],
        "differences": list(map(asdict, comparison.differences)),
        "words": [
            {"word": path.word, "path": [stop_record(stop, partners) for stop in path.stops]}
            for path in paths
        ],
    }
    notes = [
        *comparison.coverage_notes,
        *comparison.caveats,
        *(note for path in paths for note in path.notes),
        *([missing_note(comparison, shifts.missing)] if shifts.missing else []),
        *notes,
    ]
    if In.SCREEN in shifted.shown and not comparison.overall.has_replicates:
        notes.append(_HOW_TO_TEST)
    is_partial = remarks(*comparison.models)["partial"] or any(
        s.unfinished for s in comparison.sets
    )
    report = Report(
        [*parts, shifted, differences],
        [*figures, _shifted_figure(comparison, shifted)],
        list(dict.fromkeys(notes)),
        details | {"partial": is_partial},
    )
    return report.with_notices([stop.error for path in paths for stop in path.stops if stop.error])


def _shifted_record(one: Shifted) -> Record:
    sides = {"within": one.within, "counts": one.counts, "ranks": one.ranks}
    return {"word": one.word, **shift_record(one.shift), **sides}


def _shifted_table(comparison: Comparison, shifts: Shifts, shown: In) -> Table:
    first, *_, last = comparison.names
    unit = "rank" if None in shifts.words[0].counts else "count"
    keys = [f"first_{unit}", f"last_{unit}"]
    columns = shift_columns(has_intervals=_has_intervals(comparison))
    if shifts.is_tested:
        columns += [
            Column("p_value", shown=~In.SCREEN),
            Column("q_value", ".3f", "q", floor=0.001),
        ]
    marked = In.SCREEN | In.FILE if shifts.is_tested else In.FILE
    columns.append(Column("stands_out", title="*", shown=marked, mark="*"))
    records = map(_shifted_record, shifts.words)
    return Table(
        "shifted",
        f"{'Shifts' if shifts.is_tested else 'Leads'} from {first} to {last}",
        [Column("word", last=True), *columns, *(Column(key, ",") for key in keys)],
        [record | dict(zip(keys, record[f"{unit}s"], strict=True)) for record in records],
        shown,
        caption=_caption(comparison, shifts),
    )


def _has_intervals(comparison: Comparison) -> bool:
    return any(side.has_replicates for side in comparison.overall.sides)


def _caption(comparison: Comparison, shifts: Shifts) -> str:
    if shifts.missing is None:
        among = f"{shifts.candidates:,} of {comparison.shared_words:,} shared words were candidates"
    else:
        among = f"{shifts.candidates:,} listed word(s) were compared"
    if shifts.is_tested:
        rate = f"{FALSE_DISCOVERY_RATE:.0%}"
        verdict = f"{shifts.standing_out:,} stand out (*), at a false discovery rate of {rate}."
    elif comparison.overall.has_replicates:
        verdict = f"These are leads, not findings: a test needs {FEWEST_WORDS} shared words."
    else:
        verdict = "These are leads, not findings: a test needs replicates on both sides."
    return f"{among}, with a median distance of {shifts.median:.3f}. {verdict}"


def _shifted_figure(comparison: Comparison, table: Table) -> Dots:
    first, *_, last = comparison.names
    scale = Scale(f"Cosine distance from {first} to {last}", reach=1)
    dots = Dots("shifted", table, "word", "distance", scale, baseline=_USUAL)
    if not _has_intervals(comparison):
        return dots
    rows = [
        {**row, "word": row["word"] + (" *" if row["stands_out"] else "")} for row in table.rows
    ]
    stars = f"; *: q ≤ {FALSE_DISCOVERY_RATE}" if any(r["stands_out"] for r in rows) else ""
    scale = replace(scale, title=f"{scale.title} (95% intervals{stars})")
    return replace(dots, table=replace(table, rows=rows), scale=scale, low="low", high="high")


def _differences(comparison: Comparison, shown: In) -> Table:
    columns = [replace(column, spell=spelled) for column in model_columns(comparison.names)]
    rows = [
        {"setting": one.setting}
        | {column.key: value for column, value in zip(columns, one.values, strict=True)}
        for one in comparison.differences
    ]
    return Table(
        "differences", "Where their settings differ", [Column("setting"), *columns], rows, shown
    )


STUDY = Study(
    question="Which words shifted?",
    help="Show how models use a word, and the words whose use differs most.",
    options=CompareOptions,
    run=run,
    subject=Subject.MODELS,
    open_models=open_models,
    models_help="Models, vector files or sets, in their order. A set of groups suffices alone, "
    "and SET:GROUP is one of its groups.",
    is_listed=False,
)
