"""The commands under Corpora are studies. This is where their command line differs."""

import inspect
import os
from typing import Annotated

import typer

from wvtui.cli.arguments import keyword
from wvtui.cli.study_command import StudyCommand
from wvtui.engine.storage.records import Record

_CorpusAndText = Annotated[
    list[str],
    typer.Argument(
        metavar="CORPUS... TEXT",
        help="Files and folders, a sample's name or -; then the text, in quotes.",
    ),
]


class Ngram(StudyCommand):
    """With --perplexity the text may be left out, so the last argument may be either."""

    def parameters(self) -> list[inspect.Parameter]:
        others = [one for one in super().parameters() if one.name not in ("corpus", "text")]
        return [keyword("corpus", _CorpusAndText, inspect.Parameter.empty), *others]

    def call(self, values: Record) -> None:
        *corpus, last = values["corpus"]
        is_file = values["perplexity"] and os.path.exists(last)  # noqa: PTH110 (it may be long)
        super().call(
            values | {"corpus": corpus, "text": last} if corpus and not is_file else values
        )
