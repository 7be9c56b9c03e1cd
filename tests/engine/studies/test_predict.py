import numpy as np
import pytest

from tests.engine.training.problems import VARIANTS, corpus_of, fit
from tests.support import store_model, wvtui, wvtui_json
from wvtui.engine.library.opening import open_model
from wvtui.engine.storage.home import own_folder
from wvtui.engine.studies.predict import can_predict, predict

# Around "tea" stands "green" three times as often as "black", and "strong" almost never.
LINES = ["green tea"] * 30 + ["black tea"] * 10 + ["strong coffee"] * 60 + ["strong tea"]
TEXT = "\n".join(np.random.default_rng(0).permutation(LINES * 40))


def trained(folder, **values):
    fit(*corpus_of(folder, TEXT, dim=8, sample=0, **values))[0].save(own_folder("m"))
    return open_model("m")


@pytest.mark.parametrize(
    "variant", [name for name in VARIANTS if name not in ("glove", "dm", "dbow")]
)
def test_chances_are_those_of_the_corpus(tmp_path, variant):
    # Positional weights learn each side apart, and only one side of "tea" ever holds a word.
    model = trained(tmp_path, **VARIANTS[variant], epochs=10, window=1)
    chances = {likely.word: likely.probability for likely in predict(model, "Tea", 99).words}
    assert len(chances) == len(model) and sum(chances.values()) == pytest.approx(1)
    if "positional" not in variant:
        assert chances["green"] == pytest.approx(30 / 41, abs=0.08)
        assert chances["black"] == pytest.approx(10 / 41, abs=0.08)


def test_glove_gives_the_odds_of_the_pairs_that_it_has_seen(tmp_path):
    model = trained(tmp_path, algorithm="glove", epochs=400)
    chances = {likely.word: likely.probability for likely in predict(model, "tea", 99).words}
    assert chances["green"] / chances["black"] == pytest.approx(3, rel=0.1)


def test_the_command(tmp_path):
    trained(tmp_path)
    (best,) = wvtui_json("predict", "m", "coffee", "-k", 1)["words"]
    assert best["word"] == "strong" and 0.8 < best["probability"] <= 1


def test_a_word_that_leads_its_own_list_is_called_overrated(tmp_path):
    fit(*corpus_of(tmp_path, "ha ha ha\ngreen tea\n" * 200, dim=8, sample=0))[0].save(
        own_folder("m")
    )
    assert "overrate" in wvtui("predict", "m", "ha").stderr
    assert "overrate" not in wvtui("predict", "m", "tea").stderr


def test_a_model_without_an_output_layer_says_so():
    assert not can_predict(store_model({"a": [1, 0]}))
    assert "no output layer" in wvtui("predict", "tiny", "a", code=1).stderr


def test_the_word_itself_can_be_left_out(tmp_path):
    model = trained(tmp_path)
    usual, others = (
        {one.word: one.probability for one in predict(model, "tea", 99, others=choice).words}
        for choice in (False, True)
    )
    rest = 1 - usual.pop("tea")
    assert others == pytest.approx({word: chance / rest for word, chance in usual.items()})
