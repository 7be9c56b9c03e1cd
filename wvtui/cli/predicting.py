"""The command that reads a model's output layer."""

from dataclasses import asdict
from typing import Annotated

import typer

from wvtui.cli.arguments import AsJson, ModelName, opened
from wvtui.cli.printing import Column, notify, print_json, print_table
from wvtui.engine.studies import predict as prediction


def predict(
    model: ModelName,
    word: str,
    k: Annotated[int, typer.Option("-k", min=1, help="How many words.")] = 10,
    as_json: AsJson = False,
) -> None:
    """List the words that a trained model expects around a word."""
    found = opened(model)
    report = asdict(prediction.predict(found, word, k))
    notify(*report["notes"])
    if as_json:
        print_json(report | {"partial": found.progress < 1})
    else:
        columns = [Column("word", last=True), Column("probability", ".2%")]
        print_table(columns, report["words"], title=f"Around {report['word']}")
