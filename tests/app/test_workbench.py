"""What all tabs share: the start, the help, the palette and plainer terminals."""

import pytest

from tests.app.driving import workbench
from wvtui.engine.runs.run import all_runs


async def test_the_first_start_answers_from_the_bundled_model(first_start):
    async with workbench() as user:
        await user.sees("wiki-mini", "Welcome")
        await user.press(*"king")
        await user.sees("exact", r"queen +0\.\d{3}")


@pytest.mark.parametrize(
    ("key", "then"), [("1", "Choose a text or a table"), ("2", "sample-1"), ("3", "banks")]
)
async def test_each_offer_of_the_first_start_is_one_key_away_and_comes_once(first_start, key, then):
    async with workbench() as user:
        await user.sees("1 +Study your own", "2 +Watch a model", "3 +Look up")
        await user.press(key)
        await user.sees(then)
        assert [run.name for run in all_runs()] == ["sample-1"] * (key == "2")
    async with workbench() as user:
        await user.press("f4")
        await user.sees("is to")
        assert len(user.app.screen_stack) == 1


async def test_a_model_that_cannot_be_opened_is_explained():
    async with workbench("nowhere") as user:
        await user.sees("wiki-mini", "nowhere")


@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
async def test_help_and_the_palette(size):
    async with workbench("wiki-mini", size=size) as user:
        await user.press("question_mark")
        await user.sees("Keys", "Follow the word")
        await user.press("escape", "ctrl+p")
        await user.type("Analogy: sum")
        await user.sees("Type any sum")
        await user.press("enter")
        await user.sees("3CosMul")


async def test_ascii_draws_nothing_else():
    async with workbench(ascii_only=True, tab="evaluate") as user:
        await user.goes_to(5, r"google-analogies.*accuracy")
        assert user.screen.isascii()


async def test_plots_are_drawn_under_no_color(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with workbench(tab="evaluate") as user:
        await user.goes_to(5, "against people", "[⠁-⣿]")


async def test_the_clock_may_strike_while_the_screen_is_taken_down(monkeypatch):
    struck = []
    async with workbench() as user:
        app, close_all = user.app, user.app._close_all

        async def close_slowly():
            await app.query_one("ActivityBar").remove()
            struck.append(app._tick())
            await close_all()

        monkeypatch.setattr(app, "_close_all", close_slowly)
    assert len(struck) == 1


async def test_all_tabs_fit_into_80_columns():
    async with workbench() as user:
        await user.sees("1 Corpus .* 6 Compare +7 Studies")
