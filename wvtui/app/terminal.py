"""Reading a terminal at the far end of a link that may garble a byte, or vanish."""

import asyncio
import codecs
import os
import re
import select
import signal
from concurrent.futures import CancelledError
from contextlib import suppress

from textual._xterm_parser import XTermParser
from textual.drivers.linux_driver import LinuxDriver
from textual.events import Key

_POLL_SECONDS = 0.1
_MOVES_FOCUS = re.compile(r"(shift\+)?tab|enter|f\d")
_PATIENCE_SECONDS = 1


class SturdyDriver(LinuxDriver):
    """Textual's own loop crashes on a byte that is not UTF-8, and spins when the input ends."""

    def run_input_thread(self) -> None:
        parser = XTermParser()
        decode = codecs.getincrementaldecoder("utf-8")("ignore").decode
        while not self.exit_event.is_set():
            is_ready = select.select([self.fileno], [], [], _POLL_SECONDS)[0]
            typed = decode(self._read()) if is_ready else ""
            for event in (*(parser.feed(typed) if typed else ()), *parser.tick()):
                self.process_message(event)
                if isinstance(event, Key) and _MOVES_FOCUS.fullmatch(event.key):
                    with suppress(TimeoutError, CancelledError):
                        handled = asyncio.run_coroutine_threadsafe(self._handled(), self._loop)
                        handled.result(_PATIENCE_SECONDS)

    async def _handled(self) -> None:
        """Follow a key through the queues of the widgets, and then the message that it causes.

        Textual hands out keys at once, so those that a slow link delivers together would all go
        to the box that had the focus first.
        """
        app = self._app
        path = app.focused.ancestors_with_self if app.focused else [app]
        for node in (app, *path, *path):
            reached = asyncio.Event()
            if node.call_later(reached.set):
                await reached.wait()

    def _read(self) -> bytes:
        try:
            data = os.read(self.fileno, 4096)
        except OSError:
            data = b""
        if not data:
            # As on a hang-up. There is no terminal left to restore, and writing to it would block.
            os._exit(128 + signal.SIGHUP)
        return data
