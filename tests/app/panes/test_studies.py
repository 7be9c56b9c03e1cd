"""The Studies tab."""

import sys
import threading
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

from tests.app.driving import workbench
from tests.engine.evaluation.test_ranking import PAIRS, noisy
from tests.engine.studies.test_regress import save, speeches
from tests.support import store_model, wvtui
from wvtui.engine.common.options import Options, argument, option
from wvtui.engine.studies import STUDIES, probe, study_named
from wvtui.engine.studies.report import Column, Dots, Lines, Report, Scale, Table, Values
from wvtui.engine.studies.study import Study

WORDS = {"he": [2, 0], "she": [0, 1], "nurse": [3, 4], "[/pilot]": [4, 3]}


async def asks(user, study):
    await user.app.go("studies", "ask", study)
    await user.sees("browse")


async def test_an_axis_with_words_from_a_file_and_an_association_test():
    store_model(WORDS)
    Path("jobs.txt").write_text("nurse\n[/pilot]\nxyzzy\n")
    async with workbench("tiny", tab="studies") as user:
        await user.goes_to(7, *(s.question for s in map(study_named, STUDIES) if s.is_listed))
        await user.press("enter")
        await user.enters("he", "she")
        await user.press("ctrl+o")
        await user.picks("A file for words", "jobs.txt")
        await user.sees(r"\[/pilot\] .*-0\.2000 +━+│", r"nurse .*\+0\.2000 +│━+", "for: xyzzy")
        await user.sees(r"he \(−\) ← → \(\+\) she")
        await user.press("escape")
        assert await user.repeats_as_command() == "wvtui axis tiny he she jobs.txt"
        await user.press("escape", "down", "enter")
        await user.enters("[/pilot], xyzzy", "nurse", "he", "she")
        await user.sees(r"effect size 1\.414\d +p value 0\.5", "Missing from X: xyzzy")
        await user.sees(r"B: she \(−\) ← → \(\+\) A: he")
        await user.repeats_as_command()
        await user.press("e")
        await user.enters("weat.tex")
        await user.sees(r"(?s)Saved weat\.tex.*Other tables:.*'summary'")
        user.app.clear_notifications()
        await user.press("x")
        await user.sees(r"effect size -1\.414\d +p value 1")


async def test_an_example_is_tried_and_the_report_follows_the_typing_and_the_model():
    store_model(WORDS | {"man": [1, 0], "woman": [0, 2]})
    async with workbench(tab="analogy") as user:
        await user.goes_to(4, "3CosAdd")
        await user.press("escape", "x")
        await user.sees("tries the example", "One pole")
        await user.press("enter")
        await user.sees("engineer .*━", "nurse .*━")
        assert ("distance a" in user.screen) == ("distance b" in user.screen)
        user.app.models.open("tiny")
        await user.sees(r"nurse .*\+0\.2000", "tiny has no vector for: engineer")
        await user.press("slash", "down", "ctrl+u", "s")
        await user.sees(r"b +she")
        await user.press("tab")
        await user.sees(r"man \(−\) ← → \(\+\) she")
        await user.press("escape", "enter")
        await user.sees("> +nurse", "exact")


async def test_no_letter_is_a_command_while_a_form_has_the_focus():
    async with workbench(tab="studies") as user:
        await asks(user, "similarity")
        for _ in range(4):  # the boxes, a choice, and round again
            await user.press(*"qm1e!", "down")
        assert len(user.app.screen_stack) == 1 and user.app.pane.id == "studies"
        await user.sees("second +qm1e!")


async def test_the_classifier_can_be_cancelled_and_another_model_adds_a_row(monkeypatch):
    store_model(WORDS), store_model(WORDS | {"she": [2, 0]}, "blind")
    Path("data.tsv").write_text("he\tm\nshe\tf\n" * 3)
    cancelled, fit = threading.Event(), probe.fit_logistic
    monkeypatch.setattr(probe, "fit_logistic", lambda *given: cancelled.wait(90) and fit(*given))
    async with workbench("tiny", tab="evaluate") as user:
        await user.goes_to(5, "Scores")
        await user.press("c")
        await user.sees("A table of texts and labels")
        await user.enters("data.tsv", "data.tsv")
        await user.sees("Working", "averaging texts")
        await user.press("ctrl+x")
        await user.sees("was cancelled")
        cancelled.set()
        for name in ("blind", "tiny"):
            user.app.models.open(name)
            await user.sees(f"{name} ·", "in the form runs it")
        await user.press("r")
        await user.sees(r"accuracy 1\.000", r"baseline 0\.500", r"100\.0%", "test texts 6")
        user.app.models.open("blind")
        await user.sees("By model", r"tiny +1\.0000", r"blind +0\.5000")


