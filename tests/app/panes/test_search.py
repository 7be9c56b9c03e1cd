"""The Search tab, with its map, senses, corpus lines and documents."""

from pathlib import Path

import numpy as np

from tests.app.driving import workbench
from tests.engine.studies.test_concordance import PETS, VECTORS, trained_on
from tests.support import store_model, wait_until, wvtui
from wvtui.engine.library import indexing
from wvtui.engine.search import exact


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


async def test_senses_are_grouped_and_mapped():
    async with workbench() as user:
        await user.sees("Type a word")
        await user.type("bank")
        await user.sees("exact")
        await user.press("enter", "s")
        await user.sees("Senses, of strength", r"1 +0\.\d+ .* banking", r"2 +0\.\d+ .* river")
        await user.press("p")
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
        await user.sees("Shared contexts", "× +fur", "cat · 21 times", r"\[dog\] the fur")
        await user.press("down")
        await user.sees("20 near fur")
        assert "--near fur" in await user.repeats_as_command()
        await user.press("escape")
        await user.sees("Neighbours")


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
