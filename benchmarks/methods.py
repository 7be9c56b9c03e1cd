"""GloVe, SVD, fastText, the hierarchical softmax and doc2vec, each beside its peer.

python -m benchmarks.methods wiki17.txt --glove-tools GloVe/build

fastText's peer needs the `fasttext` package.
"""

import filecmp
from pathlib import Path
from statistics import mean, median

from benchmarks.peers.paragraphs import probes
from benchmarks.racing import WORD2VEC, Race, Result, race_parser, racing
from benchmarks.reporting import Report
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.library.opening import open_model
from wvtui.engine.search.documents import nearest_documents

GLOVE = {"algorithm": "glove", "dim": 50, "window": 15, "x_max": 10, "epochs": 15, "lr": 0.05}


def compare(
    report: Report, what: str, ours: Result, theirs: Result, speed: float, floors: dict[str, float]
) -> None:
    report.speed(what, ours.seconds, theirs.working_seconds, speed)
    own, peers = ours.scores(), theirs.scores()
    for name, floor in floors.items():
        report.at_least(f"{what}, {name}", own[name], floor, peers[name])


def glove(report: Report, race: Race, tools: Path) -> None:
    theirs = race.peer("stanford-glove", "stanford_glove.py", tools, race.threads)
    ours = race.ours("glove", **GLOVE)
    compare(report, "GloVe", ours, theirs, 8, {"WS-353": 0.42, "analogies": 0.245})
    compare(report, "SVD", race.ours("svd", algorithm="svd"), theirs, 5, {"WS-353": 0.6})

    frugal = race.ours("frugal", **GLOVE | {"epochs": 1, "memory": 0.5})
    peaks = (frugal.measured.peak_bytes / 1e6, theirs.measured.peak_bytes / 1e6)
    report.at_most("GloVe --memory 0.5, peak memory in MB", peaks[0], 550, peaks[1])
    same = filecmp.cmp(_counts(ours), _counts(frugal), shallow=False)
    report.at_least("GloVe --memory 0.5, the same counts", same, 1)


def _counts(result: Result) -> Path:
    return max(Path(result.model).parents[1].rglob("pairs.bin"), key=lambda p: p.stat().st_size)


def fasttext(report: Report, race: Race) -> None:
    theirs = race.peer("fasttext", "facebook_fasttext.py", race.threads)
    ours = [race.ours(f"fasttext-{seed}", algorithm="fasttext", seed=seed) for seed in (1, 2, 3)]
    report.speed("fastText", median(run.seconds for run in ours), theirs.working_seconds, 9)
    own, peers = [run.scores() for run in ours], theirs.scores()
    for name, within in (("WS-353", 0.02), ("analogies", 0.01)):
        report.quality(f"fastText, {name}", mean(one[name] for one in own), peers[name], within)


def hierarchical(report: Report, race: Race) -> None:
    theirs = race.gensim("hierarchical", "gensim_word2vec.py", sg=1, hs=1, negative=0, alpha=0.025)
    settings = {key: value for key, value in WORD2VEC.items() if key != "negative"}
    ours = race.ours("hierarchical", objective="hierarchical", lr=0.025, **settings)
    report.speed("hierarchical softmax", ours.seconds, theirs.working_seconds, 2)
    own, peers = ours.scores(), theirs.scores()
    for name in own:
        report.quality(f"hierarchical softmax, {name}", own[name], peers[name], 0.02)


def doc2vec(report: Report, race: Race) -> None:
    """Our DBOW always trains the words too, as gensim's does with `dbow_words`."""
    for mode, lr, peer in (("dm", 0.05, {"dm": 1}), ("dbow", 0.025, {"dm": 0, "dbow_words": 1})):
        theirs = race.gensim(mode, "gensim_doc2vec.py", alpha=lr, **peer)
        ours = race.ours(mode, algorithm="doc2vec", doc_mode=mode, lr=lr, **WORD2VEC)
        report.speed(f"doc2vec {mode}", ours.seconds, theirs.working_seconds, 3)
        model, asked = open_model(ours.model), probes(race.corpus)
        found = sum(_finds(model, text) == line + 1 for line, text in asked) / len(asked)
        report.quality(f"doc2vec {mode}, finds a paragraph", found, theirs.phases["found"], 0)


def _finds(model, text: str) -> int | None:
    try:
        return nearest_documents(model, text[:10_000], 1).documents[0].number
    except WvtuiError:  # none of its words is known
        return None


def main() -> None:
    races = {"fasttext": fasttext, "hierarchical": hierarchical, "doc2vec": doc2vec}
    parser = race_parser(__doc__)
    parser.add_argument("--glove-tools", type=Path, help="Stanford's programs; also races SVD")
    parser.add_argument("--only", nargs="*", choices=list(races), default=list(races))
    arguments, report = parser.parse_args(), Report()
    with racing(arguments) as race:
        if arguments.glove_tools:
            glove(report, race, arguments.glove_tools)
        for name in arguments.only:
            races[name](report, race)
    report.finish()


if __name__ == "__main__":
    main()
