"""Bias and the classifier on GloVe 6B 50d, against values from gensim, scipy and scikit-learn."""

import pytest

from tests.engine.search.test_glove import glove  # noqa: F401 (a fixture)
from tests.support import real_data
from wvtui.engine.evaluation.labelled import read_labelled
from wvtui.engine.io.word_lists import word_list
from wvtui.engine.studies.axis import place_words
from wvtui.engine.studies.probe import probe
from wvtui.engine.studies.weat import weat

pytestmark = pytest.mark.slow


@pytest.fixture
def model(request):
    return request.getfixturevalue("glove")


def test_doctor_and_nurse_between_man_and_woman(model):
    placed = place_words(model, "man", "woman", ["doctor", "nurse"]).to_dict()["words"]
    distances = [row[key] for row in placed for key in ("distance_a", "distance_b")]
    assert distances == pytest.approx([0.28804, 0.27473, 0.42813, 0.28450], abs=1e-5)


def test_math_and_arts_against_male_and_female_terms(model):
    lists = real_data("benchmarks/WEAT.json")
    names = ("math", "arts", "male_terms", "female_terms")
    found = weat(model, *(word_list(f"{lists}:{name}").words for name in names))
    assert found.effect_size == pytest.approx(1.495, abs=5e-4)
    assert found.exact and found.p_value < 0.01


def test_sentiment(model):
    files = (str(real_data(f"sst2/{name}")) for name in ("train.tsv.gz", "dev.tsv"))
    found = probe(model, *map(read_labelled, files))
    assert (found.train_texts, found.test_texts, found.baseline) == (67_349, 872, 444 / 872)
    assert 0.70 <= found.accuracy <= 0.72
