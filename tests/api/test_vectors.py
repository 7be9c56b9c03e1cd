import copy
import dataclasses
import inspect
import json
import pickle
import statistics
import sys

import numpy as np
import pandas as pd
import pytest

import wvtui
from tests.support import store_model, wvtui_json

ROYALS = {"man": [1, 0, 0], "woman": [1, 1, 0], "King": [1, 0, 2], "queen": [1, 1, 2]}


@pytest.fixture
def model():
    store_model(ROYALS, counts=[9, 7, 4, 2])
    return wvtui.load("tiny")


def test_a_model_reads_like_a_mapping(model):
    assert (len(model), model.dim, list(model)) == (4, 3, list(ROYALS))
    assert model["king"].tolist() == ROYALS["King"]
    assert ("king" in model, "duke" in model, 3 in model) == (True, False, False)
    with pytest.raises(KeyError, match=r"^'quen' is not in tiny. Did you mean: queen"):
        model["quen"]


def test_neighbours_analogies_and_similarity(model):
    assert model.nearest("man", k=1) == [("woman", pytest.approx(0.5**0.5))]
    assert model.nearest("King - man + woman")[0][0] == "queen"
    for method in ("add", "mul"):
        assert model.analogy("man", "woman", "King", method=method)[0][0] == "queen"
    assert model.similarity("man", "King") == pytest.approx(0.2**0.5)
    with pytest.raises(wvtui.WvtuiError, match="add, mul"):
        model.analogy("man", "woman", "King", method="times")


def test_evaluation_takes_a_path(model, tmp_path):
    (tmp_path / "pairs.txt").write_text("king queen 9\nman woman 7\nman queen 1\nman duke 3\n")
    [result] = model.evaluate(tmp_path / "pairs.txt")
    assert (result["used"], result["total"], result["spearman"]) == (3, 4, pytest.approx(1))


def test_an_unfinished_run_says_so():
    store_model(ROYALS, progress=0.5)
    with pytest.warns(UserWarning, match="unfinished"):
        wvtui.load("tiny")


def test_to_torch_gives_a_layer_and_its_index(model):
    layer, index = model.to_torch()
    assert layer.weight[index["queen"]].tolist() == ROYALS["queen"]
    assert (list(index), layer.weight.requires_grad) == (list(ROYALS), False)


def test_pad_is_zeros_and_unk_the_mean_even_where_the_model_has_them():
    store_model({"a": [1, 0], "<unk>": [4, 4], "b": [1, 2]})
    layer, index = wvtui.load("tiny").to_torch(pad=True, unk=True, freeze=False)
    assert index == {"<pad>": 0, "<unk>": 1, "a": 2, "b": 3}
    assert layer.weight.tolist() == [[0, 0], [2, 2], [1, 0], [1, 2]]
    assert (layer.padding_idx, layer.weight.requires_grad) == (0, True)


def test_words_rows_and_counts_line_up(model):
    assert (model.words, model.counts.tolist()) == (tuple(ROYALS), [9, 7, 4, 2])
    assert (model.row("king"), model.count("queen")) == (2, 2)
    with pytest.raises(KeyError, match="Did you mean: queen"):
        model.row("quen")


def test_a_model_without_counts_says_so():
    store_model(ROYALS)
    model = wvtui.load("tiny")
    assert model.counts is None
    with pytest.raises(wvtui.WvtuiError, match="no counts"):
        model.count("man")


@pytest.mark.parametrize("kind", [list, tuple, np.array, pd.Series, iter])
@pytest.mark.parametrize("repeats", [1, 200])
def test_a_list_of_words_gives_a_row_for_each(kind, repeats):
    model, words = wvtui.load("wiki-mini"), ["queen", "King", "queen"] * repeats
    found = model[kind(words)]
    assert found.dtype == np.float32
    np.testing.assert_array_equal(found, [model[word] for word in words])
    with pytest.raises(KeyError, match="qqqq"):
        model[kind([*words, "qqqq"])]


