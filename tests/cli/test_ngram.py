import math

import pytest

from tests.support import wvtui, wvtui_json


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "pets.txt").write_text("the cat sat\nthe cat ran\nthe cat ran\nthe dog ran\n")
    return tmp_path / "pets.txt"


def test_a_text_is_scored_and_completed(corpus):
    found = wvtui_json("ngram", corpus, "The cat", "--order", 2, "--smoothing", "mle", "-k", 1)
    assert found["log_probability"] == pytest.approx(math.log(3 / 4))
    assert found["next"] == [{"word": "ran", "probability": 2 / 3}]
    assert wvtui_json("ngram", corpus, "cat the", "--smoothing", "mle")["log_probability"] is None

    done = wvtui("ngram", corpus, "the d")
    assert "half typed" in done.stderr
    assert done.stdout.splitlines()[-1].startswith("dog\t")


def test_perplexity_needs_no_text(corpus):
    arguments = ("ngram", corpus, corpus, "--smoothing", "mle", "--perplexity", "-")
    found = wvtui_json(*arguments, input="the dog ran")
    assert (found["tokens"], "next" in found) == (4, False)
    assert found["perplexity"] == pytest.approx(4 ** (1 / 4))


def test_a_wrong_call_says_what_is_missing(corpus):
    assert "a corpus and a text" in wvtui("ngram", corpus, code=2).stderr
    assert "at most 5" in wvtui("ngram", corpus, "the", "--order", 6, code=2).stderr
