"""A model's score on a benchmark of either kind."""

from pathlib import Path

from wvtui.engine.analysis.analogies import AnalogyResult, score_questions
from wvtui.engine.analysis.similarities import SimilarityResult, score_pairs
from wvtui.engine.evaluation.benchmarks import load_benchmark
from wvtui.engine.evaluation.items import Benchmark, Pairs
from wvtui.engine.search.exact import Method
from wvtui.engine.vectors.model import Model
from wvtui.engine.workspace.errors import UsageError
from wvtui.engine.workspace.progress import Progress, silent

VOCAB_LIMIT = 300_000
"""Analogies are asked and answered among so many of the first words; gensim's default."""

Result = SimilarityResult | AnalogyResult


def evaluate(
    model: Model,
    benchmark: Benchmark | str | Path,
    *,
    vocab_limit: int = VOCAB_LIMIT,
    method: Method = Method.ADD,
    progress: Progress = silent,
) -> Result:
    """`vocab_limit` (0 for all words) and `method` apply to analogies only."""
    if vocab_limit < 0:
        raise UsageError("The vocabulary limit is a number of words, or 0 for all.")
    if isinstance(benchmark, str | Path):
        benchmark = load_benchmark(benchmark)
    if isinstance(benchmark, Pairs):
        return score_pairs(model, benchmark)
    return score_questions(model, benchmark, vocab_limit, Method(method), progress)
