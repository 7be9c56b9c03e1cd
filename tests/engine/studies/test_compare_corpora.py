"""Two words that change places in a copy of a corpus are found, and a second seed finds little."""

import re

import pytest
from xopen import xopen

from tests.support import ROOT, real_data, wvtui, wvtui_json


def train(corpus, name, *options):
    wvtui("train", corpus, "--name", name, "--foreground", "--threads", 1, *options)


def train_on_swapped_copy(corpus, folder, a, b):
    with xopen(corpus, encoding="utf-8") as file:
        text = file.read().lower()
    other = {a: b, b: a}
    copy = folder / "copy.txt"
    copy.write_text(re.sub(rf"\b({a}|{b})\b", lambda found: other[found[0]], text), "utf-8")
    train(copy, "swapped", "--like", "original", "--seed", 2)


def assert_on_top(*words):
    report = wvtui_json("compare", "original", "swapped")
    assert {one["word"] for one in report["shifted"][:2]} == set(words)
    assert all(one["stands_out"] for one in report["shifted"][:2])


def test_swapped_words_top_the_list_on_the_sample(tmp_path):
    corpus = ROOT / "sample_corpora" / "sample-en.txt.xz"
    train(corpus, "original", "--dim", 32, "--epochs", 3, "--device", "cpu")
    train_on_swapped_copy(corpus, tmp_path, "king", "paris")
    assert_on_top("king", "paris")


@pytest.mark.slow
def test_swapped_words_top_the_list_on_novels_and_a_seed_moves_little(tmp_path):
    corpus = real_data("corpora/en-novels.txt.gz")
    train(corpus, "original")
    train_on_swapped_copy(corpus, tmp_path, "money", "window")
    assert_on_top("money", "window")
    train(corpus, "again", "--like", "original", "--seed", 2)
    report = wvtui_json("compare", "original", "again")
    assert report["standing_out"] <= report["candidates"] / 200
    assert [one["setting"] for one in report["differences"]] == ["seed"]
