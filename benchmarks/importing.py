"""The first import of GloVe 6B 50d, and of a generated 3M × 300 binary file, beside gensim."""

import argparse
import os
import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.large_vectors import generate
from benchmarks.measuring import SCRATCH, Measured, keep_bytecode, measure
from benchmarks.reporting import PEERS, WVTUI, Report

_IMPORTS, _LOOKUPS = 5, 15


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--glove", type=Path, help="the unpacked glove.6B.50d.txt")
    parser.add_argument(
        "--large", type=Path, help="the 3.6 GB file; it is generated there if it does not exist"
    )
    given = parser.parse_args()
    if not (given.glove or given.large):
        parser.error("give --glove, --large or both")
    report = Report()
    keep_bytecode()
    SCRATCH.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=SCRATCH) as workspace:
        os.environ["WVTUI_HOME"] = workspace
        if given.glove:
            _glove(report, given.glove)
        if given.large:
            _large(report, given.large)
    report.finish()


def _glove(report: Report, file: Path) -> None:
    measure([*WVTUI, "import", file, "--name", "compiling", "--limit", 10])
    rounds = [_import_beside_gensim(file, f"glove-{n}", "--no-header") for n in range(_IMPORTS)]
    ours = statistics.median(command.seconds for command, _, _ in rounds)
    theirs = statistics.median(seconds for _, seconds, _ in rounds)
    report.speed("GloVe 6B 50d: whole command, against gensim's load", ours, theirs, 8)


def _large(report: Report, file: Path) -> None:
    if not file.exists():
        generate(file)
    ours, seconds, theirs = _import_beside_gensim(file, "large", "--binary")
    report.note("3M × 300: import", f"{ours.seconds:.1f} s", f"{seconds:.1f} s")
    gigabytes = [run.peak_anonymous_bytes / 1e9 for run in (ours, theirs)]
    report.at_most("3M × 300: anonymous memory, GB", gigabytes[0], 1, gigabytes[1])
    commands = [["vector", "large", theirs.json()["word"]], ["vector", "wiki-mini", "king"]]
    rounds = [[measure(WVTUI + command).seconds for command in commands] for _ in range(_LOOKUPS)]
    large, small = map(statistics.median, zip(*rounds, strict=True))
    report.note("`vector` on 3M × 300, and on wiki-mini", f"{large:.3f} s", f"{small:.3f} s")
    report.at_most("their ratio", large / small, 1.5)


def _import_beside_gensim(file: Path, name: str, option: str) -> tuple[Measured, float, Measured]:
    """Our command; gensim's load alone, in seconds; and its command. Both read a cached file."""
    with file.open("rb") as cached:
        while cached.read(1 << 24):
            pass
    ours = measure([*WVTUI, "import", file, "--name", name])
    theirs = measure([sys.executable, PEERS / "gensim_load.py", file, option])
    last = theirs.json()
    vector = measure([*WVTUI, "vector", "--json", name, "--", last["word"]]).json()["vector"]
    np.testing.assert_array_equal(np.float32(vector), np.float32(last["vector"]))
    return ours, last["seconds"], theirs


if __name__ == "__main__":
    main()
