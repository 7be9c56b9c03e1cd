"""The launcher. It loads only the command that was asked for, so that lookups start fast."""

import atexit
import gc
import importlib
import io
import os
import sys
from collections.abc import Iterable
from typing import Annotated

import typer

from wvtui.cli.printing import complain
from wvtui.engine.common.errors import UsageError, WvtuiError, explained
from wvtui.engine.storage.home import protect_cached_text

COMMANDS = {
    "open": ("Workbench", "workbench:open_workbench"),
    "doctor": ("Workbench", "doctor:doctor"),
    "stats": ("Corpora", "corpora:stats"),
    "ngram": ("Corpora", "ngrams:ngram"),
    "train": ("Train", "training:train"),
    "status": ("Train", "runs:status"),
    "watch": ("Train", "workbench:watch"),
    "pause": ("Train", "runs:pause"),
    "stop": ("Train", "runs:stop"),
    "resume": ("Train", "training:resume"),
    "sweep": ("Train", "sweeping:sweep"),
    "nearest": ("Ask", "searching:nearest"),
    "analogy": ("Ask", "searching:analogy"),
    "similarity": ("Ask", "searching:similarity"),
    "vector": ("Ask", "searching:vector"),
    "predict": ("Ask", "predicting:predict"),
    "documents": ("Ask", "documents:documents"),
    "eval": ("Ask", "evaluating:evaluate"),
    "rank": ("Study", "ranking:rank"),
    "compare": ("Study", "comparing:compare"),
    "axis": ("Study", "bias:axis"),
    "weat": ("Study", "bias:weat"),
    "probe": ("Study", "probing:probe"),
    "map": ("Study", "mapping:draw_map"),
    "why": ("Study", "explaining:why"),
    "senses": ("Study", "explaining:senses"),
    "context": ("Study", "contextual:context"),
    "distill": ("Study", "contextual:distill"),
    "list": ("Models", "models:list_models"),
    "info": ("Models", "models:info"),
    "index": ("Models", "indexing:index"),
    "import": ("Models", "exchange:import_file"),
    "export": ("Models", "exchange:export"),
    "download": ("Models", "downloading:download"),
    "verify": ("Models", "models:verify"),
    "share": ("Models", "models:share"),
    "rename": ("Models", "models:rename"),
    "clean": ("Models", "models:clean"),
    "remove": ("Models", "models:remove"),
}
"""Each command's heading in the help, and its function in this package."""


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
        complain(str(error))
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
        heading, place = COMMANDS[name]
        module, _, function = place.partition(":")
        command = getattr(importlib.import_module(f"wvtui.cli.{module}"), function)
        app.command(name, rich_help_panel=heading)(command)
    return app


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
