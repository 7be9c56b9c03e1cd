"""The tabs that ask a model, while a set is open."""

import pytest

from tests.app.driving import workbench
from tests.sets import at_cosines, set_state, store_set
from wvtui.engine.runs.status import State


@pytest.fixture(autouse=True)
def years():
    def period(moon, star):
        return [at_cosines(moon=moon + step, star=star, sea=0.05) for step in (-0.02, 0, 0.02)]

    store_set("y", {"1800": period(0.1, 0.3), "1900": period(0.5, 0.2)}, bootstrap=True)


async def opens_the_axis(user):
    await user.goes_to(7, "Where do words lie", "tries the example")
    await user.press("enter")
    await user.sees("⏎ run")


async def test_search_puts_groups_side_by_side_and_follows_the_entry_under_the_cursor():
    async with workbench("y") as user:
        await user.sees("y · by year · 3 bootstrap replicates", "Groups stand side by side")
        await user.enters("sun")
        await user.sees(
            "1800 +1900", r"star +0\.30 .*100% +moon +0\.50 .*100%", "documents and seeds"
        )
        assert await user.repeats_as_command() == "wvtui nearest y sun -k 20"
        await user.press("right", "enter")
        await user.sees("> +moon")
        await user.press("v")
        await user.type("sun")
        await user.sees("Cosine of moon and sun ↑", r"1900 +0\.5000 +0\.4006 +0\.5994")


async def test_a_study_of_the_set_is_saved_as_a_figure_with_intervals():
    async with workbench("y", tab="studies") as user:
        await opens_the_axis(user)
        await user.enters("sea", "sun", "moon")
        await user.sees("95% interval", "1800 ")
        assert "bootstrap" in (await user.saves("axis.svg")).read_text()
        assert (await user.repeats_as_command()).startswith("wvtui axis y sea sun")


async def test_runs_that_finish_join_the_open_set_and_a_model_brings_its_own_views_back():
    set_state("y-6", State.STOPPED)
    async with workbench("y") as user:
        await user.sees("Groups stand side by side")
        await user.enters("sun")
        await user.sees("5 of 6 runs", "2 to 3 bootstrap")
        set_state("y-6", State.FINISHED)
        await user.sees("Means of 3 bootstrap")
        await user.goes_to(4, "Type three words")
        await user.enters("sea", "sun", "star")
        await user.sees("1800 +1900", "moon .*100%")
        user.app.models.open("y-1")
        await user.sees("3CosAdd", "3CosMul")
        assert "1900" not in user.screen


async def test_many_notes_leave_room_for_the_result_and_are_a_key_away():
    groups = {str(n): [at_cosines(**{f"word{n}": 0.5, "moon": 0.1})] for n in range(1, 9)}
    store_set("many", groups)
    async with workbench("many", tab="studies") as user:
        await opens_the_axis(user)
        await user.enters("moon", "sun")
        await user.enters(",".join(f"word{n}" for n in range(1, 9)))
        await user.sees(r"N shows \d", "8 word8")
        assert "In 8:" not in user.screen
        await user.press("down", "down")
        await user.sees(r"│word1 +3", seconds=20)
        await user.press("up", "up", "up")
        await user.sees("N shows")
        await user.press("N")
        await user.sees("About this result", "note 1")
        await user.press("end")
        await user.sees("In 8:")
