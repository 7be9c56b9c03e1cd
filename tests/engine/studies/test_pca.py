"""PCA, and the drawing of its points."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import store_model, wvtui, wvtui_json
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.studies.pca import Point, listed_words, map_words, project
from wvtui.render.text_map import Link, draw


def test_the_axes_are_the_covariances_leading_eigenvectors():
    vectors = np.random.default_rng(0).normal(size=(30, 6)) * [5, 3, 1, 1, 1, 1] + 7
    spreads, axes = np.linalg.eigh(np.cov(vectors.T))
    found = project(list(map(str, range(30))), vectors)
    expected = (vectors - vectors.mean(axis=0)) @ axes[:, :-3:-1]
    assert np.abs([(p.x, p.y) for p in found.points]) == pytest.approx(np.abs(expected))
    assert found.variance == pytest.approx(spreads[:-3:-1] / spreads.sum())


@pytest.mark.parametrize(
    ("vectors", "variance"),
    [([[1, 0], [0, 1]], (1, 0)), ([[1, 2], [1, 2]], (0, 0)), ([[1], [2]], (1, 0)), ([[1]], (0, 0))],
)
def test_words_that_span_no_plane_lie_on_a_line(vectors, variance):
    found = project(["w"] * len(vectors), np.array(vectors, np.float32))
    assert found.variance == pytest.approx(variance)
    assert {point.y for point in found.points} == {0}
    assert not draw(found.points, 30, 5).unlabelled


def test_a_list_names_the_words_that_it_leaves_out():
    model = store_model({"a": [1, 0], "b": [0, 9], "zero": [0, 0], "1,000": [1, 1], "x,y": [2, 1]})
    found = map_words(model, listed_words(model, "a, B,zero, nope, a, 1,000,"))
    assert [point.word for point in found.points] == ["a", "b", "1,000"]
    assert found.missing == ["zero", "nope"]
    assert listed_words(model, "x,y") == []
    with pytest.raises(WvtuiError, match=r"two different words.*nope"):
        map_words(model, ["a", "nope"])
    with pytest.raises(WvtuiError, match="up to 500"):
        map_words(model, ["a"] * 501)


@given(
    st.dictionaries(
        st.text("ab日本😀é[", min_size=1, max_size=5),
        st.tuples(st.integers(-5, 5), st.integers(-5, 5)),
        min_size=1,
        max_size=40,
    ),
    st.integers(14, 60),
    st.integers(1, 12),
)
def test_each_label_stands_whole_and_apart_or_is_reported(places, width, height):
    drawing = draw([Point(word, *place) for word, place in places.items()], width, height)
    assert len(drawing.lines) == height
    assert all(line.cell_len <= width for line in drawing.lines)
    labels = " ".join(line.plain for line in drawing.lines).replace(".", " ").split()
    assert sorted([label.strip("•") for label in labels] + drawing.unlabelled) == sorted(places)


def test_a_link_is_an_arrow_that_leaves_the_labels_whole():
    (line,) = draw([Point("man", 0, 0), Point("king", 1, 0)], 17, 1, links=[Link(0, 1)]).lines
    assert line.plain == "•man⠤⠤⠤⠤→⠤⠤⠤king•"


def test_the_command_maps_a_neighbourhood_or_a_list():
    around = wvtui_json("map", "wiki-mini", "king", "-k", 5)
    assert around["words"][0]["word"] == "king" and len(around["words"]) == 6
    assert 0 < around["variance_shown"] == sum(around["variance"]) < 1
    listed = wvtui_json("map", "wiki-mini", "cat,", "dog", "paris", "london", "qqqq")
    x = {point["word"]: point["x"] for point in listed["words"]}
    assert max(x["cat"], x["dog"]) < 0 < min(x["paris"], x["london"])
    assert listed["missing"] == ["qqqq"]


def test_the_command_draws_words_as_text():
    store_model({"[/b]": [1, 0], "a\x1b[31m": [0, 1], "日本語": [1, 1]})
    picture = wvtui("map", "tiny", "[/b]", "--draw").stdout
    assert all(text in picture for text in ("[/b]", r"a\x1b[31m", "日本語", "100% of the variance"))
