"""Offsets and bias in the Analogy pane; the ranking and the classifier in Evaluate."""

from pathlib import Path

from tests.app.driving import workbench
from tests.engine.evaluation.test_ranking import PAIRS, noisy
from tests.support import store_model

WORDS = {"he": [2, 0], "she": [0, 1], "nurse": [3, 4], "[/pilot]": [4, 3]}


async def picks(user, heading, path):
    await user.sees(heading)
    await user.enters(path)


async def test_the_offsets_follow_the_cursor():
    words = {"a": [1, 0, 1], "b": [1, 0, -1], "c": [0, 1, 1], "d": [0, 5, -5], "e": [0, -1, 1]}
    store_model(words)
    async with workbench("tiny") as user:
        await user.goes_to(4, "Offsets")
        await user.enters("a", "b", "c")
        await user.sees(r"Offsets · cosine 1\.000", "●d|d●")
        await user.press("end")
        await user.sees(r"Offsets · cosine 0\.000")


async def test_an_axis_with_words_from_a_file_and_an_association_test():
    store_model(WORDS)
    Path("jobs.txt").write_text("nurse\n[/pilot]\nxyzzy\n")
    async with workbench("tiny") as user:
        await user.goes_to(4, "Axis")
        await user.press("escape", "v", "slash")
        await user.enters("he", "she")
        await user.press("escape", "f")
        await picks(user, "A file for the words", "jobs.txt")
        await user.sees(r"-0\.200 +━+│ +\[/pilot\]", r"\+0\.200 +│━+ +nurse", "for: xyzzy")
        await user.press("w")
        await user.enters("[/pilot], xyzzy", "nurse", "he", "she")
        await user.sees(r"effect size 1\.414 · p 0\.5", "Missing from X: xyzzy")
        await user.press("r")
        await user.sees(r"effect size -1\.414 · p 1")


async def test_ranking_chosen_models_and_opening_the_best():
    noisy("bad", 2), noisy("good1", 0.1, 1), noisy("good2", 0.1, 2)
    Path("mine.txt").write_text("".join(f"{a} {b} {rating}\n" for a, b, rating in PAIRS.pairs))
    async with workbench("bad") as user:
        await user.goes_to(5, "Ranking")
        await user.press("b")
        await user.sees("good2")
        await user.press("space", "space", "space", "enter")
        await user.sees("Too few items")
        await user.press("a")
        await picks(user, "Add a benchmark", "mine.txt")
        await user.sees(r"good\* is best", r"●.* 2 +0\.\d+ +good\*", r"○.*<0\.001 +1 +bad")
        await user.press("enter", "enter")
        await user.sees("good1 · 120 × 6")


async def test_a_sweeps_groups_keep_their_labels_and_a_lost_model_is_named():
    noisy("one", 1)
    async with workbench("one") as user:
        await user.app.go("evaluate", "rank", {"window=5": ["wiki-mini"], "window=9": ["one"]})
        await user.sees("window=5", "window=9")
        await user.app.go("evaluate", "rank", {"window=5": ["lost"]})
        await user.sees("'lost'", "b chooses")


async def test_the_classifier_is_a_job_that_can_be_cancelled():
    store_model(WORDS)
    Path("data.tsv").write_text("he\tm\nshe\tf\n" * 3)
    async with workbench("tiny") as user:
        await user.goes_to(5, "Classifier")
        await user.press("c")
        await picks(user, "Fit the classifier", "data.tsv")
        await picks(user, "test on which", "data.tsv")
        await user.sees("Fitting")
        await user.press("ctrl+x")
        await user.sees("was cancelled")
        await user.press("r")
        await user.sees(r"1\.000 .* 0\.500 +100\.0% +tiny", "6 to test")
