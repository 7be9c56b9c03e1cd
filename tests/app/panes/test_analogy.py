"""The Analogy tab."""

from tests.app.driving import workbench
from tests.support import store_model


async def test_an_analogy_by_both_methods_and_a_free_sum():
    async with workbench(tab="analogy") as user:
        await user.goes_to(4, "3CosAdd", "3CosMul")
        for word in ("man", "king", "woman"):
            await user.type(word)
            await user.press("enter")
        await user.sees(r"king - man \+ woman", r"(?s)queen.*queen")
        await user.press("s")
        await user.type("0.5 * cat + dog")
        await user.sees("dogs")


async def test_the_offsets_follow_the_cursor():
    words = {"a": [1, 0, 1], "b": [1, 0, -1], "c": [0, 1, 1], "d": [0, 5, -5], "e": [0, -1, 1]}
    store_model(words)
    async with workbench("tiny", tab="analogy") as user:
        await user.goes_to(4, "Offsets")
        await user.enters("a", "b", "c")
        await user.sees(r"Offsets · cosine 1\.000", "●d|d●")
        assert await user.repeats_as_command() == "wvtui analogy tiny a b c -k 50"
        assert ">d<" in (await user.saves("offsets.svg")).read_text()
        await user.press("end")
        await user.sees(r"Offsets · cosine 0\.000")


async def test_the_arrows_do_no_harm_in_an_empty_table():
    async with workbench(tab="analogy") as user:
        await user.press("escape", "up", "slash", "enter")
        await user.sees("Offsets · cosine")


async def test_the_boxes_are_a_form_that_only_escape_leaves():
    async with workbench(tab="analogy") as user:
        await user.press(*"man", "down", *"king", "tab", *"woman")
        await user.sees(r"│queen +0\.\d{3}")
        await user.press("down", "down", "up", *"sxw")
        await user.sees("or a sum +sxw")
        await user.press("escape", "x")
        await user.sees("Where do words lie")
