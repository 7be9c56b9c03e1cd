import re

import numpy as np
import pytest

import wvtui
from tests.support import ROOT, store_model

ROYALS = {"man": [1, 0, 0], "woman": [1, 1, 0], "King": [1, 0, 2], "queen": [1, 1, 2]}


@pytest.fixture
def model():
    store_model(ROYALS)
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


def test_token_lists_train_like_the_same_text_in_a_file(tmp_path):
    lines = [["New York", "is", "big,"], ["Rome", "is", "old"]] * 50
    (tmp_path / "text").write_text("New_York is big,\nRome is old\n" * 50)
    settings = {"dim": 8, "epochs": 2, "sample": 0, "threads": 1, "device": "cpu"}
    listed = wvtui.train(iter(lines), **settings)
    filed = wvtui.train(tmp_path / "text", name="filed", tokenizer="whitespace", **settings)
    assert set(listed) == {"New_York", "is", "big,", "Rome", "old"}
    np.testing.assert_array_equal(listed.matrix, filed.matrix)


@pytest.mark.parametrize(
    ("corpus", "settings", "message"),
    [
        ([["a"]], {"vector_size": 3}, "no setting 'vector_size'.*dim"),
        ([], {}, "empty"),
        ([["a"], "b c"], {}, "list of strings"),
        ([[1, 2]], {}, "list of strings"),
        ([["a", "b", "c"]], {}, "min-count"),
    ],
)
def test_a_refused_training_leaves_nothing(corpus, settings, message, workspace):
    with pytest.raises(wvtui.WvtuiError, match=message):
        wvtui.train(corpus, **settings)
    assert not list(workspace.glob("models/*"))


@pytest.mark.slow
def test_the_manuals_examples_run(tmp_path, monkeypatch):
    page = (ROOT / "docs" / "python.md").read_text()
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    assert isinstance(names["model"], wvtui.WordVectors)
