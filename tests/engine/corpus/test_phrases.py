import math
import random
import shutil
from collections import Counter
from itertools import chain, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.engine.corpus.streams import as_text, shared_workspace, stream_of, units, zipf_lines
from tests.support import real_data
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.corpus import external_sort, phrases
from wvtui.engine.corpus.phrases import learned_phrases, phrase_count
from wvtui.engine.corpus.tokenizer import model_tokenizer, stream_tokenizer
from wvtui.engine.storage.about import About, CorpusInfo


def among_other_words(mentions):
    filler = random.Random(0)
    return "".join(
        f"w{filler.randrange(300)} {text} w{filler.randrange(300)} w{filler.randrange(300)}\n"
        for text, count in mentions.items()
        for _ in range(count)
    )


NEWS = among_other_words({"New York": 60, "New York Times": 30, "new": 9, "rare pair": 3})


def plain_pass(lines, threshold):
    counts = Counter(chain(*lines))
    tokens, scores = counts.total(), Counter()
    for (left, right), together in Counter(chain(*map(pairwise, lines))).items():
        if together >= phrases.FEWEST_OCCURRENCES and left != right:
            pmi = math.log(together * tokens / (counts[left] * counts[right]))
            score = np.float32(pmi / -math.log(together / tokens))
            is_common = max(counts[left], counts[right]) > phrases.COMMON_COUNT
            needed = math.sqrt(threshold) if is_common else threshold
            scores[left, right] = score if float(score) >= needed else 0
    for line in lines:
        joined, rest = [], list(line)
        while rest:
            score = scores[tuple(rest[:2])]
            taken = 2 if score and score >= scores[tuple(rest[1:3])] else 1
            joined.append("_".join(rest[:taken]))
            del rest[:taken]
        yield joined


def test_new_york_is_learnt_and_then_new_york_times(read):
    stream = read(NEWS, phrases=True)
    listed = [(phrase.phrase, phrase.count) for phrase in learned_phrases(stream)]
    assert listed == [("new_york", 60), ("new_york_times", 30)]
    assert phrase_count(stream) == 2
    assert stream.counts[stream.words.row("new_york")] == 60
    assert stream.words.row("york") is None
    assert stream.tokens == read(NEWS).tokens - 120
    assert learned_phrases(read(NEWS)) == []


@pytest.mark.parametrize(
    ("typed", "found"), [("New Y", 2), ("new_york", 2), ("new york t", 1), ("york", 0)]
)
def test_phrases_are_found_by_their_beginning(read, typed, found):
    assert len(learned_phrases(read(NEWS, phrases=True), typed)) == found


def test_the_stronger_of_two_overlapping_pairs_wins(read):
    text = among_other_words({"soviet union": 60, "former soviet union": 5, "former soviet": 45})
    tokenize = stream_tokenizer(read(text, phrases=True))
    assert tokenize("former soviet") == ["former_soviet"]
    assert tokenize("Former Soviet Union") == ["former", "soviet_union"]


def test_a_phrase_never_crosses_a_line_and_merges_with_its_written_form(read):
    assert phrase_count(read(NEWS.replace(" ", "\n"), phrases=True)) == 0
    stream = read(NEWS + "new_york\n", phrases=True)
    assert stream.counts[stream.words.row("new_york")] == 61


@settings(shared_workspace, max_examples=25)
@given(st.integers(0, 10**6), st.integers(1, 40), st.sampled_from([0.05, 0.2, 0.5]))
def test_joining_follows_the_plain_rule_wherever_blocks_end(
    read, monkeypatch, seed, block, threshold
):
    monkeypatch.setattr(phrases, "BLOCK", block)
    monkeypatch.setattr(external_sort, "BATCH", 10 * block)
    monkeypatch.setattr(phrases, "COMMON_COUNT", 50)
    pieces = [f"b{block}", "a b", "a b c d e", "b c", "d e d e", "c", "e a", "f f", "g"]
    chosen = zipf_lines(40, len(pieces), seed)
    lines = [" ".join(pieces[int(word[1:])] for word in line).split() for line in chosen]
    stream = read(as_text(lines), phrases=True, phrase_threshold=threshold)
    expected = list(plain_pass(list(plain_pass(lines, threshold)), threshold))
    assert units(stream) == expected
    assert stream.counts.tolist() == sorted(Counter(chain(*expected)).values(), reverse=True)
    assert [stream_tokenizer(stream)(" ".join(line)) for line in lines[:9]] == expected[:9]


def test_keys_are_counted_in_portions_of_bounded_size(tmp_path, monkeypatch):
    monkeypatch.setattr(external_sort, "BATCH", 1000)
    keys = np.random.default_rng(1).zipf(1.1, 30_000).astype(np.uint64)
    portions = list(external_sort.count_keys(np.split(keys, 30), tmp_path / "scratch"))
    distinct, counts = map(np.concatenate, zip(*portions, strict=True))
    assert list(zip(distinct, counts, strict=True)) == sorted(Counter(keys).items())
    assert max(len(portion) for portion, _ in portions) <= 1500
    assert not (tmp_path / "scratch").exists()


def test_a_model_tokenises_text_as_its_corpus_was(read):
    stream = read(NEWS, phrases=True, keep_case=True)
    about = About(CorpusInfo(stream=stream.key), settings=stream.options.values() | {"dim": 5})
    assert model_tokenizer(about, None)("In New York, now") == ["In", "New_York", "now"]
    assert model_tokenizer(About(), None)("In New York, now") == ["in", "new", "york", "now"]
    shutil.rmtree(stream.folder)
    with pytest.raises(WvtuiError, match="phrases lie with its corpus"):
        model_tokenizer(about, None)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "phrases", "others"),
    [
        ("wiki17.txt.xz", "new_york united_states world_war_ii", "of_the it_is had_been"),
        ("de-wikipedia.txt.gz", "new_york vereinigten_staaten", "in_der gibt_es"),
    ],
)
def test_real_text_gives_names_and_not_grammar(name, phrases, others):
    words = stream_of(real_data(f"corpora/{name}"), phrases=True).words
    assert [phrase for phrase in phrases.split() if words.row(phrase) is None] == []
    assert [other for other in others.split() if words.row(other) is not None] == []
