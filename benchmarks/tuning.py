"""Skip-gram beyond the usual settings: a first start, more threads, larger steps, the CPU's peak.

python -m benchmarks.tuning wiki17.txt [--only start,threads,sizes]
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time

from benchmarks.measuring import keep_bytecode, measure
from benchmarks.peak import peak_multiply_adds
from benchmarks.racing import WORD2VEC, Race, Result, race_parser, racing
from benchmarks.reporting import WVTUI, Report
from wvtui.engine.library.opening import open_model

USUAL = WORD2VEC | {"lr": 0.025}
SIZES = ({"dim": 300}, {"negative": 15}, {"dim": 300, "negative": 15})
REPEATS = 3
PRODUCTS = 3
"""For each input and output: their score, and an update of both."""


def seconds_to_first_loss(corpus: object) -> float:
    """With no kernel compiled, and no text read."""
    with tempfile.TemporaryDirectory() as empty:
        environment = os.environ | {"WVTUI_HOME": empty, "NUMBA_CACHE_DIR": empty}
        command, began = [*WVTUI, "train", str(corpus), "--name", "first"], time.perf_counter()
        with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as run:
            next(line for line in run.stderr if " loss " in line)
            seconds = time.perf_counter() - began
            run.terminate()
            run.communicate()
    return seconds


def first_start(report: Report, race: Race) -> None:
    measure([*WVTUI, "train", "sample-en", "--name", "bytecode"])
    for name, corpus in (("the sample", "sample-en"), ("the corpus", race.corpus)):
        rounds = [
            (seconds_to_first_loss(corpus), measure([sys.executable, "-c", "import numba"]).seconds)
            for _ in range(REPEATS)
        ]
        ours, theirs = map(statistics.median, zip(*rounds, strict=True))
        report.note(f"first loss on {name}; peer: import numba", f"{ours:.2f} s", f"{theirs:.2f} s")
        report.at_most(f"first loss on {name}, in imports", ours / theirs, 20)


def note_share_of_peak(report: Report, what: str, run: Result, threads: int) -> None:
    model = open_model(run.model)
    per_example = PRODUCTS * (model.about.settings["negative"] + 1) * model.dim
    reached = model.about.checkpoint.examples * per_example / run.phases["train"]
    peak = peak_multiply_adds(threads)
    figures = f"{reached / 1e9:.0f} G a second, {reached / peak:.0%}", f"{peak / 1e9:.0f} G"
    report.note(f"{what}: multiply-adds; peer: the CPU's peak", *figures)


def more_threads(report: Report, race: Race) -> None:
    runs = [[race.ours(f"t{t}-{n}", **USUAL, threads=t) for t in (1, 2)] for n in range(REPEATS)]
    runs.sort(key=lambda pair: pair[0].phases["train"] / pair[1].phases["train"])
    one, two = runs[REPEATS // 2]
    report.speed("two threads; peer: one", two.phases["train"], one.phases["train"], 1.7)
    note_share_of_peak(report, "usual settings", two, 2)


def larger_steps(report: Report, race: Race) -> None:
    """One epoch, since gensim takes minutes for it."""
    for size in SIZES:
        what = ", ".join(f"{name} {value}" for name, value in size.items())
        name, settings = what.replace(" ", "-"), USUAL | size | {"epochs": 1}
        ours = race.ours(name, **settings)
        peer = {"vector_size": settings["dim"], "negative": settings["negative"], "epochs": 1}
        theirs = race.gensim(name, "gensim_word2vec.py", sg=1, **peer)
        report.speed(f"{what}: training phase", ours.phases["train"], theirs.phases["train"], 8)
        note_share_of_peak(report, what, ours, race.threads)


PARTS = {"start": first_start, "threads": more_threads, "sizes": larger_steps}


def main() -> None:
    parser = race_parser(__doc__)
    parser.add_argument("--only", type=lambda text: text.split(","), default=PARTS)
    arguments, report = parser.parse_args(), Report()
    keep_bytecode()
    with racing(arguments) as race:
        for part in arguments.only:
            PARTS[part](report, race)
    report.finish()


if __name__ == "__main__":
    main()
