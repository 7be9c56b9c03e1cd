"""Commands that open the workbench."""

import gc
import sys
from functools import partial
from typing import Annotated, Any

import typer

from wvtui.cli.arguments import ModelName, Name
from wvtui.cli.following import follow
from wvtui.cli.printing import notify
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.runs.run import find_run

Ascii = Annotated[bool, typer.Option("--ascii", help="Draw without braille and block characters.")]


def open_workbench(
    model: ModelName = "",
    corpus: Annotated[
        list[str] | None, typer.Option(help="Begin with this file, folder or sample in Corpus.")
    ] = None,
    ascii_only: Ascii = False,
) -> None:
    """Open the workbench."""
    if not _has_terminal():
        raise WvtuiError(
            "The workbench needs a terminal; over SSH, use `ssh -t`. "
            "`wvtui --help` lists the commands that work without one."
        )
    _open(model=model or None, corpus=corpus or (), ascii_only=ascii_only)


def watch(name: Name, ascii_only: Ascii = False) -> None:
    """Watch a run in the workbench or, without a terminal, as plain lines."""
    run = find_run(name)
    if _has_terminal():
        _open(watch=name, ascii_only=ascii_only)
        return
    status = follow(run, partial(print, flush=True))
    print(f"{name}  {int(status.progress * 100):3}%  {status.state}")
    notify(status.error)


def _has_terminal() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr))


def _open(*, ascii_only: bool, **asked: Any) -> None:
    gc.disable()  # collecting among the imports would take a tenth of the start
    from wvtui.app.workbench import Workbench, launch

    gc.freeze()
    gc.enable()
    is_unicode = sys.stderr.encoding.lower().startswith("utf")
    workbench = Workbench(ascii_only=ascii_only or not is_unicode, **asked)
    launch(workbench)
    for seen in workbench.run_list.alive:
        notify(f"{seen.run.name} goes on. `wvtui watch {seen.run.name}` shows it again.")
