"""Each pane as a picture. After a wanted change: `pytest tests/app --snapshot-update`."""

from types import SimpleNamespace

import pytest

from tests.app.driving import User
from tests.engine.studies.spaces import drifting
from tests.recorded import FULL_CARD, recorded_run, recorded_set
from wvtui.app.background import activities
from wvtui.app.workbench import Workbench


async def corpus(user):
    await user.sees("Zipf", "the first 500")


async def train(user):
    await user.sees("GPU 0", "king +queen", "WS-353")


async def train_set(user):
    await user.sees("Groups by year", "Quality: WS-353", "1850 .*●")


async def search(user):
    await user.sees("Type a word")
    await user.type("frog")
    await user.sees("exact", "of the variance")


async def analogy(user):
    await user.goes_to(4, "3CosMul")
    await user.press("enter")
    await user.sees("queen")


async def evaluate(user):
    await user.goes_to(5, "google-analogies.*accuracy")


async def compare(user):
    await user.sees("Type a word")
    await user.app.go("compare", "compare", [model.name for model in drifting()])
    await user.sees("untested", "Neighbours of")


async def studies(user):
    await user.goes_to(7, "Where do words lie")
    await user.press("enter", "enter")
    await user.sees("nurse .*━")


@pytest.mark.parametrize(
    "scene", [corpus, train, train_set, search, analogy, evaluate, compare, studies]
)
def test_pane(snap_compare, monkeypatch, scene):
    monkeypatch.setattr("wvtui.app.panes.search.words.time", SimpleNamespace(perf_counter=float))
    if scene is train:
        recorded_run([FULL_CARD])
    if scene is train_set:
        recorded_set(groups=6, repeats=3, finished=11)

    async def play(pilot):
        await scene(user := User(pilot))
        await user.waits_for(
            lambda: not activities and not user.app.query_one("ActivityBar").display
        )

    app = Workbench(corpus=["sample-en"] if scene is corpus else [])
    assert snap_compare(app, run_before=play, terminal_size=(80, 24))
