"""The Corpus tab, and the way from a text or a table to a model."""

from pathlib import Path

from tests.app.driving import workbench
from wvtui.engine.runs.run import find_run

SENTENCES = "the cat sat on the mat\n" * 30 + "the dog sat on the log\n" * 10 + "a zebra\n"


ROWS = [
    (f"s{n}", 1890 + n, ("Whig", "[b]Tory")[n % 2], f"old{n < 10} words " * 9) for n in range(20)
]


def save_table():
    rows = "".join(",".join(map(str, row)) + "\n" for row in ROWS)
    Path("speeches.csv").write_text(f"key,year,party,speech\n{rows}")
    Path("plain.txt").write_text("some other text\n" * 9)


async def test_from_a_typed_path_to_a_models_neighbours():
    Path("pets.txt").write_text(SENTENCES)
    async with workbench(tab="corpus") as user:
        await user.goes_to(1, "sample-en", "pets.txt")
        await user.type("pets.txt")
        await user.press("enter")
        await user.sees("242 tokens", "9 types", "41 lines", "2 seen once", "Zipf", "Min-count")
        assert await user.repeats_as_command() == "wvtui stats pets.txt --top 500"
        assert "Rank" in (await user.saves("zipf.svg")).read_text()
        await user.press("slash", "z")
        await user.waits_for(lambda: "zebra" in user.screen and " cat" not in user.screen)
        await user.press("escape", "t")
        await user.sees("New run", "7 words × 100", "of memory")
        await user.press("enter")
        await user.sees("✓ finished")
        await user.press("enter")
        await user.sees("pets-skipgram · 7 × 100")
        await user.type("cat")
        await user.sees("exact", "dog")
        await user.press("escape", "c")
        await user.sees(r"sat .*\d%")
        await user.press("tab")
        assert "wvtui predict pets-skipgram cat" in await user.repeats_as_command()


async def test_phrases_ngrams_and_what_training_sees():
    async with workbench(corpus=["sample-en"]) as user:
        await user.sees("Zipf")
        await user.press("p")
        await user.sees("score", "_")
        await user.press("slash")
        await user.type("new y")
        await user.sees("new_york")
        await user.press("escape", "v")
        await user.sees("Type a sentence, to see")
        await user.press("slash")
        await user.type("the capi")
        await user.sees("Completes capi", r"│capital +\d")
        await user.press("escape")
        assert "'the capi' -k 40 --phrases" in await user.repeats_as_command()
        await user.press("v")
        await user.sees("subsampling")
        await user.press("slash")
        await user.type("the capital xyzzy")
        await user.sees("│xyzzy .*unknown", r"│the .*\d% +\w+")


async def test_picking_columns_filtering_and_training():
    save_table()
    async with workbench(corpus=["speeches.csv"]) as user:
        await user.sees("The columns of speeches.csv", r"s1 +1891 +\[b\]Tory", "text: speech")
        await user.press("down", "right")
        await user.sees("id: key")
        await user.press("enter")
        await user.sees("360 tokens .* 20 documents", "Fields: year, party")
        await user.press("f", "down")
        await user.sees(r"\[b\]Tory +10 +180")
        await user.press("enter", "enter")
        await user.sees("Only party=Whig", r"\[b\]Tory +10 +180 +0 ")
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
        await user.sees("text-field +not needed", "27 tokens")
        await user.press("escape")
        await user.app.go("corpus", "read", ["plain.txt"])
        await user.sees("plain.txt · 27 tokens")
