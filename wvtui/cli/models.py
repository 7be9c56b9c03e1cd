"""Commands about the models in the workspace."""

import sys
from contextlib import suppress
from dataclasses import asdict
from typing import Annotated

import typer

from wvtui.cli.arguments import AsJson, Encoding, Limit, ModelName, Name, Vectors, Yes, opened
from wvtui.cli.printing import Column, notify, print_fields, print_json, print_table, progress_bar
from wvtui.engine.common.display import size
from wvtui.engine.common.errors import UsageError, WvtuiError
from wvtui.engine.io.catalogue import items
from wvtui.engine.library.listing import description, disk_bytes, entries
from wvtui.engine.runs.run import Run, is_run
from wvtui.engine.storage.home import BUNDLED_MODEL, find_folder, home
from wvtui.engine.vectors.model import Model


def list_models(as_json: AsJson = False) -> None:
    """List your models and runs, and those in WVTUI_PATH."""
    rows = [asdict(entry) for entry in entries(sizes=True)]
    if as_json:
        print_json(rows)
        return
    if rows:
        columns = [Column("name"), Column("state"), Column("progress", ".0%"), Column("words", ",")]
        columns += [Column("dim"), Column("algorithm"), Column("size", size)]
        shared = [
            row | {"size": row["bytes"], "shared": "shared" if row["shared"] else None}
            for row in rows
        ]
        print_table(columns + [Column("shared")] * any(row["shared"] for row in rows), shared)
    if sys.stdout.isatty():
        if cached := disk_bytes(home() / "cache"):
            notify(f"Caches take {size(cached)} more. `wvtui clean` frees what is not needed.")
        notify(f"{BUNDLED_MODEL} is always there. `wvtui train CORPUS --name N` adds a model.")


def info(
    model: ModelName,
    limit: Limit = None,
    vectors: Vectors = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Show what a model is, and how it was made."""
    print_description(opened(model, limit, vectors, encoding, quiet=True), as_json)


def print_description(model: Model, as_json: bool) -> None:
    report = description(model)
    notify(model.caveat, *model.notices)
    if as_json:
        print_json(report)
        return
    if "corpus" in report:  # its options repeat the settings, but for a language that was detected
        language = report["corpus"].get("options", {}).get("language")
        report["corpus"] = report["corpus"] | {"options": None, "language": language}
    report |= {"size": size(report["bytes"])}
    report |= dict.fromkeys(("bytes", "findings", "notices", "fingerprint"))
    if len(report["sides"]) == 1:
        report |= dict.fromkeys(("side", "sides"))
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


def verify(model: ModelName, as_json: AsJson = False) -> None:
    """Check that none of a model's stored numbers has been damaged."""
    from wvtui.engine.library import listing

    found = opened(model)
    with progress_bar() as progress:
        notify(listing.verify(found, progress))
    if as_json:
        print_json({"name": found.name, "intact": True, "checked_by": found.check.method})


def share(
    name: Name,
    text: Annotated[
        bool, typer.Option("--text", help="Let them read the cached text of its corpus too.")
    ] = False,
    group: Annotated[str | None, typer.Option(help="Admit only this Unix group.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Make it private again.")] = False,
    as_json: AsJson = False,
) -> None:
    """Let other users of this server use a model, or watch a run, through WVTUI_PATH."""
    from wvtui.engine.library import sharing

    if undo and (text or group):
        raise UsageError(
            "--undo closes the model and its text to all. Leave out the other options."
        )
    done = sharing.unshare(name) if undo else sharing.share(name, text=text, group=group)
    notify(done.summary, *done.notices)
    if as_json:
        print_json(asdict(done))


def rename(
    name: Name,
    new_name: Annotated[str, typer.Argument(help="What to call it from now on.")],
    as_json: AsJson = False,
) -> None:
    """Give a model, or a run that is not running, another name."""
    from wvtui.engine.library import renaming

    notify(*renaming.rename(name, new_name), f"{name} is now called {new_name}.")
    if as_json:
        print_json({"name": new_name, "old_name": name})


def clean(
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would go, and delete nothing.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Free the caches that no model or run needs, and what killed commands left behind."""
    from wvtui.engine.library.cleaning import clean_workspace

    done = clean_workspace(dry_run=dry_run)
    freed, kept = (sum(getattr(kind, part) for kind in done.kinds) for part in ("freed", "kept"))
    notify(*done.notices)
    if as_json:
        kinds = list(map(asdict, done.kinds))
        print_json({"freed": freed, "kept": kept, "dry_run": dry_run, "kinds": kinds})
        return
    if done.kinds:
        columns = [Column("kind"), Column("freed", size), Column("kept", size)]
        print_table(columns, map(asdict, done.kinds))
    verb = "Would free" if dry_run else "Freed"
    notify(f"{verb} {size(freed)}." + f" The other {size(kept)} are in use." * bool(kept))


def remove(name: Name, yes: Yes = False, as_json: AsJson = False) -> None:
    """Delete a model, a run that is not running, or a download."""
    from wvtui.engine.library.cleaning import remove_models

    folder = find_folder(name)
    item = None if folder else items().get(name)
    download = item.own_file if item and item.own_file.exists() else None
    if name == BUNDLED_MODEL and not folder:
        raise WvtuiError(f"{name} is part of wvtui itself, and cannot be removed.")
    if (folder or download) and not yes and sys.stdin.isatty():
        typer.confirm(f"Delete {name} for good?", abort=True, err=True)
    report = {"name": name, "state": "finished"}
    if folder and is_run(folder):
        with suppress(WvtuiError):  # a damaged run must stay removable
            report = Run(folder).report()
    if download:
        download.unlink()
    left_behind = None if download else remove_models([name])
    if as_json:
        print_json(report | {"removed": True})
    notify(None if as_json else f"Removed {name}.", left_behind)
