"""The command that searches a doc2vec model's documents."""

import textwrap
from dataclasses import asdict
from typing import Annotated

import typer

from wvtui.cli.arguments import AsJson, ModelName, opened
from wvtui.cli.printing import Column, notify, print_json, print_table
from wvtui.engine.common.errors import UsageError
from wvtui.engine.search.documents import documents_like, nearest_documents


def documents(
    model: ModelName,
    text: Annotated[str | None, typer.Argument(help="Any text, in quotes.")] = None,
    number: Annotated[
        int | None, typer.Option(help="Instead of a text, the document of this number.")
    ] = None,
    k: Annotated[int, typer.Option("-k", min=1, help="How many documents.")] = 10,
    as_json: AsJson = False,
) -> None:
    """List a doc2vec model's documents that are nearest to a text, or to one of them."""
    if (text is None) == (number is None):
        raise UsageError("Give either a text or --number.")
    found = opened(model)
    answer = (
        nearest_documents(found, text or "", k)
        if number is None
        else documents_like(found, number, k)
    )
    report = asdict(answer)
    notify(*answer.notes)
    if as_json:
        print_json(report | {"partial": found.progress < 1})
    else:
        columns = [Column("number"), Column("similarity", ".4f"), Column("text", _beginning)]
        if any(d.id not in (None, str(d.number)) for d in answer.documents):
            columns.insert(1, Column("id", on_screen_only=True))
        print_table(columns, report["documents"], title=_beginning(answer.query))


def _beginning(text: str) -> str:
    return textwrap.shorten(text, 160, placeholder=" …")
