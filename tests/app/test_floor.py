"""The frequency floor, which all tabs share, and its key."""

import re
import shutil

from tests.app.driving import workbench
from tests.engine.studies.spaces import crowded
from tests.recorded import recorded_run
from tests.support import store_model


async def test_search_leaves_rare_words_out_until_a_key_lets_them_in():
    crowded()
    async with workbench("crowded") as user:
        await user.sees("Type a word")
        await user.enters("king")
        await user.sees(r"Neighbours · seen 20\+ times", "F rare too", "queen")
        assert "│rare" not in user.screen.replace("│ ", "│")
        assert (
            await user.repeats_as_command() == "wvtui nearest crowded king -k 50 --min-count auto"
        )
        await user.press("F")
        await user.sees("Neighbours · all words", "rare0")
        assert await user.repeats_as_command() == "wvtui nearest crowded king -k 50"
        await user.press("enter", "F")
        await user.sees("> +rare0", "'rare0' occurs 5 time", r"seen 20\+ times", "queen")


async def test_senses_and_the_map_have_the_floor():
    crowded()
    async with workbench("crowded") as user:
        await user.sees("Type a word")
        await user.enters("king")
        await user.sees("queen")
        await user.sees("of the variance")
        assert "seen 20+ times" in (await user.saves("map.svg")).read_text()
        await user.press("s")
        await user.sees("by rank", r"seen 20\+ times", "queen")
        assert not re.search(r"rare\d", user.screen)
        assert (await user.repeats_as_command()).endswith("--min-count auto")
        await user.press("F")
        await user.sees(r"rare\d")


async def test_a_hidden_tab_catches_up_with_the_floor():
    crowded()
    async with workbench("crowded", tab="analogy") as user:
        await user.sees("3CosMul")
        await user.enters("w1", "king", "w1")
        await user.sees(r"3CosAdd · seen 20\+ times.*3CosMul · seen 20\+ times", "queen")
        assert (await user.repeats_as_command()).endswith("--min-count auto")
        await user.goes_to(7, "Question")
        await user.press("F")
        await user.goes_to(4, "3CosAdd · all words", "rare0")


async def test_a_study_takes_the_floor_unless_its_field_names_another():
    crowded()
    async with workbench("crowded", tab="studies") as user:
        await user.app.go("studies", "ask", "senses")
        await user.sees("min-count +auto")
        await user.enters("king")
        await user.sees(r"seen 20\+ times", "queen")
        assert await user.repeats_as_command() == "wvtui senses crowded king --min-count auto"
        await user.press("F")
        await user.sees("min-count +all words", "rare0")
        await user.press("slash", "up")
        await user.enters("7")
        await user.sees(r"seen 7\+ times", "queen")


async def test_compared_neighbours_have_each_models_floor():
    crowded(), crowded("larger", scale=30)
    async with workbench("crowded", tab="compare") as user:
        await user.app.go("compare", "compare", ["crowded", "larger"])
        await user.sees(r"Neighbours of \w+ · seen 20\+ times and seen 50\+ times")
        await user.press("slash")
        await user.enters("king")
        await user.sees(r"crowded · seen 20\+ times.*larger · seen 50\+ times", "queen")
        assert (await user.repeats_as_command()).endswith("--neighbour-min-count auto")
        await user.press("F")
        await user.sees("crowded · all words", "rare0")


async def test_watched_words_have_the_floor():
    run = recorded_run([])
    shutil.rmtree(run.folder / "snapshots")
    crowded(run.name)
    async with workbench(watch=run.name) as user:
        await user.sees(r"Watching · seen 20\+ times", "king +queen")
        await user.press("F")
        await user.sees("Watching · all words", "king +rare0")


async def test_a_model_without_counts_answers_from_all_words():
    store_model({"frog": [1, 0.1], "toad": [1, 0.2]})
    async with workbench("tiny") as user:
        await user.sees("Type a word")
        await user.enters("frog")
        await user.sees("toad")
        assert await user.repeats_as_command() == "wvtui nearest tiny frog -k 50"
        await user.press("F")
        await user.sees("counts")
