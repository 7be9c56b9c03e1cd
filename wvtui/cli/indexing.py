"""The command that builds a model's Annoy index."""

from dataclasses import asdict
from typing import Annotated

import typer

from wvtui.cli.arguments import AsJson, Encoding, Limit, ModelName, Vectors, opened
from wvtui.cli.printing import notify, print_fields, print_json, progress_bar
from wvtui.engine.common.display import duration, size
from wvtui.engine.library.indexing import build_index


def index(
    model: ModelName,
    trees: Annotated[
        int | None,
        typer.Option(
            min=1, max=1000, help="More search faster, and take more disk. Default: 16 to 64."
        ),
    ] = None,
    rebuild: Annotated[bool, typer.Option("--rebuild", help="Build it even if it exists.")] = False,
    limit: Limit = None,
    vectors: Vectors = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Build the Annoy index behind the search box and `nearest --approximate`."""
    found = opened(model, limit, vectors, encoding)
    with progress_bar() as progress:
        built = build_index(found, progress, trees=trees, rebuild=rebuild)
    report = built.report
    if as_json:
        print_json({"name": found.name, **asdict(report), "folder": str(built.folder)})
    else:
        print_fields(
            {"recall": report.recall, "trees": report.trees, "search_k": report.search_k}
            | {"speed": f"{report.speedup:g} × exact search", "size": size(report.bytes)}
            | {"built in": duration(report.seconds), "folder": str(built.folder)}
        )
    if not report.is_accurate:
        notify(f"It misses too many neighbours, so {found.name} is still searched exactly.")
    elif not report.is_worthwhile:
        notify(f"Exact search is about as fast on {found.name}, so the workbench keeps to that.")
