"""Write the README's screenshots, by using the workbench on a real corpus.

python -m screenshots.take wiki17.txt
"""

import asyncio
import os
import sys
import tempfile
from pathlib import Path

from tests.app.driving import User, workbench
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
        await user.sees("exact")
        await shoot(user, "search")
        await user.goes_to(4, "3CosMul")
        for word in ("france", "paris", "germany"):
            await user.type(word)
            await user.press("enter")
        await user.sees("berlin")
        await shoot(user, "analogy")
        await user.goes_to(5, "accuracy.*google-analogies")
        await user.press("down")
        await shoot(user, "evaluate")


if __name__ == "__main__":
    os.environ.pop("NO_COLOR", None)
    with tempfile.TemporaryDirectory() as home:
        os.environ["WVTUI_HOME"] = home
        asyncio.run(tour(sys.argv[1]))
