import math
from collections import Counter
from itertools import chain

import numpy as np
import pytest
from nltk.lm import MLE, KneserNeyInterpolated, Vocabulary

from tests.engine.corpus.streams import as_text, zipf_lines
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.corpus.ngrams import counts, language_model
from wvtui.engine.corpus.ngrams.counts import NgramOptions, prepare_counts
from wvtui.engine.corpus.ngrams.language_model import LanguageModel, perplexity, score_text

TRAINING, HELD_OUT = zipf_lines(120, 60, seed=1), zipf_lines(20, 70, seed=2)
PETS = "the cat sat\nthe cat ran\nthe car ran\na caterpillar sat down\n"


def model_of(stream, **values):
    options = NgramOptions(**values)
    return LanguageModel(stream, options, prepare_counts(stream, options))


def ngrams_of(line, order):
    padded = ["<s>"] * (order - 1) + line + ["</s>"]
    return [tuple(padded[start : start + order]) for start in range(len(line) + 1)]


def nltk_model(order, smoothing):
    """NLTK's model, with words seen once as unknown. Only its padding is left to us."""
    vocabulary = Vocabulary(chain(*TRAINING, ["<s>", "</s>"] * 2), unk_cutoff=2)
    # Its Kneser-Ney has no unigram model. With an unknown word, that is maximum likelihood.
    if smoothing == "mle" or order == 1:
        peer = MLE(order, vocabulary=vocabulary)
    else:
        peer = KneserNeyInterpolated(order, discount=0.7, vocabulary=vocabulary)
    peer.fit(ngrams_of(line, length) for line in TRAINING for length in range(1, order + 1))
    return peer


@pytest.mark.parametrize("smoothing", ["kneser-ney", "mle"])
@pytest.mark.parametrize("order", range(1, 6))
def test_probabilities_and_perplexity_are_nltks(read, write, monkeypatch, order, smoothing):
    monkeypatch.setattr(counts, "BLOCK", 37)
    monkeypatch.setattr(language_model, "BLOCK", 11)
    stream, peer = read(as_text(TRAINING)), nltk_model(order, smoothing)
    model = model_of(stream, order=order, smoothing=smoothing, min_count=2, discount=0.7)
    for line in HELD_OUT + TRAINING[:20]:
        scored = score_text(model, " ".join(line) + " ")
        ours = [word.probability for word in scored.words] + [scored.end_probability]
        theirs = [peer.score(gram[-1], gram[:-1]) for gram in ngrams_of(line, order)]
        assert ours == pytest.approx(theirs, rel=1e-12)
    lines = TRAINING[:30] if smoothing == "mle" else HELD_OUT
    expected = peer.perplexity([gram for line in lines for gram in ngrams_of(line, order)])
    assert perplexity(model, [write(as_text(lines))]).perplexity == pytest.approx(expected)


@pytest.mark.parametrize("min_count", [1, 3])
@pytest.mark.parametrize("smoothing", ["kneser-ney", "mle"])
@pytest.mark.parametrize("order", range(1, 6))
def test_each_distribution_sums_to_one(read, order, smoothing, min_count):
    stream = read(as_text(TRAINING))
    model = model_of(stream, order=order, smoothing=smoothing, min_count=min_count)
    lines = TRAINING[:12] + HELD_OUT * (smoothing != "mle")
    symbols = [symbol for line in lines for symbol in (*map(model.symbol, line), model.boundary)]
    everything = np.arange(model.boundary + 1)
    for context in model.contexts(np.array(symbols)):
        chances = model.distribution(context)
        assert chances.sum() == pytest.approx(1)
        one_by_one, _ = model.probabilities(np.tile(context, (len(everything), 1)), everything)
        np.testing.assert_allclose(one_by_one, chances)


def test_the_discount_is_estimated_from_the_counts(read):
    seen = Counter(Counter(chain(*(ngrams_of(line, 2) for line in TRAINING))).values())
    stream = read(as_text(TRAINING))
    given = model_of(stream, order=2, min_count=1, discount=seen[1] / (seen[1] + 2 * seen[2]))
    estimated = model_of(stream, order=2)
    first = [score_text(model, "w0 w0 ").log_probability for model in (given, estimated)]
    assert first[0] == pytest.approx(first[1], rel=1e-3)  # the unigrams have their own discount
    assert score_text(model_of(stream, order=2, discount=0.1), "w0 w0 ").log_probability != (
        pytest.approx(first[1], rel=1e-3)
    )


