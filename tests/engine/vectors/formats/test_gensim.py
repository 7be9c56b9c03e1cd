import argparse
import collections
import functools
import os
import pickle
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from gensim.models import Doc2Vec, FastText, KeyedVectors, Word2Vec
from gensim.models.doc2vec import TaggedDocument
from gensim.test.utils import common_texts, datapath

from tests.engine.vectors.files import assert_same, imported, keyed_vectors, saved, words_of
from tests.support import real_data
from wvtui.engine.common.errors import WvtuiError

SMALL = {"vector_size": 6, "min_count": 1, "workers": 1}


def stored(model, name="x.model", **options):
    model.save(str(path := saved(b"", name)), **options)
    return path


@pytest.mark.parametrize("name", ["x.model", "x.model.gz"])
@pytest.mark.parametrize(
    "options", [{}, {"sep_limit": 1}, {"pickle_protocol": 2}, {"pickle_protocol": 5}]
)
def test_a_model_and_its_vectors_open_with_their_counts(name, options):
    model = Word2Vec(common_texts, **SMALL)
    for part in (model, model.wv):
        ours = imported(stored(part, name, **options))
        assert_same(ours, model.wv)
        assert ours.counts.tolist() == [model.wv.get_vecattr(w, "count") for w in words_of(ours)]


def test_doc2vec_gives_its_word_vectors():
    model = Doc2Vec([TaggedDocument(text, [i]) for i, text in enumerate(common_texts)], **SMALL)
    assert_same(imported(stored(model)), model.wv)


@pytest.mark.parametrize("options", [{}, {"sep_limit": 1}])
def test_fasttext_keeps_its_subwords(options):
    model = FastText(common_texts, bucket=500, **SMALL)
    ours = imported(stored(model, **options))
    assert_same(ours, model.wv, atol=1e-6)
    np.testing.assert_allclose(ours.subword_vector("größe"), model.wv["größe"], atol=1e-6)


@pytest.mark.parametrize("name", ["compatible-hash-true.model", "ft_kv_3.6.0.model.gz"])
def test_subwords_in_an_early_layout_are_left_out_and_said_so(name):
    model = imported(Path(datapath(name)))
    assert model.subword_vector("unseen") is None
    assert "subwords were left out" in model.notices[0]


def test_counts_that_gensim_made_up_are_not_shown():
    loaded = KeyedVectors.load_word2vec_format(datapath("euclidean_vectors.bin"), binary=True)
    assert imported(stored(loaded)).counts is None


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("model-from-gensim-3.8.0.w2v", Word2Vec),
        ("word2vec_3.3", Word2Vec),
        ("old_keyedvectors_320.dat", KeyedVectors),
    ],
)
def test_files_of_gensim_3_open(name, kind):
    oracle = kind.load(datapath(name))
    assert_same(imported(Path(datapath(name))), getattr(oracle, "wv", oracle))


def test_a_file_of_gensim_3_0_opens():
    path = real_data("formats/w2v_3.0.0.mdl")
    model = imported(path)
    assert len(model) == len(model.counts) > 0
    assert model.vectors.tobytes().decode("latin-1").encode() in path.read_bytes()


def test_gensim_need_not_be_installed(tmp_path):
    path = stored(Word2Vec(common_texts, **SMALL), sep_limit=1)
    script = (
        "import sys; sys.modules['gensim'] = None\n"
        "from wvtui.engine.vectors.importing import convert; convert(*sys.argv[1:])"
    )
    subprocess.run([sys.executable, "-c", script, path, tmp_path / "model"], check=True)
    assert (tmp_path / "model" / "current").exists()


def test_a_missing_or_cut_off_companion_is_named():
    path = stored(Word2Vec(common_texts, **SMALL), sep_limit=1)
    companion = path.with_name("x.model.wv.vectors.npy")
    companion.write_bytes(companion.read_bytes()[:-30])
    with pytest.raises(WvtuiError, match=r"vectors.npy promises 12 rows, but holds 10"):
        imported(path)
    companion.unlink()
    with pytest.raises(WvtuiError, match=r"x.model.wv.vectors.npy, which is missing"):
        imported(path)


def test_a_pickle_that_names_another_function_runs_nothing(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    vectors = keyed_vectors({"a": [1, 2]})
    vectors.extra = Trap()
    model = imported(stored(vectors))
    assert model.vectors.tolist() == [[1, 2]] and "mkdir. Nothing was run" in model.notices[0]
    with pytest.raises(WvtuiError, match=r"no word vectors.*mkdir.*Nothing was run"):
        imported(pickle.dumps(Trap()))
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize("own", [{"hashfxn": zlib.adler32}, {"logs": collections.deque([1])}])
def test_a_model_with_the_users_own_function_or_callback_gives_its_vectors(own):
    from gensim.models import Word2Vec

    model = Word2Vec([["a", "b", "c"]] * 9, vector_size=4, min_count=1, workers=1)
    vars(model).update(own, callbacks=[argparse.Namespace(step=functools.partial(print, 1))])
    assert_same(imported(stored(model)), model.wv)


def test_gensims_own_functions_are_not_run_either(tmp_path):
    from gensim.utils import pickle as write_pickle

    class Trap:
        def __reduce__(self):
            return write_pickle, (1, str(tmp_path / "sprung"))

    with pytest.raises(WvtuiError, match="no word vectors"):
        imported(pickle.dumps(Trap()))
    assert not (tmp_path / "sprung").exists()
