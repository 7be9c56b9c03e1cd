"""Random keys never crash the workbench, and harm nothing while every question is refused.

WVTUI_WALK_KEYS=5000 pytest -m slow tests/app/test_random_walk.py
"""

import os
import random
import socket
import string
from pathlib import Path

import pytest

from tests.app.driving import workbench
from tests.engine.runs.running import QUICK, run_here
from tests.engine.training.problems import zipf_text
from tests.support import wvtui
from wvtui.app.dialogs.dialog import Confirmation
from wvtui.app.widgets.boxes import Box
from wvtui.app.widgets.browser import Browser
from wvtui.app.workbench import Workbench
from wvtui.engine.runs.run import Request, all_runs
from wvtui.engine.storage.permissions import is_open

LENGTH = int(os.environ.get("WVTUI_WALK_KEYS", "400"))
KEYS = [
    *["enter"] * 16,
    *["escape"] * 12,
    *["down"] * 8,
    *["up", "left", "right", "tab", "slash", "ctrl+u"] * 2,
    *["shift+tab", "backspace", "space", "home", "end", "delete", "pagedown", "question_mark", "!"],
    *["ctrl+o", "ctrl+p", "ctrl+x", "ctrl+r", "ctrl+a"],
    *(f"f{tab}" for tab in range(1, 8)),
    *string.ascii_lowercase,
    *"FNLSRXT2",
]
TEXTS = ["w1", "w2", "w3, w4", "w1 - w2", "half", "one", "eras", "talks.csv", "kept.csv", "[b]ü"]
TEXTS += ["export", "delete", "share", "download", "clean", "stop", "\nw5\nw6"]


@pytest.fixture
def confined(monkeypatch):
    """The walk stays in its folder and in the app, and every connection is refused and listed."""
    entries, connections = Browser._entries, []
    monkeypatch.setattr(
        Browser, "_entries", lambda *given: [e for e in entries(*given) if e.name != "../"]
    )
    monkeypatch.setattr(Workbench, "action_quit", lambda _: None)

    def refuse(*address, **_):
        connections.append(address)
        raise OSError("no network")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    return connections


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "size"), [(1, (80, 24)), (2, (160, 45))])
async def test_a_random_walk(workspace, confined, seed, size):
    lines = zipf_text(6000, words=120).splitlines()
    rows = (f"{line},{'ab'[n % 2]}\n" for n, line in enumerate(lines))
    Path("talks.csv").write_text("text,half\n" + "".join(rows))
    for name in ("kept.csv", "search.csv", "axis.csv", "one.wvtui", "eras.wvtui"):
        Path(name).write_text("mine\n")
    run_here("one", "talks.csv", text_field="text")
    design = ("--by", "half", "--repeats", 2)
    wvtui("train", "talks.csv", "--text-field", "text", "--name", "eras", *design, *QUICK)
    files = {path: path.read_bytes() for path in Path().iterdir()}
    folders = {path.stat().st_ino for path in workspace.glob("models/*")}

    chance = random.Random(seed)
    async with workbench("one", size=size) as user:
        for _ in range(LENGTH):
            key, text = chance.choice(KEYS), chance.choice(TEXTS)
            is_in_box = isinstance(user.app.focused, Box)
            if isinstance(user.app.screen, Confirmation):
                key = "n" if key == "y" else key
            if is_in_box and (len(key) == 1 or key == "slash") and chance.random() < 0.7:
                await user.type(text)
            await user.press("end" if is_in_box and key == "slash" else key)
            assert user.app.return_code is None

    assert {path: path.read_bytes() for path in files} == files
    assert folders <= {path.stat().st_ino for path in workspace.glob("models/*")}
    assert not any(map(is_open, workspace.glob("models/*")))
    assert not any(run.request_file(Request.STOP).exists() for run in all_runs())
    assert not confined
