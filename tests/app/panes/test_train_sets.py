"""Sets in the Train tab: from the form to their end, as one row."""

import shlex
from dataclasses import replace
from pathlib import Path

import pytest

from tests.app.driving import workbench
from tests.app.panes.run_form import fills, moves_to
from tests.engine.runs.running import QUICK
from tests.engine.training.problems import zipf_text
from tests.recorded import recorded_set
from tests.support import wvtui
from wvtui.app import run_list
from wvtui.app.panes.train import form
from wvtui.engine.runs.run import Run, all_runs, members_of
from wvtui.engine.runs.status import State, write_status
from wvtui.engine.training.design import Design


def write_speeches():
    lines = zipf_text(6000, words=30).split()
    rows = (
        f"{1900 + 5 * n},{('Whig', 'Tory')[n % 2]},{' '.join(lines[n::20])}\n" for n in range(20)
    )
    Path("talks.csv").write_text("year,party,text\n" + "".join(rows))


async def opens_the_form(user):
    write_speeches()
    await user.sees("No runs yet")
    await user.press("n")
    await user.sees("New run")
    await user.type("talks.csv")
    await user.sees("6,000 tokens")
    await moves_to(user, "by")


def told(user):
    return [notice.message for notice in user.app._notifications]


async def test_groups_with_bootstrap_replicates_go_from_the_form_to_search(monkeypatch):
    queued, enqueue = [], form.enqueue
    monkeypatch.setattr(form, "enqueue", queued.append)  # or the runs may finish before a look
    monkeypatch.setattr("wvtui.app.panes.train.logout_warning", lambda: None)
    async with workbench(tab="train") as user:
        await opens_the_form(user)
        await user.sees(r"year \(20\)", r"party \(2\)")
        await user.press("right", "right", "down")
        await user.type("every:50")
        await user.press("down", "2", "down", "right")
        await user.sees(
            "4 runs: 2 groups × 2 bootstrap replicates",
            r"1900-1949 3\.0k tokens in 10 documents +1950-1995 3\.0k in 10",
            "unreliable vectors",
            "understates",
            "bootstrap +‹ yes",
        )
        assert "--" not in user.screen and "wvtui regress" not in user.screen
        await user.press("enter")
        await user.sees("▸ ta.*by-year", "queued 0/4", "0 of 4 runs finished", "Groups by year")
        enqueue(*queued)
        await user.sees("✓ finished", "×4", "1 1900-1949 ━+ ✓ 2/2", "2 1950-1995 ━+ ✓ 2/2")
        assert told(user) == ["talks-by-year: 4 of 4 runs finished."]
        user.app.clear_notifications()
        await user.press("i")
        await user.sees("About talks-by-year", "understates", "bins +every:50")
        await user.press("escape", "c")
        await user.sees("by +year", "bins +every:50", "repeats +2 ", "bootstrap +‹ yes", "4 runs")
        await user.press("escape", "g")
        await user.sees("1900-1949.*1950-1995")
        await user.waits_for(lambda: user.app.pane.id == "compare")
        await user.goes_to(2, "g finds shifts in meaning")
        await user.press("enter")
        await user.waits_for(lambda: user.app.models.set and user.app.pane.id == "search")
        assert list(user.app.models.set.groups) == ["1900-1949", "1950-1995"]
        assert user.app.models.set.is_bootstrap


async def test_a_design_that_cannot_work_is_refused_as_it_is_typed():
    async with workbench(tab="train") as user:
        await opens_the_form(user)
        await user.type("decade")
        await user.sees("no field 'decade'")
        await user.press("enter")
        await user.sees("New run", "no field 'decade'")
        await user.press("ctrl+u", "right", "down")
        await user.type("1950")
        await user.sees("by +party", "Cannot place '(Whig|Tory)' of party among the .bins")
        await user.press("ctrl+u", "down", "down", "right")
        await user.sees("The setting bootstrap needs replicates")
        await user.press("left")
        await fills(user, vary="window=2,3")
        await user.sees("Leave by or vary empty")
        await user.press("enter")
        assert not all_runs()


async def test_a_sweep_takes_bootstrap_replicates_and_is_offered_again(monkeypatch):
    monkeypatch.setattr(form, "enqueue", lambda _: None)
    async with workbench(tab="train") as user:
        await opens_the_form(user)
        await user.press("down", "down", "3", "down", "right")
        await fills(user, vary="window=2,3")
        await user.sees("6 runs: 2 settings × 3 bootstrap replicates")
        await user.press("enter")
        await user.sees("0 of 6 runs finished", "window=3 ─+ ○ 0/3")
        await user.press("c")
        await user.sees("vary +window=2,3 ", "repeats +3 ", "bootstrap +‹ yes")
    member = members_of("talks-sweep")[0].recipe().sweep
    assert member.is_sweep and member.design == Design(repeats=3, bootstrap=True)


