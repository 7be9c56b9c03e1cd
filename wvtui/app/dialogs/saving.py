"""Saving a table to a file."""

import os
from pathlib import Path

from textual.app import App

from wvtui.app.background import Task
from wvtui.app.dialogs.dialog import Prompt, ask, confirm
from wvtui.engine.common.errors import WvtuiError
from wvtui.render.spreadsheet import Sheet, save_sheet


def save_as(app: App[None], sheet: Sheet, suggested: str) -> None:
    def named(name: str) -> None:
        path = Path(os.path.expanduser(name or suggested))  # noqa: PTH111
        if os.path.isdir(path):  # noqa: PTH112 (Path's version raises on a long name)
            path /= suggested
        if os.path.lexists(path):
            confirm(app, "Replace", f"{path} exists. Replace it?", lambda: save(path))
        else:
            save(path)

    def save(path: Path) -> None:
        def write(_: object) -> None:
            try:
                save_sheet(sheet, path)
            except OSError as error:
                raise WvtuiError(f"Cannot write {path}: {error.strerror}.") from error

        Task(app).start(write, lambda _: app.notify(f"Saved {path}."))

    ask(app, Prompt("Save the table", "As CSV, or as TSV if it ends in .tsv:", suggested), named)
