"""The command that scores a model on benchmarks."""

import sys
from dataclasses import asdict
from functools import partial
from typing import Annotated

import typer

from wvtui.cli.arguments import AsJson, Encoding, Limit, ModelName, Vectors, confirmed, opened
from wvtui.cli.printing import Column, notify, print_json, print_table, progress_bar
from wvtui.engine.common.display import bar
from wvtui.engine.evaluation.analogy import AnalogyResult
from wvtui.engine.evaluation.benchmarks import BUNDLED, SAMPLES, VOCAB_LIMIT, Result, load_benchmark
from wvtui.engine.evaluation.benchmarks import evaluate as score
from wvtui.engine.search.exact import Method

Benchmarks = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[BENCHMARK]...",
        help=f"Names or paths. Default: {', '.join(BUNDLED)}. `wvtui download` lists more.",
        show_default=False,
    ),
]


def evaluate(
    model: ModelName,
    benchmarks: Benchmarks = None,
    vocab_limit: Annotated[
        int, typer.Option(min=0, metavar="K", help="Analogies use the first K words; 0 for all.")
    ] = VOCAB_LIMIT,
    method: Annotated[Method, typer.Option(help="3CosAdd or 3CosMul, for analogies.")] = Method.ADD,
    misses: Annotated[
        int, typer.Option(min=0, metavar="N", help="List each benchmark's N worst misses.")
    ] = 0,
    limit: Limit = None,
    vectors: Vectors = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Score a model on similarity and analogy benchmarks."""
    # Before the model, whose import may take minutes that a mistyped name would waste.
    loaded = [confirmed(partial(load_benchmark, name, encoding)) for name in benchmarks or BUNDLED]
    found = opened(model, limit, vectors, encoding)
    with progress_bar() as progress:
        results = [
            score(found, benchmark, vocab_limit=vocab_limit, method=method, progress=progress)
            for benchmark in loaded
        ]
    if as_json:
        reports = [result.report(misses) for result in results]
        print_json({"model": found.name, "partial": found.progress < 1, "results": reports})
        notify(*(note for benchmark in loaded for note in benchmark.notes), found.caveat)
        return
    _print_summary(found.name, results)
    for result in results:
        if isinstance(result, AnalogyResult) and result.used and len(result.sections) > 1:
            _print_sections(result)
        if misses:
            _print_misses(result, misses)
    notify(*dict.fromkeys(note for result in results for note in result.notes))
    if not benchmarks and all(result.used < result.total / 4 for result in results):
        notify(
            f"{found.name} knows few of these English words. `wvtui download` lists other "
            f"benchmarks, and {' and '.join(SAMPLES)} hold the sample corpora's known answers."
        )


def _print_summary(title: str, results: list[Result]) -> None:
    rows = [
        result.report()
        | {"measure": "accuracy" if isinstance(result, AnalogyResult) else "Spearman"}
        | {"score": _or_na(result.score), "coverage": result.used / result.total}
        for result in results
    ]
    columns = [Column("benchmark"), Column("measure"), Column("score", _decimals)]
    columns += [Column("used", ","), Column("total", ",")]
    columns += [Column("coverage", ".0%", on_screen_only=True), Column("p_value", ".2g")]
    print_table(columns, rows, title=title)


def _print_sections(result: AnalogyResult) -> None:
    """A pipe gets them in the summary's columns, so that it reads as one table."""
    prefix = "" if sys.stdout.isatty() else f"{result.benchmark}/"
    rows = [
        asdict(part)
        | {"section": prefix + part.name, "measure": "accuracy", " ": part.accuracy}
        | {"accuracy": _or_na(part.accuracy)}
        for part in result.sections
    ]
    columns = [
        Column("section"),
        *[Column("measure")] * bool(prefix),
        Column("accuracy", _decimals),
    ]
    columns += [Column("used", ","), Column("total", ",")]
    columns += [Column(" ", lambda share: bar(share, 16).ljust(16), on_screen_only=True)]
    print_table(columns, rows, title=f"{result.benchmark} by section")


def _print_misses(result: Result, most: int) -> None:
    if isinstance(result, AnalogyResult):
        columns = list(map(Column, ("a", "b", "c", "expected", "answer")))
    else:
        columns = [Column("first"), Column("second"), Column("human", ".2f")]
        columns += [Column("model", ".3f"), Column("rank_gap", "+.0%")]
    rows = result.report(most)["misses"]
    if rows:
        print_table(columns, rows, title=f"{result.benchmark}: worst misses")
    if result.missing:
        more = f" and {len(result.missing) - most:,} more" if len(result.missing) > most else ""
        notify(f"Unknown in {result.benchmark}: {', '.join(result.missing[:most])}{more}.")


def _or_na(score: float | None) -> float | str:
    return "n/a" if score is None else score


def _decimals(score: float | str) -> str:
    return score if isinstance(score, str) else f"{score:.4f}"
