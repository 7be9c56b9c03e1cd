"""The Evaluate tab."""

from pathlib import Path

from tests.app.driving import workbench
from tests.engine.evaluation.test_ranking import PAIRS, noisy
from tests.sets import at_cosines, store_set


async def test_evaluating_on_bundled_benchmarks_and_a_file_of_ones_own():
    Path("mine.csv").write_text("cat,dog,9\ncat,car,2\nking,queen,8\ncat,xyzzy,1\n")
    async with workbench(tab="evaluate") as user:
        await user.goes_to(5, r"ws353 +0\.\d{3}", r"google-analogies.*accuracy", "Worst misses")
        await user.press("down", "down")
        await user.sees("Sections", "family")
        await user.press("a")
        await user.type("mine.csv")
        await user.press("enter")
        await user.sees(r"mine.* 3 +4 ", "Unknown: xyzzy")
        assert "Human rating in mine" in (await user.saves("pairs.svg")).read_text()
        await user.press("enter")
        assert await user.repeats_as_command() == "wvtui eval wiki-mini mine.csv --misses 50"


async def test_ranking_chosen_models_and_opening_the_best():
    noisy("bad", 2), noisy("good1", 0.1, 1), noisy("good2", 0.1, 2)
    Path("mine.txt").write_text("".join(f"{a} {b} {rating}\n" for a, b, rating in PAIRS.pairs))
    async with workbench("bad", tab="evaluate") as user:
        await user.goes_to(5, "Ranking")
        await user.press("b")
        await user.sees("good2")
        await user.press("space", "space", "space", "enter")
        await user.sees("Too few items")
        await user.press("a")
        await user.picks("Add a benchmark", "mine.txt")
        await user.sees(
            r"good\* is best", r"good\* .* 2 +0\.\d+ .*●", r"bad .*<0\.001 +1 .*├.*●.*┤"
        )
        await user.press("enter")
        assert "--benchmark mine.txt" in await user.repeats_as_command()
        assert "95% interval" in (await user.saves("best.svg")).read_text()
        await user.press("enter")
        await user.sees("good1 · 120 × 6")


async def test_a_sets_groups_keep_their_labels_and_a_lost_model_is_named():
    store_set("eras", {"1900": [at_cosines(moon=0.5)], "1950": [at_cosines(moon=0.1)]})
    async with workbench(tab="evaluate") as user:
        await user.app.go("evaluate", "rank", ["eras"])
        await user.sees("year=1900", "year=1950")
        await user.app.go("evaluate", "rank", ["lost"])
        await user.sees("'lost'", "b chooses")
