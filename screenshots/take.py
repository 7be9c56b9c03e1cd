"""Write the manual's screenshots, by using the workbench on a real corpus.

python -m screenshots.take wiki17.txt de-bundestag.txt.gz de-wikipedia.txt.gz sotu.csv.gz
"""

import asyncio
import os
import sys
import tempfile
from pathlib import Path

from tests.app.driving import User, workbench
from tests.support import wvtui_process
from wvtui.app.background import activities

FOLDER = Path(__file__).parent


async def shoot(user: User, name: str) -> None:
    await user.waits_for(lambda: not activities)
    user.app.clear_notifications()
    await asyncio.sleep(0.6)
    (FOLDER / f"{name}.svg").write_text(user.app.export_screenshot(title="wvtui"))


async def tour(corpus: str) -> None:
    async with workbench(corpus=[corpus], size=(132, 34)) as user:
        await user.sees("Zipf")
        await shoot(user, "corpus")
        await user.press("t")
        await user.sees("of memory")
        await user.press("enter")
        await user.sees(r"training +[78]\d%", seconds=600)
        await shoot(user, "train")
        await user.sees("opens the model", seconds=600)
        await user.press("enter")
        await user.sees("skipgram ·")
        await user.type("river")
        await user.sees("exact", "of the variance", "Corpus lines of river")
        await shoot(user, "search")
        await user.goes_to(4, "3CosMul")
        for word in ("france", "paris", "germany"):
            await user.type(word)
            await user.press("enter")
        await user.sees("berlin")
        await shoot(user, "analogy")
        await user.goes_to(5, "google-analogies.*accuracy")
        await user.press("down")
        await shoot(user, "evaluate")


async def studies(first: str, second: str) -> None:
    for name, corpus in (("bundestag", first), ("wikipedia", second)):
        wvtui_process(
            "train", corpus, "--name", name, *["--like", "bundestag"] * (corpus == second)
        )
    async with workbench("wiki-mini", size=(132, 34)) as user:
        await user.sees("Type a word")
        await user.type("bank")
        await user.sees("exact")
        await user.press("enter", "s")
        await user.sees("Senses", "variance")
        await shoot(user, "senses")
        await user.goes_to(7, "Where do words lie")
        await user.press("down", "enter", "enter")
        await user.sees("effect size")
        await shoot(user, "studies")
        await user.app.go("compare", "compare", ["bundestag", "wikipedia"])
        await user.sees("Neighbours of")
        await user.press("slash")
        await user.type("ebene")
        await user.sees("Path of ebene")
        await user.press("enter")
        await shoot(user, "compare")


async def sets(speeches: str) -> None:
    design = ("--by", "year", "--bins", "1850,1900,1950", "--repeats", 10, "--bootstrap")
    wvtui_process("train", speeches, "--text-field", "text", "--name", "eras", *design)
    async with workbench("eras", size=(100, 26)) as user:
        await user.enters("security")
        await user.sees("1950-2026")
        await shoot(user, "sets")
    (figure := FOLDER / "figure.svg").unlink(missing_ok=True)
    wvtui_process("similarity", "eras", "security", "social", "--out", figure)


if __name__ == "__main__":
    os.environ.pop("NO_COLOR", None)
    with tempfile.TemporaryDirectory() as home:
        os.environ["WVTUI_HOME"] = home
        asyncio.run(tour(sys.argv[1]))
        asyncio.run(studies(*sys.argv[2:4]))
        asyncio.run(sets(sys.argv[4]))
