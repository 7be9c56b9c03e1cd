"""Sweeps in the Train pane."""

import threading
from pathlib import Path

import pytest

from tests.app.driving import workbench
from tests.engine.training.problems import zipf_text
from wvtui.app.panes.train import form
from wvtui.app.panes.train.curves import Overlay
from wvtui.engine.runs.run import Request, all_runs


@pytest.fixture(autouse=True)
def no_run_outlives_its_test():
    yield
    for run in all_runs():
        run.request_file(Request.STOP).touch()


async def types_an_impossible_sweep(user):
    await user.sees("Zipf")
    await user.press("t")
    await user.sees("New run")
    await user.press("down", "down")
    await user.type("min-count=2, 99999")


async def test_a_sweep_is_queued_from_the_form_overlaid_ranked_and_deleted():
    Path("z.txt").write_text(zipf_text(2000, words=50))
    async with workbench(corpus=["z.txt"]) as user:
        await types_an_impossible_sweep(user)
        await user.sees("With min-count=99999: No word reaches")
        await user.press("enter", *["backspace"] * 4)
        await user.sees("2 runs")
        assert not all_runs()
        await user.press("enter")
        await user.sees("queued", "sweep: 0 of 2 finished")
        await user.sees("sweep: 2 of 2 finished")
        await user.press("o", "a", "l")
        await user.sees("1 min-count=2", "2 min-count=9", "smoothed", "log axis")
        await user.press("b")
        await user.waits_for(lambda: user.app.pane.id == "evaluate")
        await user.goes_to(2, "sweep: 2 of 2")
        await user.press("X", "y")
        await user.sees("No runs yet")


async def test_enter_counts_even_while_a_refused_start_is_still_on_its_way(monkeypatch):
    mended, create = threading.Event(), form.create_sweep
    monkeypatch.setattr(form, "create_sweep", lambda *given: mended.wait(90) and create(*given))
    Path("z.txt").write_text(zipf_text(2000, words=50))
    async with workbench(corpus=["z.txt"]) as user:
        await types_an_impossible_sweep(user)
        await user.press("enter", *["backspace"] * 4, "enter")
        mended.set()
        await user.sees("sweep: . of 2 finished")


def test_smoothing_calms_a_curve_and_keeps_its_trend_and_ends():
    zigzag = [step + 5.0 * (-1) ** step for step in range(100)]
    assert Overlay().smoothed(zigzag) == zigzag
    calm = Overlay().smoother().smoothed(zigzag)
    assert (calm[0], calm[-1]) == (zigzag[0], zigzag[-1])
    assert calm[5:-5] == pytest.approx(range(5, 95), abs=0.5)
