"""GloVe 6B 50d, against values that were computed with gensim 4.4 and scipy."""

import pytest

from tests.support import real_data
from wvtui.engine.evaluation.benchmarks import evaluate
from wvtui.engine.library.opening import open_model
from wvtui.engine.search import exact
from wvtui.engine.search.query import analogy_query, parse_query

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def glove(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WVTUI_HOME", str(tmp_path_factory.mktemp("glove")))
        return open_model(str(real_data("vectors/glove.6B.50d.txt.xz")))


@pytest.mark.parametrize(
    ("first", "second", "distance"),
    [
        ("moron", "idiot", 0.56949),
        ("moron", "genius", 0.83278),
        ("genius", "prodigy", 0.60460),
        ("king - queen", "man - woman", 0.40297),
        ("doctor", "man", 0.28804),
        ("doctor", "woman", 0.27473),
        ("nurse", "man", 0.42813),
        ("nurse", "woman", 0.28450),
    ],
)
def test_distances(glove, first, second, distance):
    queries = (parse_query(glove, text, raw=True) for text in (first, second))
    assert exact.similarity(*queries).distance == pytest.approx(distance, abs=1e-5)


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("man king woman", [("queen", 0.8524), ("throne", 0.7664), ("prince", 0.7592)]),
        ("paris france delhi", [("india", 0.8903)]),
        ("tall tallest long", [("longest", 0.7362)]),
    ],
)
def test_neighbours(glove, question, answers):
    found = exact.nearest(glove, analogy_query(glove, *question.split()), len(answers)).neighbours
    assert [(neighbour.word, round(neighbour.similarity, 4)) for neighbour in found] == answers


@pytest.mark.parametrize(
    ("benchmark", "spearman", "used"),
    [
        ("ws353", 0.5033, 353),
        ("simlex999", 0.2646, 999),
        ("EN-WS-353-REL.txt", 0.4657, 252),
        ("EN-WS-353-SIM.txt", 0.5732, 203),
        ("EN-MEN-TR-3k.txt", 0.6523, 3000),
        ("EN-RW-STANFORD.txt", 0.3403, 1782),
    ],
)
def test_similarity_benchmarks(glove, benchmark, spearman, used):
    source = real_data(f"benchmarks/en/{benchmark}") if "." in benchmark else benchmark
    result = evaluate(glove, source)
    assert (round(result.spearman, 4), result.used) == (spearman, used)


def test_googles_analogies_among_all_words(glove):
    result = evaluate(glove, "google-analogies", vocab_limit=0)
    assert (result.correct, result.used) == (9033, 19_544)


@pytest.mark.parametrize(
    ("file", "spearman", "used", "total"),
    # SCWS pairs 241 words with themselves, which tie. Where rounding orders them, it is ±0.0007.
    [("scws-ratings.txt.gz", 0.5322, 1997, 2003), ("wordsim353-sim.csv", 0.5732, 203, 203)],
)
def test_benchmarks_as_they_are_found_in_the_wild(glove, file, spearman, used, total):
    result = evaluate(glove, real_data(f"in-the-wild/{file}"))
    assert (round(result.spearman, 4), result.used, result.total) == (spearman, used, total)
