import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st

from tests.support import store_model
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.search import exact
from wvtui.engine.search.lookup import UnknownWord, find_word
from wvtui.engine.search.query import analogy_query, parse_query, split_terms
from wvtui.engine.storage.about import About
from wvtui.engine.storage.vocabulary import WordTable
from wvtui.engine.vectors.model import Model, row_norms


def model_of(*words, **about):
    vectors = np.random.default_rng(0).standard_normal((len(words), 6), np.float32)
    return Model("tiny", WordTable.of(words), vectors, row_norms(vectors), about=About(**about))


def nearest(model, text, k=10, **options):
    return exact.nearest(model, parse_query(model, text), k, **options)


def words(neighbours):
    return [neighbour.word for neighbour in neighbours]


def test_another_letter_case_is_found_and_named():
    answer = nearest(model_of("Verisign", "other"), "verisign")
    assert answer.notes == ["Used 'Verisign' for 'verisign'."]


def test_in_a_query_each_spelling_is_itself():
    keys = ["Paris", "paris", "Maße", "Masse"]
    model = model_of(*keys)
    assert [find_word(model, key).row for key in keys] == [0, 1, 2, 3]
    assert find_word(model, "PARIS").word == "Paris"
    assert find_word(model, "masse").word == "Masse"


def test_a_slip_of_the_fingers_gets_suggestions():
    with pytest.raises(UnknownWord, match="Did you mean: Receive, recipe") as caught:
        find_word(model_of("table", "Receive", "recipe"), "recieve")
    assert caught.value.suggestions == ["Receive", "recipe"]


def test_a_word_beyond_the_limit_is_not_called_unknown_to_the_model():
    with pytest.raises(UnknownWord, match="not in the first 1 words of tiny"):
        find_word(model_of("cat", "horse").head(1), "horse")


def test_a_name_of_several_words_finds_its_phrase_in_a_sum_too():
    model = model_of("new_york", "city", "town")
    assert parse_query(model, "New York - city").rows == {0, 1}


def test_a_key_that_looks_like_a_sum_is_a_word():
    model = model_of("a - b", "a", "b", "c++", "well-known")
    assert parse_query(model, "a - b").rows == {0}
    assert parse_query(model, "c++ + well-known").rows == {3, 4}


@pytest.mark.parametrize("text", ["", "a +", "a + + b", "2 *", "x * a", "inf * a", "a * 1e99"])
def test_a_malformed_sum_gets_an_example(text):
    with pytest.raises(WvtuiError, match="such as"):
        parse_query(model_of("a", "b"), text)


def test_an_endless_query_is_refused():
    with pytest.raises(WvtuiError, match="up to 10,000 characters"):
        parse_query(model_of("a"), "a + " * 5000 + "a")


@given(st.lists(st.tuples(st.floats(-100, 100), st.sampled_from(["cat", "c++", "3"])), min_size=1))
def test_a_written_sum_reads_back(terms):
    text = " ".join(
        f"{'-' if weight < 0 else '+'} {abs(weight)} * {word}" for weight, word in terms
    )
    assert split_terms(text) == terms


@given(st.lists(st.sampled_from(["a", "b", "+", "-", "*", "0", "2", "nan", "1e-40", "\0"])))
def test_any_query_gives_finite_cosines_or_a_message(tokens):
    try:
        answer = nearest(model_of("a", "b", "2", "c"), " ".join(tokens))
    except WvtuiError as error:
        assert str(error)
    else:
        assert answer.neighbours
        assert all(-1 <= neighbour.similarity <= 1 for neighbour in answer.neighbours)


@pytest.mark.parametrize("method", exact.Method)
def test_a_zero_row_is_never_ranked(method):
    model = store_model({"a": [1, 0], "zero": [0, 0], "b": [-1, 0.1]})
    assert words(nearest(model, "a", method=method).neighbours) == ["b"]


@pytest.mark.parametrize(("text", "why"), [("zero", "vector of zeros"), ("a - a", "comes to zero")])
def test_a_query_without_a_direction_is_explained(text, why):
    with pytest.raises(WvtuiError, match=why):
        nearest(store_model({"a": [1, 0], "zero": [0, 0]}), text)


def test_an_input_that_would_have_won_is_reported_apart():
    vectors = {"doctor": [1, 0, 0], "man": [0, 1, 0], "woman": [0, 1, 0.2], "nurse": [1, 0, 0.7]}
    model = store_model(vectors)
    answer = nearest(model, "doctor - man + woman")
    assert (words(answer.neighbours), words(answer.left_out)) == (["nurse"], ["doctor"])
    assert words(nearest(model, "doctor - man + woman", 1, keep_inputs=True).neighbours) == [
        "doctor"
    ]


def test_raw_sums_keep_the_lengths():
    model = store_model({"long": [10, 0], "short": [0, 1]})
    assert parse_query(model, "long + short").vector.tolist() == [1, 1]
    assert parse_query(model, "long + short", raw=True).vector.tolist() == [10, 1]


@pytest.mark.filterwarnings("ignore:Call to deprecated `init_sims`")
@pytest.mark.parametrize("method", exact.Method)
def test_analogies_agree_with_gensim(method):
    keys = [f"w{i}" for i in range(30_000)]
    model, keyed = model_of(*keys), KeyedVectors(6)
    keyed.add_vectors(keys, np.array(model.vectors))
    oracle = keyed.most_similar if method == "add" else keyed.most_similar_cosmul
    expected = dict(oracle(positive=["w2", "w3"], negative=["w1"]))
    found = exact.nearest(model, analogy_query(model, "w1", "w2", "w3"), method=method).neighbours
    assert words(found) == list(expected)
    scores = [neighbour.score or neighbour.similarity for neighbour in found]
    assert scores == pytest.approx(list(expected.values()), rel=1e-4)


def test_every_answer_from_an_unfinished_run_says_so():
    model = model_of("a", "b", progress=0.4)
    assert "snapshot at 40%" in nearest(model, "a").notes[0]
    with pytest.raises(UnknownWord, match="snapshot at 40%"):
        find_word(model, "horse")
