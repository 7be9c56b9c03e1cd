"""Saving, copying and repeating what is in view."""

import csv
import shlex
from pathlib import Path

from tests.app.driving import workbench
from tests.support import store_model
from wvtui.app.dialogs.saving import ShellCommand


async def test_a_table_is_copied_and_saved_with_formulas_as_text():
    store_model({"query": [1, 0], "=SUM(A1)": [1, 1], "grün": [0, 1]})
    async with workbench("tiny") as user:
        await user.type("query")
        await user.sees("grün")
        await user.press("escape", "y")
        await user.sees("Copied")
        assert [line.split("\t")[0] for line in user.app.clipboard.splitlines()] == [
            *("word", "'=SUM(A1)", "grün")
        ]
        await user.press("e", "enter")
        await user.sees("Saved search.csv")
        with Path("search.csv").open(encoding="utf-8-sig") as file:
            assert [row["word"] for row in csv.DictReader(file)] == ["'=SUM(A1)", "grün"]
        await user.press("e", "enter")
        await user.sees("Replace it")


async def test_saved_cells_hold_no_remark_and_the_command_gives_the_same():
    async with workbench() as user:
        await user.type("king - man + woman")
        await user.sees(r"king .* in query", "exact")
        await user.press("enter")
        text = (await user.saves("near.tsv")).read_text()
        assert text.startswith("word\tsimilarity\tcount\tmin_count\n") and "query" not in text
        command = await user.repeats_as_command()
        assert command == "wvtui nearest wiki-mini 'king - man + woman' -k 50 --min-count auto"


async def test_the_ending_chooses_the_map_and_nothing_is_lost_to_a_slip():
    Path("map.svg").write_text("mine")
    async with workbench() as user:
        await user.press("escape", "e")
        await user.sees("nothing to save")
        user.app.clear_notifications()
        await user.press("slash")
        await user.enters("frog")
        await user.sees("of the variance")
        await user.press("e")
        await user.enters("map.docx")
        await user.sees("Cannot save as map.docx", "─ Save ─")
        await user.press("ctrl+u")
        await user.enters("nowhere/map.svg")
        await user.sees("there is no folder nowhere")
        await user.press("ctrl+u")
        await user.enters("map.svg")
        await user.sees("Replace it")
        await user.press("enter", "n")
        assert [(p.name, p.read_text()) for p in Path().iterdir()] == [("map.svg", "mine")]
        await user.press("e")
        await user.enters("map.svg")
        await user.press("y")
        await user.sees("Saved map.svg")
    assert all(
        text in Path("map.svg").read_text() for text in ("<svg", ">frog<", "of the variance")
    )


async def test_a_long_command_is_broken_as_a_shell_reads_it():
    command = shlex.join(["wvtui", "axis", *(f"it's word {n}" for n in range(12))])
    command += " --versus 'this word'" * 9
    async with workbench() as user:
        await user.app.push_screen(ShellCommand(command))
        await user.sees("word 11")
        shown = [line.rstrip() for line in user.screen.splitlines() if "s word" in line]
    assert len(shown) > 1 and not any(line.endswith("--versus \\") for line in shown)
    assert shlex.split("\n".join(shown).replace("\\\n", "")) == shlex.split(command)


async def test_before_a_corpus_is_read_there_is_nothing_to_save():
    async with workbench(tab="corpus") as user:
        await user.sees("sample-en")
        await user.press("escape", "e")
        await user.sees("nothing to save yet")
