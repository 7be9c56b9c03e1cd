"""Comparing sets: means and intervals over replicates, and stars that are findings."""

from itertools import combinations

import numpy as np
import pytest
from scipy.stats import false_discovery_control

import wvtui as api
from tests.engine.studies.spaces import (
    WORDS,
    before_and_after,
    decades,
    redrawn,
    replicates,
    space,
    store_eras,
    swapped,
)
from tests.sets import set_state, store_set
from tests.support import store_model, wvtui, wvtui_json
from wvtui.engine.runs.status import State
from wvtui.engine.studies.shift_significance import q_values

EVERY_WORD = ("-k", 600)


def by_word(report, key="distance"):
    return {row["word"]: row[key] for row in report["shifted"]}


def starred(report):
    return {row["word"] for row in report["shifted"] if row["stands_out"]}


def mean_distances(pairs):
    each = [by_word(wvtui_json("compare", *pair, *EVERY_WORD)) for pair in pairs]
    return {word: np.mean([one[word] for one in each]) for word in WORDS}


def test_a_distance_is_the_mean_over_pairs_of_replicates():
    store_set("a", replicates(space(), range(3)))
    store_set("b", replicates(swapped(space(), "w5", "w9"), range(3, 5)))
    report, first = wvtui_json("compare", "a", "b", *EVERY_WORD), ["a-1", "a-2", "a-3"]
    found = by_word(report)
    assert found == pytest.approx(
        mean_distances(zip(first, ["b-1", "b-2", "b-1"], strict=True)), abs=1e-5
    )
    assert list(found.values()) == sorted(found.values(), reverse=True)
    assert all(row["low"] < row["distance"] < row["high"] for row in report["shifted"])
    assert (report["replicates"], report["interval"]) == ([3, 2], "seeds")
    own = wvtui_json("compare", "a", "b", "--word", "w10")["words"][0]["path"][0]["within"]
    assert own == pytest.approx(mean_distances(combinations(first, 2))["w10"], abs=1e-5)


def test_swapped_words_are_starred_and_unstable_ones_are_not():
    store_eras()
    report = wvtui_json("compare", "eras", *EVERY_WORD)
    assert starred(report) == {"w5", "w9"} and report["standing_out"] == 2
    assert sum(excess > 4 for excess in by_word(report, "excess").values()) > 10
    p_values = list(by_word(report, "p_value").values())
    assert list(by_word(report, "q_value").values()) == pytest.approx(
        false_discovery_control(p_values)
    )
    assert 0.02 < np.mean(np.less(p_values, 0.05)) < 0.08
    by_p = list(by_word(wvtui_json("compare", "eras", "--by", "p"), "p_value").values())
    assert by_p == sorted(p_values)[:20]


@pytest.mark.parametrize("seeds", [range(4), range(2, 6), range(4, 8)])
def test_two_sets_of_seeds_on_one_corpus_star_nothing(seeds):
    store_set("a", replicates(space()))
    store_set("b", replicates(space(), seeds))
    report = wvtui_json("compare", "a", "b", "--by", "p")
    assert report["tested"] and report["shifted"][0]["q_value"] > 0.5


def test_other_documents_star_nothing_although_seeds_leave_them_out():
    store_set("a", replicates(redrawn(space(), 1), noise=0.05))
    store_set("b", replicates(redrawn(space(), 2), range(4, 8), noise=0.05))
    report = wvtui_json("compare", "a", "b")
    assert report["tested"] and not report["standing_out"]
    assert report["shifted"][0]["distance"] > 5 * report["shifted"][0]["within"]


def test_replicates_that_are_all_alike_are_no_error():
    store_set("a", [space()] * 2)
    store_set("b", [swapped(space(), "w5", "w9")] * 2)
    assert not wvtui_json("compare", "a", "a")["standing_out"]
    assert starred(wvtui_json("compare", "a", "b")) == {"w5", "w9"}


def test_q_values_are_scipys():
    p_values = np.random.default_rng(0).random(50).round(2) ** 3
    assert q_values(p_values) == pytest.approx(false_discovery_control(p_values))


def test_without_replicates_on_both_sides_the_list_is_leads():
    before_and_after()
    store_set("a", replicates(space()))
    for first in ("before", "a"):
        report = wvtui_json("compare", first, "after", "-k", 2)
        assert set(by_word(report)) == {"w5", "w9"} and not starred(report)
        assert report["shifted"][0]["p_value"] is None and not report["tested"]
        assert (report["shifted"][0]["low"] is None) == (first == "before")
        said = wvtui("compare", first, "after").stderr
        assert "leads, not findings" in said and "--repeats" in said
    assert "replicates" in wvtui("compare", "a", "after", "--by", "p", code=2).stderr


def test_a_tiny_vocabulary_is_not_tested():
    store_set("a", replicates(space(WORDS[:80])))
    assert "a test needs 100 shared words" in wvtui("compare", "a", "a").stderr


def test_a_word_is_averaged_over_the_replicates_that_have_it():
    base = space()
    drawn = replicates(base, range(5), noise=0.01)
    for number, vectors in enumerate(drawn):  # no word from w100 on is in all five
        for word in WORDS[100 + number :: 5]:
            del vectors[word]
    for vectors in drawn[:3]:
        del vectors["w7"]
    store_set("a", drawn, bootstrap=True)
    store_set("b", replicates(base, range(5, 8), noise=0.01), bootstrap=True)
    report = wvtui_json("compare", "a", "b", *EVERY_WORD, "--word", "w100", "--versus", "w101")
    assert report["shared_words"] == 599 and "w7" not in by_word(report)
    assert max(by_word(report).values()) < 0.01
    first, last = report["words"][0]["path"]
    assert first["versus"] == pytest.approx(last["versus"], abs=0.03)
    similarities = [[n["similarity"] for n in stop["neighbours"][:3]] for stop in (first, last)]
    assert similarities[0] == pytest.approx(similarities[1], abs=0.02)


