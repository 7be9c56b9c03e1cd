"""A word's senses."""

import numpy as np
import pytest

from tests.support import store_model, wvtui, wvtui_json
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.search.exact import nearest
from wvtui.engine.search.query import parse_query
from wvtui.engine.studies.senses import find_senses


@pytest.fixture
def topical():
    """Twelve topics of 40 words, all with a large common part."""
    random = np.random.default_rng(0)
    common, *topics = np.eye(64)[:13]
    words = {
        f"{letter}{number}": 2 * common + topic + 0.08 * random.standard_normal(64)
        for letter, topic in zip("abcdefghijkl", topics, strict=True)
        for number in range(40)
    }
    mixed = {"mixed": 2 * common + topics[0] + 0.5 * topics[5], "zero": np.zeros(64)}
    return store_model(mixed | words)


def topics_of(senses):
    return [{neighbour.word[0] for neighbour in sense.neighbours[:10]} for sense in senses]


def test_a_minor_sense_is_found_though_no_near_neighbour_has_it(topical):
    query = parse_query(topical, "mixed")
    assert {neighbour.word[0] for neighbour in nearest(topical, query, 30).neighbours} == {"a"}
    main, minor = senses = find_senses(topical, query)
    assert topics_of(senses) == [{"a"}, {"f"}]
    assert main.strength > minor.strength
    listed = [neighbour.word for sense in senses for neighbour in sense.neighbours]
    assert len(listed) == len(set(listed)) and not {"mixed", "zero"} & set(listed)


def test_a_word_of_one_topic_has_one_sense(topical):
    assert topics_of(find_senses(topical, parse_query(topical, "c7"))) == [{"c"}]


def test_too_few_words_are_said_to_be_few():
    model = store_model({"a": [1, 0], "b": [0, 1]})
    with pytest.raises(WvtuiError, match="has fewer"):
        find_senses(model, parse_query(model, "a"))


def test_bank_splits_into_money_and_river():
    senses = wvtui_json("senses", "wiki-mini", "bank")["senses"]
    money, river = ({one["word"] for one in sense["neighbours"]} for sense in senses)
    assert {"banking", "currency"} <= money and "river" in river
    assert "or chance" in wvtui("senses", "wiki-mini", "apple").stderr
