"""The Search tab, with its map, senses, corpus lines and documents."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.app.driving import workbench
from tests.engine.studies.test_concordance import PETS, VECTORS, trained_on
from tests.support import store_model, wait_until, wvtui
from wvtui.app.panes.search import lines
from wvtui.engine.library import indexing
from wvtui.engine.search import exact


async def test_completing_following_and_going_back():
    store_model({"frog": [1, 0.1], "toad": [1, 0.2], "stone": [0, 1]})
    async with workbench("tiny") as user:
        await user.press(*"fr")
        await user.sees("> +frog")
        await user.press("tab")
        await user.sees(r"toad +0\.995")
        await user.press("enter", "enter")
        await user.sees("> +toad", r"frog +0\.995")
        await user.press("backspace")
        await user.sees("> +frog", r"toad +0\.995")


async def test_two_words_stand_side_by_side_with_their_cosine():
    store_model({"a": [3, 4], "b": [3, 4.1], "c": [4, 3]})
    async with workbench("tiny") as user:
        await user.press("a")
        await user.sees("exact")
        await user.press("escape", "v", "c")
        await user.sees(r"cosine 0\.960")


async def test_the_map_is_shown_first_and_the_dimensions_are_a_key_away():
    async with workbench() as user:
        await user.enters("king")
        await user.sees(r"│queen +0\.\d{3}", "of the variance", "this model has no text")
        assert "dim " not in user.screen and "Corpus lines" not in user.screen
        await user.press("r")
        await user.sees("dim +king", r"king +norm")
        assert "of the variance" not in user.screen
        await user.press("r")
        await user.sees("of the variance")
        await user.press("p")
        await user.sees("count +rank")
        assert "of the variance" not in user.screen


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

    monkeypatch.setattr("wvtui.engine.library.indexing.ensure_index", lambda *_: index)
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

    monkeypatch.setattr("wvtui.engine.library.indexing.ensure_index", endless)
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


async def test_senses_are_grouped_and_mapped():
    async with workbench() as user:
        await user.sees("Type a word")
        await user.type("bank")
        await user.sees("exact")
        await user.press("enter", "s")
        await user.sees("Senses, of strength", r"banking +1 +0\.\d+", r"river +2 +0\.\d+")
        await user.sees("of the variance", "2•river|river•2")
        assert "wvtui senses wiki-mini bank" in await user.copies_command()
        assert '"river",' in (await user.saves("words.csv")).read_text()
        await user.press("s")
        await user.sees("Neighbours")


async def test_a_typed_list_is_mapped():
    async with workbench() as user:
        await user.sees("Type a word")
        await user.type("cat, dog, xyzzyq, bus")
        await user.sees("Words", "of the variance", "for: xyzzyq")
        await user.press("enter")
        assert await user.repeats_as_command() == "wvtui map wiki-mini 'cat, dog, xyzzyq, bus'"


async def test_one_key_shows_shared_contexts_and_their_lines():
    (text := Path("pets.txt").absolute()).write_text(PETS)
    trained_on(text)
    async with workbench("tiny") as user:
        await user.sees("Type a word")
        await user.type("cat")
        await user.sees("exact")
        await user.press("enter", "x")
        await user.sees("Shared contexts", r"fur +\d+×", "cat · 21 times", r"\[dog\] the fur")
        await user.press("down")
        await user.sees("20 near fur")
        assert "--near fur" in await user.repeats_as_command()
        await user.press("escape")
        await user.sees("Neighbours")


def pets_model():
    (text := Path("pets.txt").absolute()).write_text(PETS)
    return trained_on(text)[1]


@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
async def test_neighbours_map_and_corpus_lines_stand_together_and_are_saved(size):
    pets_model()
    async with workbench("tiny", size=size) as user:
        await user.type("cat")
        await user.sees(r"│ ?dog +0\.707", "●cat|cat●", r"the \[cat\] the fur")
        assert "[dog]" not in user.screen
        await user.press("enter")
        await user.sees(r"\[cat\] the fur", r"\[dog\] the fur")
        assert "dog,0.707" in (await user.saves("found.csv")).read_text().replace('"', "")
        assert ">dog<" in (await user.saves("found.svg")).read_text()
        assert "the fur the purrs" in (await user.saves("lines.csv")).read_text()
        await user.press("down")
        await user.sees("'yak' does not occur in the corpus")


async def test_slow_corpus_lines_hold_nothing_up(monkeypatch):
    pets_model()
    find, began, held = lines.example_lines, [], [True]

    def slow(*arguments, **options):
        began.append(True)
        wait_until(lambda: not held)
        return find(*arguments, **options)

    monkeypatch.setattr(lines, "example_lines", slow)
    async with workbench("tiny") as user:
        await user.type("cat")
        await user.waits_for(lambda: began)
        await user.press("ctrl+u", *"dog")
        await user.sees(r"│cat +0\.707", "●dog|dog●")
        held.clear()
        await user.sees(r"\[dog\] the fur")
        assert "[cat]" not in user.screen


async def test_a_corpus_that_left_the_cache_is_read_again_only_on_request():
    shutil.rmtree(folder := pets_model().folder)
    async with workbench("tiny") as user:
        await user.enters("cat")
        await user.sees("the text is not in this workspace")
        assert not folder.exists()
        await user.press("x")
        await user.sees("cat · 21 times")
        await user.press("escape")
        await user.sees("Corpus lines of cat")


@pytest.mark.parametrize("name", ["ids.npy", "words.npy"])
async def test_a_damaged_corpus_is_not_quoted(name):
    np.load(pets_model().folder / name, "r+")[3] ^= 64
    async with workbench("tiny") as user:
        await user.type("cat")
        await user.sees(r"dog +0\.707", "No corpus lines")


async def test_a_model_without_a_corpus_looks_in_a_chosen_text():
    Path("pets.txt").write_text(PETS)
    store_model(VECTORS)
    async with workbench("tiny") as user:
        await user.sees("Type a word")
        await user.type("cat")
        await user.sees("exact")
        await user.press("enter", "x")
        await user.sees("came without its corpus")
        await user.press("o")
        await user.sees("Look in which text")
        await user.type("pets.txt")
        await user.press("enter")
        await user.sees(r"\[cat\] the fur", "may not have learnt")
        assert "--corpus pets.txt" in await user.repeats_as_command()


SENTENCES = "the cat sat on the mat\n" * 30 + "the dog sat on the log\n" * 10 + "a zebra\n"


async def test_documents_are_found_from_a_typed_text():
    Path("pets.txt").write_text(SENTENCES)
    wvtui("train", "pets.txt", "--name", "m", "--algorithm", "doc2vec", "--sample", 0)
    async with workbench("m") as user:
        await user.press("escape", "d")
        await user.type("dog log")
        await user.sees("the dog sat on the log")
        await user.press("enter")
        assert await user.repeats_as_command() == "wvtui documents m 'dog log' -k 50"
