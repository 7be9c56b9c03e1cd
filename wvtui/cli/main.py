"""The launcher. It loads only the command that was asked for, so that lookups start fast."""

import importlib
import io
import sys
from collections.abc import Iterable
from typing import Annotated

import typer

from wvtui.cli.printing import complain
from wvtui.engine.workspace.errors import UsageError, WvtuiError, explained

COMMANDS = {
    "open": ("Workbench", "workbench:open_workbench"),
    "stats": ("Train", "corpora:stats"),
    "train": ("Train", "training:train"),
    "status": ("Train", "runs:status"),
    "watch": ("Train", "workbench:watch"),
    "pause": ("Train", "runs:pause"),
    "stop": ("Train", "runs:stop"),
    "resume": ("Train", "training:resume"),
    "nearest": ("Ask", "searching:nearest"),
    "analogy": ("Ask", "searching:analogy"),
    "similarity": ("Ask", "searching:similarity"),
    "vector": ("Ask", "searching:vector"),
    "eval": ("Ask", "evaluating:evaluate"),
    "index": ("Models", "indexing:index"),
    "import": ("Models", "exchange:import_file"),
    "export": ("Models", "exchange:export"),
    "download": ("Models", "downloading:download"),
    "doctor": ("Workbench", "doctor:doctor"),
    "list": ("Models", "models:list_models"),
    "info": ("Models", "models:info"),
    "remove": ("Models", "models:remove"),
}
"""Each command's heading in the help, and its function in this package."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    asked = [name for name in sys.argv[1:2] or ["open"] if name in COMMANDS]
    try:
        with explained():
            build_app(asked or COMMANDS)(prog_name="wvtui")
    except WvtuiError as error:
        complain(str(error))
        sys.exit(2 if isinstance(error, UsageError) else 1)


def build_app(names: Iterable[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(pretty_exceptions_enable=False, rich_markup_mode="markdown")
    app.callback(invoke_without_command=True)(_root)
    for name in names:
        heading, place = COMMANDS[name]
        module, _, function = place.partition(":")
        command = getattr(importlib.import_module(f"wvtui.cli.{module}"), function)
        app.command(name, rich_help_panel=heading)(command)
    return app


def _root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """A terminal workbench for word vectors. Without a command, it opens the workbench."""
    if version:
        from importlib import metadata

        print(f"wvtui {metadata.version('wvtui')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        from wvtui.cli.workbench import open_workbench

        open_workbench()
