"""Lookups and analogies on GloVe 6B 50d, as whole commands, beside gensim."""

import argparse
import os
import statistics
import sys
import time
from dataclasses import replace
from pathlib import Path

from benchmarks.measuring import SCRATCH, keep_bytecode, measure, peer_folder
from benchmarks.reporting import PEERS, WVTUI, Report
from wvtui.engine.library.opening import open_model
from wvtui.engine.search.exact import nearest
from wvtui.engine.search.query import parse_query
from wvtui.engine.storage.home import PACKAGE_DATA
from wvtui.engine.vectors.model import Checks

_GENSIM = [sys.executable, PEERS / "gensim_search.py"]
_LOOKUPS = 9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("glove", type=Path, help="the unpacked glove.6B.50d.txt")
    parser.add_argument("--lookups-only", action="store_true", help="gensim's analogies are slow")
    given = parser.parse_args()

    keep_bytecode()
    os.environ["WVTUI_HOME"] = str(SCRATCH / "search")
    saved = peer_folder("gensim-glove") / "glove.kv"
    if not saved.exists():
        measure([*_GENSIM, "convert", saved, given.glove])

    report = Report()
    _lookups(report, given.glove, saved)
    for reference in (str(given.glove), "wiki-mini"):
        _checking(report, reference)
    if not given.lookups_only:
        _analogies(report, given.glove, saved)
    report.finish()


def _lookups(report: Report, glove: Path, saved: Path) -> None:
    commands = [[*WVTUI, "nearest", glove, "king", "--json"], [*_GENSIM, "nearest", saved, "king"]]
    ours, theirs = (measure(command).json() for command in commands)  # converts, and warms up
    if [neighbour["word"] for neighbour in ours["neighbours"]] != theirs:
        sys.exit(f"The neighbours differ: {ours} and {theirs}")
    rounds = [[measure(command).seconds for command in commands] for _ in range(_LOOKUPS)]
    report.speed(
        "`nearest` in a new process", *map(statistics.median, zip(*rounds, strict=True)), 3.5
    )


def _checking(report: Report, reference: str) -> None:
    """What checksums add to a search in an open model, for words that it has not yet checked."""
    checked = open_model(reference)
    seconds = {checked: [], replace(checked, check=Checks()): []}
    for number, word in enumerate(checked.words.between(100, 20_100)[::100]):
        for model in list(seconds)[:: 1 if number % 2 else -1]:
            began = time.perf_counter()
            nearest(model, parse_query(model, word))
            seconds[model].append(time.perf_counter() - began)
    with_checks, without = map(statistics.median, seconds.values())
    times = (f"{1000 * value:.2f} ms" for value in (with_checks, without))
    report.note(f"a search in {checked.name}, with and without checks", *times)
    report.at_most("their ratio", with_checks / without, 1.1)


def _analogies(report: Report, glove: Path, saved: Path) -> None:
    questions = PACKAGE_DATA / "benchmarks" / "google-analogies.txt"
    ours = measure([*WVTUI, "eval", glove, questions, "--vocab-limit", 0, "--json"])
    theirs = measure([*_GENSIM, "analogies", saved, questions]).json()
    [result] = ours.json()["results"]
    what = "Google analogies, all words: whole command, against gensim's evaluation"
    report.speed(what, ours.seconds, theirs["seconds"], 8)
    report.note("right answers", f"{result['correct']:,}", f"{theirs['correct']:,}")
    report.at_most("their difference", abs(result["correct"] - theirs["correct"]), 0)


if __name__ == "__main__":
    main()
