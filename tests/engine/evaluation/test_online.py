import lzma
from itertools import islice

import numpy as np
import pytest

from sample_corpora import generate
from tests.known_answers import LONG_PHRASE, PHRASES, known_share
from tests.support import store_model
from wvtui.engine.corpus.files import samples
from wvtui.engine.evaluation.benchmarks import bundled_lines, evaluate, load_benchmark
from wvtui.engine.evaluation.online import quick_scores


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
    scores = quick_scores(model)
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
    assert quick_scores(model) == {"known answers": known_share(model, language)}


def test_a_few_shared_words_give_no_score():
    assert quick_scores(random_model(["tiger", "cat", "book", "paper", "kissa"])) == {}


@pytest.mark.parametrize("language", generate.LANGUAGES)
def test_the_shipped_samples_are_what_the_generator_writes(language):
    facts = generate.read_facts(language)
    text = lzma.decompress(samples()[f"sample-{language}"].read_bytes()).decode()
    assert text.startswith("".join(islice(generate.corpus(facts), 1000)))
    assert "".join(generate.questions(facts)).splitlines() == bundled_lines(f"sample-{language}")
    assert len(text.split()) == pytest.approx(1_000_000, rel=0.01)
    for phrase in (*PHRASES[language], LONG_PHRASE):
        assert text.lower().count(phrase.replace("_", " ")) > 100