async def test_several_models_are_picked_and_a_wrong_value_names_its_field():
    noisy("bad", 2), noisy("good", 0.1)
    Path("mine.txt").write_text("".join(f"{a} {b} {rating}\n" for a, b, rating in PAIRS.pairs))
    async with workbench(tab="studies") as user:
        await asks(user, "rank")
        await user.press("enter")
        await user.sees("○ .* bad", "○ .* good")
        await user.press("space", "space", "enter")
        await user.sees("Too few items")
        await user.press("down", "down")
        await user.enters("-1")
        await user.sees(" vocab-limit must be at least 0")
        await user.press("ctrl+u", "up")
        await user.enters("mine.txt")
        await user.sees("good is best", "good .*●", "bad .*├─+●─+┤")
        assert (await user.repeats_as_command()).endswith(" --benchmark mine.txt")


async def test_a_studys_text_settings_are_one_key_away():
    store_model(WORDS)
    Path("text.txt").write_text("he saw the nurse\n\nso he\nleft\n" * 9)
    async with workbench("tiny", size=(160, 45), tab="studies") as user:
        await asks(user, "why")
        await user.type("he")
        await user.press("down", "down")
        await user.enters("text.txt")
        await user.sees(r"so \[he\] +│")
        await user.press("s")
        await user.sees("tokenizer")
        await user.press(*["down"] * 3, "right", "right", "enter")
        await user.sees(r"so \[he\] left")
        assert "--unit paragraph" in await user.repeats_as_command()


@dataclass(frozen=True)
class TrendOptions(Options):
    word: str = argument(str, "The word to follow.", is_words=True)
    steep: bool = option(bool, False, "Double it.")


def trend(model, options, progress):
    rise = 0.2 if options.steep else 0.1
    rows = [
        {"decade": f"19{n}0s", "lean": rise * n, "low": rise * n - 0.3, "high": rise * n + 0.1}
        for n in range(1, 4)
    ]
    columns = [Column("decade"), *(Column(key, "+.2f") for key in ("lean", "low", "high"))]
    table, scale = Table("trend", "Trend", columns, rows), Scale("Lean", "poor", "rich")
    figures = [
        Lines("line", table, "decade", "lean", Scale("Decade"), scale, low="low", high="high"),
        Dots("dots", table, "decade", "lean", scale, low="low", high="high"),
    ]
    return Report([Values([Column("word")], {"word": options.word}), table], figures, ["A note."])


async def test_a_new_study_needs_no_code_here(monkeypatch):
    module = SimpleNamespace(STUDY=Study("How did it move?", "A trend.", TrendOptions, trend))
    monkeypatch.setitem(sys.modules, "wvtui.engine.studies.trend", module)
    monkeypatch.setitem(STUDIES, "trend", ("Study", "trend"))
    async with workbench(size=(160, 45)) as user:
        await user.press("ctrl+p")
        await user.type("How did it move")
        await user.sees("A trend")
        await user.press("enter")
        await user.sees("The word to follow")
        await user.type("[b]bank")
        await user.sees(r"word \[b\]bank", r"poor \(−\) ↓ ↑ \(\+\) rich", "1910s +1920s +1930s")
        await user.sees(r"1910s +\+0\.10 +-0\.20 +\+0\.20 +├─+│─*●─*┤", "A note")
        await user.press("down", "right")
        await user.sees(r"1930s +\+0\.60")
        await user.press("enter")
        assert await user.copies_command() == "wvtui trend wiki-mini '[b]bank' --steep"


async def test_a_regression_needs_only_a_word_and_a_field():
    save(speeches())
    wvtui("train", "talks.csv", "--text-field", "text", "--name", "m", "--dim", 8, "--foreground")
    async with workbench("m", tab="studies") as user:
        await asks(user, "regress")
        await user.sees("corpus +the model's own")
        await user.enters("bank", "party")
        await user.sees("'bank' differs between Left and Right", r"Right .* 0\.001")
        assert await user.repeats_as_command() == "wvtui regress m bank --on party"


async def test_pairs_take_the_place_of_the_poles_and_ratings_give_a_correlation():
    store_model(WORDS | {"man": [3, 1], "woman": [1, 3]})
    Path("my pairs.csv").write_text("he,she\nman,woman\n")
    Path("rated.csv").write_text("nurse,3\n[/pilot],2\nhe,1\nshe,4\n")
    async with workbench("tiny", tab="studies") as user:
        await asks(user, "axis")
        await user.type("nurse")
        await user.press("down", "down", "ctrl+o")
        await user.picks("A file for pairs", "my pairs.csv")
        await user.sees("both ends of the axis", r"\[/pilot\] .*-0\.1414", r"agreement 1\.00")
        await user.press("up", "up", "up")  # round the form, and past the poles
        await user.enters("rated.csv")
        await user.sees(r"Spearman \+1\.000", "rating ↑")
        command = await user.repeats_as_command()
        assert command == "wvtui axis tiny --pairs 'my pairs.csv' --ratings rated.csv"
        await user.press("slash")
        await user.sees("words +the rated words")
        await user.press("escape", "escape")
        await user.sees("Is it biased", "words +the rated words")


async def test_the_question_about_change_leads_to_compare():
    async with workbench("wiki-mini", tab="studies") as user:
        await user.press("end")
        await user.sees("Has a meaning changed", "The Compare tab finds")
        await user.press("slash", "r", "enter")
        await user.sees("How do two corpora")
