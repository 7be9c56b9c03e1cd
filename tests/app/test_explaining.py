"""The map, the senses and the corpus lines in the Search pane."""

from pathlib import Path

from tests.app.driving import workbench
from tests.engine.studies.test_concordance import PETS, VECTORS, trained_on
from tests.support import store_model


async def test_senses_are_grouped_and_mapped():
    async with workbench() as user:
        await user.sees("Type a word")
        await user.type("bank")
        await user.sees("exact")
        await user.press("enter", "s")
        await user.sees("Senses, of strength", r"1 +0\.\d+ .* banking", r"2 +0\.\d+ .* river")
        await user.press("p")
        await user.sees("of the variance", "2•river|river•2")
        await user.press("s")
        await user.sees("Neighbours")


async def test_a_typed_list_is_mapped():
    async with workbench() as user:
        await user.sees("Type a word")
        await user.type("cat, dog, xyzzyq, bus")
        await user.sees("Words", "of the variance", "for: xyzzyq")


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
