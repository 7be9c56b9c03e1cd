"""Studies of one model, given groups and replicates."""

import csv
import io
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread
from scipy import stats

import wvtui as package
from tests.engine.training.problems import zipf_text
from tests.sets import at_cosines, set_state, store_set
from tests.support import wvtui, wvtui_json
from wvtui.engine.runs.status import State
from wvtui.engine.storage.home import own_folder
from wvtui.engine.studies.replicates import interval, pooled_rows
from wvtui.engine.studies.report import Column, Estimate, Lists, Scale, Values
from wvtui.render.lists import side_by_side

MOON = [0.5, 0.6, 0.55, 0.65]


@pytest.fixture
def seeds():
    """`comet` is lucky once, and only the first replicate knows `fluke`."""
    comets = [0.9, 0.1, 0.1, 0.1]
    replicates = [at_cosines(moon=m, star=0.4, comet=c) for m, c in zip(MOON, comets, strict=True)]
    replicates[0] = at_cosines(moon=MOON[0], star=0.4, comet=0.9, fluke=0.99)
    store_set("s", replicates)


@pytest.fixture
def years():
    def period(moon, **others):
        return [at_cosines(moon=moon + step, star=0.3, **others) for step in (-0.02, 0, 0.02)]

    periods = {"1800": period(0.1), "1900": period(0.5), "2000": period(0.8, probe=0.6)}
    store_set("y", periods, bootstrap=True)


def test_an_interval_holds_95_of_100_further_replicates():
    draws = np.random.default_rng(0).normal(size=(4000, 5))
    held = [low <= row[0] <= high for row in draws for _, low, high in [interval(row[1:])]]
    assert np.mean(held) == pytest.approx(0.95, abs=0.012)


def test_a_similarity_is_the_mean_with_its_interval_and_says_what_that_covers(seeds):
    found = wvtui_json("similarity", "s", "sun", "moon")
    margin = stats.t.ppf(0.975, 3) * np.std(MOON, ddof=1) * np.sqrt(1.25)
    wanted = [0.575, 0.575 - margin, 0.575 + margin]
    assert [found[key] for key in ("similarity", "low", "high")] == pytest.approx(wanted, abs=1e-5)
    assert (found["interval"], found["replicates"]) == ("seeds", 4)
    assert "seeds only" in found["notes"][0]


def test_a_neighbour_is_measured_in_the_replicates_that_do_not_list_it_too(seeds):
    rows = wvtui_json("nearest", "s", "sun", "-k", 3)["neighbours"]
    assert [(row["word"], row["share"]) for row in rows] == [
        ("moon", 1),
        ("star", 0.75),
        ("comet", 1),
    ]
    first = wvtui_json("nearest", "s", "sun", "-k", 2)["neighbours"]
    assert [row["word"] for row in first] == ["moon", "star"]
    assert rows[2]["similarity"] == pytest.approx(0.3, abs=1e-5)
    assert rows[2]["high"] == 1


def test_groups_stand_side_by_side_and_one_may_lack_the_word(years):
    found = wvtui_json("similarity", "y", "sun", "moon")
    assert [group["group"] for group in found["groups"]] == ["1800", "1900", "2000"]
    assert [g["similarity"] for g in found["groups"]] == pytest.approx([0.1, 0.5, 0.8], abs=1e-5)
    assert (found["by"], found["interval"]) == ("year", "documents")
    lists = wvtui_json("nearest", "y", "sun", "-k", 1)["groups"]
    assert [group["neighbours"][0]["word"] for group in lists] == ["star", "moon", "moon"]
    late = wvtui_json("similarity", "y", "sun", "probe")
    assert [group["replicates"] for group in late["groups"]] == [0, 0, 3]
    assert "In 1800, 1900: 'probe' is too rare to have a vector." in late["notes"]
    assert "Did you mean: moon" in wvtui("nearest", "y", "mooon", code=1).stderr


def test_groups_without_replicates_have_no_intervals():
    store_set("y", {"1800": [at_cosines(moon=0.1)], "1900": [at_cosines(moon=0.5)]})
    done = wvtui("similarity", "y", "sun", "moon")
    assert done.stdout == "1800\t0.1\n1900\t0.5\n"
    assert "no replicates" in done.stderr