def test_a_sentence_word_by_word(read):
    scored = score_text(model_of(read(PETS), order=2, smoothing="mle"), "The cat")
    assert [(word.word, word.probability) for word in scored.words] == [
        ("the", 3 / 4),
        ("cat", 2 / 3),
    ]
    assert scored.log_probability == pytest.approx(math.log(1 / 2))
    assert [(word.word, word.probability) for word in scored.next] == [("sat", 0.5), ("ran", 0.5)]


def test_what_was_never_seen_is_impossible_only_without_smoothing(read, write):
    smoothed, plain = model_of(read(PETS)), model_of(read(PETS), smoothing="mle")
    scored = score_text(smoothed, "the cat down zebra")
    assert [(word.known, word.order) for word in scored.words] == [
        (True, 3),
        (True, 3),
        (True, 1),
        (False, 0),
    ]
    assert math.isfinite(scored.log_probability)
    assert score_text(plain, "the cat down").log_probability == -math.inf
    assert score_text(plain, "the cat down").next == []

    held_out = [write("the cat zebra\n")]
    found = perplexity(smoothed, held_out)
    assert (found.tokens, found.unknown, found.impossible) == (4, 1, 0)
    assert 1 < found.known_perplexity < found.perplexity < math.inf
    found = perplexity(plain, held_out)
    assert (found.perplexity, found.impossible) == (math.inf, 2)


def test_a_half_typed_word_is_completed_in_its_context(read):
    model = model_of(read(PETS))
    scored = score_text(model, "the ca")
    assert (scored.half_typed, [word.word for word in scored.words]) == ("ca", ["the"])
    assert [word.word for word in scored.next] == ["cat", "car", "caterpillar"]
    assert score_text(model, "a ca", most=1).next[0].word == "caterpillar"
    assert [word.word for word in score_text(model, "the cat").completions] == ["caterpillar"]
    for finished in ("the ca ", "the ca.", "the zz"):
        assert score_text(model, finished).half_typed is None
    assert score_text(model, "").next[0].word == "the"
    assert score_text(model, "the cat ran").next[0].word == "</s>"


def test_marker_tokens_in_the_corpus_are_ordinary_words(read):
    model = model_of(read("<s> <unk> </s> a\n", tokenizer="whitespace"), smoothing="mle")
    scored = score_text(model, "<s> <unk> </s> a")
    assert (scored.log_probability, scored.end_probability) == (0, 1)
    assert all(word.known for word in scored.words)


def test_held_out_text_gets_the_phrases_of_the_corpus(read, write):
    text = "".join(f"a{number} new york b{number}\n" for number in range(40))
    found = perplexity(model_of(read(text, phrases=True)), [write("a1 New York b2")])
    assert (found.tokens, found.unknown) == (4, 0)


def test_counts_of_a_higher_order_serve_the_lower_ones(read):
    stream = read(as_text(TRAINING))
    alone = score_text(model_of(stream, order=2), "w1 w0 w3")
    folder = prepare_counts(stream, NgramOptions(order=5))
    assert prepare_counts(stream, NgramOptions(order=3, smoothing="mle")) == folder
    assert score_text(LanguageModel(stream, NgramOptions(order=2), folder), "w1 w0 w3") == alone


def test_what_cannot_work_is_refused(read, monkeypatch):
    stream = read(PETS)
    with pytest.raises(WvtuiError, match=r"--min-count 4.*highest count is 3"):
        model_of(stream, min_count=4)
    with pytest.raises(WvtuiError, match="over 10,000 characters"):
        score_text(model_of(stream), "cat " * 3000)
    monkeypatch.setattr(counts, "permitted_memory", lambda: 1_000_000)
    with pytest.raises(WvtuiError, match=r"needs .* of memory"):
        model_of(stream, order=4)
