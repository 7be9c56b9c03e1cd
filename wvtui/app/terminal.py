"""Reading a terminal at the far end of a link that may garble a byte, or vanish."""

import codecs
import os
import re
import select
import signal
import time

from textual._xterm_parser import XTermParser
from textual.drivers.linux_driver import LinuxDriver
from textual.events import Key

_POLL_SECONDS = 0.1
_MOVES_FOCUS = re.compile(r"(shift\+)?tab|enter|f\d")
_FOCUS_SECONDS = 0.03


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
                    # Textual hands out keys at once, so those that a slow link delivers together
                    # would all go to the box that had the focus first.
                    time.sleep(_FOCUS_SECONDS)

    def _read(self) -> bytes:
        try:
            data = os.read(self.fileno, 4096)
        except OSError:
            data = b""
        if not data:
            # As on a hang-up. There is no terminal left to restore, and writing to it would block.
            os._exit(128 + signal.SIGHUP)
        return data
