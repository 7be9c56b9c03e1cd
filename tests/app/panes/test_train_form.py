"""The form for a run: what it starts with, and that what is typed is what is trained."""

import threading
from pathlib import Path

import pytest

from tests.app.driving import workbench
from tests.app.panes.run_form import fills, focused_field, moves_to
from tests.engine.runs.running import run_here
from tests.engine.training.problems import zipf_text
from tests.recorded import recorded_set
from wvtui.app.panes.train import form
from wvtui.engine.runs.run import all_runs, find_run


@pytest.fixture(autouse=True)
def corpora(monkeypatch):
    monkeypatch.setattr(form.control, "launch", lambda _: None)
    Path("z.txt").write_text(zipf_text(2000, words=50))
    rows = [f"{n},{'ab'[n % 2]},{'old words ' * 9},{'new ' * 5}\n" for n in range(20)]
    for name in ("talks.csv", "other.csv"):
        Path(name).write_text("key,party,speech,title\n" + "".join(rows))


@pytest.fixture
def hold(monkeypatch):
    """It holds a function of the form's until the returned event is set."""
    released = threading.Event()

    def held(owner, name):
        work = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *a, **k: released.wait(90) and work(*a, **k))
        return released

    monkeypatch.setattr("wvtui.app.background._HOLD_SECONDS", 0)  # as on a machine under load
    yield held
    released.set()


async def opens_the_form(user):
    await user.sees("No runs yet")
    await user.press("n")
    await user.sees("New run")


async def trains(user, name):
    await user.press("enter")
    await user.waits_for(lambda: not user.app.screen.is_modal)
    return find_run(name).recipe().asked


async def test_a_new_run_takes_no_more_from_a_set_than_its_corpus():
    recorded_set(groups=5, repeats=10, finished=0)
    async with workbench(watch="eras") as user:
        await user.sees("Groups by year")
        await user.press("n")
        await user.sees("corpus +/data/talks.csv", "by +none", "repeats +1 ")
        await user.press("escape", "c")
        await user.sees("with the settings of eras", "by +year", "repeats +10 ")


async def test_a_new_run_starts_on_the_corpus_tabs_corpus_and_its_columns():
    run_here("m", "z.txt", window=3)
    async with workbench(corpus=["talks.csv"]) as user:
        await user.sees("The columns of")
        await user.press("enter")
        await user.sees("Zipf")
        await user.goes_to(2, "✓ finished")
        await user.press("n")
        await user.sees("corpus +talks.csv", "text-field +speech", "360 tokens")
        assert "window  " not in user.screen


async def test_further_settings_are_folded_unless_they_differ_from_their_defaults():
    async with workbench(tab="train") as user:
        await opens_the_form(user)
        assert "tokenizer" not in user.screen
        await fills(user, corpus="z.txt", window="9")
        await user.sees("tokenizer")
        await moves_to(user, "more-settings")
        await user.press("left")
        await user.waits_for(lambda: "tokenizer" not in user.screen)
        await user.sees("window +9")
        assert (await trains(user, "z-skipgram")).window == 9


async def test_a_tables_longest_column_is_offered_and_another_can_be_picked():
    async with workbench(tab="train") as user:
        await opens_the_form(user)
        await user.type("talks.csv")
        await user.sees("text-field +‹ speech ›", "360 tokens", "unreliable vectors")
        await moves_to(user, "text-field")
        await user.press("ctrl+o")
        await user.sees("The columns of")
        await user.press("right", "enter")
        await user.sees("text-field +title", "100 tokens")
        assert (await trains(user, "talks-skipgram")).text_field == "title"


@pytest.mark.parametrize("slow", ["preview_table", "read_corpus", "planned"])
async def test_what_arrives_late_changes_nothing_that_was_typed(hold, slow):
    released = hold(form, slow)
    async with workbench(tab="train") as user:
        await opens_the_form(user)
        await fills(user, corpus="talks.csv", name="mine", where="party=a", window="3")
        await moves_to(user, "epochs")
        await user.press("1")
        released.set()
        await user.sees("180 tokens")
        await user.press("2")
        asked = await trains(user, "mine")
    assert (asked.text_field, asked.where, asked.window, asked.epochs) == (
        "speech",
        "party=a",
        3,
        12,
    )