@pytest.mark.parametrize(
    "command",
    [
        "train --by year --bins 1950 --repeats 2 --bootstrap --seed 7",
        "sweep --vary min-count=2,3 --vary algorithm=cbow,svd --seed 3",
    ],
)
async def test_a_sets_command_makes_the_same_runs(command):
    write_speeches()
    verb, *options = command.split()
    wvtui(verb, "talks.csv", "--text-field", "text", "--name", "s", *options, *QUICK)
    async with workbench(watch="s") as user:
        await user.sees("4 of 4 runs finished")
        again = await user.copies_command()
    wvtui(*shlex.split(again)[1:])
    first, second = (
        [(recipe.asked, recipe.subset) for recipe in map(Run.recipe, members_of(name))]
        for name in ("s", "s-again")
    )
    assert first == second and len(first) == 4


async def test_a_set_is_paused_resumed_stopped_and_deleted_as_one():
    Path("corpus.txt").write_text(zipf_text(20_000))
    endless = ("--epochs", 1_000_000, "--dim", 8, "--threads", 1, "--device", "cpu")
    wvtui("train", "corpus.txt", "--name", "m", "--repeats", 3, "--detach", *endless)
    async with workbench() as user:
        await user.sees("run 1/3", "about .* left", "training 0/3", "3 seeds", r"word\d+ +word\d+")
        assert "+2" not in user.screen
        await user.press("enter")
        await user.sees("None of the set's runs has finished")
        user.app.clear_notifications()
        await user.press("p")
        await user.sees("paused at", "paused 0/3")
        await user.press("r")
        await user.sees("run 1/3")
        await user.press("s")
        await user.sees("Stop all runs of m")
        await user.press("y")
        await user.sees("stopped at")
        assert {run.status().state for run in all_runs()} == {State.STOPPED}
        await user.press("r")
        await user.sees("run 1/3")
        await user.press("right", "down", "down", "S", "y")
        await user.sees("R resume all")
        await user.press("left", "x")
        await user.sees("the set m, with all its 3 runs")
        await user.press("y")
        await user.sees("No runs yet")


async def test_a_set_unfolds_and_a_run_that_is_asked_for_is_revealed():
    recorded_set(groups=2, repeats=2, finished=1)
    async with workbench(watch="eras-1810-seed=1") as user:
        await user.sees("▾ eras", "1800-seed=2", "words/s", "set: 1 of 4 finished")
        await user.press("u")
        await user.sees("▸ eras", "1 of 4 runs finished", "run 2/4")
        assert "seed=" not in user.screen


async def test_the_time_left_follows_each_groups_own_pace():
    """Two runs of 10 s wait in the first group. Of three of 20 s, one has 8 s to go."""
    recorded_set(groups=2, repeats=3, finished=1)
    async with workbench(watch="eras") as user:
        await user.sees("about 1:08 left")


@pytest.mark.parametrize(("seconds", "shown"), [(10, "seed=2"), (1, "seed=1")])
async def test_replicates_show_the_run_in_training_unless_they_are_brief(seconds, shown):
    first = recorded_set(groups=1, repeats=3, finished=1)[0]
    write_status(first.folder, replace(first.status(), train_seconds=seconds))
    async with workbench(watch="eras", size=(160, 45)) as user:
        await user.sees(f"of {shown}", "1 WS-353", "king +queen")


async def test_the_group_in_training_stays_in_view_among_many():
    recorded_set(groups=40, repeats=1, finished=33)
    async with workbench(watch="eras") as user:
        await user.sees("2130 [━─]+ ● 0/1", r"31-40 of 40")


async def test_a_failed_run_is_told_once_when_its_set_ends():
    runs = recorded_set(groups=1, repeats=3, finished=0)
    async with workbench(watch="eras") as user:
        await user.sees("run 1/3")
        write_status(
            runs[0].folder, replace(runs[0].status(), state=State.FAILED, error="No room.")
        )
        await user.sees(r"seed=1: No room\.")
        assert not told(user)
        for run in runs[1:]:
            write_status(run.folder, replace(run.status(), state=State.FINISHED, progress=1))
        await user.sees("✗ failed at", "2 of 3 runs finished, 1 failed")
        assert told(user) == ["eras: 2 of 3 runs finished, 1 failed."]


def test_a_poll_of_two_hundred_runs_reads_the_one_in_training(monkeypatch):
    runs = recorded_set(groups=10, repeats=20, finished=50)
    known, read, status = run_list._read({}, everything=True), [], Run.status
    monkeypatch.setattr(Run, "status", lambda run: read.append(run) or status(run))
    monkeypatch.setattr(Run, "recipe", None)
    assert run_list._read(known, everything=False) == known
    assert read == [runs[50]]
    write_status(runs[50].folder, replace(status(runs[50]), state=State.FINISHED))
    write_status(runs[51].folder, replace(status(runs[51]), state=State.TRAINING, phase=""))
    assert run_list._read(known, everything=False)[runs[51].name].state == State.TRAINING
    assert read[1:] == runs[50:52]
