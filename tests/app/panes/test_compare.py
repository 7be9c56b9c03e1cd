"""The Compare tab, with its view of a word in context."""

import re
import shutil
import sys

import pytest

from tests.app.driving import workbench
from tests.engine.studies.spaces import before_and_after, decades, space, store_eras
from tests.support import store_model, wvtui_json
from wvtui.app.panes.compare.contexts import Contexts
from wvtui.app.preferences import remember


async def test_choosing_two_models_and_following_a_shifted_word():
    before_and_after()
    async with workbench("before", tab="compare") as user:
        await user.goes_to(6, "c to choose")
        await user.press("c")
        await user.sees("○ +before", "○ +after", "Marked: none")
        await user.enters("before", "after")
        await user.sees(
            "before → after", "600 shared", "Leads by", "repeats = 5", "Neighbours of w[59]"
        )
        assert "*" not in user.screen
        await user.press("s")
        await user.sees("Leads by excess")
        assert await user.repeats_as_command() == "wvtui compare before after -k 200 --by excess"
        await user.press("enter")
        await user.sees("Path of w[59]", "─ before ─.*─ after ─")
        await user.press("slash")
        await user.type("w1")
        await user.sees("Path of w1 ", r"│(w\d+) .*= .*│\1 .*= ")
        await user.press("tab")
        await user.type("w1")
        await user.sees(r"before .* 1\.000", r"after .* 1\.000")
        await user.press("escape")
        assert "--word w1 --versus w1" in await user.repeats_as_command()
        assert "from the first model" in (await user.saves("paths.svg")).read_text()


async def test_an_unknown_word_keeps_the_focus_and_figures_are_those_of_the_command():
    before_and_after()
    async with workbench(tab="compare") as user:
        await user.app.go("compare", "compare", ["before", "after"])
        await user.sees("untested")
        drawn = re.findall(r">(w\d+)<", (await user.saves("top.svg")).read_text())
        listed = wvtui_json("compare", "before", "after")["shifted"]
        assert drawn == [row["word"] for row in listed]
        await user.press("slash")
        await user.enters("xyzzy")
        await user.sees("'xyzzy'")
        await user.press("ctrl+u", "w", "1", "enter")
        await user.sees("Path of w1 ")
        assert "w1 (before)" in (await user.saves("path.svg")).read_text()


async def test_a_path_through_four_models_with_a_gap():
    names = [model.name for model in decades()]
    async with workbench(tab="compare") as user:
        await user.app.go("compare", "compare", names)
        await user.sees("1960s → 2 more → 1990s", "Neighbours of w0")
        await user.press("slash")
        await user.type("w3")
        await user.sees("step", "from the first model .*─ 1960s ─")
        await user.press("enter", "down", "down")
        await user.sees("─ 1980s ─", "'w3' is not in 1980s")
        await user.press("v")
        await user.sees("Where their settings differ", "1980s +599")


async def test_an_open_set_of_groups_is_compared_with_stars_and_a_chart():
    store_eras()
    async with workbench("eras", tab="compare") as user:
        await user.sees("1900 → 1 more → 1920", r"w5 .*\*", "2 starred", "over documents")
        await user.press("s")
        await user.sees("Shifts by p")
        await user.press("slash")
        await user.enters("w5")
        await user.sees("Path of w5", "within", "Cosine distance from 1900", r"w\d+ .* 100%")
        await user.sees("'w5' has shifted in 1910, 1920")
        assert "among replicates" in (await user.saves("path.svg")).read_text()
        await user.press("slash", "tab")
        await user.enters("w1")
        await user.sees("vs w1", "w5 and w1")
        await user.press("slash", "tab")
        await user.enters("w1, w2")
        await user.sees("vs w1 +vs w2", "w5 and w2")
        assert "--versus w1 --versus w2" in await user.repeats_as_command()


