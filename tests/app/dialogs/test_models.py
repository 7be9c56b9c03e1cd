"""The list of models: opening, exporting, importing, renaming, fine-tuning and sharing."""

import re
from pathlib import Path

from tests.app.driving import workbench
from tests.engine.evaluation.test_ranking import PAIRS, noisy
from tests.engine.runs.running import QUICK, run_here
from tests.engine.training.problems import zipf_text
from tests.sets import at_cosines, store_set
from tests.support import store_model, wvtui
from wvtui.app.dialogs.dialog import ask
from wvtui.app.dialogs.models import ModelPicker
from wvtui.engine.library.listing import entries
from wvtui.engine.library.opening import open_model
from wvtui.engine.runs.run import find_run, members_of
from wvtui.engine.storage.permissions import is_open


async def test_the_switcher_opens_a_model_and_a_vector_file():
    store_model({"a": [1, 0], "b": [0, 1]})
    Path("other.vec").write_text("x 1 0 0\ny 0 1 0\nz 0 0 1\n")
    async with workbench() as user:
        await user.press("ctrl+o")
        await user.sees("Models", "tiny")
        await user.press("home", "enter")
        await user.sees("tiny · 2 × 2")
        await with_the_model(user, "open a file", "Open a vector file")
        await user.enters("lost.vec")
        await user.sees("There is no file lost.vec", "Open a vector file")
        await user.press("ctrl+u")
        await user.type("other.vec")
        await user.press("enter")
        await user.sees("other.vec · 3 × 3")


async def with_the_model(user, action, *patterns):
    await with_the_list(user, "tab", "What to do with")
    await user.enters(action)
    await user.sees(*patterns)


async def with_the_list(user, key, *patterns):
    user.app.clear_notifications()  # they would hide the dialog's last lines for seconds
    await user.press("ctrl+o")
    await user.sees("Models", "wiki-mini .* bundled", "tab export, import")
    await user.press(key)
    await user.sees(*patterns)


async def test_a_model_is_renamed_exported_deleted_and_imported(workspace):
    store_model({"cat": [1, 0], "dog": [1, 1]})
    async with workbench("tiny") as user:
        await with_the_model(user, "rename", "A new name for tiny")
        await user.enters("my pets")
        await user.sees("A name has no spaces", "│ +my pets")
        await user.press("end", "ctrl+u")
        await user.enters("pets")
        await user.waits_for(lambda: user.app.models.current.name == "pets")

        await with_the_model(user, "export", "Export pets", r"pets\.wvtui", "the whole model")
        await user.press("enter")
        await user.waits_for(Path("pets.wvtui").exists)
        await with_the_model(user, "export", "Export pets")
        await user.press("right")
        await user.sees(r"pets\.txt", "which gensim")
        await user.press("left", "enter")
        await user.sees(r"pets\.wvtui exists")
        await user.press("n")

        await with_the_model(user, "share", "Let every user")
        await user.press("y")
        await user.waits_for(lambda: is_open(workspace / "models/pets"))
        await with_the_model(user, "verify", "pets is intact")
        await with_the_model(user, "delete", "Delete pets")
        await user.press("y")
        await user.waits_for(lambda: user.app.models.current.name == "wiki-mini")

        await with_the_model(user, "import", "Import a model", r"pets\.wvtui")
        await user.enters("pets.wvtui")
        await user.sees("A name for pets.wvtui")
        await user.press("enter")
        await user.waits_for(lambda: user.app.models.current.name == "pets")
    assert [(entry.name, entry.words) for entry in entries()] == [("pets", 2)]


async def test_a_model_is_fine_tuned_and_the_caches_are_cleaned(workspace):
    Path("first.txt").write_text(zipf_text(5000, words=50))
    Path("later.txt").write_text("w1 w2 newcomer w3\n" * 99)
    run_here("base", "first.txt", window=3)
    async with workbench("base") as user:
        await with_the_model(user, "fine-tune", "Fine-tune base", "window +3")
        assert "dim " not in user.screen
        await user.type("later.txt")
        await user.sees("396 tokens", "words × 8")
        await user.press("enter")
        await user.waits_for(lambda: [e.state for e in entries()] == ["finished"] * 2)
        assert find_run("base-tuned").recipe().base["name"] == "base"
        assert open_model("base-tuned").words.row("newcomer") is not None

        await with_the_model(user, "delete", "Delete base and")
        await user.press("y")
        await user.sees("A copy of its text")
        await user.waits_for(lambda: user.app.models.current.name == "wiki-mini")
        await with_the_model(user, "clean", "Free .* of corpora")
        await user.press("y")
        await user.sees("Freed")
    assert len(list((workspace / "cache/corpora").iterdir())) == 1


async def test_comparisons_and_rankings_follow_a_new_name():
    noisy("bad", 2), noisy("good", 0.1)
    Path("mine.txt").write_text("".join(f"{a} {b} {rating}\n" for a, b, rating in PAIRS.pairs))
    async with workbench("bad", tab="studies") as user:
        await user.app.go("studies", "ask", "rank")
        await user.sees("browse")
        await user.type("bad good")
        await user.press("down")
        await user.enters("mine.txt")
        await user.sees("good is best")
        await user.app.go("evaluate", "rank", ["bad", "good"])
        await user.press("a")
        await user.picks("Add a benchmark", "mine.txt")
        await user.sees("good is best")
        await user.app.go("compare", "compare", ["bad", "good"])
        await user.sees("bad → good")
        await with_the_model(user, "rename", "A new name for bad")
        await user.enters("poor")
        await user.sees("poor → good", "untested")
        assert "compare poor good" in await user.copies_command()
        for tab in (5, 7):
            await user.goes_to(tab, r"│poor +0\.\d+")
            assert "rank poor good" in await user.copies_command()


