import lzma
from itertools import islice

import numpy as np
import pytest

from sample_corpora import generate
from tests.known_answers import LONG_PHRASE, PHRASES, known_share
from tests.support import store_model
from wvtui.engine.corpus.files import samples
from wvtui.engine.evaluation.benchmarks import bundled_lines, evaluate, load_benchmark
from wvtui.engine.evaluation.items import Pair, Pairs, Question, Questions
from wvtui.engine.evaluation.online import choose_scorers, quick_scores


def live_scores(model, *own):
    return quick_scores(model, choose_scorers(model.words, own)[0])


def random_model(words):
    chance = np.random.default_rng(0)
    return store_model({word.lower(): chance.normal(size=8) for word in sorted(words)})


def words_of(name):
    benchmark = load_benchmark(name)
    if hasattr(benchmark, "pairs"):
        return {word for pair in benchmark.pairs for word in pair[:2]}
    return {word for question in benchmark.questions for word in question[1:]}


def test_an_english_model_gets_the_scores_of_eval():
    model = random_model(words_of("ws353") | words_of("simlex999") | words_of("google-analogies"))
    scores = live_scores(model)
    assert list(scores) == ["WS-353", "SimLex", "analogies"]
    assert scores["WS-353"] == evaluate(model, "ws353").spearman
    assert scores["SimLex"] == evaluate(model, "simlex999").spearman


@pytest.mark.parametrize("language", generate.LANGUAGES)
def test_a_sample_corpus_is_scored_on_its_known_answers(language):
    questions = load_benchmark(f"sample-{language}").questions
    chance, vectors = np.random.default_rng(0), {}
    offsets = {question.section: chance.normal(size=30) for question in questions}
    for section, a, b, _, _ in questions:
        base = vectors.setdefault(a.lower(), chance.normal(size=30))
        vectors.setdefault(b.lower(), base + offsets[section] + chance.normal(size=30))
    model = store_model(vectors)
    assert 0.3 < known_share(model, language) < 1
    assert live_scores(model) == {"known answers": known_share(model, language)}


def test_a_few_shared_words_give_no_score():
    assert live_scores(random_model(["tiger", "cat", "book", "paper", "kissa"])) == {}


def test_real_text_is_not_scored_on_a_samples_facts():
    others = {f"wort{number}" for number in range(10_000)}
    assert live_scores(random_model(words_of("sample-de") | others)) == {}


def test_own_benchmarks_get_the_scores_of_eval_with_cases_and_alternatives():
    chance = np.random.default_rng(0)
    words = [f"wort{number}" for number in range(12)]
    vectors = {word: chance.normal(size=8) for word in words}
    model = store_model(
        vectors | {w.title(): v + chance.normal(size=8) for w, v in vectors.items()}
    )
    drawn = [chance.choice([*words, "fehlt"], 5, replace=False).tolist() for _ in range(400)]
    pairs = Pairs("paare", [Pair(a.upper(), b, chance.random()) for a, b, *_ in drawn])
    questions = Questions(
        "fragen", [Question("all", a, b, c, f"{d}/{e}") for a, b, c, d, e in drawn]
    )
    expected = {one.name: evaluate(model, one).score for one in (pairs, questions)}
    assert live_scores(model, pairs, questions) == expected and expected["fragen"] > 0.1


@pytest.mark.parametrize(
    ("known", "unknown", "slope", "names", "notices"),
    [
        (4, 0, 1, ["own"], []),
        (20, 300, 1, ["own"], ["own is scored on only 20 of its 320 pairs."]),
        (
            5,
            30,
            1,
            ["WS-353"],
            ["own is not scored: the run has words for only 5 of its 35 pairs."],
        ),
        (9, 0, 0, ["WS-353"], ["own is not scored: all its ratings are equal."]),
    ],
)
def test_own_benchmarks_take_the_bundled_ones_place_if_they_fit(
    known, unknown, slope, names, notices
):
    words = sorted(words_of("ws353"))
    partners = [*words[:known], *["kissa"] * unknown]
    own = Pairs("own", [Pair("tiger", word, slope * n) for n, word in enumerate(partners)])
    scorers, told = choose_scorers(random_model(words).words, [own])
    assert (list(scorers), told) == (names, notices)


@pytest.mark.parametrize("language", generate.LANGUAGES)
def test_the_shipped_samples_are_what_the_generator_writes(language):
    facts = generate.read_facts(language)
    text = lzma.decompress(samples()[f"sample-{language}"].read_bytes()).decode()
    assert text.startswith("".join(islice(generate.corpus(facts), 1000)))
    assert "".join(generate.questions(facts)).splitlines() == bundled_lines(f"sample-{language}")
    assert len(text.split()) == pytest.approx(1_000_000, rel=0.01)
    for phrase in (*PHRASES[language], LONG_PHRASE):
        assert text.lower().count(phrase.replace("_", " ")) > 100
