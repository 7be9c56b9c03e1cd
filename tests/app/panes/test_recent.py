"""Recent queries in Search and Analogy."""

import json
from pathlib import Path

import pytest

from tests.app.driving import workbench
from tests.engine.studies.test_concordance import PETS, trained_on
from tests.sets import at_cosines, store_set
from tests.support import store_model
from wvtui.app.preferences import recall, remember
from wvtui.app.widgets import recent
from wvtui.engine.storage.home import home

WORDS = {"ba": [1, 0, 0], "ban": [1, 1, 0], "bank": [1, 1, 1], "river": [0, 1, 2]}


@pytest.fixture
def quick_reader(monkeypatch):
    monkeypatch.setattr(recent, "_READING_SECONDS", 0.01)


async def test_searches_are_listed_after_a_restart_and_the_arrows_bring_them_back():
    store_model(WORDS)
    async with workbench("tiny") as user:
        await user.enters("bank")
        await user.sees("●bank|bank●")
        await user.press("slash")
        await user.enters("nonsense")
        await user.sees("nonsense' is")
        await user.press("slash")
        await user.type("river")  # quitting is as good as enter
        await user.sees("●river|river●")
    async with workbench("tiny") as user:
        await user.sees(r"Recent searches.*\n│river +│\n│bank +│\n╰")
        await user.press("up", "up", "up")
        await user.sees("> +bank", "●bank|bank●")
        await user.press("down")
        await user.sees("> +river")
        await user.press("down")
        await user.sees("Recent searches")
        await user.press("down", "enter")
        await user.sees("of the variance")
        await user.press("r")
        await user.sees("dim +")


async def test_a_word_typed_slowly_is_one_entry(quick_reader):
    store_model(WORDS)
    async with workbench("tiny") as user:
        for letters, word in (("ba", "ba"), ("n", "ban"), ("k", "bank")):
            await user.press(*letters)
            await user.waits_for(lambda word=word: recall().get("searches") == [[word]])
        await user.press("backspace")
        await user.sees("●ban |ban●")
        await user.press("ctrl+u", *"river")
        await user.waits_for(lambda: recall()["searches"] == [["river"], ["bank"]])


async def test_the_oldest_search_gives_way():
    store_model(WORDS)
    remember(searches=[[f"w{n}"] for n in range(20)])
    async with workbench("tiny") as user:
        await user.enters("bank")
        await user.sees("exact")
    assert recall()["searches"] == [["bank"], *([f"w{n}"] for n in range(19))]


async def test_documents_have_their_own_list():
    (text := Path("pets.txt").absolute()).write_text(PETS)
    trained_on(text)
    remember(searches=[["yak"]])
    async with workbench("tiny") as user:
        await user.press("escape", "d")
        await user.enters("the dog")
        await user.sees("Text of")
        await user.press("slash", "ctrl+u")
        await user.sees("Recent searches.*\n│the dog +│\n╰")
    assert recall()["searches"] == [["yak"]]


async def test_a_set_remembers_too():
    store_set("y", {"1800": [at_cosines(moon=0.1)], "1900": [at_cosines(moon=0.5)]})
    async with workbench("y") as user:
        await user.enters("sun")
        await user.sees("1800 +1900")
        await user.waits_for(lambda: recall().get("searches") == [["sun"]])


async def test_analogies_and_sums_come_back_into_their_own_boxes():
    store_model(WORDS)
    async with workbench("tiny", tab="analogy") as user:
        await user.enters("ba", "ban", "bank")
        await user.sees("│river +0")
        await user.press("s")
        await user.enters("ba + river")
        await user.sees("│ban +0")
    async with workbench("tiny", tab="analogy") as user:
        await user.sees(r"│ba \+ river.*\n│ba is to ban as bank is to \?")
        await user.press("ctrl+r")
        await user.sees(r"or a sum +ba \+ river", "│ban +0")
        await user.press("ctrl+r")
        await user.sees("ba +is to +ban +as +bank", "│river +0")


ODD = [7, None, "ba", [], [1], [" "], ["a", "b"], [["ba"]], {"a": 1}, ["x" * 20_000]]


@pytest.mark.parametrize(
    "content",
    [
        "{",
        "[]",
        '{"format": 1, "searches": 3, "other": NaN}',
        json.dumps({"format": 1, "searches": [*ODD, ["[/b]\x1b[2J\ud800"]]}),
    ],
    ids=["cut short", "no object", "no list", "odd entries"],
)
async def test_a_damaged_file_of_preferences_does_no_harm(content):
    store_model(WORDS)
    (home() / "workbench.json").write_text(content)
    async with workbench("tiny") as user:
        await user.sees("Type a word")
        await user.press("up", "up", "ctrl+u")
        await user.enters("bank")
        await user.sees("●bank|bank●")
        assert "\x1b" not in user.screen
