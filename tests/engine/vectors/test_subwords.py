from dataclasses import replace

import numpy as np
import pytest

from tests.support import store_model
from wvtui.engine.search import exact
from wvtui.engine.search.lookup import UnknownWord, find_word
from wvtui.engine.search.query import parse_query
from wvtui.engine.vectors.subwords import Ngrams, Subwords

PETS = {"cat": [1, 0, 0], "dog": [0, 1, 0]}


def with_subwords(**about):
    table = np.random.default_rng(0).standard_normal((500, 3), np.float32)
    return replace(store_model(PETS, **about), subwords=Subwords(Ngrams(3, 5, 500), table))


def test_an_unknown_word_gets_its_vector_from_subwords_and_the_answer_says_so():
    model = with_subwords()
    answer = exact.nearest(model, parse_query(model, "cats"))
    assert np.array_equal(answer.query.terms[0].found.vector, model.subword_vector("cats"))
    assert len(answer.neighbours) == 2
    assert answer.notes == ["'cats' is not in the vocabulary: its vector comes from subwords."]


def test_subwords_come_after_other_spellings_and_do_not_swallow_sums():
    model = with_subwords()
    assert parse_query(model, "Cat + dog").rows == {0, 1}
    with pytest.raises(UnknownWord):
        find_word(model, "hot dog")


def test_capitals_count_only_if_training_kept_them():
    assert find_word(with_subwords(settings={"tokenizer": "words"}), "Cats").word == "cats"
    assert find_word(with_subwords(), "Cats").word == "Cats"


def test_a_vec_file_says_that_subwords_need_the_bin():
    model = store_model(PETS, source={"file": "cc.en.300.vec", "format": "word2vec-text"})
    with pytest.raises(UnknownWord, match=r"subwords need .*\.bin"):
        find_word(model, "cats")
