"""Using the workbench through Pilot as a person does: by keys, and by what is on the screen."""

import asyncio
import json
import os
import re
import shlex
import time
from contextlib import asynccontextmanager
from functools import cached_property, partial
from pathlib import Path

from textual import events
from textual.keys import key_to_character

from tests.support import wvtui_json
from wvtui.app.terminal import key_handled
from wvtui.app.workbench import Workbench

PATIENCE = float(os.environ.get("WVTUI_TEST_PATIENCE", "90"))
"""Seconds until a screen counts as never coming. Lower it to see failures sooner."""
_NAMES = {"!": "exclamation_mark"}


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app
        self.app.post_display_hook = lambda: vars(self).pop("screen", None)

    @cached_property
    def screen(self):
        """It is read again only once something has been drawn."""
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def press(self, *keys):
        """Pilot's own method waits until the process is idle, which takes up to 2 s a key."""
        for key in keys:
            await self._send(
                events.Key(_NAMES.get(key, key), "/" if key == "slash" else key_to_character(key))
            )

    async def type(self, text):
        await self._send(events.Paste(text))

    async def _send(self, event):
        self.app.post_message(event)
        await key_handled(self.app)
        await self.pilot.pause(0)

    async def enters(self, *texts):
        for text in texts:
            await self.type(text)
            await self.press("enter")

    async def sees(self, *patterns, seconds=PATIENCE):
        await self.waits_for(lambda: all(re.search(p, self.screen) for p in patterns), seconds)

    async def waits_for(self, condition, seconds=PATIENCE):
        deadline = time.monotonic() + seconds
        while not condition():
            assert self.app.return_code is None, "the app has ended"
            assert time.monotonic() < deadline, f"it never came true. The screen:\n{self.screen}"
            await asyncio.sleep(0.02)
        await self.pilot.pause(0)

    async def picks(self, heading, path):
        await self.sees(heading)
        await self.enters(path)

    async def saves(self, name):
        await self.press("e")
        await self.picks("─ Save ─", name)
        await self.sees(f"Saved {re.escape(name)}")
        self.app.clear_notifications()
        return Path(name)

    async def copies_command(self):
        await self.press("!")
        await self.sees("The command that gives")
        await self.press("y")
        self.app.clear_notifications()
        return self.app.clipboard

    async def repeats_as_command(self):
        """What is in view is saved as JSON, and must be what the command that is shown gives."""
        command = await self.copies_command()
        saved = json.loads((path := await self.saves("in-view.json")).read_text())
        path.unlink()
        program, *arguments = shlex.split(command)
        assert program == "wvtui"
        assert wvtui_json(*arguments) == saved
        return command

    async def goes_to(self, tab, *patterns):
        await self.waits_for(lambda: self.app.pane and self.app.models.current)
        await self.press(f"f{tab}")
        await self.sees(*patterns)


async def _go_first_to(app, tab, arrived, *_):
    del app.go
    await app.go(tab)
    arrived.set()  # entering a tab moves the focus, which a test must not race


@asynccontextmanager
async def workbench(*arguments, size=(80, 24), tab=None, **options):
    """With a `tab`, the Search tab is not built first."""
    app = Workbench(*arguments, **options)
    arrived = asyncio.Event()
    if tab:
        app.go = partial(_go_first_to, app, tab, arrived)
    async with app.run_test(size=size, notifications=True) as pilot:
        user = User(pilot)
        await user.waits_for(lambda: user.app.pane and user.app.models.current)
        await user.waits_for(lambda: not tab or arrived.is_set())
        yield user
