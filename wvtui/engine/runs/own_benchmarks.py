"""The benchmarks that a user gives a run. It keeps their items, so their files may move or go."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from wvtui.engine.common.errors import WvtuiError, explained
from wvtui.engine.evaluation.benchmarks import BUNDLED, SAMPLES, load_benchmark
from wvtui.engine.evaluation.items import Benchmark, Pair, Pairs, Question, Questions
from wvtui.engine.io.catalogue import items
from wvtui.engine.runs.run import BENCHMARKS_FILE, Run
from wvtui.engine.storage.records import Record, expecting_fields, read_record, write_record
from wvtui.engine.vectors.model import Model

OwnBenchmarks = Mapping[str, Benchmark]
"""By where each came from: its name in the catalogue, or its absolute path."""


def load_own(references: Sequence[str], earlier: Run | None = None) -> OwnBenchmarks:
    """Read them all, or raise. For a file that has gone, the `earlier` run's copy stands in."""
    loaded: dict[str, Benchmark] = {}
    for reference in references:
        if (origin := _origin(reference)) in loaded:
            continue
        is_gone = not os.path.exists(origin)  # noqa: PTH110 (Path's version raises on a long name)
        with explained():
            has_copy = earlier and is_gone and origin in earlier.recipe().benchmarks
            copy = kept_by(earlier).get(origin) if earlier and has_copy else None
            loaded[origin] = _named_apart(copy or load_benchmark(reference), loaded)
    return loaded


def given_or_inherited(references: Sequence[str], earlier: Run | None) -> OwnBenchmarks:
    if references or not earlier:
        return load_own(references, earlier)
    return kept_by(earlier)


def run_of(model: Model | None) -> Run | None:
    """The run that trained the model, if it has benchmarks to pass on."""
    folder = model.folder.parents[1] if model and model.folder else None
    return Run(folder) if folder and (folder / BENCHMARKS_FILE).exists() else None


def keep(run: Run, benchmarks: OwnBenchmarks) -> None:
    if benchmarks:
        records = {origin: vars(benchmark) for origin, benchmark in benchmarks.items()}
        write_record(run.folder / BENCHMARKS_FILE, {"benchmarks": records})


def kept_by(run: Run) -> OwnBenchmarks:
    if not run.recipe().benchmarks:
        return {}
    try:
        with expecting_fields(path := run.folder / BENCHMARKS_FILE):
            records = read_record(path)["benchmarks"]
            return {origin: _from_record(record) for origin, record in records.items()}
    except FileNotFoundError as error:
        raise WvtuiError(f"{run.name} has lost its benchmarks: {path} is missing.") from error


def _origin(reference: str) -> str:
    path = os.path.expanduser(reference)  # noqa: PTH111 (Path's version raises on `~typo`)
    if reference in (*BUNDLED, *SAMPLES, *items()) and not os.path.isfile(path):  # noqa: PTH113
        return reference
    return str(Path(path).absolute())


def _named_apart(benchmark: Benchmark, others: OwnBenchmarks) -> Benchmark:
    """Scores go by name, and files in two folders may share theirs."""
    taken = {other.name for other in others.values()}
    names = (benchmark.name if n == 1 else f"{benchmark.name} ({n})" for n in count(1))
    return replace(benchmark, name=next(name for name in names if name not in taken))


def _from_record(record: Record) -> Benchmark:
    name, notes = str(record["name"]), list(map(str, record["notes"]))
    if "pairs" in record:
        pairs = [Pair(str(a), str(b), float(rating)) for a, b, rating in record["pairs"]]
        return Pairs(name, pairs, notes)
    return Questions(name, [Question(*map(str, row)) for row in record["questions"]], notes)
