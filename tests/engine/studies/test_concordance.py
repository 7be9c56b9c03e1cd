"""Corpus lines, and the contexts that two words share."""

import shutil

import numpy as np
import pytest

from tests.support import store_model, wvtui, wvtui_json
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.corpus import concordance
from wvtui.engine.corpus.concordance import Line, find_occurrences
from wvtui.engine.corpus.preparing import prepare_stream
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.studies.concordance import NoCorpus, explain, own_corpus

VECTORS = {"cat": [1, 0], "dog": [1, 1], "yak": [0, 1]}
PETS = (
    "the cat the fur the purrs\nthe dog the fur the barks\n" * 20
    + "cat fluke\ndog fluke\n"
    + "the road the car the town\n" * 200
)


@pytest.fixture
def text(tmp_path):
    (path := tmp_path / "pets.txt").write_text(PETS)
    return path


def trained_on(path):
    stream = prepare_stream([path], TextOptions())
    corpus = {"paths": [str(path)], "stream": stream.key, "content": stream.about["content"]}
    corpus["options"] = stream.options.values()
    return store_model(VECTORS, corpus=corpus, settings={"window": 4}), stream


def test_contexts_rank_by_association_and_must_be_shared(text):
    found = explain(*trained_on(text), ["Cat", "dog"])
    (fur,) = found.contexts  # `the` is more frequent, `purrs` one-sided and `fluke` too rare
    assert (fur.word, fur.counts, found.window) == ("fur", [20, 20], 4)
    assert fur.lifts == pytest.approx([20 / 101 / (40 / 1444)] * 2)
    assert found.similarity == pytest.approx(0.5**0.5)
    assert found.notes == ["Used 'cat' for 'Cat'."]


def test_example_lines_read_no_more_tokens_than_allowed(tmp_path, monkeypatch):
    monkeypatch.setattr(concordance, "_EXAMPLE_BLOCK", 2)  # a word and its line's end
    words = [f"w{n}" for n in range(50)]
    (path := tmp_path / "text.txt").write_text("\n".join(words))
    stream = prepare_stream([path], TextOptions())
    assert all(concordance.example_lines(stream, words, 1).values())
    sampled = concordance.example_lines(stream, words, 1, most_tokens=20)
    assert sum(map(len, sampled.values())) == 10


def test_windows_and_lines_end_with_their_line(tmp_path, monkeypatch):
    monkeypatch.setattr(concordance, "_BLOCK", 7)
    chance = np.random.default_rng(0)
    lines = [["a"], *(list(chance.choice(list("abcd"), n)) for n in range(1, 14)), ["a"]]
    (path := tmp_path / "text.txt").write_text("\n".join(map(" ".join, lines)))
    found = find_occurrences(stream := prepare_stream([path], TextOptions()), "a")
    every = [Line(t[:n], "a", t[n + 1 :]) for t in lines for n in range(len(t)) if t[n] == "a"]
    windows = [line.before[-3:] + line.after[:3] for line in every]
    assert found.lines(999) == every
    assert found.contexts(3).tolist() == [
        sum(window.count(word) for window in windows) for word in stream.words.between(0, 4)
    ]
    assert found.lines(999, near=stream.words.row("b"), window=3) == [
        line for line, window in zip(every, windows, strict=True) if "b" in window
    ]


def test_a_frequent_word_is_sampled_evenly_and_says_so(text, monkeypatch):
    model, stream = trained_on(text)
    every = find_occurrences(stream, "cat").places
    monkeypatch.setattr(concordance, "MOST_OCCURRENCES", 8)
    monkeypatch.setattr(concordance, "_BLOCK", 50)
    found = explain(model, stream, ["cat"])
    assert found.words[0].places.tolist() == every[::3].tolist()
    assert "7 of the 21" in found.notes[0]


def test_a_word_that_the_corpus_lacks_is_named(text):
    model, stream = trained_on(text)
    found = explain(model, stream, ["cat", "yak"])
    assert not found.contexts and "'yak' does not occur" in found.notes[0]
    assert list(map(len, found.lines(3))) == [3, 0]
    with pytest.raises(WvtuiError, match="'yak' does not occur"):
        explain(model, stream, ["yak"])


def test_the_cache_outlives_the_file_and_only_the_same_text_replaces_it(text):
    model, stream = trained_on(text)
    text.write_text("something else")
    assert own_corpus(model).key == stream.key
    shutil.rmtree(stream.folder)
    with pytest.raises(NoCorpus, match=r"pets.txt has changed.*--corpus"):
        own_corpus(model)
    text.unlink()
    with pytest.raises(NoCorpus, match=r"gone, and so is .*pets.txt"):
        own_corpus(model)
    text.write_text(PETS)
    assert own_corpus(model).key == stream.key


def test_an_imported_model_needs_a_named_corpus():
    store_model(VECTORS)
    assert "--corpus" in wvtui("why", "tiny", "cat", "dog", code=1).stderr
    found = wvtui_json("why", "tiny", "cat", "dog", "--corpus", "-", "--near", "fluke", input=PETS)
    assert found["contexts"][0]["word"] == "fur"
    assert found["words"][1]["lines"] == [{"before": "", "word": "dog", "after": "fluke"}]
    assert found["notes"] == ["tiny may not have learnt from this text."]
