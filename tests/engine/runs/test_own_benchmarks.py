"""A run's own benchmarks stay with it, whatever becomes of their files."""

from dataclasses import replace

import pytest

from tests.engine.runs.running import QUICK, SMALL, run_here
from tests.support import wait_until, wvtui, wvtui_json
from wvtui.cli.following import summary
from wvtui.engine.runs.run import all_runs, find_run, members_of
from wvtui.engine.runs.status import State


@pytest.fixture
def pairs(tmp_path):
    path = tmp_path / "pairs.csv"
    path.write_text("".join(f"word{n};word{n + 1};{n % 7},5\n" for n in range(1, 40)))
    return path


def test_the_last_scores_are_those_of_eval_and_equal_names_are_told_apart(corpus, pairs, tmp_path):
    (tmp_path / "other").mkdir()
    (other := tmp_path / "other" / pairs.name).write_text(
        "".join(f"word{n} word{n + 1} word{n + 2} word{n + 3}\n" for n in range(1, 200))
    )
    given = ("--benchmark", pairs, "--benchmark", other, "--benchmark", pairs)
    report = wvtui_json("train", corpus, "--name", "m", *QUICK, *given)
    first, second = wvtui_json("eval", "m", pairs, other)["results"]
    assert report["scores"] == {"pairs.csv": first["spearman"], "pairs.csv (2)": second["accuracy"]}
    assert report["benchmarks"] == [str(pairs), str(other)] and report["neighbour_change"] is None
    live = replace(find_run("m").status(), state=State.TRAINING)
    assert summary(live, is_brief=True).endswith(f"pairs.csv {first['spearman']:.2f}")
    assert summary(live).endswith(f"pairs.csv (2) {second['accuracy']:.2f}")


@pytest.mark.parametrize("command", [["train"], ["sweep", "--repeats", 2]])
def test_a_bad_file_is_refused_before_anything_starts(corpus, pairs, command):
    pairs.write_text(pairs.read_text() + "word1;word2;high\n")
    done = wvtui(*command, corpus, "--name", "m", "--benchmark", pairs, code=1)
    assert "Line 40 of pairs.csv" in done.stderr and not all_runs()


def test_a_benchmark_that_does_not_fit_is_told_of(corpus):
    done = wvtui("train", corpus, "--name", "m", *QUICK, "--benchmark", "ws353")
    assert "ws353 is not scored: the run has words for only 0 of its 353 pairs" in done.stderr


def test_a_detached_run_and_its_copies_need_the_file_no_longer(corpus, pairs):
    wvtui("train", corpus, "--name", "m", *QUICK, "--benchmark", pairs, "--detach")
    pairs.unlink()
    wait_until(lambda: not find_run("m").status().state.is_alive)
    for name, flag in (("like", "--like"), ("tuned", "--from")):
        wvtui("train", corpus, "--name", name, flag, "m", "--threads", 1)
    assert [list(run.status().scores) for run in all_runs()] == [["pairs.csv"]] * 3
    other = wvtui_json("train", corpus, "--name", "o", "--like", "m", "--benchmark", "ws353")
    assert other["benchmarks"] == ["ws353"]


def test_the_same_command_resumes_without_the_file_and_another_is_refused(corpus, pairs):
    run_here("m", corpus, dim=16, sample=0, stop_at=0.3, benchmarks=[pairs])
    pairs.unlink()
    again = ("train", corpus, "--name", "m", *SMALL, "--epochs", 4, "--resume", "--benchmark")
    assert "another --benchmark" in wvtui(*again, "ws353", code=1).stderr
    last = wvtui_json(*again, pairs)["score_history"][-1]
    assert last["progress"] == 1 and list(last["scores"]) == ["pairs.csv"]


def test_an_exported_run_takes_its_benchmarks_along(corpus, pairs, tmp_path):
    run_here("m", corpus, stop_at=0.3, benchmarks=[pairs])
    wvtui("export", "m", tmp_path / "m.zip", "--format", "wvtui", "--partial")
    pairs.unlink()
    wvtui("import", tmp_path / "m.zip", "--name", "copy")
    assert list(wvtui_json("resume", "copy")["scores"]) == ["pairs.csv"]


def test_a_damaged_copy_costs_the_scores_and_not_the_run(corpus, pairs):
    run = run_here("m", corpus, stop_at=0.3, benchmarks=[pairs])
    (run.folder / "benchmarks.json").write_text('{"format": 2, "benchmarks": {"a": {}}}')
    report = wvtui_json("resume", "m")
    assert (report["state"], report["scores"]) == ("finished", {})
    assert "benchmarks.json is missing or damaged" in report["notices"][-1]


def test_a_sweep_scores_extends_and_ranks_without_the_file(corpus, pairs):
    sweep = ("sweep", corpus, "--name", "s", *QUICK, "--benchmark", pairs)
    wvtui(*sweep, "--vary", "window=2,3", "--detach")
    pairs.unlink()
    assert [one["benchmark"] for one in wvtui_json("resume", "s")["rankings"]] == ["pairs.csv"]
    wvtui(*sweep, "--vary", "window=2,3,4", "--resume")
    assert [list(run.status().scores) for run in members_of("s")] == [["pairs.csv"]] * 3
