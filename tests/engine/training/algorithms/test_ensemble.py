"""`--preset best`: two methods in one run, whose model serves like any other."""

import numpy as np
import pytest

import wvtui as api
from tests.engine.runs.running import run_here
from tests.engine.training.problems import corpus_of, fit, zipf_text
from tests.support import wvtui, wvtui_json
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.library.opening import open_model
from wvtui.engine.training.algorithms.ensemble import members
from wvtui.engine.training.settings import Settings
from wvtui.engine.vectors.store import open_store, table

TEXT = zipf_text(20_000, words=300)
QUICK = ("--epochs", 2, "--threads", 1, "--buckets", 5000)


@pytest.fixture
def text(tmp_path):
    (tmp_path / "text.txt").write_text(TEXT)
    return tmp_path / "text.txt"


@pytest.fixture
def best(text):
    run_here("best", text, algorithm="ensemble", dim=120, buckets=5000)
    return open_model("best")


def test_each_member_learns_what_it_would_alone(tmp_path):
    stream, settings = corpus_of(tmp_path, TEXT, algorithm="ensemble", dim=12, epochs=2)
    fit(stream, settings)[0].save(tmp_path / "both")
    both = open_store(tmp_path / "both")
    for member in members(settings):
        fit(stream, member)[0].save(tmp_path / member.algorithm)
        alone = table(open_store(tmp_path / member.algorithm), "context")
        assert alone.any() and (table(both, f"{member.algorithm}-context") == alone).all()


@pytest.mark.parametrize(("dim", "each"), [(1, 1), (100, 100), (200, 100), (301, 151)])
def test_the_members_are_wide_enough_for_the_model(dim, each):
    settings = Settings(algorithm="ensemble", dim=dim, window=1000, negative=100).resolved(10**7)
    assert [member.dim for member in members(settings)] == [each, each]


def test_an_unseen_word_lies_by_the_word_that_it_misspells():
    api.train("sample-en", name="best", preset="best", epochs=5, threads=1)
    for typed, meant in (("capitall", "capital"), ("brotherr", "brother")):
        assert meant in dict(api.load("best").nearest(typed, k=3))


@pytest.mark.parametrize(("file", "format"), [("best.bin", "fasttext"), ("best.wvtui", "wvtui")])
def test_an_export_keeps_known_and_unseen_words(best, tmp_path, file, format):
    wvtui("export", "best", tmp_path / file, "--format", format)
    wvtui("import", tmp_path / file, "--name", "back")
    back = open_model("back")
    assert back.vectors == pytest.approx(best.vectors, abs=1e-3)
    assert back.subword_vector("wordy") == pytest.approx(best.subword_vector("wordy"), abs=1e-4)


def test_an_aligned_export_turns_unseen_words_with_the_others(best, text, tmp_path):
    run_here("other", text, dim=120)
    wvtui("export", "best", tmp_path / "m.bin", "--format", "fasttext", "--align-to", "other")
    turned = open_model(str(tmp_path / "m.bin"))
    assert not np.allclose(turned.vectors, best.vectors, atol=0.1)
    before, after = (model.vectors @ model.subword_vector("wordy") for model in (best, turned))
    assert after == pytest.approx(before, abs=1e-2)


def test_a_damaged_projection_is_noticed(best):
    path = best.folder / "subword-projection.npy"
    path.write_bytes(path.read_bytes()[:-4] + b"\x00\x00\x80\x3f")
    with pytest.raises(WvtuiError, match="subword-projection"):
        open_model("best").subword_vector("wordy")


def test_fasttext_fine_tunes_it_from_where_it_stands(best, text):
    run_here("tuned", text, best, lr=1e-7, epochs=1)
    tuned = open_model("tuned")
    assert tuned.about.settings["algorithm"] == "fasttext"
    assert tuned.vectors == pytest.approx(best.vectors, abs=1e-3)
    assert tuned.subword_vector("word1000") @ best.subword_vector("word1000") > 0


@pytest.mark.parametrize("words", ["a", "a b", "a b c d e"])
def test_fewer_words_than_dimensions_give_a_model(tmp_path, words):
    fitting, _ = fit(*corpus_of(tmp_path, f"{words} " * 50, algorithm="ensemble", sample=0))
    assert np.isfinite(fitting.model("m").vectors).all()


def test_a_run_that_diverges_says_why(tmp_path):
    with pytest.raises(WvtuiError, match="diverged"):
        fit(*corpus_of(tmp_path, TEXT, algorithm="ensemble", lr=1000))


def test_the_preset_yields_to_given_settings_and_sets_aside_inherited_ones(text):
    run_here("plain", text, window=2, lr=0.01, min_count=3)
    command = ("train", text, "--name", "m", "--like", "plain", "--preset", "best", *QUICK)
    settings = wvtui_json(*command, "--foreground")["settings"]
    expected = {"algorithm": "ensemble", "dim": 200, "window": 5, "lr": 0.05, "ns_exponent": 0.5}
    assert settings.items() >= (expected | {"epochs": 2, "min_count": 3}).items()
    assert wvtui_json(*command, "--resume")["state"] == "finished"


def test_a_sweep_varies_the_presets_settings(text):
    wvtui("sweep", text, "--name", "s", "--preset", "best", "--vary", "dim=8,12", *QUICK)
    listed = {entry["dim"]: entry["algorithm"] for entry in wvtui_json("list")}
    assert listed[8] == listed[12] == "ensemble"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("train", "--algorithm", "cbow"), "chooses the algorithm"),
        (("sweep", "--vary", "algorithm=cbow,glove"), "chooses the algorithm"),
        (("train", "--positional"), "no use for --positional"),
    ],
)
def test_what_contradicts_the_preset_is_refused(text, arguments, cause):
    done = wvtui(*arguments, text, "--name", "m", "--preset", "best", code=2)
    assert cause in " ".join(done.stderr.split())
