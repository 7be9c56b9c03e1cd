"""On a GPU: its tests, then speed and quality beside this machine's CPUs and plain torch.

python -m benchmarks.gpu wiki17.txt
"""

import os
import subprocess
import sys
from statistics import mean
from unittest.mock import patch

from benchmarks.racing import WORD2VEC, Race, Result, race_parser, racing
from benchmarks.reporting import Report
from wvtui.engine.runs.opening import open_model
from wvtui.engine.training.gpu.wishes import wish_of
from wvtui.engine.training.settings import Settings
from wvtui.engine.workspace.errors import WvtuiError

WORDS_PER_SECOND_ON_H100 = 100e6


def words_per_second(result: Result) -> float:
    """Over the whole training phase, with its scores and snapshots."""
    about = open_model(result.model).about
    return about["corpus"]["tokens"] * about["settings"]["epochs"] / result.phases["train"]


def compare(report: Report, race: Race, algorithm: str, device: str, seeds: int) -> None:
    def runs(way: str, count: int, device: str) -> list[Result]:
        settings = WORD2VEC | {"algorithm": algorithm, "device": device}
        return [
            race.ours(f"{algorithm}-{way}-{n}", seed=n, **settings) for n in range(1, count + 1)
        ]

    cpu, fused = runs("cpu", seeds, "cpu"), runs("fused", seeds, device)
    with patch.dict(os.environ, WVTUI_TRITON="0"):
        plain = runs("plain", 1, device)
    cpu_speed, cpu_scores = mean(map(words_per_second, cpu)), [run.scores() for run in cpu]
    for results in (fused, plain):
        label = results[0].measured.json()["device"]
        what, speed = f"{algorithm} on {label}", mean(map(words_per_second, results))
        millions = (f"{what}: M words/s", speed / 1e6)
        if results is fused and algorithm == "skipgram" and "H100" in label:
            report.at_least(*millions, WORDS_PER_SECOND_ON_H100 / 1e6, cpu_speed / 1e6)
        else:
            report.note(millions[0], f"{millions[1]:.1f}", f"{cpu_speed / 1e6:.1f}")
        scores = [run.scores() for run in results]
        for name in ("WS-353", "analogies"):
            means = (mean(run[name] for run in side) for side in (scores, cpu_scores))
            report.quality(f"{what}: {name}", *means, within=0.02)


def main() -> None:
    parser = race_parser(__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--skip-tests", action="store_true")
    arguments, report = parser.parse_args(), Report()
    try:
        wish_of(Settings(device=arguments.device))
    except WvtuiError as error:
        parser.exit(1, f"{error}\n")
    if not arguments.skip_tests:
        tests = subprocess.run([sys.executable, "-m", "pytest", "-q", "tests/gpu"])
        report.at_most("the GPU tests' exit code", tests.returncode, 0)
    with racing(arguments) as race:
        for algorithm in ("skipgram", "cbow"):
            compare(report, race, algorithm, arguments.device, arguments.seeds)
    report.finish()


if __name__ == "__main__":
    main()
