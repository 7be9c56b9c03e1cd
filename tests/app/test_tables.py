"""From a table to a model, in the app."""

from pathlib import Path

from tests.app.driving import workbench
from wvtui.engine.runs.run import find_run

ROWS = [
    (f"s{n}", 1890 + n, ("Whig", "[b]Tory")[n % 2], f"old{n < 10} words " * 9) for n in range(20)
]


def save_table():
    rows = "".join(",".join(map(str, row)) + "\n" for row in ROWS)
    Path("speeches.csv").write_text(f"key,year,party,speech\n{rows}")
    Path("plain.txt").write_text("some other text\n" * 9)


async def test_picking_columns_filtering_and_training():
    save_table()
    async with workbench(corpus=["speeches.csv"]) as user:
        await user.sees("The columns of speeches.csv", r"s1 +1891 +\[b\]Tory", "text: speech")
        await user.press("down", "right")
        await user.sees("id: key")
        await user.press("enter")
        await user.sees("360 tokens .* 20 documents", "Fields: year, party")
        await user.press("f", "down")
        await user.sees(r"10 +180 .* \[b\]Tory")
        await user.press("enter", "enter")
        await user.sees("Only party=Whig", r"10 +180 +0 .* \[b\]Tory")
        await user.press("enter")
        await user.sees("20 documents")
        await user.press("slash")
        await user.enters("decade=1")
        await user.sees("no field 'decade'", "20 documents")
        await user.press("ctrl+u")
        await user.enters("year>=1900")
        await user.sees("Only year>=1900", "10 documents")
        await user.press("t")
        await user.sees("where +year>=1900", "180 tokens")
        await user.press("enter")
        await user.sees("finished")
    asked = find_run("speeches-skipgram").recipe().asked
    assert (asked.text_field, asked.id_field, asked.where) == ("speech", "key", "year>=1900")


async def test_a_column_does_not_follow_to_another_corpus():
    save_table()
    async with workbench(corpus=["speeches.csv"]) as user:
        await user.sees("The columns of")
        await user.press("enter")
        await user.sees("20 documents", "Zipf")
        await user.press("t")
        await user.sees("text-field +speech", "360 tokens")
        await user.press("end", "ctrl+u")
        await user.type("plain.txt")
        await user.sees("text-field +none", "27 tokens")
        await user.press("escape")
        await user.app.go("corpus", "read", ["plain.txt"])
        await user.sees("plain.txt · 27 tokens")


async def test_the_train_form_asks_for_a_tables_columns():
    save_table()
    async with workbench() as user:
        await user.goes_to(2, "Runs")
        await user.press("n")
        await user.sees("New run")
        await user.type("speeches.csv")
        await user.sees("is a table")
        await user.press("enter")
        await user.sees("The columns of")
        await user.press("enter")
        await user.sees("text-field +speech", "360 tokens")
