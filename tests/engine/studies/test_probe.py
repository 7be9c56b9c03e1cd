"""The classifier on mean vectors, and the files that it reads."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax
from threadpoolctl import threadpool_info, threadpool_limits

from tests.support import store_model, wvtui, wvtui_json
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.progress import silent
from wvtui.engine.evaluation.labelled import Labelled, read_labelled
from wvtui.engine.studies.probe import fit_logistic, mean_vectors, probe

WORDS = {"good": [1, 0, 7], "fine": [1, 0.1, 7], "bad": [-1, 0, 7], "poor": [-1, 0.1, 7]}
ROWS = [("so good, really", "up"), ("grün and bad", "down"), ("fine", "up"), ("poor one", "down")]


def labelled(*rows):
    return Labelled([text for text, _ in rows], [label for _, label in rows], [])


def table(form, header="", rows=ROWS):
    return header + "".join(form.format(*row, number) for number, row in enumerate(rows))


def test_it_learns_and_counts_every_test_text():
    train = labelled(*[("Good!", "up")] * 4, *[("bad", "down")] * 3)
    test = labelled(("fine", "up"), ("poor xyzzy", "down"), ("poor", "down"), ("xyzzy", "other"))
    found = probe(store_model(WORDS), train, test)
    assert (found.accuracy, found.baseline, found.majority) == (0.75, 0.25, "up")
    assert (found.coverage, found.train_coverage) == (0.6, 1)
    assert (found.low, found.high) == pytest.approx((0.3006, 0.9544), abs=1e-4)
    assert "count as wrong: other" in found.notes[0] and "without a known word" in found.notes[1]


def test_texts_go_through_the_models_tokeniser():
    words = {"good": [2, 0], "Good!": [0, 4]}
    plain = store_model(words, "plain", settings={"tokenizer": "words"})
    exact = store_model(words, "exact", settings={"tokenizer": "whitespace"})
    imported = store_model(words, "imported")

    def mean(model):
        return mean_vectors(model, ["Good! Good! good, good"], silent).vectors[0]

    assert mean(plain) == pytest.approx([1, 0])
    assert mean(exact) == pytest.approx([1 / 3, 2 / 3])
    assert mean(imported) == pytest.approx([1 / 2, 1 / 2])


def test_the_fit_reaches_the_optimum(monkeypatch):
    monkeypatch.setattr("wvtui.engine.studies.probe._BLOCK_VALUES", 100)
    monkeypatch.setattr("wvtui.engine.studies.probe._FEWEST_ROWS", 1)
    monkeypatch.setattr("wvtui.engine.studies.probe.WEIGHT_DECAY", 0.01)
    chance = np.random.default_rng(0)
    x = chance.normal(size=(90, 4)).astype(np.float32)
    y = (x[:, :3] + chance.normal(size=(90, 3))).argmax(axis=1)

    def loss(values):
        weights = values[:12].reshape(3, 4)
        logs = log_softmax(x @ weights.T + values[12:], axis=1)
        return 90 * 0.01 * (weights**2).sum() / 2 - logs[np.arange(90), y].sum()

    weights, _ = fit_logistic(x, y)
    best = minimize(loss, np.zeros(15)).x[:12]
    assert weights.T.ravel() == pytest.approx(best, abs=0.01)


@pytest.mark.parametrize(
    ("train", "test", "message"),
    [
        ([("good", "up"), ("bad", "up")], ROWS, "needs two"),
        ([("good", str(number)) for number in range(30)], ROWS, "30 labels"),
        (ROWS, [("good", "1")], "share no label"),
        (ROWS, [("gut", "up")], "no word of the test texts"),
    ],
)
def test_data_that_cannot_be_learnt_is_explained(train, test, message):
    with pytest.raises(WvtuiError, match=message):
        probe(store_model(WORDS), labelled(*train), labelled(*test))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (table("{0}\t{1}\n", "sentence\tlabel\n"), "utf-8"),
        (table("{0}\t{1}\r\n"), "utf-16"),
        (table("{1}\t{0}\n"), "utf-8"),
        (table("{0};{1}\r\n;\r\n", "My data;\r\nSatz;Urteil\r\n"), "cp1252"),
        (table('{2},{1},"{0}"\r\n', ",Label,Text\r\n"), "utf-8-sig"),
        (table('{2},"{0}",{1}\n'), "utf-8"),
        (
            table('"{0}",{1}\n', "text,label\n", ROWS[:2])
            + table('"{0}",{1}\n', "text,label\n", ROWS[2:]),
            "utf-8",
        ),
    ],
)
def test_a_file_as_people_save_it(tmp_path, text, encoding):
    (tmp_path / "data").write_bytes(text.encode(encoding))
    found = read_labelled(str(tmp_path / "data"))
    assert list(zip(found.texts, found.labels, strict=True)) == ROWS


def test_a_stray_quote_swallows_no_row_and_equal_numbers_are_one_label(tmp_path):
    (tmp_path / "data").write_text('"so good\t1.0\nbad\t0\nfine "\t1\n')
    assert read_labelled(str(tmp_path / "data")).labels == ["1", "0", "1"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a TSV or CSV"),
        ("just some text\n", "not a TSV or CSV"),
        ("text\tlabel\n", "no texts"),
        ("text\tlabel\ngood\t1\nbad\t\n", "no label: 'bad'"),
        ("text,label\ngood,1\nbad, really,0\nfine,1\n", "line 3"),
        (table("{0}\t{1}\tx\n"), "--label-field"),
    ],
)
def test_a_file_that_cannot_be_read_is_explained(tmp_path, text, message):
    (tmp_path / "data").write_text(text)
    with pytest.raises(WvtuiError, match=message):
        read_labelled(str(tmp_path / "data"))


def test_the_command(tmp_path):
    store_model(WORDS)
    (data := tmp_path / "data.tsv").write_text(table("{0}\tx\t{1}\n", "said\tby\tmood\n"))
    found = wvtui_json("probe", "tiny", data, data, "--text-field", 1, "--label-field", "mood")
    assert (found["accuracy"], found["baseline"], found["test_texts"]) == (1, 0.5, 4)
    assert any("training texts too" in note for note in found["notes"])
    assert "no file 'absent.tsv'" in wvtui("probe", "tiny", "absent.tsv", data, code=1).stderr


def test_the_fit_keeps_to_one_thread_and_gives_the_others_back():
    import scipy.optimize  # noqa: F401 (it brings a second BLAS)

    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    seen = set()
    with threadpool_limits(2, user_api="blas"):
        before = threads()
        fit_logistic(np.eye(2), np.arange(2), lambda *_: seen.update(threads()))
        assert (seen, threads()) == ({1}, before)
