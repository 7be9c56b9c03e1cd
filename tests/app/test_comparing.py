"""The Compare pane."""

from tests.app.driving import workbench
from tests.engine.studies.comparison.spaces import before_and_after, decades, space
from tests.support import store_model


async def test_choosing_two_models_and_following_a_shifted_word():
    before_and_after()
    async with workbench("before") as user:
        await user.goes_to(6, "c chooses")
        await user.press("c")
        await user.sees("● 1 .* before", "○ .* after")
        await user.press("enter")
        await user.sees("before → after", "600 shared", r"\* .* w5", "2 stand out", "Neighbours of")
        await user.press("s")
        await user.sees("Shifts by excess")
        await user.press("enter")
        await user.sees("Path of w[59]", "─ before ─.*─ after ─")
        await user.press("slash")
        await user.type("w1")
        await user.sees("Path of w1 ", r"= +(w\d+) .* = +\1 ")
        await user.press("tab")
        await user.type("w1")
        await user.sees(r"1\.000 +before", r"1\.000 +after")


async def test_a_path_through_four_models_with_a_gap():
    names = [model.name for model in decades()]
    async with workbench() as user:
        await user.app.go("compare", "compare", names)
        await user.sees("1960s → 2 more → 1990s", r"\* .* w0")
        await user.press("slash")
        await user.type("w3")
        await user.sees("step", "─ 1960s ─.*─ 1970s ─")
        await user.press("enter", "end")
        await user.sees("─ 1980s ─.*─ 1990s ─", "'w3' is not in 1980s")
        await user.press("v")
        await user.sees("Where their making differs", "1980s +599")


async def test_words_stay_text_and_a_failure_keeps_the_comparison():
    store_model(space(["[/b]", "\x1b[2J"]), "odd")
    store_model(space(["other"]), "apart")
    async with workbench() as user:
        await user.app.go("compare", "compare", ["odd", "odd"])
        await user.sees(r"odd \(1\) → odd \(2\)", r"\[/b\]", r"\\x1b\[2J")
        await user.app.go("compare", "compare", ["odd", "apart"])
        await user.sees("no word in common", r"odd \(1\) → odd \(2\)")
