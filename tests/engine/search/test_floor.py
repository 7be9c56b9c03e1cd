"""Answers among the words that occur often enough: in the scan, the index and every front end."""

import csv
import json
import sys
from dataclasses import replace

import numpy as np
import pytest

import wvtui as package
from tests.engine.search.test_index import built_here, rows
from tests.engine.studies.spaces import crowded
from tests.support import store_model, wvtui, wvtui_json
from wvtui.engine.common.progress import silent
from wvtui.engine.search import exact
from wvtui.engine.search.floor import automatic_count, floor_of
from wvtui.engine.search.query import parse_query
from wvtui.engine.studies import study_named
from wvtui.render.terminal import print_report


def zipf(tokens, least=5):
    """The counts that a corpus of about so many tokens has."""
    counts = (tokens / 11 / np.arange(1, tokens // 11 // least + 2)).astype(np.int64)
    return counts[counts >= least]


def random_model(counts):
    vectors = np.random.default_rng(0).normal(size=(len(counts), 12))
    return store_model({f"w{row}": vector for row, vector in enumerate(vectors)}, counts=counts)


def words(report, key="neighbours"):
    return [row["word"] for row in report[key]]


@pytest.mark.parametrize(("tokens", "floor"), [(300_000, 10), (1_300_000, 20), (17_000_000, 50)])
def test_the_automatic_floor_grows_with_the_corpus(tokens, floor):
    assert automatic_count(zipf(tokens)) == floor


def test_a_small_corpus_keeps_a_thousand_words_or_all():
    assert automatic_count(np.array([5000] * 500 + [7] * 500 + [2] * 500)) == 5
    assert floor_of(random_model(zipf(20_000)), "auto").min_count is None


@pytest.mark.parametrize("method", list(exact.Method))
@pytest.mark.parametrize("is_sorted", [True, False])
def test_answers_are_those_of_all_words_less_the_rare_ones(method, is_sorted):
    counts = np.random.default_rng(1).integers(1, 40, 300)
    model = random_model(np.sort(counts)[::-1] if is_sorted else counts)
    query = parse_query(model, "w0 - w299 + w7")
    every = exact.nearest(model, query, 300, method=method).neighbours
    floored = exact.nearest(model, query, 300, method=method, min_count=20)
    assert rows(floored) == [one.row for one in every if one.count >= 20]


@pytest.mark.parametrize("min_count", [10, 60])
def test_the_index_finds_the_neighbours_above_a_floor(min_count):
    model = random_model(zipf(250_000))
    index = built_here(model, trees=8)
    index = replace(index, report=replace(index.report, speedup=1000))
    queries = [parse_query(model, f"w{row}") for row in range(100)]
    found = [index.nearest(query, min_count=min_count) for query in queries]
    true = [exact.nearest(model, query, min_count=min_count) for query in queries]
    assert not any(answer.exact for answer in found)
    assert min(one.count for answer in found for one in answer.neighbours) >= min_count
    assert sum(len({*rows(a)} & {*rows(b)}) for a, b in zip(found, true, strict=True)) >= 950


def test_few_rows_above_the_floor_are_scanned_in_place_of_the_index():
    model = random_model(zipf(50_000))
    index = built_here(model)
    index = replace(index, report=replace(index.report, speedup=3))
    query = parse_query(model, "w0")
    assert not index.nearest(query, min_count=6).exact
    assert index.nearest(query, min_count=50).exact


def test_a_command_answers_from_all_words_unless_it_is_given_a_floor():
    crowded()
    every = wvtui_json("nearest", "crowded", "king")
    assert every["min_count"] is None and all(word.startswith("rare") for word in words(every))
    for given, used in (("auto", 20), (9, 9)):
        report = wvtui_json("nearest", "crowded", "king", "--min-count", given)
        assert (report["min_count"], words(report)[0]) == (used, "queen")
    lines = wvtui("nearest", "crowded", "-", "-k", 1, "--min-count", "auto", input="king\n")
    assert lines.stdout == "king\tqueen\n"


def test_a_rare_word_can_be_asked_for_and_is_said_to_be_rare():
    crowded()
    report = wvtui_json("nearest", "crowded", "rare0", "--min-count", "auto", "--keep-inputs")
    assert words(report)[:2] == ["king", "queen"]
    assert "'rare0' occurs 5 time(s)" in report["notes"][0]


ASKED = {
    "nearest": {"query": "king"},
    "analogy": {"a": "w1", "b": "king", "c": "w1"},
    "map": {"words": "king"},
    "senses": {"word": "king"},
}


@pytest.mark.parametrize("name", ASKED)
def test_every_list_takes_the_floor_and_its_saved_files_state_it(name, tmp_path):
    model, asked = crowded(), ASKED[name].values()
    assert "rare" in wvtui(name, "crowded", *asked).stdout
    for ending in ("csv", "json", "md", "svg"):
        done = wvtui(
            name, "crowded", *asked, "--min-count", "auto", "--out", tmp_path / f"a.{ending}"
        )
        assert "queen" in done.stdout and "rare" not in done.stdout
    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as table:
        assert {row["min_count"] for row in csv.DictReader(table)} == {"20"}
    assert all("seen 20+ times" in (tmp_path / file).read_text() for file in ("a.md", "a.svg"))
    in_python = getattr(package.load(model.name), name)(*asked, min_count="auto").to_dict()
    assert in_python == json.loads((tmp_path / "a.json").read_text())
    assert in_python["min_count"] == 20


@pytest.mark.parametrize("name", ASKED)
def test_only_a_terminal_is_told_of_the_floor_when_rare_words_fill_a_list(
    name, capsys, monkeypatch
):
    model, study = crowded(), study_named(name)

    def printed(**options):
        print_report(study.run(model, study.options(**ASKED[name] | options), silent))
        return capsys.readouterr()

    assert "--min-count" not in "".join(printed())
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    out, err = printed()
    assert "occur fewer than 20 times. --min-count auto" in err and "--min-count" not in out
    assert "--min-count" not in printed(min_count=1).err
    assert "--min-count" not in printed(**dict.fromkeys(ASKED[name], "w9")).err


def test_compared_models_each_have_their_own_floor(tmp_path):
    crowded(), crowded("larger", scale=30)
    asked = ("compare", "crowded", "larger", "--word", "king")
    # --min-count is that of the shifted words.
    for stop in wvtui_json(*asked, "--min-count", "auto")["words"][0]["path"]:
        assert stop["min_count"] is None and words(stop)[0].startswith("rare")
    saved = ("--out", tmp_path / "a.csv", "--part", "neighbours")
    path = wvtui_json(*asked, "--neighbour-min-count", "auto", *saved)["words"][0]["path"]
    assert [(stop["min_count"], words(stop)[0]) for stop in path] == [(20, "queen"), (50, "queen")]
    assert (tmp_path / "a.csv").read_text().splitlines()[-1].endswith(",50")


def test_without_counts_auto_says_so_and_a_number_is_refused():
    store_model({"a": [1, 0], "b": [1, 1]})
    report = wvtui_json("nearest", "tiny", "a", "--min-count", "auto")
    assert (words(report), report["min_count"]) == (["b"], None)
    assert "has no counts" in report["notes"][0]
    refused = wvtui("nearest", "tiny", "-", "--min-count", 5, input="a\n", code=1)
    assert not refused.stdout and "--limit" in refused.stderr


@pytest.mark.parametrize(
    ("given", "code", "said"),
    [
        ("often", 2, "a whole number or auto"),
        (0, 2, "at least 1"),
        (10**30, 1, "the most is 1,000"),
    ],
)
def test_a_floor_that_cannot_apply_is_refused(given, code, said):
    crowded()
    assert said in wvtui("nearest", "crowded", "king", "--min-count", given, code=code).stderr
    with pytest.raises(package.WvtuiError, match=said):
        package.load("crowded").analogy("w1", "king", "w2", min_count=given)
