"""The Search, Analogy and Evaluate panes."""

import csv
from pathlib import Path

import numpy as np
import pytest

from tests.app.driving import workbench
from tests.support import store_model, wait_until
from wvtui.engine.library import indexing
from wvtui.engine.search import exact


async def test_the_first_start_answers_from_the_bundled_model():
    async with workbench() as user:
        await user.sees("wiki-mini", "Type a word")
        await user.press(*"king")
        await user.sees("exact", r"0\.\d{3} .* queen")


async def test_completing_following_and_going_back():
    store_model({"frog": [1, 0.1], "toad": [1, 0.2], "stone": [0, 1]})
    async with workbench("tiny") as user:
        await user.press(*"fr")
        await user.sees("> +frog")
        await user.press("tab")
        await user.sees(r"0\.995 .* toad")
        await user.press("enter", "enter")
        await user.sees("> +toad", r"0\.995 .* frog")
        await user.press("backspace")
        await user.sees("> +frog", r"0\.995 .* toad")


async def test_two_words_stand_side_by_side_with_their_cosine():
    store_model({"a": [3, 4], "b": [3, 4.1], "c": [4, 3]})
    async with workbench("tiny") as user:
        await user.press("a")
        await user.sees("exact")
        await user.press("escape", "v", "c")
        await user.sees(r"cosine 0\.960")


async def test_an_unknown_word_offers_spellings():
    async with workbench() as user:
        await user.type("recieve")
        await user.sees("Did you mean", "receive")
        await user.press("enter", "enter")
        await user.sees("> +receive", "exact")


async def test_the_index_answers_first_and_the_scan_confirms(monkeypatch):
    vectors = np.random.default_rng(0).normal(size=(300, 8))
    model = store_model({f"w{row}": vector for row, vector in enumerate(vectors)})
    index, scan, held = indexing.build_index(model), exact.nearest, [True]

    def slow_scan(*arguments, **options):
        wait_until(lambda: not held)
        return scan(*arguments, **options)

    monkeypatch.setattr("wvtui.app.open_model.ensure_index", lambda *_: index)
    monkeypatch.setattr(exact, "nearest", slow_scan)
    async with workbench("tiny") as user:
        await user.waits_for(lambda: user.app.models.index)
        await user.type("w7")
        await user.sees("approximate")
        held.clear()
        await user.sees("exact")


async def test_search_is_exact_while_an_index_builds_and_the_build_can_be_cancelled(monkeypatch):
    ended = []

    def endless(model, progress):
        try:
            wait_until(lambda: progress("building trees", 0.5))
        finally:
            ended.append(True)

    monkeypatch.setattr("wvtui.app.open_model.ensure_index", endless)
    async with workbench() as user:
        await user.type("king")
        await user.sees("Indexing wiki-mini", "exact", "queen")
        await user.press("ctrl+x")
        await user.waits_for(lambda: ended)


async def test_words_are_shown_as_text():
    words = ["[/b]", "[/", ":smile:", "a\x1b[31m", "b\u202ec", "日本語"]
    store_model({"query": [1, 0]} | {word: [1, n + 1] for n, word in enumerate(words)})
    async with workbench("tiny") as user:
        await user.type("query")
        await user.sees(r"\[/b\]", ":smile:", r"a\\x1b\[31m", r"b\\u202ec", "日本語")
        assert not {"\x1b", "\u202e"} & set(user.screen)


async def test_a_table_is_copied_and_saved_with_formulas_as_text():
    store_model({"query": [1, 0], "=SUM(A1)": [1, 1], "grün": [0, 1]})
    async with workbench("tiny") as user:
        await user.type("query")
        await user.sees("grün")
        await user.press("escape", "y")
        assert [line.split("\t")[-1] for line in user.app.clipboard.splitlines()] == [
            *("word", "'=SUM(A1)", "grün")
        ]
        await user.press("e", "enter")
        await user.sees("Saved search.csv")
        with Path("search.csv").open(encoding="utf-8-sig") as file:
            assert [row["word"] for row in csv.DictReader(file)] == ["'=SUM(A1)", "grün"]
        await user.press("e", "enter")
        await user.sees("Replace it")


async def test_an_analogy_by_both_methods_and_a_free_sum():
    async with workbench() as user:
        await user.goes_to(4, "3CosAdd", "3CosMul")
        for word in ("man", "king", "woman"):
            await user.type(word)
            await user.press("enter")
        await user.sees(r"king - man \+ woman", r"(?s)queen.*queen")
        await user.press("s")
        await user.type("0.5 * cat + dog")
        await user.sees("dogs")


async def test_evaluating_on_bundled_benchmarks_and_a_file_of_ones_own():
    Path("mine.csv").write_text("cat,dog,9\ncat,car,2\nking,queen,8\ncat,xyzzy,1\n")
    async with workbench() as user:
        await user.goes_to(5, r"0\.\d{3}.*ws353", r"accuracy.*google-analogies", "Worst misses")
        await user.press("down", "down")
        await user.sees("Sections", "family")
        await user.press("a")
        await user.type("mine.csv")
        await user.press("enter")
        await user.sees(r" 3 +4 .*mine", "Unknown: xyzzy")


async def test_the_switcher_opens_a_model_and_a_vector_file():
    store_model({"a": [1, 0], "b": [0, 1]})
    Path("other.vec").write_text("x 1 0 0\ny 0 1 0\nz 0 0 1\n")
    async with workbench() as user:
        await user.press("ctrl+o")
        await user.sees("Models", "tiny")
        await user.press("home", "enter")
        await user.sees("tiny · 2 × 2")
        await user.press("ctrl+o", "f")
        await user.type("other.vec")
        await user.press("enter")
        await user.sees("other.vec · 3 × 3")


async def test_a_model_that_cannot_be_opened_is_explained():
    async with workbench("nowhere") as user:
        await user.sees("wiki-mini", "nowhere")


@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
async def test_help_and_the_palette(size):
    async with workbench(size=size) as user:
        await user.press("question_mark")
        await user.sees("Keys", "Follow the word")
        await user.press("escape", "ctrl+p")
        await user.type("Analogy: sum")
        await user.sees("Type any sum")
        await user.press("enter")
        await user.sees("3CosMul")


async def test_ascii_draws_nothing_else():
    async with workbench(ascii_only=True) as user:
        await user.goes_to(5, r"accuracy.*google-analogies")
        assert user.screen.isascii()


async def test_plots_are_drawn_under_no_color(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with workbench() as user:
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