@pytest.mark.filterwarnings("ignore:Call to deprecated `init_sims`")
def test_answers_equal_gensims():
    model = wvtui.load("wiki-mini", limit=3000)
    keyed, vectors = model.to_gensim(), model[["king", "woman"]]
    assert keyed.index_to_key == list(model)
    assert keyed.get_vecattr("king", "count") == model.count("king")
    added, weighted = ["king", "woman"], [("king", 2.0), ("man", -0.5)]
    for ours, theirs in [
        (model.nearest(positive=added, negative=["man"]), keyed.most_similar(added, ["man"])),
        (
            model.nearest(added, negative="man", method="mul"),
            keyed.most_similar_cosmul(added, "man"),
        ),
        (model.nearest(weighted), keyed.most_similar(weighted)),
        (model.nearest(vectors[0].tolist()), keyed.similar_by_vector(vectors[0])),
        (model.nearest(vectors), keyed.most_similar(list(vectors))),
    ]:
        assert ours == [(word, pytest.approx(score, abs=1e-5)) for word, score in theirs]
    assert model.similarity(added, ["man", "queen"], raw=True) == pytest.approx(
        keyed.n_similarity(added, ["man", "queen"]), abs=1e-5
    )
    keyed.unit_normalize_all()
    np.testing.assert_array_equal(model[added], vectors)


def test_a_long_vector_does_not_drown_the_words_beside_it(model):
    by_vector = model.analogy(100 * model["man"], "woman", "King", k=1)
    assert by_vector == [("queen", pytest.approx(model.analogy("man", "woman", "King")[0][1]))]


def test_without_gensim_the_message_says_how_to_get_it(model, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim", None)
    with pytest.raises(wvtui.WvtuiError, match="pip install gensim"):
        model.to_gensim()


@pytest.mark.parametrize(
    ("name", "ours"),
    [
        ("most_similar", "nearest"),
        ("wv", "the model itself"),
        ("key_to_index", "row"),
        ("index_to_key", "words"),
        ("vector_size", "dim"),
        ("dv", "document_vectors"),
    ],
)
def test_gensims_names_point_to_ours(model, name, ours):
    with pytest.raises(AttributeError, match=f"'{name}'. Use {ours}"):
        getattr(model, name)


def test_results_with_a_report_still_act_as_plain_values(model):
    found, cosine = model.nearest("man", k=2), model.similarity("man", "King")
    assert (repr(found), repr(cosine)) == (repr(list(found)), repr(float(cosine)))
    assert json.loads(json.dumps([found, cosine])) == [list(map(list, found)), cosine]
    for copied in (copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))):
        assert (copied(found), copied(cosine)) == (found, cosine)
    holder = dataclasses.make_dataclass("Holder", ["found"])(found)
    assert dataclasses.asdict(holder) == {"found": found}
    assert statistics.mean([cosine, cosine]) == cosine
    assert dict(inspect.getmembers(model))["dim"] == 3


def test_export_writes_what_the_command_writes(model, tmp_path):
    path = tmp_path / "out.txt"
    command = wvtui_json("export", "tiny", path, "--format", "glove", "--limit", 2)
    written = path.read_bytes()
    with pytest.raises(wvtui.WvtuiError, match="replace it with `force=True`"):
        model.export(path, "glove")
    path.write_text("old")
    assert model.export(path, format="glove", limit=2, force=True) == command
    assert path.read_bytes() == written


def test_export_rotates_into_another_model(tmp_path):
    vectors = np.random.default_rng(0).normal(size=(60, 3))
    store_model({f"w{row}": vector for row, vector in enumerate(vectors)}, "target")
    store_model({f"w{row}": vector[::-1] for row, vector in enumerate(vectors)}, "turned")
    target = wvtui.load("target")
    wvtui.load("turned").export(tmp_path / "out.txt", "word2vec-text", align_to=target)
    np.testing.assert_allclose(wvtui.load(tmp_path / "out.txt").matrix, vectors, atol=1e-4)


