"""The curve of a run that no benchmark suits."""

from dataclasses import replace
from itertools import cycle

import numpy as np
import pytest

from tests.engine.runs.running import run_here
from tests.support import store_model, wvtui
from wvtui.cli.following import summary
from wvtui.engine.library.opening import open_model
from wvtui.engine.runs import recording, runner
from wvtui.engine.runs.neighbour_change import changed_share, frequent_neighbours
from wvtui.engine.runs.recording import Recorder
from wvtui.engine.runs.status import State
from wvtui.engine.training.fitting import Fitting

EPOCHS = 70
"""Of three steps each, so that an interval is four steps, and the first begins at step 2."""


def curve(run):
    return {e["progress"]: e["neighbour_change"] for e in run.report()["score_history"]}


def set_time(monkeypatch, *pattern):
    answers = cycle(pattern)
    monkeypatch.setattr(recording.Pace, "is_affordable", property(lambda _: next(answers)))


@pytest.fixture
def whole(corpus, monkeypatch):
    """The curve with every point."""
    set_time(monkeypatch, True)
    return curve(run_here("whole", corpus, epochs=EPOCHS))


def test_neighbours_are_the_nearest_by_cosine_and_their_order_does_not_count():
    angles = np.arange(50) * 2 * np.pi / 50
    circle = {f"w{n}": (1 + n) * np.array([np.cos(a), np.sin(a)]) for n, a in enumerate(angles)}
    before = frequent_neighbours(store_model(circle))
    assert sorted(before[20]) == [15, 16, 17, 18, 19, 21, 22, 23, 24, 25]
    assert changed_share(before, before[:, ::-1]) == 0
    assert changed_share(before, np.roll(before, 25, axis=0)) == 1
    circle["w0"], circle["w25"] = circle["w25"], circle["w0"]
    after = frequent_neighbours(store_model(circle, "swapped"))
    assert changed_share(before, after) == (2 * 10 + 20) / 500


def test_the_curve_falls_as_the_vectors_settle(whole):
    values = list(whole.values())
    assert np.diff(list(whole)) == pytest.approx(4 / 210) and max(whole) == 1
    assert np.mean(values[:10]) > 3 * values[-1] > 0


@pytest.mark.parametrize("pattern", [[False], [True, True, *[False] * 9]])
def test_less_time_gives_fewer_points_of_the_same_curve(corpus, whole, monkeypatch, pattern):
    set_time(monkeypatch, *pattern)
    monkeypatch.setattr("wvtui.engine.training.fitting._FEWEST_ROUNDS", 30)
    sparse = curve(run_here("m", corpus, epochs=EPOCHS))
    assert sparse.items() < whole.items() and 1 in sparse
    assert (len(sparse) > 1) == any(pattern)


def test_a_resume_gives_the_curve_of_an_undisturbed_run(corpus, whole, monkeypatch):
    run, record = run_here("m", corpus, epochs=EPOCHS, stop_at=0.3), Recorder.record

    def record_and_crash(recorder, loss_sum):
        record(recorder, loss_sum)
        if recorder._fitting.progress > 0.6:
            raise RuntimeError

    with monkeypatch.context() as crashing:
        crashing.setattr(Recorder, "record", record_and_crash)
        crashing.setattr(Fitting, "save", lambda *_, **__: None)
        runner.execute(run)
    assert open_model("m").progress < 0.4 < max(curve(run))
    runner.execute(run)
    assert curve(run) == whole and len(run.report()["score_history"]) == len(whole)


def test_the_vectors_are_fetched_only_for_a_measurement(corpus, monkeypatch):
    steps, model = [], Fitting.model
    monkeypatch.setattr(Fitting, "model", lambda f, name: steps.append(f.step) or model(f, name))
    monkeypatch.setattr(recording.Pace, "is_due", True)
    set_time(monkeypatch, False)
    run_here("m", corpus, epochs=EPOCHS)
    assert steps == [206, 210]


def test_the_change_is_told_and_saved_but_is_no_score(corpus, tmp_path):
    run = run_here("m", corpus, epochs=EPOCHS, stop_at=0.5)
    status = run.status()
    assert status.scores == {} and status.neighbour_change == list(curve(run).values())[-1]
    live = replace(status, state=State.TRAINING)
    assert f"{status.neighbour_change:.0%} new neighbours" in summary(live)
    done = wvtui("status", "m", "--out", tmp_path / "c.csv", "--part", "neighbour-change")
    assert f"{status.neighbour_change:.1%} changed" in done.stdout
    assert len((tmp_path / "c.csv").read_text().splitlines()) == 1 + len(curve(run))
