"""Ten times the text, with the same vocabulary: time, memory, and the cost of checkpoints.

python -m benchmarks.scale wiki17.txt
"""

import os
import shutil
from pathlib import Path

from benchmarks.racing import WORD2VEC, Race, race_parser, racing
from benchmarks.reporting import Report
from wvtui.engine.library.opening import open_model

COPIES = 10


def repeated(corpus: Path, folder: Path) -> Path:
    with (folder / "repeated.txt").open("wb") as copies:
        for _ in range(COPIES):
            with corpus.open("rb") as text:
                shutil.copyfileobj(text, copies)
            copies.write(b"\n")
    return folder / "repeated.txt"


def main() -> None:
    arguments, report = race_parser(__doc__).parse_args(), Report()
    with racing(arguments) as race:
        larger = Race(repeated(race.corpus, Path(os.environ["WVTUI_HOME"])), race.threads, False)
        small = race.ours("small", **WORD2VEC)
        large = larger.ours("large", **WORD2VEC | {"min_count": COPIES * WORD2VEC["min_count"]})
        words = [len(open_model(run.model)) for run in (small, large)]

    report.at_most("difference in words", abs(words[1] - words[0]), 0)
    for name, run in (("the corpus", small), (f"{COPIES} times the corpus", large)):
        memory = run.measured.peak_anonymous_bytes / 1e6
        report.note(name, f"{run.seconds:.1f} s, {memory:.0f} MB of anonymous memory")
        share = 100 * run.phases["checkpoint"] / run.phases["train"]
        report.at_most(f"{name}: checkpoints, in % of the training", share, 5)
    report.at_most("time, large to small", large.seconds / small.seconds, 11)
    peaks = [run.measured.peak_anonymous_bytes for run in (small, large)]
    report.at_most("anonymous memory, large to small", peaks[1] / peaks[0], 1.3)
    report.finish()


if __name__ == "__main__":
    main()
