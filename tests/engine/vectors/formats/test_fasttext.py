import struct
from pathlib import Path

import fasttext
import numpy as np
import pytest
from gensim.models.fasttext import ft_ngram_hashes, load_facebook_vectors
from gensim.test.utils import datapath
from hypothesis import given
from hypothesis import strategies as st

from tests.engine.vectors.files import as_dict, exported, imported, words_of
from tests.support import store_model
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.storage.about import About, SubwordInfo
from wvtui.engine.storage.home import own_folder
from wvtui.engine.storage.vocabulary import WordTable
from wvtui.engine.vectors.store import describe, new_snapshot, open_store, write_vectors
from wvtui.engine.vectors.subwords import Ngrams, Subwords, ngram_hashes

UNKNOWN = ["governmental", "größe", "日本語", "преступлениями"]


def sample(name):
    """gensim ships files that fastText itself wrote."""
    return Path(datapath(name))


@pytest.fixture
def trained():
    """A model as training stores it: only the buckets that its words use."""
    words, ngrams = ["</s>", "government", "größer", "new york"], Ngrams(3, 6, 5000)
    stored = np.unique(ngrams.of(words)[0])
    random = np.random.default_rng(0)
    subwords = Subwords(ngrams, random.standard_normal((len(stored), 8), np.float32), stored)
    vectors = subwords.composed(words, random.standard_normal((4, 8), np.float32))
    with new_snapshot(own_folder("trained")) as snapshot:
        write_vectors(snapshot, [vectors], 8)
        np.save(snapshot / "subwords.npy", subwords.table)
        np.save(snapshot / "subword-buckets.npy", stored)
        describe(
            snapshot,
            WordTable.of(words),
            np.array([9, 7, 7, 1]),
            About(subwords=SubwordInfo(**vars(ngrams))),
        )
    return open_store(own_folder("trained"))


def test_hashes_extend_the_sign_of_bytes():
    hashes = [ngram_hashes([word], 3, 3)[0].tolist() for word in ("ab", "é", "日本語")]
    assert (hashes[0][0], hashes[1][0], hashes[2][1]) == (1218209508, 1002806231, 308035559)


@given(st.lists(st.text(max_size=12), max_size=5), st.integers(1, 4), st.integers(0, 4))
def test_ngrams_are_those_of_gensim(words, min_n, more):
    buckets, offsets = Ngrams(min_n, min_n + more, 2_000_000).of(words)
    ours = [buckets[offsets[i] : offsets[i + 1]].tolist() for i in range(len(words))]
    assert ours == [ft_ngram_hashes(word, min_n, min_n + more, 2_000_000) for word in words]


@pytest.mark.parametrize(
    "name",
    [
        "crime-and-punishment.bin",
        "lee_fasttext.bin",
        "non_ascii_fasttext.bin",
        "cp852_fasttext.bin",
    ],
)
def test_current_and_early_files_agree_with_gensim(name):
    model, oracle = imported(sample(name)), load_facebook_vectors(sample(name))
    assert len(model) == len(oracle)
    for row, word in enumerate(words_of(model)):
        if word.isprintable() and word != "</s>":  # gensim rewrites stray bytes before hashing
            np.testing.assert_allclose(model.vectors[row], oracle[word], atol=1e-5)
    for word in UNKNOWN:
        np.testing.assert_allclose(model.subword_vector(word), oracle[word], atol=1e-5)


def test_every_word_and_the_end_of_sentence_match_fasttexts_own_vec_file():
    model, listed = (imported(sample(f"crime-and-punishment.{end}")) for end in ("bin", "vec"))
    assert "</s>" in words_of(model) == words_of(listed)
    np.testing.assert_allclose(model.vectors, listed.vectors, atol=1e-5)
    assert model.subword_hint is None
    assert listed.subword_vector("word") is None
    assert ".bin" in listed.subword_hint


def test_without_buckets_a_word_is_its_own_row():
    path, notes = exported(store_model({"a": [1, 2], "b": [3, 4]}), "fasttext")
    model = imported(path)
    assert as_dict(model) == {"a": [1, 2], "b": [3, 4]}
    assert model.subword_vector("abc") is None
    assert "no subwords" in notes[0]


def test_a_classifier_gives_its_words_without_its_labels():
    model = imported(sample("pang_lee_polarity_fasttext.bin"))
    listed = imported(sample("pang_lee_polarity_fasttext.vec"))
    assert words_of(model) == words_of(listed)
    np.testing.assert_allclose(model.vectors, listed.vectors, atol=1e-4)
    assert "classifier" in model.notices[0]


def test_a_quantised_or_cut_off_model_is_named():
    content = sample("crime-and-punishment.bin").read_bytes()
    shape = struct.pack("<2q", 391, 5)
    with pytest.raises(WvtuiError, match=r"quantised.*\.ftz"):
        imported(content.replace(b"\0" + shape, b"\1" + shape))
    with pytest.raises(WvtuiError, match="promises 291 rows, but holds 290"):
        imported(content[:-1])


def test_gensim_and_wvtui_read_an_export_with_equal_vectors(trained):
    path, _ = exported(trained, "fasttext")
    again, oracle = imported(path), load_facebook_vectors(path)
    np.testing.assert_allclose(again.vectors, trained.vectors, atol=1e-6)
    np.testing.assert_allclose(oracle[words_of(trained)[1:]], trained.vectors[1:], atol=1e-6)
    for word in UNKNOWN[:2]:
        np.testing.assert_allclose(oracle[word], trained.subword_vector(word), atol=1e-6)


def test_fasttext_itself_reads_an_export_with_equal_vectors(trained):
    for model in (trained, store_model({"a": [1, 2], "b": [3, 4]})):
        theirs = fasttext.load_model(str(exported(model, "fasttext")[0]))
        assert theirs.words == words_of(model)
        known = list(map(theirs.get_word_vector, theirs.words))
        np.testing.assert_allclose(known, model.vectors, atol=1e-6)
        if model.subwords:
            unknown = theirs.get_word_vector("größe")
            np.testing.assert_allclose(unknown, model.subword_vector("größe"), atol=1e-6)