def test_an_axis_is_a_line_for_each_word_with_intervals(years, tmp_path):
    report = package.load("y").axis("star", "sun", ["moon", "probe"])
    with pytest.warns(UserWarning, match="2 row"):
        (axes,) = report.figure().axes
    assert [label.get_text() for label in axes.get_xticklabels()] == ["1800", "1900", "2000"]
    moon, probe = (line for line in axes.lines if line.get_marker() != "None")
    assert moon.get_ydata() == pytest.approx([0.07, 0.35, 0.56], abs=1e-5)
    assert probe.get_xdata() == pytest.approx([2], abs=0.1)
    assert "3 bootstrap replicates" in axes.get_xlabel().replace("\n", " ")
    assert len(axes.collections) == 2
    report.save(tmp_path / "axis.csv")
    rows = list(csv.DictReader(io.StringIO((tmp_path / "axis.csv").read_text("utf-8-sig"))))
    assert [(row["group"], row["interval"]) for row in rows][1] == ("1900", "documents")
    assert report.to_dict() == wvtui_json("axis", "y", "star", "sun", "moon,probe")


def test_a_studys_own_interval_is_widened_and_never_replaced():
    def estimate(value):
        row = {"accuracy": value, "low": value - 0.3, "high": value + 0.3}
        return Estimate(Values([Column("accuracy")], row), "accuracy", Scale(""))

    (steady,) = pooled_rows([estimate(0.5), estimate(0.5)])
    assert (steady["low"], steady["high"]) == pytest.approx((0.2, 0.8))
    values = [0.45, 0.5, 0.55]
    (row,) = pooled_rows(list(map(estimate, values)))
    assert row["high"] == pytest.approx(0.5 + np.hypot(0.3, interval(values)[2] - 0.5))


def test_an_unfinished_set_answers_with_what_has_finished(seeds):
    set_state("s-1", State.STOPPED)
    found = wvtui_json("similarity", "s", "sun", "moon")
    assert (found["partial"], found["similarity"]) == (True, pytest.approx(0.6, abs=1e-5))
    assert "3 of 4 runs" in found["notes"][0]


def test_a_damaged_replicate_is_an_error_and_is_not_left_out(seeds):
    (path,) = own_folder("s-2").glob("snapshots/*/vectors.npy")
    path.write_bytes(path.read_bytes()[:-64] + b"\1" * 64)
    assert "damaged" in wvtui("similarity", "s", "sun", "moon", code=1).stderr


def test_lines_of_queries_and_commands_for_one_model(seeds, years):
    assert wvtui("nearest", "s", "-", "-k", 1, input="sun\nnone\n").stdout == "sun\tmoon\nnone\n"
    assert "several groups" in wvtui("nearest", "y", "-", input="sun\n", code=1).stderr
    assert "such as s-1" in wvtui("vector", "s", "sun", code=1).stderr


def test_python_gives_a_sets_models_and_keeps_its_limit(years):
    models = package.load("y", limit=2)
    assert (len(models), list(models.groups), len(models["1900"])) == (
        9,
        ["1800", "1900", "2000"],
        3,
    )
    assert [row["word"] for row in models.nearest("sun")["groups"][0]["neighbours"]] == ["moon"]
    with pytest.raises(KeyError, match="no group 'sun'"):
        models["sun"]
    assert models["1900"][0] in models
    with pytest.raises(TypeError, match="For a word, write"):
        assert "sun" in models


def test_lists_lose_detail_before_they_take_a_second_band():
    row = {"word": "independence", "similarity": 0.5, "low": 0.4, "high": 0.6, "share": 1.0}
    rows = [row | {"group": str(year)} for year in range(1800, 2001, 50)]
    lists = Lists("neighbours", "", [Column("share")], rows)
    shapes = [
        ([len(band) for band in layout.bands], layout.bands[0]["1800"][0][0])
        for layout in (side_by_side(lists, width) for width in (200, 100, 80))
    ]
    assert shapes == [
        ([5], "0.50 (0.40, 0.60) 100% independence"),
        ([5], "100% independence"),
        ([3, 2], "0.50 100% independence"),
    ]


