"""The launcher. It loads only the command that was asked for, so that lookups start fast."""

import atexit
import gc
import importlib
import io
import os
import sys
from collections.abc import Iterable
from typing import Annotated, Any

import typer

from wvtui.cli.arguments import Command
from wvtui.cli.study_command import StudyCommand
from wvtui.engine.common.errors import UsageError, WvtuiError, explained
from wvtui.engine.storage.home import protect_cached_text
from wvtui.engine.studies import STUDIES
from wvtui.render.terminal import notify

_OWN = {
    "open": ("Workbench", "open_workbench"),
    "doctor": ("Workbench", "doctor"),
    "ngram": ("Corpora", "Ngram"),
    "train": ("Train", "train"),
    "status": ("Train", "status"),
    "watch": ("Train", "watch"),
    "pause": ("Train", "pause"),
    "stop": ("Train", "stop"),
    "resume": ("Train", "resume"),
    "sweep": ("Train", "sweep"),
    "nearest": ("Ask", "Nearest"),
    "analogy": ("Ask", "Analogy"),
    "vector": ("Ask", "vector"),
    "distill": ("Study", "distill"),
    "list": ("Models", "list_models"),
    "info": ("Models", "info"),
    "index": ("Models", "index"),
    "import": ("Models", "import_file"),
    "export": ("Models", "export_command"),
    "download": ("Models", "download"),
    "verify": ("Models", "verify"),
    "share": ("Models", "share"),
    "rename": ("Models", "rename"),
    "clean": ("Models", "clean"),
    "remove": ("Models", "remove"),
}
"""A command's heading in the help, and its function or `StudyCommand` in that heading's module.

A function whose name ends in `_command` returns the command's function.
A study needs no line here, unless its command line differs from its declaration.
"""
_HEADINGS = ("Workbench", "Corpora", "Train", "Ask", "Study", "Models")

COMMANDS = {
    name: heading
    for heading in _HEADINGS
    for name, (under, _) in (STUDIES | _OWN).items()
    if under == heading
}
"""Each command's heading, in the order of the help."""


def main() -> None:
    atexit.register(gc.freeze)  # a last collection of numba's objects takes a tenth of a second
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = None if stream.isatty() else "utf-8"  # files must not depend on the locale
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    first = next((word for word in sys.argv[1:] if word != "--ascii"), "open")
    try:
        with explained():
            protect_cached_text()
            build_app([first] if first in COMMANDS and not _is_completing() else COMMANDS)(
                prog_name="wvtui"
            )
    except WvtuiError as error:
        notify(f"Error: {error}")
        sys.exit(2 if isinstance(error, UsageError) else 1)


def _flush(*_: object, **__: object) -> None:
    """While typer still listens, which keeps quiet about a reader that has left, as `head` does."""
    sys.stdout.flush()


def _is_completing() -> bool:
    """The shell then passes the command line in the environment."""
    return "_WVTUI_COMPLETE" in os.environ


def build_app(names: Iterable[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(pretty_exceptions_enable=False, rich_markup_mode="markdown")
    app.callback(invoke_without_command=True, result_callback=_flush)(_root)
    for name in names:
        app.command(name, rich_help_panel=COMMANDS[name])(_command(name))
    return app


def _command(name: str) -> Command:
    found: Any = StudyCommand
    if name in _OWN:
        heading, attribute = _OWN[name]
        found = getattr(importlib.import_module(f"wvtui.cli.{heading.lower()}"), attribute)
        if attribute.endswith("_command"):
            found = found()
    command: Command = found(name).function() if name in STUDIES else found
    return command


def _root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
    ascii_only: Annotated[
        bool, typer.Option("--ascii", help="Draw the workbench in plain ASCII.")
    ] = False,
) -> None:
    """A terminal workbench for word vectors. Without a command, it opens the workbench."""
    if version:
        from importlib import metadata

        print(f"wvtui {metadata.version('wvtui')}")
        raise typer.Exit
    if ascii_only and context.invoked_subcommand:
        raise UsageError("--ascii goes behind `open` or `watch`, or stands alone.")
    if context.invoked_subcommand is None:
        from wvtui.cli.workbench import open_workbench

        open_workbench(ascii_only=ascii_only)
