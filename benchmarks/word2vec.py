"""Skip-gram and CBOW beside gensim: speed and memory on one seed, quality as the mean of several.

python -m benchmarks.word2vec wiki17.txt --small-corpus en-novels.txt.gz --men EN-MEN-TR-3k.txt
"""

from statistics import mean

from benchmarks.measuring import measure
from benchmarks.racing import WORD2VEC, Race, race_parser, racing
from benchmarks.reporting import WVTUI, Report

RATES = {"skipgram": 0.025, "cbow": 0.05}
SPEED_TARGETS = {"skipgram": (8, 15), "cbow": (3, 5)}
TOLERANCES = {"WS-353": 0.02, "SimLex": 0.02, "analogies": 0.01}


def compare(report: Report, race: Race, algorithm: str, seeds: int) -> None:
    ours, theirs, lr = [], [], RATES[algorithm]
    for seed in range(1, seeds + 1):
        name, peer = f"{algorithm}-{seed}", {"sg": int(algorithm == "skipgram"), "alpha": lr}
        ours.append(race.ours(name, algorithm=algorithm, lr=lr, seed=seed, **WORD2VEC))
        theirs.append(race.gensim(name, "gensim_word2vec.py", timed=seed == 1, seed=seed, **peer))

    whole, training = SPEED_TARGETS[algorithm]
    report.speed(f"{algorithm}, text to model", ours[0].seconds, theirs[0].working_seconds, whole)
    phases = (ours[0].phases["train"], theirs[0].phases["train"])
    report.speed(f"{algorithm}, training phase", *phases, training)
    peaks = [max(run.measured.peak_bytes for run in runs) / 1e6 for runs in (ours, theirs)]
    report.at_most(f"{algorithm}, peak memory in MB", peaks[0], 700, peaks[1])
    scores = [[run.scores() for run in runs] for runs in (ours, theirs)]
    for name, within in TOLERANCES.items():
        means = (mean(run[name] for run in runs) for runs in scores)
        report.quality(f"{algorithm}, {name}", *means, within)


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
    report.finish()


if __name__ == "__main__":
    main()
