"""What the workbench remembers from one start to the next, such as the theme and the last model."""

import os
from contextlib import suppress
from typing import Any

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.storage.home import home, make_folder
from wvtui.engine.storage.records import Record, read_record, write_record

_FILE = "workbench.json"


def recall() -> Record:
    try:
        return read_record(home() / _FILE)
    except (OSError, WvtuiError):
        return {}


def remember(**choices: Any) -> None:
    """A workspace that cannot be written to just forgets."""
    known = recall()
    if known | choices != known:
        with suppress(OSError, ValueError):  # an edited file may hold a NaN, which JSON lacks
            make_folder(home())
            write_record(home() / _FILE, known | choices, durable=False, mode=0o600)


def from_anywhere(reference: str) -> str:
    """A path that holds in another working folder. A sample's or a download's name stays."""
    return os.path.abspath(reference) if os.path.exists(reference) else reference  # noqa: PTH100, PTH110