def store_eras():
    replicates = [at_cosines(moon=0.5, star=0.2), at_cosines(moon=0.6, star=0.1)]
    store_set("eras", {"1900": replicates, "1950": replicates})


async def test_a_set_is_one_row_that_opens_and_unfolds():
    store_eras()
    async with workbench() as user:
        await with_the_list(user, "home", "▸ eras .* 2 groups by year × 2 seeds")
        await user.press("enter")
        await user.waits_for(lambda: user.app.models.set)
        await with_the_list(user, "right", "▾ eras")
        await user.press("down", "down", "enter")
        await user.waits_for(lambda: user.app.models.reference == "eras-2")
        await with_the_model(user, "about", "About eras-2", "3 words × 3")


async def test_a_set_is_renamed_exported_shared_checked_and_deleted(workspace):
    store_eras()
    async with workbench("eras") as user:
        await with_the_model(user, "about", "About eras", "groups +1900, 1950", "varying +seed")
        await user.press("escape")
        await with_the_model(user, "rename", "A new name for eras")
        await user.enters("ages")
        await user.waits_for(lambda: user.app.models.reference == "ages")
        await with_the_model(user, "export", "Export ages", r"ages\.wvtui")
        await user.press("enter")
        await user.waits_for(Path("ages.wvtui").exists)
        await with_the_model(user, "export", "Export ages")
        await user.press("right")
        await user.sees("ages-word2vec-text", "a folder")
        await user.press("enter")
        await user.sees("Exported ages to")
        assert len(list(Path("ages-word2vec-text").glob("ages-*.txt"))) == 4
        await with_the_model(user, "share", "Let every user")
        await user.press("y")
        await user.waits_for(lambda: all(map(is_open, workspace.glob("models/ages-*"))))
        await with_the_model(user, "verify", "ages is intact")
        await with_the_list(user, "right", "▾ ages")
        await user.press("down", "tab", *"delete", "enter", "y")
        await user.waits_for(lambda: len(user.app.models.set.models) == 3)
        await with_the_model(user, "delete", "the set ages, with all its 3 runs")
        await user.press("y")
        await user.waits_for(lambda: user.app.models.reference == "wiki-mini")
    assert not entries()


async def test_the_picker_takes_a_set_of_groups_alone_or_some_runs_or_two_sets():
    store_eras()
    for name in ("one", "two"):
        store_set(name, [at_cosines(moon=0.5), at_cosines(moon=0.6)])

    async def picked(marked, *keys):
        answers = []
        ask(user.app, ModelPicker("Which?", marked), answers.append)
        await user.sees("Which", "▸ two")
        await user.press(*keys)
        await user.waits_for(lambda: answers)
        return answers[0]

    async with workbench() as user:
        assert await picked([], "enter") == ["eras"]
        assert await picked(["eras"], "enter") == ["eras"]
        assert await picked([], "right", "down", "space", "down", "enter") == ["eras-1", "eras-3"]
        assert await picked([], "down", "enter", "down", "enter") == ["one", "two"]
        assert await picked([], "down", "enter", "enter") == ["one"]
        assert await picked([], "ctrl+a", "enter") == ["eras", "one", "two", "wiki-mini"]
        assert await picked([], *"tw", "space", *"wiki", "enter") == ["two", "wiki-mini"]
        assert await picked([], *"eras-4", "enter", *"eras-2", "enter") == ["eras-4", "eras-2"]


async def test_typing_narrows_the_list_and_runs_no_command():
    for name in ("dxs-older", "dxs", "other"):
        store_model({"a": [1, 0], "b": [0, 1]}, name)
    async with workbench("other") as user:
        await user.press("ctrl+o", *"DXSY")
        await user.sees("No model matches")
        await user.press("enter", "backspace")
        await user.sees("dxs-older")
        assert "bundled" not in user.screen
        await user.press("enter")
        await user.waits_for(lambda: user.app.models.reference == "dxs")


async def test_a_sets_methods_are_read_copied_and_saved():
    Path("z.txt").write_text(zipf_text(2000, words=50))
    wvtui("train", "z.txt", "--name", "s", "--repeats", 2, *QUICK)
    printed = wvtui("info", "s", "--methods").stdout
    wvtui("info", "s", "--methods", "--out", "from-shell.tex")
    async with workbench("s") as user:
        await with_the_model(user, "methods", "Methods for s", re.escape(printed[:30]))
        await user.press("y")
        assert user.app.clipboard == printed
        assert await user.copies_command() == printed.splitlines()[-1]
        await user.press("e")
        await user.picks(r"s-methods\.md", "methods.doc")
        await user.sees("Cannot save")
        await user.press("e")
        await user.picks(r"s-methods\.md", "from-shell.tex")
        await user.sees("exists. Replace it")
        await user.press("n")
        await user.saves("paper.tex")
    assert Path("paper.tex").read_text() == Path("from-shell.tex").read_text()


async def test_a_model_is_fine_tuned_into_replicates():
    Path("z.txt").write_text(zipf_text(2000, words=50))
    run_here("base", "z.txt")
    async with workbench("base") as user:
        await with_the_model(user, "fine-tune", "Fine-tune base")
        await user.type("z.txt")
        await user.press(*["down"] * 6, "2")
        await user.sees("2 runs: 2 seeds")
        await user.press("enter")
        await user.sees("2 of 2 runs finished")
        assert "--from base --repeats 2" in await user.copies_command()
    assert [run.recipe().base["name"] for run in members_of("base-tuned")] == ["base"] * 2
