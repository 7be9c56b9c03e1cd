"""WordNet in the Search tab and in Studies."""

import re
import threading

from tests.app.driving import workbench
from tests.engine.studies.test_wordnet import CAR, around
from tests.support import store_model
from wvtui.app.panes.search import neighbours


def is_idle(user):
    return not any(worker.is_running for worker in user.app.workers)


async def test_the_labels_follow_the_neighbours_and_never_reach_a_later_query(
    tiny_wordnet, monkeypatch
):
    store_model(CAR)
    relate, may_go_on = neighbours._relate, threading.Event()
    monkeypatch.setattr(neighbours, "_relate", lambda *given: may_go_on.wait(60) and relate(*given))
    async with workbench("tiny") as user:
        await user.type("car")
        await user.sees(r"truck +0\.800")
        assert "relation" not in user.screen
        await user.type(" - road")
        await user.sees(r"cars +0\.402")
        may_go_on.set()
        await user.waits_for(lambda: is_idle(user))
        assert "relation" not in user.screen and not re.search(r"truck +0\.800", user.screen)
        await user.press(*["backspace"] * len(" - road"))
        await user.sees("cars .* inflection", "truck .* sibling", "vehicle .* broader")


async def test_another_language_has_no_column(tiny_wordnet):
    store_model(around("gift", present=0.9, und=0.3, der=0.2, nicht=0.1))
    async with workbench("tiny") as user:
        await user.type("gift")
        await user.sees(r"present +0\.900")
        await user.waits_for(lambda: is_idle(user))
        assert "relation" not in user.screen


async def test_without_wordnet_only_the_study_offers_it_and_only_on_enter():
    store_model(CAR)
    async with workbench("tiny") as user:
        await user.type("car")
        await user.sees(r"truck +0\.800")
        await user.waits_for(lambda: is_idle(user))
        assert "relation" not in user.screen and "WordNet" not in user.screen
        await user.app.go("studies", "ask", "wordnet")
        await user.sees("An English word")
        await user.type("car")
        await user.sees("There is no WordNet", "Pressing")
        assert len(user.app.screen_stack) == 1
        await user.press("enter")
        await user.sees(r"Download 10\.8 MB from")
