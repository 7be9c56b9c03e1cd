import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tests.support import store_model
from wvtui.engine.evaluation import analogy
from wvtui.engine.evaluation.benchmarks import evaluate
from wvtui.engine.evaluation.items import Pair, Pairs, Question, Questions
from wvtui.engine.evaluation.similarity import p_value, spearman
from wvtui.engine.search import exact
from wvtui.engine.search.query import analogy_query

ROYALS = {
    "man": [1, 0, 0],
    "woman": [1, 1, 0],
    "king": [1, 0, 1],
    "queen": [1, 1, 1],
    "apple": [-1, 0, 0.1],
}


def questions(*texts, section="all"):
    return Questions("mine", [Question(section, *text.split()) for text in texts])


def pairs(*items):
    return Pairs("mine", [Pair(*item) for item in items])


@pytest.fixture
def grid():
    """Noisy sums of a thing and a role among unrelated words, and analogies between them."""
    chance = np.random.default_rng(0)
    things, roles = chance.normal(size=(30, 16)), chance.normal(size=(3, 16))
    vectors = {f"w{i}": chance.normal(size=16) for i in range(4000)}
    for thing, role in np.ndindex(30, 3):
        vectors[f"t{thing}r{role}"] = things[thing] + roles[role] + chance.normal(0, 0.5, 16)
    asked = [
        Question(f"role{role}", f"t{i}r0", f"T{i}r{role}", f"t{j}r0", f"t{j}r{role}")
        for role in (1, 2)
        for i, j in np.ndindex(10, 30)
        if i != j
    ]
    shuffled = {word: vectors[word] for word in chance.permutation(list(vectors)).tolist()}
    return store_model(shuffled), Questions("grid", asked)


def as_gensim(model):
    keyed = KeyedVectors(model.dim)
    keyed.add_vectors(model.words.between(0, len(model)), np.array(model.vectors))
    return keyed


@pytest.mark.parametrize("limit", [3000, 300_000])
def test_analogies_count_as_gensim_does(grid, tmp_path, limit):
    model, benchmark = grid
    text = "".join(f": {q.section}\n{' '.join(q[1:])}\n" for q in benchmark.questions)
    (tmp_path / "grid.txt").write_text(text)
    total = as_gensim(model).evaluate_word_analogies(tmp_path / "grid.txt", limit)[1][-1]
    result = evaluate(model, tmp_path / "grid.txt", vocab_limit=limit)
    assert 0.2 < result.accuracy < 0.9
    assert result.correct == len(total["correct"]) == sum(part.correct for part in result.sections)
    assert result.used - result.correct == len(total["incorrect"]) == len(result.misses)


@pytest.mark.parametrize("method", exact.Method)
def test_a_benchmark_gives_the_answers_of_the_analogy_command(grid, method, monkeypatch):
    monkeypatch.setattr(analogy, "_QUESTIONS_AT_ONCE", 250)
    model, benchmark = grid
    expected = []
    for _, a, b, c, wanted in benchmark.questions:
        [best] = exact.nearest(model, analogy_query(model, a, b, c), 1, method=method).neighbours
        expected += [(a, b, c, best.word)] * (best.word != wanted)
    misses = evaluate(model, benchmark, method=method).misses
    assert [(miss.a, miss.b, miss.c, miss.answer) for miss in misses] == expected
    assert all(miss.margin > 0 for miss in misses)


def test_the_worst_misses_name_each_expected_word_once(grid):
    result = evaluate(*grid)
    worst = result.worst(8, "role2")
    assert len({miss.expected for miss in worst}) == 8
    assert worst[0].margin == max(miss.margin for miss in result.misses if miss.section == "role2")


def test_accuracy_is_the_share_of_the_answerable_questions():
    asked = questions(
        "man woman king queen", "man woman king apple", "man woman boy girl", "a b boy d"
    )
    result = evaluate(store_model(ROYALS), asked)
    assert (result.accuracy, result.used, result.total) == (0.5, 2, 4)
    assert result.missing[0] == "boy"
    assert "300,000" in " ".join(result.notes)
    assert "case is ignored" in " ".join(result.notes)


def test_without_an_answerable_item_there_is_no_score():
    model = store_model(ROYALS)
    assert evaluate(model, questions("man woman king queen"), vocab_limit=3).accuracy is None
    assert evaluate(model, pairs(("cat", "dog", 1))).spearman is None
    assert evaluate(model, pairs(("man", "king", 1), ("man", "queen", 1))).p_value is None


def test_any_spelling_is_a_right_answer_and_none_of_the_question_may_win():
    spelled = ROYALS | {"King": [1, 1.21, 1.21], "WOMAN": [0.4, 0.7, 0.7], "Man": [0.41, 0.7, 0.7]}
    spelled |= {"Queen": [0.7, 1, 1]}
    assert evaluate(store_model(spelled), questions("MAN woman king queen")).accuracy == 1


def test_the_frequent_spelling_stands_for_both_but_sharp_s_stays_apart():
    spelled = {"Paris": [1, 0], "paris": [0, 1], "Maße": [1, 0], "Masse": [0, 1], "x": [1, 0]}
    rated = pairs(("paris", "x", 1), ("maße", "x", 2), ("MASSE", "x", 3))
    assert [pair.model for pair in evaluate(store_model(spelled), rated).pairs] == [1, 1, 0]


def test_a_name_of_several_words_finds_its_phrase():
    model = store_model({"new_york": [1, 0], "city": [1, 1]})
    assert evaluate(model, pairs(("New York", "city", 1))).used == 1


@pytest.mark.parametrize("method", exact.Method)
def test_a_zero_row_is_neither_asked_nor_an_answer(method):
    opposed = {"zero": [0, 0], "a": [1, 0], "b": [1, 0.1], "c": [1, 0.2], "d": [-1, 0.01]}
    result = evaluate(store_model(opposed), questions("a b c d", "a b zero d"), method=method)
    assert (result.correct, result.used, result.missing) == (1, 1, ["zero"])


def test_the_worst_pair_is_the_one_that_the_model_misplaces_most():
    rated = pairs(
        ("man", "apple", 9), ("king", "queen", 8), ("man", "king", 7), ("man", "queen", 6)
    )
    result = evaluate(store_model(ROYALS, progress=0.5), rated)
    [worst] = result.worst(1)
    assert (worst.second, worst.rank_gap) == ("apple", -0.75)
    assert "unfinished" in result.notes[-1]


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 9)), min_size=3, max_size=60))
def test_spearman_and_its_p_value_are_scipys_with_ties_too(points):
    first, second = np.array(points).T
    correlation = spearman(first, second)
    if len(set(first)) == 1 or len(set(second)) == 1:
        assert correlation is None
    else:
        ours = (correlation, p_value(correlation, len(points)))
        assert ours == pytest.approx(tuple(stats.spearmanr(first, second)), rel=1e-6, abs=1e-7)


def test_a_long_evaluation_can_be_cancelled(grid):
    def cancel(phase, done):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        evaluate(*grid, progress=cancel)
