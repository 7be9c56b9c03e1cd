"""The catalogue, and the questions that come before a download or a choice of file."""

import sys
from dataclasses import asdict
from typing import Annotated

import typer

from wvtui.cli.arguments import AsJson
from wvtui.cli.printing import Column, notify, print_json, print_table, progress_bar
from wvtui.engine.common.display import size
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.io.catalogue import Item, NotDownloaded, items, public_address
from wvtui.engine.library import downloads
from wvtui.engine.storage.records import Record
from wvtui.engine.vectors.format_detection import SeveralFiles
from wvtui.engine.vectors.store import open_store

_NEXT = {
    "corpus": "wvtui train {} --name NAME",
    "vectors": "wvtui nearest {} WORD",
    "benchmark": "wvtui eval MODEL {}",
}


def _entries(incomplete: str) -> list[str]:
    return [name for name in items() if name.startswith(incomplete)]


def download(
    name: Annotated[
        str | None, typer.Argument(help="Without one, list them all.", autocompletion=_entries)
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List public corpora, vectors and benchmarks, or fetch one."""
    catalogue = items()
    if name is None:
        _list(list(map(_row, catalogue.values())), as_json)
        return
    if name not in catalogue:
        like = ", ".join(entry for entry in catalogue if name.lower() in entry)
        hint = f"Did you mean: {like}?" if like else "`wvtui download` lists it."
        raise WvtuiError(f"The catalogue has no '{name}'. {hint}")
    item = catalogue[name]
    if not item.local:
        _fetch(item)
    notify(f"{name} is in {item.local}. Next: `{_NEXT[item.kind].format(name)}`.")
    if as_json:
        print_json(_row(item))


def settle(error: WvtuiError) -> list[str]:
    """Ask for what an attempt lacked, or raise its error. Returns the member that was picked."""
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        raise error
    if isinstance(error, NotDownloaded):
        if typer.confirm(f"Download {error.item.name} ({size(error.item.bytes)})?", err=True):
            _fetch(error.item)
            return []
    elif isinstance(error, SeveralFiles):
        notify(*(f"{number:3}  {member}" for number, member in enumerate(error.members, 1)))
        while not 0 < (picked := typer.prompt("Which", type=int, err=True)) <= len(error.members):
            pass
        return [error.members[picked - 1]]
    raise error


def _fetch(item: Item) -> None:
    notify(f"Downloading {item.name} ({size(item.bytes)}) from {public_address(item.url)}")
    with progress_bar() as progress:
        place = downloads.download(item, progress)
    if item.kind == "vectors":
        notify(*open_store(place).notices)


def _row(item: Item) -> Record:
    local = item.local
    place = {"downloaded": local is not None, "path": local and str(local)}
    return asdict(item) | {"url": public_address(item.url)} | place


def _list(rows: list[Record], as_json: bool) -> None:
    if as_json:
        print_json(rows)
        return
    columns = [Column("name"), Column("kind"), Column("bytes", size), Column("here")]
    shown = [row | {"here": "yes" if row["downloaded"] else None} for row in rows]
    print_table([*columns, Column("about")], shown)
