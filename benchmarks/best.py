"""`--preset best`: its scores as the mean of several seeds, and its time beside gensim's skip-gram.

python -m benchmarks.best wiki17.txt --men MEN.txt --rare-words RW.txt --small-corpus novels.txt
"""

import argparse
from dataclasses import replace
from pathlib import Path
from statistics import mean, median

from benchmarks.neighbours import RARE, neighbour_scores, partners_in
from benchmarks.racing import VOCAB_LIMIT, Race, Result, race_parser, racing
from benchmarks.reporting import Report
from wvtui.engine.evaluation.benchmarks import evaluate, load_benchmarks
from wvtui.engine.library.opening import open_model

FLOORS = {
    "partner": 0.25,
    "analogies": 0.61,
    "semantic analogies": 0.45,
    "Rare Words": 0.48,
    "MEN": 0.68,
    "WS-353": 0.68,
}
FLOORS_AT_100 = {"partner": 0.22, "analogies": 0.57}
MOST_RARE_SHARE = 0.1
MOST_TIME_SHARE = 2 / 3


def scores(result: Result, arguments: argparse.Namespace) -> dict[str, float]:
    model = open_model(result.model)
    rated = load_benchmarks(["ws353", "simlex999", arguments.men])
    pairs = [pair for pair in partners_in(model, rated) if model.counts[max(pair)] >= RARE]
    partner, rare_share = neighbour_scores(model, pairs)
    analogies = evaluate(model, "google-analogies", vocab_limit=VOCAB_LIMIT)
    semantic = [part for part in analogies.sections if not part.name.startswith("gram")]
    return {
        "partner": partner,
        "rare share": rare_share,
        "analogies": analogies.score,
        "semantic analogies": sum(s.correct for s in semantic) / sum(s.used for s in semantic),
        "Rare Words": evaluate(model, arguments.rare_words).score,
        "MEN": evaluate(model, arguments.men).score,
        "WS-353": evaluate(model, "ws353").score,
    }


def mean_of_seeds(
    race: Race, arguments: argparse.Namespace, name: str, **settings: object
) -> dict[str, float]:
    """The mean scores, and the median of the whole command's seconds."""
    runs = [race.ours(f"{name}-{n}", seed=n, **settings) for n in range(1, arguments.seeds + 1)]
    found = [scores(run, arguments) for run in runs]
    means = {measure: mean(one[measure] for one in found) for measure in found[0]}
    return means | {"seconds": median(run.seconds for run in runs)}


def large_corpus(report: Report, race: Race, arguments: argparse.Namespace) -> None:
    peer = race.gensim("skipgram-1", "gensim_word2vec.py", sg=1, alpha=0.025, seed=1)
    default = mean_of_seeds(race, arguments, "default")
    best = mean_of_seeds(race, arguments, "best", preset="best")
    for measure, least in FLOORS.items():
        report.at_least(f"{measure}; peer: our skip-gram", best[measure], least, default[measure])
    report.at_most("rare share", best["rare share"], MOST_RARE_SHARE, default["rare share"])
    seconds = (best["seconds"], peer.working_seconds)
    report.speed("whole command; peer: gensim's skip-gram", *seconds, 1 / MOST_TIME_SHARE)
    report.note("our skip-gram's whole command", f"{default['seconds']:.1f} s")
    narrow = mean_of_seeds(race, arguments, "narrow", preset="best", dim=100)
    for measure, value in narrow.items():
        if measure in FLOORS_AT_100:
            report.at_least(f"--dim 100, {measure}", value, FLOORS_AT_100[measure])
        else:
            report.note(f"--dim 100, {measure}", f"{value:.3f}")


def small_corpus(report: Report, race: Race, arguments: argparse.Namespace) -> None:
    """Raw prose, so it takes the usual tokeniser."""
    race = replace(race, corpus=arguments.small_corpus.resolve())
    default = mean_of_seeds(race, arguments, "small-default", tokenizer="words")
    best = mean_of_seeds(race, arguments, "small-best", tokenizer="words", preset="best")
    for measure in ("MEN", "partner"):
        report.quality(f"small corpus, {measure}; peer: ours", best[measure], default[measure], 0)


def main() -> None:
    parser = race_parser(__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--men", default="men", help="the MEN benchmark's file, unless downloaded")
    parser.add_argument("--rare-words", required=True, help="the Stanford Rare Words benchmark")
    parser.add_argument("--small-corpus", type=Path, help="about a million words of raw prose")
    arguments, report = parser.parse_args(), Report()
    with racing(arguments) as race:
        if arguments.small_corpus:
            small_corpus(report, race, arguments)
        large_corpus(report, race, arguments)
    report.finish()


if __name__ == "__main__":
    main()
