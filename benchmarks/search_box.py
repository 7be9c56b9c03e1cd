"""The search box's two searches, from typed word to answer: the Annoy index and the exact scan."""

import argparse
import os
import resource
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial

import numpy as np

from benchmarks.measuring import SCRATCH
from benchmarks.reporting import Report
from wvtui.engine.common.display import size
from wvtui.engine.library.indexing import ensure_index
from wvtui.engine.library.opening import open_model
from wvtui.engine.search import exact
from wvtui.engine.search.index import find_index
from wvtui.engine.search.query import parse_query
from wvtui.engine.vectors.model import Model

_TURN = 250


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a vector file or a model's folder; its index is kept")
    parser.add_argument("--words", type=int, default=1000, help="drawn from the first 100,000")
    given = parser.parse_args()
    os.environ["WVTUI_HOME"] = str(SCRATCH / "search")
    model, report = open_model(given.model), Report()
    # The index tunes itself with the seed 0.
    rows = np.random.default_rng(1).choice(min(len(model), 100_000), given.words, replace=False)
    words = [model.words[row] for row in rows]

    if find_index(model) is None:
        _build(report, model, words)
    index = ensure_index(model) or sys.exit(f"{model.name} is searched exactly.")
    built = index.report
    report.note("index: build", f"{built.seconds:.0f} s")
    report.note("index: size", size(built.bytes))
    report.note("index: trees, search_k", f"{built.trees}, {built.search_k:,}")
    _search(model, index.nearest, words)  # brings the index's pages in, as using it does
    found, true, ours, scan = [], [], 0.0, 0.0
    for start in range(0, len(words), _TURN):  # in turns, so that a busy spell slows both
        turn = words[start : start + _TURN]
        answers, seconds = _search(model, index.nearest, turn)
        found, ours = found + answers, ours + seconds / len(words)
        answers, seconds = _search(model, partial(exact.nearest, model), turn)
        true, scan = true + answers, scan + seconds / len(words)
    recall = statistics.mean(len(a & b) / len(b) for a, b in zip(found, true, strict=True))
    report.at_least("recall@10", recall, 0.95)
    report.speed("a search, against the exact scan", ours, scan, 4)
    report.finish()


def _search(model: Model, search: Callable, words: list[str]) -> tuple[list[set[int]], float]:
    """Each word's neighbours, and the seconds that all took."""
    began = time.perf_counter()
    answers = [search(parse_query(model, word)) for word in words]
    seconds = time.perf_counter() - began
    return [{neighbour.row for neighbour in answer.neighbours} for answer in answers], seconds


def _build(report: Report, model: Model, words: list[str]) -> None:
    """Cancel one build, then search exactly during the next."""
    cancelled = 0.0

    def cancel(phase: str, done: float | None) -> None:
        nonlocal cancelled
        if phase == "building trees" or (phase == "copying vectors" and (done or 0) > 0.1):
            cancelled = time.perf_counter()
            raise CancelledError

    with suppress(CancelledError):
        ensure_index(model, cancel)
    report.note("cancelling a build", f"{time.perf_counter() - cancelled:.2f} s")

    before, scans = _children_seconds(), []
    with ThreadPoolExecutor(1) as pool:
        building = pool.submit(ensure_index, model)
        while not wait([building], timeout=3).done:
            word = words[len(scans) % len(words)]
            scans.append(_search(model, partial(exact.nearest, model), [word])[1])
        building.result()
    report.note("index: CPU time", f"{_children_seconds() - before:.0f} s")
    if scans:
        figures = f"{statistics.median(scans):.3f} s, {max(scans):.3f} s"
        report.note("an exact search during the build: median, worst", figures)


def _children_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


if __name__ == "__main__":
    main()
