"""Commands about the models in the workspace."""

import sys
from contextlib import suppress
from dataclasses import asdict
from typing import Annotated

import typer

from wvtui.cli.arguments import AsJson, ModelName, Name, opened
from wvtui.cli.printing import Column, notify, print_fields, print_json, print_table
from wvtui.engine.runs import control
from wvtui.engine.runs.listing import entries
from wvtui.engine.runs.opening import BUNDLED_MODEL
from wvtui.engine.runs.run import Run, is_run
from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.home import find_folder


def list_models(as_json: AsJson = False) -> None:
    """List your models and runs, and those in WVTUI_PATH."""
    rows = [asdict(entry) for entry in entries()]
    if as_json:
        print_json(rows)
        return
    if rows:
        columns = [Column("name"), Column("state"), Column("progress", ".0%"), Column("words", ",")]
        columns += [Column("dim"), Column("algorithm")]
        shared = [row | {"shared": "shared" if row["shared"] else None} for row in rows]
        print_table(columns + [Column("shared")] * any(row["shared"] for row in rows), shared)
    if sys.stdout.isatty():
        notify(f"{BUNDLED_MODEL} is always there. `wvtui train CORPUS --name N` adds a model.")


def info(model: ModelName, as_json: AsJson = False) -> None:
    """Show what a model is, and how it was made."""
    found = opened(model)
    internal = ("checkpoint", "run", "has_counts")
    about = {key: value for key, value in found.about.items() if key not in internal}
    report = {"name": found.name, "words": len(found), "dim": found.dim, "settings": {}, **about}
    notify(found.caveat)
    if as_json:
        print_json(report | {"dtype": str(found.vectors.dtype), "folder": str(found.folder)})
        return
    fields: dict[str, object] = {}
    for key, value in report.items():
        prefix = "" if key == "settings" else f"{key} "
        parts = (
            {prefix + k: v for k, v in value.items()} if isinstance(value, dict) else {key: value}
        )
        fields |= {
            k: ", ".join(map(str, v)) if isinstance(v, list) else v for k, v in parts.items()
        }
    print_fields(fields)


def remove(
    name: Name,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    as_json: AsJson = False,
) -> None:
    """Delete a model or a run that is not running."""
    folder = find_folder(name)
    if folder and not yes and sys.stdin.isatty():
        typer.confirm(f"Delete {name} for good?", abort=True, err=True)
    report = {"name": name, "state": "finished"}
    if folder and is_run(folder):
        with suppress(WvtuiError):  # a damaged run must stay removable
            report = Run(folder).report()
    control.remove(name)
    if as_json:
        print_json(report | {"removed": True})
    else:
        notify(f"Removed {name}.")