def test_a_word_that_no_pair_of_replicates_has_is_missing():
    for name, size, lacking in (("a", 5, (0, 1)), ("b", 7, (2, 3, 4))):
        drawn = replicates(space(), range(size))
        for number in lacking:
            del drawn[number]["w7"]
        store_set(name, drawn, bootstrap=True)
    assert wvtui_json("compare", "a", "b", "--words", "w1,w7")["missing"] == ["w7"]
    report = wvtui_json("compare", "a", "b", *EVERY_WORD, "--word", "w7")
    assert len(report["shifted"]) == 599 and report["words"][0]["path"][1]["distance"] is None


def test_words_are_ranked_whatever_their_counts(tmp_path):
    counts = [100] * 599 + [1]
    store_model(space(), "a", counts)
    store_model(swapped(space(), "w5", "w599"), "b", counts)
    assert "w599" not in by_word(wvtui_json("compare", "a", "b"))
    (file := tmp_path / "words.txt").write_text("w1\nW599\nnowhere\nw599\n")
    for words in (file, "w1,W599,nowhere,w599"):
        report = wvtui_json("compare", "a", "b", "--words", words)
        assert list(by_word(report)) == ["w599", "w1"] and report["missing"] == ["nowhere"]
        assert "Not in both a and b: nowhere." in report["notes"]
    assert len(wvtui_json("compare", "a", "b", "--words", ",".join(WORDS))["shifted"]) == 600
    assert "x, y" in wvtui("compare", "a", "b", "--words", "x,y", code=1).stderr
    assert "no words" in wvtui("compare", "a", "b", "--words", ",", code=1).stderr


def test_a_listed_word_may_be_missing_between_the_ends():
    report = wvtui_json("compare", *(model.name for model in decades()), "--words", "w3,w0")
    assert list(by_word(report)) == ["w0", "w3"]


def test_the_false_discovery_rate_is_over_the_listed_words():
    store_eras()
    whole = by_word(wvtui_json("compare", "eras", *EVERY_WORD), "p_value")
    report = wvtui_json("compare", "eras", "--words", "w1,w5,w10")
    p_values = by_word(report, "p_value")
    assert p_values == pytest.approx({word: whole[word] for word in p_values}, rel=1e-3)
    assert by_word(report, "q_value")["w5"] == pytest.approx(3 * p_values["w5"])
    assert starred(report) == {"w5"}


def test_a_set_of_groups_gives_a_words_path(tmp_path):
    store_eras()
    report = wvtui_json("compare", "eras", "--word", "w5", "--versus", "w1", "-k", 5)
    assert report["models"] == ["1900", "1910", "1920"] and report["interval"] == "documents"
    first, middle, last = report["words"][0]["path"]
    assert first["within"] < middle["distance"] < last["distance"] < last["high"]
    assert last["stands_out"] and first["p_value"] is None
    pooled = wvtui_json("similarity", "eras:1920", "w5", "w1")
    assert last["versus"]["w1"] == pytest.approx(pooled["similarity"])
    assert last["versus_intervals"]["w1"] == pytest.approx({e: pooled[e] for e in ("low", "high")})
    expected = wvtui_json("nearest", "eras:1920", "w5", "-k", 5)["neighbours"]
    for one, other in zip(last["neighbours"], expected, strict=True):
        assert one == pytest.approx({key: other[key] for key in one}, abs=1e-6)
    wvtui("compare", "eras", "--word", "w5", "--out", figure := tmp_path / "path.svg")
    assert all(
        text in figure.read_text() for text in ("from 1900", "among replicates", "usual", "year")
    )


def test_groups_without_replicates_have_a_path_too():
    store_set("years", {"1900": [space()], "1950": [swapped(space(), "w5", "w9")]})
    report = wvtui_json("compare", "years", "--word", "w5")
    first, last = report["words"][0]["path"]
    assert last["distance"] > 0.5 and not last["stands_out"]
    assert (last["low"], first["within"], report["interval"]) == (None, None, None)


def test_groups_are_picked_by_name():
    store_eras()
    report = wvtui_json("compare", "eras:1920", "eras:1900")
    assert report["models"] == ["eras:1920", "eras:1900"] and starred(report) == {"w5", "w9"}
    assert api.compare(["eras:1920", "eras:1900"]).to_dict() == report
    assert api.compare("eras").to_dict() == wvtui_json("compare", "eras")
    assert "It has: 1900, 1910, 1920" in wvtui("compare", "eras:19", "eras", code=1).stderr
    assert "not 1" in wvtui("compare", "eras:1900", code=2).stderr


def test_an_unfinished_set_says_so():
    store_eras()
    set_state("eras-1", State.STOPPED)
    report = wvtui_json("compare", "eras")
    assert report["replicates"] == [3, 4, 4] and report["partial"]
    assert any("11 of 12 runs" in note for note in report["notes"])
    assert not wvtui_json("compare", "eras:1910", "eras:1920")["partial"]
