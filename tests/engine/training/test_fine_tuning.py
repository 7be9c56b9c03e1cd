"""`train --from`: a copy of a model goes on with new text."""

import shutil

import numpy as np
import pytest

import wvtui as api
from tests.engine.runs.running import run_here
from tests.engine.training.problems import VARIANTS, zipf_text
from tests.support import store_model, wvtui, wvtui_json
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.library.opening import open_model
from wvtui.engine.runs import control, runner
from wvtui.engine.runs.status import State
from wvtui.engine.training.fine_tuning import settings_after

each_variant = pytest.mark.parametrize("values", VARIANTS.values(), ids=VARIANTS)


@pytest.fixture
def later(tmp_path):
    """It lacks the corpus's rarer words, has a frequent new one, and one below the min-count."""
    text = zipf_text(20_000, words=100, seed=1).replace("word3 ", "novel ")
    (tmp_path / "later.txt").write_text(text + "seldom word250\n")
    return tmp_path / "later.txt"


def files_of(model):
    return {path: path.read_bytes() for path in model.folder.iterdir()}


def rows_of(model, other):
    return [model.words.row(word) for word in other.words.between(0, len(other))]


@each_variant
def test_it_begins_where_the_model_stands_and_leaves_that_as_it_was(corpus, later, values):
    run_here("first", corpus, **values)
    first = open_model("first")
    before = files_of(first)
    run_here("still", later, first, lr=1e-6, epochs=1)
    run_here("moved", later, first)

    still, moved = open_model("still"), open_model("moved")
    assert still.vectors[rows_of(still, first)] == pytest.approx(first.vectors, abs=1e-3)
    assert not np.allclose(moved.vectors, still.vectors, atol=1e-2)
    assert len(moved) == len(first) + 1 and moved.words.row("seldom") is None
    assert moved.counts[moved.words.row("novel")] == later.read_text().count("novel")
    assert moved.counts[moved.words.row("word250")] == first.counts[first.words.row("word250")] + 1
    assert (np.diff(moved.counts) <= 0).all()
    assert files_of(open_model("first")) == before


def test_a_word_that_the_new_text_lacks_keeps_both_its_vectors(corpus, later):
    run_here("first", corpus)
    run_here("second", later, open_model("first"))
    for side in ("word", "context"):
        before, after = (api.load(name, vectors=side)["word200"] for name in ("first", "second"))
        assert before.any() and (before == after).all()


@pytest.mark.parametrize("algorithm", ["skipgram", "glove", "fasttext"])
def test_a_resume_needs_neither_the_first_model_nor_the_cache(corpus, later, workspace, algorithm):
    run_here("first", corpus, algorithm=algorithm)
    run_here("straight", later, open_model("first"))
    run = run_here("m", later, open_model("first"), stop_at=0.3)
    assert run.status().state == State.STOPPED
    control.remove("first")
    shutil.rmtree(workspace / "cache")
    runner.execute(run)
    assert run.status().state == State.FINISHED
    assert open_model("m").vectors.tobytes() == open_model("straight").vectors.tobytes()


def test_a_new_word_lands_beside_the_one_whose_place_it_takes(tmp_path):
    fillers = "".join(f"a{n} b{n} c{n} d{n}\n" for n in range(30))
    (tmp_path / "old.txt").write_text(f"{fillers}he drinks coffee daily\n" * 50)
    (tmp_path / "new.txt").write_text(f"{fillers}he drinks matcha daily\n" * 50)
    api.train(tmp_path / "old.txt", name="old", dim=20, sample=0, device="cpu")
    model = api.train(tmp_path / "new.txt", base="old", sample=0, epochs=20, device="cpu")
    assert model.nearest("matcha", k=1)[0][0] == "coffee"


def test_the_new_text_gets_the_models_phrases(tmp_path):
    (tmp_path / "old.txt").write_text(zipf_text(9000).replace("word9 ", "new york "))
    (tmp_path / "new.txt").write_text(zipf_text(9000).replace("word9 ", "la paz ") + "New York a")
    run_here("old", tmp_path / "old.txt", phrases=True)
    old = open_model("old")
    run_here("new", tmp_path / "new.txt", old)
    new = open_model("new")
    assert new.counts[new.words.row("new_york")] == old.counts[old.words.row("new_york")] + 1
    assert new.words.row("paz") is not None and new.words.row("la_paz") is None


def test_published_vectors_go_on_and_the_command_can_be_repeated(tmp_path):
    (tmp_path / "cased.vec").write_text("2 3\nParis 1 0 0\nRome 0 1 0\n")
    (tmp_path / "text.txt").write_text("Paris and Oslo\n" * 20)
    job = ("train", tmp_path / "text.txt", "--name", "m", "--resume", "--device", "cpu")
    assert wvtui_json(*job, "--from", tmp_path / "cased.vec")["from"] == "cased.vec"
    assert list(api.load("m")) == ["Paris", "Rome", "and", "Oslo"]
    assert wvtui_json("vector", "m", "Rome")["vector"] == [0, 1, 0]
    assert wvtui_json("info", "m")["from"]["name"] == "cased.vec"
    wvtui(*job, "--from", tmp_path / "cased.vec")
    assert "--from" in wvtui(*job, "--from", "wiki-mini", code=1).stderr


@pytest.mark.parametrize(
    ("about", "given", "cause"),
    [
        ({}, {"dim": 3}, "--dim 2, which --from cannot change"),
        ({"settings": {"tokenizer": "words"}}, {"tokenizer": "whitespace"}, "--tokenizer simple"),
        ({}, {"algorithm": "svd"}, "svd cannot fine-tune"),
        ({"progress": 0.5}, {}, "Let it finish"),
    ],
)
def test_what_cannot_go_on_is_refused(about, given, cause):
    with pytest.raises(WvtuiError, match=cause):
        settings_after(store_model({"a": [1, 0]}, **about), given)


def test_a_text_that_adds_nothing_is_refused(tmp_path):
    (tmp_path / "text.txt").write_text("all quite rare")
    run = run_here("m", tmp_path / "text.txt", store_model({"a": [1, 0]}))
    assert "knows no word of the new text" in run.status().error