async def test_chosen_words_between_two_groups():
    store_eras()
    async with workbench(tab="compare") as user:
        await user.app.go("compare", "compare", ["eras"])
        await user.sees("2 starred")
        await user.press("p")
        await user.sees("Compare which group")
        await user.press("down", "enter")
        await user.sees("And which")
        await user.press("down", "enter")
        await user.sees("eras:1910 → eras:1920", "starred")
        await user.press("w")
        await user.enters("w9,w1,nowhere")
        await user.sees("among 2 chosen words", r"w9 .*\*", "Not in both .*: nowhere")
        command = "wvtui compare eras:1910 eras:1920 --words w9,w1,nowhere"
        assert await user.repeats_as_command() == command
        await user.press("w")
        await user.enters("nowhere")
        await user.sees("w changes the words")
        await user.press("w", "ctrl+u", "enter")
        await user.sees("among 600 frequent words")


async def test_words_stay_text_and_a_failure_keeps_the_comparison():
    store_model(space(["[/b]", "\x1b[2J"]), "odd")
    store_model(space(["other"]), "apart")
    async with workbench(tab="compare") as user:
        await user.app.go("compare", "compare", ["odd", "odd"])
        await user.sees(r"odd \(1\) → odd \(2\)", r"\[/b\]", r"\\x1b\[2J")
        await user.app.go("compare", "compare", ["odd", "apart"])
        await user.sees("no word in common", r"odd \(1\) → odd \(2\)")


async def goes_to_contexts(user):
    await user.goes_to(6, "Shifts")
    while not any(view.display for view in user.app.query(Contexts)):
        await user.press("v")
    await user.sees("another vector in each sentence")


async def test_typed_sentences_are_compared_in_every_layer(tiny_bert):
    remember(transformer=str(tiny_bert))
    async with workbench(tab="compare") as user:
        await goes_to_contexts(user)
        await user.press("slash")
        await user.enters("bank", "a banker")
        await user.sees("'bank' is not in 'a banker'")
        await user.press("ctrl+u")
        await user.enters("my [/b] bank is a bank", "a river bank")
        await user.sees(r"1 +1\.00 .*my \[/b\] bank", r"3 +0\.\d\d .*a river bank", "layer 2 of 3")
        await user.press("escape", "down", "down", "l")
        await user.sees("against its occurrence 3", r"3 +1\.00", "layer 3 of 3")
        assert "--layer 3" in await user.repeats_as_command()
        await user.press("enter")
        await user.sees(r"(?s)a river bank.*my \[/b\] bank")


async def test_an_elmo_zip_needs_no_extra(tiny_elmo, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    packed = shutil.make_archive(tmp_path / "209", "zip", tiny_elmo)
    async with workbench(tab="compare") as user:
        await goes_to_contexts(user)
        await user.press("t")
        await user.enters(packed)
        await user.waits_for(lambda: "pip install" not in user.screen)
        await user.press("slash")
        await user.enters("bank", "a river-bank is a bank")
        await user.sees("209.zip", "layer 2 of 2", "pieces: river-bank")
        await user.press("escape", "d")
        await user.sees("209-static")


async def test_nothing_is_downloaded_unasked():
    remember(transformer="nobody/nothing")
    async with workbench(tab="compare") as user:
        await goes_to_contexts(user)
        await user.press("slash")
        await user.enters("bank", "a bank, my bank")
        await user.sees("nobody/nothing is no folder, and has not been downloaded")
        await user.press("escape", "g")
        await user.sees("Download nobody/nothing from")


async def test_without_the_extra_the_view_gives_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    async with workbench(tab="compare") as user:
        await goes_to_contexts(user)
        await user.sees(r"pip install 'wvtui\[contextual\]'")


@pytest.mark.slow
async def test_a_corpus_gives_sentences_and_a_distilled_model(tiny_gpt, tmp_path):
    (corpus := tmp_path / "text.txt").write_text("We sat on a bank. My bank is shut.\nA fish bank.")
    async with workbench(size=(160, 45), tab="compare") as user:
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
