"""Commands that bring other tools' vectors in, and write ours out."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from wvtui.cli.arguments import AsJson, Encoding, Limit, ModelName, Vectors, confirmed, opened
from wvtui.cli.models import print_description
from wvtui.cli.printing import notify, print_json, progress_bar
from wvtui.engine.common.options import Option
from wvtui.engine.corpus.saved_with_model import lost_phrases
from wvtui.engine.library.exchange import EXPORT_FORMATS, export_model, import_model
from wvtui.engine.vectors.model import Model

_FORMAT = Option(
    "format", str, None, f"One of: {', '.join(EXPORT_FORMATS)}.", choices=EXPORT_FORMATS
)


def import_file(
    file: Annotated[
        str,
        typer.Argument(help="A vector file or a wvtui export, its address, or a model's folder."),
    ],
    name: Annotated[str, typer.Option(help="What to call the model.")],
    member: Annotated[
        str | None, typer.Option(help="Which file to take from an archive that holds several.")
    ] = None,
    words: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="For a bare matrix, the file with a key for each row."),
    ] = None,
    limit: Limit = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Keep a whole exported model, another tool's vectors, or a table of them, under a name."""

    def attempt(member: str | None = member) -> Model:
        with progress_bar() as progress:
            return import_model(
                file,
                name,
                member=member,
                limit=limit,
                words=words,
                encoding=encoding,
                progress=progress,
            )

    imported = confirmed(attempt)
    assert imported.folder
    notify(lost_phrases(imported.about, imported.folder))
    print_description(imported, as_json)


def export(
    model: ModelName,
    file: Annotated[
        Path, typer.Argument(help="The endings .gz, .bz2, .xz, .zst and .zip pack it.")
    ],
    format: Annotated[
        str, typer.Option(help=_FORMAT.help, autocompletion=lambda: list(EXPORT_FORMATS))
    ],
    align_to: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help="Rotate the vectors into this model's space."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing file.")] = False,
    partial: Annotated[
        bool, typer.Option("--partial", help="Take the latest snapshot of an unfinished run.")
    ] = False,
    limit: Limit = None,
    vectors: Vectors = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Write a model as one whole wvtui file, or in another tool's format."""
    _FORMAT.parse(format)  # before a large file is converted in vain
    found = opened(model, limit, vectors, encoding)
    target = None if align_to is None else opened(align_to, encoding=encoding)
    with progress_bar() as progress:
        done = export_model(
            found, file, format, replace=force, partial=partial, align_to=target, progress=progress
        )
    dim = (target or found).dim
    notify(*done.notes, f"Wrote {len(found):,} × {dim} to {' and '.join(done.files)}.")
    if as_json:
        print_json({"format": format, "words": len(found), "dim": dim} | asdict(done))