@pytest.mark.parametrize(
    ("file", "use"),
    [
        ("vectors", lambda model: model[["man", "queen"]]),
        ("vectors", lambda model: model.matrix),
        ("vectors", lambda model: model.nearest([1, 0, 0])),
        ("vectors", lambda model: model.to_gensim()),
        ("counts", lambda model: model.counts),
        ("counts", lambda model: model.count("queen")),
        ("counts", lambda model: model.to_gensim()),
        ("words", lambda model: model.words),
    ],
)
def test_damage_is_noticed(file, use):
    path = store_model(ROYALS, counts=[9, 7, 4, 2]).folder / f"{file}.npy"
    content = bytearray(path.read_bytes())
    content[-2] ^= 1
    path.chmod(0o600)
    path.write_bytes(content)
    with pytest.raises(wvtui.WvtuiError, match="damaged"):
        use(wvtui.load("tiny"))


WRONG_CALLS = {
    "model.nearest()": "^query is empty",
    "model.nearest([])": "^query is empty",
    "model.nearest(5)": "^query takes a word",
    "model.nearest(model)": "^query takes a word",
    "model.nearest({'man': 1})": "^query takes .* not dict",
    "model.nearest(np.ones(2))": "^query has 2 numbers, but the vectors of tiny have 3",
    "model.nearest([1, np.nan, 0])": "^query holds NaN",
    "model.nearest(np.zeros(3))": "^query is a vector of zeros",
    "model.nearest(np.full(3, 1e30))": "^query is too long",
    "model.nearest(['man', None])": "^Item 1 of query must be a word or a vector, not None",
    "model.nearest([('man', 'woman')])": "^Item 0 of query needs a number",
    "model.nearest('man', negative=[('woman', 2)])": "^Item 0 of negative has a weight",
    "model.nearest('man', negative=['man'])": "comes to zero",
    "model.nearest(['King'], ['man'])": r"negative=\[",
    "model.nearest('man', k=0)": "^k must be at least 1",
    "model.nearest('man', k=2.5)": "^k takes a whole number",
    "model.nearest('man', raw='no')": "^raw takes True or False",
    "model.nearest('man', topn=3)": "no argument 'topn'. Did you mean 'k'",
    "model.nearest('man', keep_input=True)": "Did you mean 'keep_inputs'",
    "model.analogy('man', 'woman')": "missing a required argument: 'c'",
    "model.analogy(['man'], 'woman', 'King')": "^a must be a word or a vector",
    "model.similarity('man', None)": "^second takes",
    "model.similarity([], 'man')": "^first is empty",
    "model[0]": "`matrix` has the rows",
    "model[[]]": "is empty",
    "model[['man', 3]]": "item 1 is 3",
    "model.row(['man'])": "^word takes one word",
    "model.evaluate([])": "^benchmarks is an empty list",
    "model.evaluate(vocab_limit=-1)": "^vocab_limit must be at least 0",
    "model.export('out.txt')": "^format takes one of",
    "model.export(3, 'glove')": "^path takes a path",
    "model.export('out.txt', 'glove', force='no')": "^force takes True or False",
    "model.to_torch(pad='no')": "^pad takes True or False",
    "wvtui.load(None)": "^model takes",
    "wvtui.load('tiny', limit='x')": "^limit takes a whole number",
    "wvtui.load('tiny', vectors=True)": "^vectors takes one of",
    "wvtui.load('tiny', progress=True)": "^progress takes a function",
}


@pytest.mark.parametrize("call", WRONG_CALLS)
def test_a_wrong_argument_is_named(model, call):
    with pytest.raises(wvtui.WvtuiError, match=WRONG_CALLS[call]):
        eval(call)


def test_wrong_types_and_keywords_are_type_errors_too(model):
    with pytest.raises(TypeError):
        model[3]
    with pytest.raises(TypeError):
        model.nearest("man", topn=3)
