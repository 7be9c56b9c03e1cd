import gzip

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tests.engine.io.saving import PACKINGS
from tests.engine.vectors.files import (
    as_dict,
    assert_same,
    exported,
    imported,
    keyed_vectors,
    saved,
    words_of,
)
from tests.support import store_model
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.vectors.formats import WRITERS

BLANKS = " \t\n\r\v\f\0\ufeff"
keys = st.text(st.characters(exclude_categories=["Cs"], exclude_characters=BLANKS), min_size=1)


@st.composite
def models(draw):
    words = draw(st.lists(keys, min_size=1, max_size=6, unique=True))
    numbers = st.floats(-(2.0**19), 2.0**19, width=32)
    matrix = draw(arrays(np.float32, (len(words), draw(st.integers(2, 8))), elements=numbers))
    return dict(zip(words, matrix, strict=True))


@pytest.mark.parametrize("format", sorted(WRITERS.keys() - {"csv"}))
@settings(max_examples=30)
@given(vectors=models())
def test_every_format_reads_back_bit_for_bit(format, vectors):
    model = store_model(vectors)
    again = imported(exported(model, format)[0])
    assert words_of(again) == list(vectors)
    assert again.vectors.tobytes() == model.vectors.tobytes()


def test_a_table_keeps_every_key_as_text_and_reads_back_equal():
    import pandas as pd

    words = [
        "=1+1",
        "'=a",
        "-",
        "@you",
        "+3",
        "007",
        "NA",
        'a "b", c',
        "a\tb",
        "wört",
        "word",
        "'s",
    ]
    matrix = np.random.default_rng(0).standard_normal((len(words), 3)).astype(np.float32)
    path, notes = exported(store_model(dict(zip(words, matrix, strict=True))), "csv", "out.csv")
    again, frame = imported(path), pd.read_csv(path, keep_default_na=False)
    assert words_of(again) == words and again.vectors.tobytes() == matrix.tobytes()
    assert list(frame["word"]) == [f"'{word}" for word in words[:5]] + words[5:]
    assert frame.iloc[:, 1:].to_numpy(np.float32).tobytes() == matrix.tobytes()
    assert "5 key(s)" in notes[0]


def test_numpy_and_safetensors_read_our_matrices():
    from safetensors.numpy import load_file

    model = store_model({"new york": [1, 0.5], "stray\udcff": [2, 3]})
    npy, tensors = (exported(model, kind, f"m.{kind}")[0] for kind in ("npy", "safetensors"))
    assert np.load(npy).tolist() == load_file(tensors)["embeddings"].tolist() == [[1, 0.5], [2, 3]]
    assert words_of(imported(npy)) == words_of(imported(tensors)) == words_of(model)


@settings(max_examples=30)
@given(vectors=models())
def test_other_tools_read_every_bit_too(vectors):
    import torch

    model = store_model(vectors)
    for_torch = torch.load(exported(model, "torch")[0], weights_only=True)
    projected = np.loadtxt(exported(model, "projector", "p.tsv")[0], np.float32, ndmin=2)
    keyed_vectors(vectors).save(str(from_gensim := saved(b"")))
    again = imported(from_gensim)
    assert for_torch["words"] == words_of(again) == words_of(model) == list(vectors)
    for matrix in (for_torch["weight"].numpy(), projected, again.vectors, model.vectors):
        assert matrix.tobytes() == np.array(list(vectors.values())).tobytes()


@pytest.mark.parametrize("format", ["word2vec-text", "word2vec-binary", "glove"])
def test_gensim_reads_our_files_exactly(format):
    random = np.random.default_rng(0)
    matrix = random.standard_normal((500, 20)) * 10.0 ** random.integers(-40, 6, (500, 20))
    model = store_model({f"wört\u00a0{i}": row for i, row in enumerate(matrix)})
    path, _ = exported(model, format)
    options = {"binary": format.endswith("binary"), "no_header": format == "glove"}
    assert_same(model, KeyedVectors.load_word2vec_format(path, **options))


@pytest.mark.parametrize("format", WRITERS)
@pytest.mark.parametrize("ending", [".gz", ".bz2", ".xz", ".zst", ".zip", ".GZ"])
def test_a_name_that_promises_a_packing_gets_it(format, ending):
    vectors = {"1990": [1, 0], '"': [0.5, 2], "a,b": [3, 4]}
    path, _ = exported(store_model(vectors), format, f"out.txt{ending}")
    assert path.read_bytes()[:2] == PACKINGS[ending[1:].lower()](b"")[:2]
    assert as_dict(imported(path)) == vectors


@pytest.mark.parametrize("name", ["out.tar.gz", "out.tgz", "out.7z"])
def test_a_packing_that_cannot_be_written_is_refused(name):
    with pytest.raises(WvtuiError, match="writes no"):
        exported(store_model({"a": [1, 0]}), "glove", name)


def test_numbers_stay_short_and_a_gz_name_compresses():
    path, _ = exported(imported("the 0.418 -0.00066023 0\n"), "glove", "out.txt.gz")
    assert gzip.decompress(path.read_bytes()) == b"the 0.418 -0.00066023 0\n"


@pytest.mark.parametrize("format", ["word2vec-text", "word2vec-binary"])
def test_blanks_become_underscores_without_merging_two_keys(format):
    model = store_model({"new york": [1, 0], "a b": [0, 1], "a_b": [1, 1], "": [2, 2]})
    path, notes = exported(model, format)
    assert as_dict(imported(path)) == {
        "new_york": [1, 0],
        "a_b_": [0, 1],
        "a_b": [1, 1],
        "_": [2, 2],
    }
    assert "'new york'" in notes[0]
    assert "'new_york'" in notes[0]


def test_the_projector_gets_one_label_for_each_row():
    path, _ = exported(store_model({"new york": [1, 0.5], " ": [2, 3]}), "projector", "p.tsv")
    assert path.read_text() == "1\t0.5\n2\t3\n"
    assert path.with_name("p.metadata.tsv").read_text() == "new york\n_\n"


def test_the_torch_file_loads_safely_into_an_embedding():
    import torch

    model = store_model({"a": [1, 2], "caf\udcc3": [3, 4], "c": [5, 6]}).head(2)
    loaded = torch.load(exported(model, "torch")[0], weights_only=True)
    layer = torch.nn.Embedding.from_pretrained(loaded["weight"])
    assert loaded["words"] == ["a", "caf\udcc3"]
    assert layer(torch.tensor([1, 0])).tolist() == [[3, 4], [1, 2]]
