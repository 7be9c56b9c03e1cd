"""The command that ranks models, and how a ranking is printed."""

import sys
from collections.abc import Sequence
from functools import partial
from typing import Annotated

import typer

from wvtui.cli.arguments import AsJson, Encoding, Limit, Vectors, confirmed, opened
from wvtui.cli.printing import Column, notify, print_json, print_table, progress_bar
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.evaluation.benchmarks import BUNDLED, VOCAB_LIMIT, load_benchmark
from wvtui.engine.evaluation.items import Benchmark
from wvtui.engine.evaluation.ranking import Ranking, chance, rank_models
from wvtui.engine.runs.run import sweep_named
from wvtui.engine.runs.sweeps import finished_groups, seed_groups
from wvtui.engine.search.exact import Method
from wvtui.engine.storage.records import Record

BenchmarkOption = Annotated[
    list[str] | None,
    typer.Option(
        "--benchmark",
        metavar="B",
        help=f"A name or file; may be given several times. Default: {', '.join(BUNDLED)}.",
        show_default=False,
    ),
]


def rank(
    models: Annotated[
        list[str],
        typer.Argument(
            metavar="MODEL...",
            help="Models, sweeps or vector files. Those that differ only by seed count as one.",
        ),
    ],
    benchmarks: BenchmarkOption = None,
    vocab_limit: Annotated[
        int, typer.Option(min=0, metavar="K", help="Analogies use the first K words; 0 for all.")
    ] = VOCAB_LIMIT,
    method: Annotated[Method, typer.Option(help="3CosAdd or 3CosMul, for analogies.")] = Method.ADD,
    limit: Limit = None,
    vectors: Vectors = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Rank models on the items that all cover, and tell a win from noise."""
    loaded = loaded_benchmarks(benchmarks, encoding)
    groups, apart = {}, []
    for model in models:
        runs = sweep_named(model)
        if sweep := finished_groups(runs):
            prefix = f"{model}: " * (len(models) > 1)
            for label, names in sweep.items():
                groups[prefix + label] = [opened(name, limit, vectors, encoding) for name in names]
        elif runs:
            raise WvtuiError(
                f"No run of {model} has finished. `wvtui resume {model}` follows them."
            )
        else:
            apart.append(opened(model, limit, vectors, encoding))
    groups |= seed_groups(apart)
    with progress_bar() as progress:
        rankings = rank_models(
            groups, loaded, vocab_limit=vocab_limit, method=method, progress=progress
        )
    if as_json:
        partial_runs = any(model.progress < 1 for group in groups.values() for model in group)
        print_json(rankings_json(rankings) | {"partial": partial_runs})
        notify(*_notes(rankings))
    else:
        print_rankings(rankings)


def loaded_benchmarks(
    references: Sequence[str] | None, encoding: str | None = None
) -> list[Benchmark]:
    """Read before any slow work, which a mistyped name would waste."""
    return [confirmed(partial(load_benchmark, name, encoding)) for name in references or BUNDLED]


def rankings_json(rankings: Sequence[Ranking]) -> Record:
    return {"rankings": [ranking.report() for ranking in rankings]}


def print_rankings(rankings: Sequence[Ranking]) -> None:
    """A table and a verdict for each benchmark. In a pipe, all rows make one table."""
    for ranking in rankings:
        rows = [
            standing.report() | {"benchmark": ranking.benchmark, "seeds": len(standing.models)}
            for standing in ranking.standings
        ]
        columns = [Column("name", last=True), Column("score", ".4f")]
        columns += [Column("low", ".3f"), Column("high", ".3f"), Column("behind", ".4f")]
        columns += [Column("p_value", chance), Column("seeds"), Column("spread", ".4f")]
        if not sys.stdout.isatty():
            columns.insert(0, Column("benchmark"))
        elif all(row["seeds"] == 1 for row in rows):
            del columns[-2:]
        shared = f"{ranking.used:,} of {ranking.total:,} items"
        print_table(columns, rows, title=f"{ranking.benchmark}: {ranking.measure} on {shared}")
        notify(f"{ranking.benchmark}: " * (not sys.stdout.isatty()) + ranking.verdict)
    notify(*_notes(rankings))


def _notes(rankings: Sequence[Ranking]) -> list[str]:
    return list(dict.fromkeys(note for ranking in rankings for note in ranking.notes))
