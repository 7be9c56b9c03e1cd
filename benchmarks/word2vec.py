"""Skip-gram and CBOW beside gensim: speed as the median of several seeds, quality as their mean.

python -m benchmarks.word2vec wiki17.txt --small-corpus en-novels.txt.gz --men EN-MEN-TR-3k.txt
"""

from statistics import mean, median

from benchmarks.measuring import measure
from benchmarks.racing import WORD2VEC, Race, Result, race_parser, racing
from benchmarks.reporting import WVTUI, Report

RATES = {"skipgram": 0.025, "cbow": 0.05}
SPEED_TARGETS = {"skipgram": (8, 15), "cbow": (3, 6)}
WIDE, WIDE_TARGET = 300, 10
TOLERANCES = {"WS-353": 0.02, "SimLex": 0.02, "analogies": 0.01}


def compare(report: Report, race: Race, algorithm: str, seeds: int) -> None:
    ours, theirs, lr = [], [], RATES[algorithm]
    for seed in range(1, seeds + 1):
        name, peer = f"{algorithm}-{seed}", {"sg": int(algorithm == "skipgram"), "alpha": lr}
        ours.append(race.ours(name, algorithm=algorithm, lr=lr, seed=seed, **WORD2VEC))
        theirs.append(race.gensim(name, "gensim_word2vec.py", seed=seed, **peer))

    whole, training = SPEED_TARGETS[algorithm]
    seconds = median(run.seconds for run in ours), median(run.working_seconds for run in theirs)
    report.speed(f"{algorithm}, text to model", *seconds, whole)
    compare_training(report, algorithm, ours, theirs, training)
    peaks = [max(run.measured.peak_bytes for run in runs) / 1e6 for runs in (ours, theirs)]
    report.at_most(f"{algorithm}, peak memory in MB", peaks[0], 700, peaks[1])
    scores = [[run.scores() for run in runs] for runs in (ours, theirs)]
    for name, within in TOLERANCES.items():
        means = (mean(run[name] for run in runs) for runs in scores)
        report.quality(f"{algorithm}, {name}", *means, within)


def compare_wide(report: Report, race: Race, seeds: int) -> None:
    """gensim runs once, since it takes many minutes."""
    settings = WORD2VEC | {"dim": WIDE, "lr": RATES["skipgram"]}
    ours = [race.ours(f"wide-{seed}", seed=seed, **settings) for seed in range(1, seeds + 1)]
    theirs = race.gensim("wide", "gensim_word2vec.py", sg=1, vector_size=WIDE)
    compare_training(report, f"skipgram, {WIDE} dimensions", ours, [theirs], WIDE_TARGET)


def compare_training(
    report: Report, what: str, ours: list[Result], theirs: list[Result], at_least: float
) -> None:
    seconds = [[run.phases["train"] for run in runs] for runs in (ours, theirs)]
    report.speed(f"{what}, training phase", *map(median, seconds), at_least)
    report.note("  each run", *(", ".join(f"{one:.1f}" for one in side) for side in seconds))


def check_defaults(report: Report, corpus: str, men: str) -> None:
    measure([*WVTUI, "train", corpus, "--name", "defaults"])
    (result,) = measure([*WVTUI, "eval", "defaults", men, "--json"]).json()["results"]
    report.at_least("default settings on the small corpus, MEN", result["spearman"], 0.5)


def main() -> None:
    parser = race_parser(__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--small-corpus", help="about a million words, to try the defaults on")
    parser.add_argument("--men", default="men", help="the MEN benchmark's file, unless downloaded")
    arguments, report = parser.parse_args(), Report()
    with racing(arguments) as race:
        if arguments.small_corpus:
            check_defaults(report, arguments.small_corpus, arguments.men)
        for algorithm in RATES:
            compare(report, race, algorithm, arguments.seeds)
        compare_wide(report, race, arguments.seeds)
    report.finish()


if __name__ == "__main__":
    main()
