"""A user's benchmark, word list or labelled table, as text."""

import os
from pathlib import Path

from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.sources import sources_in


def as_file(reference: str) -> Path | None:
    path = os.path.expanduser(reference)  # noqa: PTH111 (Path's version raises on `~typo`)
    return Path(path) if os.path.isfile(path) else None  # noqa: PTH113 (and on a long name)


def read_text(path: Path, most_characters: int) -> str:
    text = read_start(path, most_characters + 1)
    if len(text) > most_characters:
        raise WvtuiError(f"{path} has over {most_characters:,} characters. Use a part of it.")
    return text.replace("\ufeff", "")


def read_start(path: Path, characters: int) -> str:
    from wvtui.engine.workspace.decoding import open_text  # slow, and only files need it

    sources = sources_in(path)
    if len(sources) != 1:
        raise WvtuiError(
            f"{path} is a spreadsheet, or an archive of {len(sources)} files. "
            "Save the table as CSV, or unpack the archive and name one file."
        )
    with open_text(sources[0]) as opened:
        return opened.text.read(characters)
