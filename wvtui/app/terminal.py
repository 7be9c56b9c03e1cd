"""A driver for a terminal at the far end of a slow link, which may garble a byte or vanish.

This module leans on undocumented parts of Textual: its parser of keys, and
`LinuxDriver`'s input thread. pyproject.toml pins the versions that it was tested with.
"""

import asyncio
import codecs
import os
import re
import select
import signal
import time
from collections import deque
from concurrent.futures import wait
from contextlib import suppress
from typing import Any

from rich.cells import cell_len
from textual._xterm_parser import XTermParser
from textual.app import App, ScreenStackError
from textual.drivers.linux_driver import LinuxDriver
from textual.events import Key
from textual.message import Message
from textual.widgets import Input

from wvtui.app.background import keys_are_held

_POLL_SECONDS = 0.1
_PATIENCE_SECONDS = 20
_MOVE = re.compile(r"(\x1b\[(\d+);(\d+)H)")
_STYLE = re.compile(r"\x1b\[[\d;]*m")


class FrameDiff:
    """Textual repaints a whole widget when any of it changes, which a slow link pays for."""

    def __init__(self) -> None:
        self._rows: dict[str, dict[int, tuple[str, int]]] = {}
        """What was last sent: by row and column, the text and the column behind it."""

    def changes_in(self, frame: str) -> str:
        """Without the pieces that the terminal shows already. Each piece follows a cursor move."""
        parts = _MOVE.split(frame.replace("\n", ""))
        pieces = list(zip(*(parts[n::4] for n in range(1, 5)), strict=True))
        starts = [(row, column) for _, row, column, text in pieces if text]
        if starts[1:] and starts == [(str(row + 1), "1") for row in range(len(starts))]:
            self._rows.clear()  # the whole screen, as after a resize, which may have wiped it
        changes = []
        for move, row, column, text in pieces:
            shown, start = self._rows.get(row, {}), int(column)
            if not text or (start in shown and shown[start][0] == text):
                continue
            end = start + cell_len(_STYLE.sub("", text))
            spared = {at: piece for at, piece in shown.items() if at >= end or piece[1] <= start}
            self._rows[row] = spared | {start: (text, end)}
            changes.append(move + text)
        if pieces and not pieces[-1][3]:
            changes.append(pieces[-1][0])  # where the cursor rests, for input methods
        return "".join(changes)


class RemoteDriver(LinuxDriver):
    def __init__(self, app: App[Any], **options: Any) -> None:
        super().__init__(app, **options)
        self._workbench, self._event_loop = app, asyncio.get_running_loop()
        self._diff, self._parser = FrameDiff(), XTermParser()
        self._decode = codecs.getincrementaldecoder("utf-8")("ignore").decode
        self._unhandled: deque[Message] = deque()

    def write(self, data: str) -> None:
        super().write(self._diff.changes_in(data) if _MOVE.match(data) else data)

    def run_input_thread(self) -> None:
        """Textual's own loop crashes on a byte that is not UTF-8, and spins when the input ends."""
        while not self.exit_event.is_set():
            self._listen(_POLL_SECONDS)
            while self._unhandled and not self.exit_event.is_set():
                event = self._unhandled.popleft()
                if isinstance(event, Key) and not self._is_text(event):
                    self._hand_over(event)
                else:
                    self.process_message(event)

    def _listen(self, seconds: float) -> None:
        is_ready = select.select([self.fileno], [], [], seconds)[0]
        typed = self._decode(self._read()) if is_ready else ""
        self._unhandled.extend(self._parser.feed(typed) if typed else self._parser.tick())

    def _is_text(self, key: Key) -> bool:
        """Any other key may move the focus or open a dialog."""
        with suppress(ScreenStackError):  # the app is starting or ending
            box = self._workbench.focused
            return isinstance(box, Input) and box.check_consume_key(key.key, key.character)
        return True

    def _hand_over(self, key: Key) -> None:
        self._wait_for_keys()  # a form takes this key first, ahead of earlier letters
        self.process_message(key)
        self._wait_for_keys()

    def _wait_for_keys(self) -> None:
        handled = asyncio.run_coroutine_threadsafe(key_handled(self._workbench), self._event_loop)
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not (handled.done() or self.exit_event.is_set()) and time.monotonic() < deadline:
            wait([handled], _POLL_SECONDS / 5)
            # Only the pause between them tells Escape and a letter from Alt with that letter.
            self._listen(0)

    def _read(self) -> bytes:
        try:
            data = os.read(self.fileno, 4096)
        except OSError:
            data = b""
        if not data:
            # As on a hang-up. There is no terminal left to restore, and writing to it would block.
            os._exit(128 + signal.SIGHUP)
        return data


async def key_handled(app: App[Any]) -> None:
    """Follow a key through the queues of the widgets, and then the message that it causes.

    Textual hands out keys at once, so those that a slow link delivers together would all go
    to the box that had the focus first. If the key opens a dialog or moves the focus, the queues
    there are followed too: a dialog takes keys only once it is built.
    """
    followed = None
    while app.return_code is None and (target := app.focused or app.screen) is not followed:
        followed, path = target, target.ancestors_with_self
        for node in (app, *path, *path):
            reached = asyncio.Event()
            node.call_later(reached.set)
            # The key may close the widget or end the app first.
            while node.is_running and app.return_code is None and not reached.is_set():
                with suppress(TimeoutError):
                    await asyncio.wait_for(reached.wait(), _POLL_SECONDS / 5)
        while keys_are_held() and app.return_code is None:
            followed = None
            await asyncio.sleep(_POLL_SECONDS / 10)