ASKED = {
    "nearest": ["word1"],
    "analogy": ["word1", "word2", "word3", "--method", "mul"],
    "similarity": ["word1", "word2"],
    "predict": ["word1"],
    "documents": ["word1 word2"],
    "eval": ["pairs.txt"],
    "axis": ["word1", "word2", "word3,word4"],
    "expand": ["word1,word2", "--not", "word3"],
    "weat": ["word1,word2", "word3,word4", "word5", "word6"],
    "probe": ["labelled.csv", "labelled.csv"],
    "map": ["word1", "word2", "word3", "word4"],
    "why": ["word1", "word2"],
    "senses": ["word1"],
    "induce": ["word1"],
}


def _intervals(value):
    if isinstance(value, dict):
        yield from [(value["low"], value["high"])] if value.get("low") is not None else ()
    for item in value.values() if isinstance(value, dict) else value:
        yield from _intervals(item) if isinstance(item, dict | list) else ()


@pytest.mark.parametrize(
    "by", [pytest.param((), marks=pytest.mark.slow), ("--by", "half")], ids=["replicates", "groups"]
)
def test_every_study_of_a_trained_set_gives_intervals_a_table_and_a_figure(
    by, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    lines = zipf_text(20_000, words=100).splitlines()
    rows = "".join(f"{line},{'ab'[n % 2]}\n" for n, line in enumerate(lines))
    Path("texts.csv").write_text(f"text,half\n{rows}")
    Path("labelled.csv").write_text(f"text,label\n{rows}")
    Path("pairs.txt").write_text("".join(f"word{n} word{n + 1} {n % 7}\n" for n in range(1, 30)))
    small = ("--algorithm", "doc2vec", "--dim", 8, "--epochs", 2, "--threads", 1, "--device", "cpu")
    design = (*by, "--repeats", 3)
    wvtui("train", "texts.csv", "--text-field", "text", "--name", "s", *small, *design)
    for study, arguments in ASKED.items():
        found = wvtui_json(study, "s", *arguments, "--out", f"{study}.csv")
        assert found["interval"] == "seeds", study
        assert any(low < high for low, high in _intervals(found)), study
        assert wvtui(study, "s", *arguments, "--out", f"{study}.svg").stdout, study
        assert len(Path(f"{study}.csv").read_text().splitlines()) > 1, study


def test_a_regression_takes_replicates_and_of_groups_the_largest(tmp_path):
    lines = zipf_text(20_000, words=100).splitlines()
    rows = "".join(f"{line},{'ab'[n % 2]}\n" for n, line in enumerate(lines))
    (corpus := tmp_path / "texts.csv").write_text(f"text,half\n{rows}")
    small = (corpus, "--text-field", "text", "--dim", 8, "--epochs", 2, "--device", "cpu")
    wvtui("train", *small, "--name", "s", "--repeats", 2, "--threads", 1)
    asked = ("word1", "--on", "half")
    (pooled,) = (found := wvtui_json("regress", "s", *asked))["coefficients"]
    alone = [wvtui_json("regress", f"s-seed={n}", *asked)["coefficients"][0] for n in (1, 2)]
    assert pooled["estimate"] == pytest.approx(np.mean([one["estimate"] for one in alone]))
    assert pooled["high"] > np.mean([one["high"] for one in alone])
    assert "widens the study's own" in found["notes"][0]
    wvtui("train", *small, "--name", "g", "--by", "half", "--threads", 1)
    grouped = wvtui_json("regress", "g", *asked)
    named = wvtui_json("regress", f"g-{grouped['group']}", corpus, *asked)
    assert grouped["occurrences"] == found["occurrences"]
    assert grouped["coefficients"][0]["estimate"] == named["coefficients"][0]["estimate"]
    assert "the largest group" in grouped["notes"][0]
    assert "Under 100,000 tokens" in wvtui("similarity", "g", "word1", "word2").stderr


@pytest.mark.parametrize(
    ("labels", "first"), [(("1900", "1950"), "words"), (("Left", "Right"), "words-dots")]
)
def test_only_groups_with_an_order_are_joined_by_a_line(labels, first, tmp_path):
    replicates = [at_cosines(moon=0.5), at_cosines(moon=0.6)]
    store_set("groups", dict.fromkeys(labels, replicates), bootstrap=True)
    report = package.load("groups").axis("sun", "moon", ["moon"])
    assert report.figures[0] == first
    report.save(figure := tmp_path / "figure.png")
    assert (imread(figure)[:, -1] == 1).all()  # no label runs off the edge
