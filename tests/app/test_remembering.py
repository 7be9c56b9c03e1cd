"""What the workbench knows again at its next start."""

import os
from pathlib import Path

import pytest

from tests.app.driving import workbench
from tests.app.panes.test_compare import before_and_after
from tests.support import wvtui
from wvtui.app.preferences import recall, remember


async def test_the_corpus_comes_back_with_its_columns_and_filter_in_another_folder(tmp_path):
    Path("talks.csv").write_text("party,said\n" + "a,one two three\nb,four five\n" * 5)
    async with workbench(corpus=["talks.csv"]) as user:
        await user.sees("The columns of")
        await user.press("enter")
        await user.sees("25 tokens")
        await user.press("f", "slash")
        await user.enters("party=b")
        await user.sees("10 tokens")
    os.chdir(tmp_path)
    async with workbench(tab="corpus") as user:
        await user.sees("talks.csv", "10 tokens", "Only party=b")
    (tmp_path / "here/talks.csv").unlink()
    async with workbench(tab="corpus") as user:
        await user.sees("Choose a text or a table")


async def test_the_compared_models_come_back_until_one_is_gone():
    before_and_after()
    async with workbench(tab="compare") as user:
        await user.press("c")
        await user.enters("after", "before")
        await user.sees("after → before")
    async with workbench(tab="compare") as user:
        await user.sees("after → before")
    wvtui("remove", "after", "--yes")
    async with workbench(tab="compare") as user:
        await user.waits_for(lambda: not recall().get("compared"))
        await user.sees("How do two corpora")


@pytest.mark.parametrize(
    "odd", [7, {"paths": [3], "options": {"unit": []}, "models": [None], "open": ""}]
)
async def test_odd_preferences_are_ignored(odd):
    remember(corpus=odd, compared=odd, theme=odd)
    async with workbench(tab="corpus") as user:
        await user.sees("Choose a text or a table")
        await user.goes_to(6, "How do two corpora")


async def test_a_studys_form_comes_back_and_waits_for_enter():
    async with workbench("wiki-mini", tab="studies") as user:
        await user.press("enter")
        await user.enters("poor", "rich", "golf, boxing")
        await user.sees(r"│golf +\d")
    async with workbench("wiki-mini", tab="studies") as user:
        await user.sees("golf, boxing", "in the form runs it")
        await user.press("r")
        await user.sees(r"poor \(−\)", r"│golf +\d")


async def test_the_corpus_of_last_time_is_trained_on_and_added_to():
    Path("a.txt").write_text("one two\n")
    Path("b.txt").write_text("three\n")
    remember(corpus={"paths": ["a.txt"], "options": {"keep_case": True}})
    async with workbench(tab="train") as user:
        await user.press("n")
        await user.sees(r"corpus +a\.txt", "keep-case +‹ yes")
        await user.press("escape")
        await user.app.go("corpus", "add")
        await user.picks("Add to the corpus", "b.txt")
        await user.sees(r"a\.txt \+1 · 3 tokens")


async def test_compared_models_follow_a_new_name_before_their_tab_is_shown():
    before_and_after()
    remember(compared={"models": ["before", "after"], "open": "before"})
    async with workbench("before") as user:
        await user.press("ctrl+p")
        await user.enters("rename", "earlier")
        await user.sees("is now called")
        await user.goes_to(6, "earlier → after")