async def test_enter_starts_a_run_on_a_table_that_has_not_been_looked_at_yet(hold):
    released = hold(form, "preview_table")
    async with workbench(tab="train") as user:
        await opens_the_form(user)
        await fills(user, corpus="talks.csv", name="mine")
        await user.sees("text-field +the longest column")
        await user.press("enter")
        released.set()
        await user.waits_for(lambda: not user.app.screen.is_modal)
    assert find_run("mine").recipe().asked.text_field == "speech"


async def test_what_is_typed_while_a_run_starts_stays_in_the_form(hold):
    released = hold(form.creating, "create_run")
    async with workbench(tab="train") as user:
        await opens_the_form(user)
        await user.type("z.txt")
        await user.press("enter")
        await fills(user, name="second")
        released.set()
        await user.sees("z-skipgram has started", "name +second")
        await trains(user, "second")
    assert len(all_runs()) == 2


async def test_a_field_that_has_only_just_appeared_has_its_place_in_the_order():
    async with workbench(tab="train") as user:
        await opens_the_form(user)
        await moves_to(user, "dim")
        await moves_to(user, "algorithm")
        await user.press("right", "right")
        await user.sees("‹ glove ›")
        # Nothing is awaited, as when keys come faster than the screen is laid out.
        user.app.focused.action_step(-2)
        user.app.screen.on_form_changed()
        visited = []
        for _ in range(8):
            user.app.screen.action_move(1)
            visited.append(focused_field(user))
        assert visited[-4:] == ["objective", "dim", "window", "positional"]


async def test_a_preset_spares_what_was_typed():
    async with workbench(tab="train") as user:
        await opens_the_form(user)
        await fills(user, corpus="z.txt", dim="16", window="3")
        await moves_to(user, "preset")
        await user.press("right")
        await user.sees("‹ ensemble ›")
        asked = await trains(user, "z-ensemble")
    assert (asked.dim, asked.window) == (16, 3)


async def test_a_column_goes_with_its_corpus_unless_it_was_typed():
    run_here("m", "talks.csv", text_field="title")
    async with workbench(watch="m") as user:
        await user.sees("✓ finished")
        await user.press("n")
        await user.sees("text-field +title")
        await user.type("other.csv")
        await user.sees("text-field +‹ speech ›")
        await user.press("escape", "n", "down", "down", *"title", "up", "up")
        await user.type("other.csv")
        assert (await trains(user, "other-skipgram")).text_field == "title"


async def test_the_label_of_the_field_with_the_focus_stands_out():
    async with workbench(tab="train") as user:
        await opens_the_form(user)
        await moves_to(user, "repeats")
        labels = user.app.screen.query("Field > Label")
        await user.waits_for(
            lambda: (
                [one.parent.label for one in labels if one.styles.text_style.bold] == ["repeats"]
            )
        )


async def test_a_table_that_only_its_column_name_makes_readable_is_trained_on():
    Path("t.csv").write_text("text\n" + "Well, we went home\n" * 50 + '"Hello" he said, and left\n')
    async with workbench(tab="train") as user:
        await user.press("n")
        await user.type("t.csv")
        await user.press("down", "down")
        await user.type("text")
        await user.sees("205 tokens")


async def test_picked_columns_go_with_their_corpus():
    Path("t1.csv").write_text("id,speech\n" + "".join(f"{n},one two three\n" for n in range(9)))
    Path("t2.csv").write_text("year,said\n" + "1900,four five\n" * 9)
    async with workbench(tab="train") as user:
        await user.press("n")
        await user.type("t1.csv")
        await user.sees("27 tokens")
        await user.press("down", "down", "ctrl+o")
        await user.sees("The columns of")
        await user.press("enter", "up", "up", "end", "ctrl+u")
        await user.type("t2.csv")
        await user.sees("18 tokens")
