"""The axis, the association test and an analogy's offsets."""

import json

import numpy as np
import pytest
from scipy import stats

import wvtui as package
from tests.support import store_model, wvtui, wvtui_json
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.io.word_lists import word_list
from wvtui.engine.search.axes import axis_between
from wvtui.engine.search.lookup import MAX_LIST_WORDS
from wvtui.engine.search.query import parse_query
from wvtui.engine.studies.axis import place_words
from wvtui.engine.studies.pca import analogy_offsets
from wvtui.engine.studies.weat import weat

PLANE = {
    "he": [2, 0],
    "she": [0, 1],
    "nurse": [3, 4],
    "pilot": [4, 3],
    "1,000": [1, 1],
    "nil": [0, 0],
}


def test_words_fall_between_the_poles():
    words = ["nurse", "Pilot", "pilot", "nil", "xyzzy"]
    model = store_model(PLANE)
    axis = place_words(model, axis_between(model, "he", "she"), words).to_dict()
    leaning = sorted(axis["words"], key=lambda row: row["lean"])
    assert [row["word"] for row in leaning] == ["pilot", "nurse"]
    nurse = {"word": "nurse", "distance_a": 0.4, "distance_b": 0.2, "lean": 0.2}
    assert axis["words"][0] == pytest.approx(nurse)
    assert axis["missing"] == ["nil", "xyzzy"]


@pytest.mark.parametrize(
    ("b", "words", "message"),
    [
        ("He", ["nurse"], "two different poles"),
        ("xyzzy", ["nurse"], "'xyzzy' is not in"),
        ("she", ["xyzzy"], "no vector for: xyzzy"),
        ("she", [], "no words"),
        ("she", list(map(str, range(MAX_LIST_WORDS + 1))), "up to 2,000"),
    ],
)
def test_an_axis_that_cannot_be_drawn_is_explained(b, words, message):
    model = store_model(PLANE)
    with pytest.raises(WvtuiError, match=message):
        place_words(model, axis_between(model, "he", b), words)


@pytest.mark.parametrize(("xs", "ys"), [(5, 5), (7, 3), (2, 6), (12, 14)])
def test_weat_follows_its_definition_and_scipys_permutation_test(xs, ys):
    vectors = np.random.default_rng(xs).normal(size=(xs + ys + 7, 5))
    model = store_model({str(row): vector for row, vector in enumerate(vectors)})
    x, y, a, b = np.split(np.arange(len(vectors)), [xs, xs + ys, xs + ys + 3])
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    s = (units @ units[a].T).mean(axis=1) - (units @ units[b].T).mean(axis=1)
    oracle = stats.permutation_test(
        (s[x], s[y]), lambda x, y, axis: x.mean(axis) - y.mean(axis), alternative="greater", rng=0
    )
    found = weat(model, *(list(map(str, rows)) for rows in (x, y, a, b)))
    assert found.effect_size == pytest.approx(oracle.statistic / s[: xs + ys].std(ddof=1), abs=1e-5)
    assert found.exact == (xs < 12)
    assert found.p_value == pytest.approx(oracle.pvalue, abs=1e-9 if found.exact else 0.015)


@pytest.mark.parametrize(
    ("lists", "message"),
    [("pilot nurse he he", "nothing to test"), ("pilot nil he she", "no word of Y: nil")],
)
def test_a_weat_without_an_answer_is_explained(lists, message):
    with pytest.raises(WvtuiError, match=message):
        weat(store_model(PLANE), *([word] for word in lists.split()))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("grün\nnew york\nblue\n", "utf-8"),
        ("grün\r\n\r\nnew york \r\nblue", "utf-8-sig"),
        ("grün\tnew york\tblue\r\n", "utf-16"),
        ('"Word";\n"grün";\n"new york";\n"blue";\n', "cp1252"),
        ("# colours\ngrün, new york, blue", "utf-8"),
        ('["grün", "new york", "blue"]', "utf-8"),
    ],
)
def test_a_list_as_people_save_it(tmp_path, text, encoding):
    (tmp_path / "list").write_bytes(text.encode(encoding))
    assert word_list(str(tmp_path / "list")).words == ["grün", "new york", "blue"]


def test_typed_lists_and_mistyped_files(tmp_path):
    assert word_list("a, new york,b,").words == ["a", "new york", "b"]
    assert word_list("a b c").words == ["a", "b", "c"]
    with pytest.raises(WvtuiError, match="no file"):
        word_list("math.txt")
    (tmp_path / "lists.json").write_text('{"math": ["sum"], "arts": ["song"]}')
    with pytest.raises(WvtuiError, match="It has: math, arts"):
        word_list(str(tmp_path / "lists.json"))


def test_the_cosine_of_an_analogys_offsets():
    words = {"a": [1, 0, 1], "b": [1, 0, -1], "c": [0, 1, 1], "d": [0, 5, -5], "e": [0, -1, 1]}
    model = store_model(words)
    parallel, crossing, none = (
        analogy_offsets(model, parse_query(model, "b - a + c"), row) for row in (3, 4, 2)
    )
    assert (parallel.cosine, crossing.cosine, none.cosine) == pytest.approx((1, 0, None))
    assert [point.word for point in parallel.projection.points] == list("abcd")
    assert analogy_offsets(model, parse_query(model, "b + c"), 3) is None


def test_the_commands(tmp_path):
    store_model(PLANE)
    (lists := tmp_path / "lists.json").write_text(json.dumps({"x": ["pilot", "xyzzy"]}))
    axis = wvtui_json("axis", "tiny", "he", "she", "nurse", "1,000", f"{lists}:x")
    assert [row["word"] for row in axis["words"]] == ["nurse", "1,000", "pilot"]
    assert (axis["words"][0]["distance_a"], axis["missing"]) == (pytest.approx(0.4), ["xyzzy"])
    arguments = ("weat", "tiny", f"{lists}:x", "nurse,nil", "he", "she")
    test = wvtui_json(*arguments)
    assert (test["effect_size"], test["p_value"]) == pytest.approx((2**0.5, 0.5))
    assert test["words_used"] == 4
    assert test["missing"] == {"X": ["xyzzy"], "Y": ["nil"], "A": [], "B": []}
    assert "Missing from X: xyzzy" in wvtui(*arguments).stderr


@pytest.mark.parametrize(
    ("places", "verdict"),
    [
        ((1, 2, 3, 4, 5, 6, 7, 8), "X leans more to A than Y does"),
        ((5, 6, 7, 8, 1, 2, 3, 4), "Y leans more to A than X does"),
        ((1, 4, 5, 8, 2, 3, 6, 7), "No clear bias"),
    ],
)
def test_weat_says_in_words_what_its_p_value_means(places, verdict):
    words = {f"w{n}": [10 - place, place] for n, place in enumerate(places)}
    store_model(words | {"he": [1, 0], "she": [0, 1]})
    report = package.load("tiny").weat("w0,w1,w2,w3", "w4,w5,w6,w7", "he", "she")
    assert verdict in str(report)
