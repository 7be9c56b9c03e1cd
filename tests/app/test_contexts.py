"""The Compare tab's view of a word in context."""

import sys

import pytest

from tests.app.driving import workbench
from wvtui.app.panes.compare.contexts import Contexts
from wvtui.app.preferences import remember


async def goes_to_contexts(user):
    await user.goes_to(6, "Shifts")
    while not any(view.display for view in user.app.query(Contexts)):
        await user.press("v")
    await user.sees("another vector in each sentence")


async def test_typed_sentences_are_compared_in_every_layer(tiny_bert):
    remember(transformer=str(tiny_bert))
    async with workbench() as user:
        await goes_to_contexts(user)
        await user.press("slash")
        await user.enters("bank", "a banker")
        await user.sees("'bank' is not in 'a banker'")
        await user.press("ctrl+u")
        await user.enters("my [/b] bank is a bank", "a river bank")
        await user.sees(r"1 +1\.00 .*my \[/b\] bank", r"3 +0\.\d\d .*a river bank", "layer 2 of 3")
        await user.press("escape", "down", "down", "l")
        await user.sees("against its occurrence 3", r"3 +1\.00", "layer 3 of 3")
        await user.press("enter")
        await user.sees(r"(?s)a river bank.*my \[/b\] bank")


async def test_nothing_is_downloaded_unasked():
    remember(transformer="nobody/nothing")
    async with workbench() as user:
        await goes_to_contexts(user)
        await user.press("slash")
        await user.enters("bank", "a bank, my bank")
        await user.sees("nobody/nothing is no folder, and has not been downloaded")
        await user.press("escape", "g")
        await user.sees("Download nobody/nothing from")


async def test_without_the_extra_the_view_gives_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    async with workbench() as user:
        await goes_to_contexts(user)
        await user.sees(r"pip install 'wvtui\[contextual\]'")


@pytest.mark.slow
async def test_a_corpus_gives_sentences_and_a_distilled_model(tiny_gpt, tmp_path):
    (corpus := tmp_path / "text.txt").write_text("We sat on a bank. My bank is shut.\nA fish bank.")
    async with workbench(size=(160, 45)) as user:
        await goes_to_contexts(user)
        await user.press("t")
        await user.enters(str(tiny_gpt))
        await user.press("o")
        await user.enters(str(corpus))
        await user.sees(r"tiny-gpt", "another vector")
        await user.enters("bank")
        await user.sees("We sat on a bank.", "My bank is shut.", "A fish bank.", r"layer +mean")
        dropped = user.app.query_one("UseTables").chosen.sentence
        await user.press("x")
        await user.waits_for(lambda: dropped not in user.screen)
        await user.press("d")
        await user.sees("tiny-gpt-static", "text.txt")
        await user.press("enter")
        await user.waits_for(lambda: user.app.models.current.name == "tiny-gpt-static")
        assert len(user.app.models.current) == 9
