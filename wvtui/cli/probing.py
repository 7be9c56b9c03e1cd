"""The command that tries a model's vectors in a text classifier."""

import sys
from dataclasses import asdict
from typing import Annotated

import typer

from wvtui.cli.answers import remarks
from wvtui.cli.arguments import AsJson, Encoding, Limit, ModelName, Vectors, opened
from wvtui.cli.printing import Column, notify, print_fields, print_json, print_table, progress_bar
from wvtui.engine.studies.probe import Probe, probe_files

_FIELD = "by name, or by number from 1. Default: found by the header or the content."
_FIGURES = ("accuracy", "low", "high", "baseline", "coverage", "train_texts", "test_texts")
_LABELS_SHOWN = 20


def probe(
    model: ModelName,
    train: Annotated[str, typer.Argument(help="A table of texts and labels, to fit on.")],
    test: Annotated[str, typer.Argument(help="Another such file, to measure on.")],
    text_field: Annotated[str | None, typer.Option(help=f"The texts' column, {_FIELD}")] = None,
    label_field: Annotated[str | None, typer.Option(help=f"The labels' column, {_FIELD}")] = None,
    limit: Limit = None,
    vectors: Vectors = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Fit a classifier on texts' mean vectors, and give its accuracy."""
    found = opened(model, limit, vectors, encoding)
    with progress_bar() as progress:
        result = probe_files(
            found,
            train,
            test,
            text_field=text_field,
            label_field=label_field,
            encoding=encoding,
            progress=progress,
        )
    if as_json:
        print_json(asdict(result) | remarks(found, result.notes))
    elif sys.stdout.isatty():
        _print_for_people(result)
    else:
        print_fields({name: getattr(result, name) for name in _FIGURES})
    notify(*result.notes)


def _print_for_people(result: Probe) -> None:
    print_fields(
        {
            "accuracy": f"{result.accuracy:.4f}  (95%: {result.low:.3f} to {result.high:.3f})",
            "baseline": f"{result.baseline:.4f}  (always '{result.majority}')",
            "coverage": f"{result.coverage:.1%} of the test tokens",
            "texts": f"{result.train_texts:,} to fit, {result.test_texts:,} to test",
        }
    )
    columns = [Column("recall", ".3f"), Column("texts", ","), Column("label")]
    title = "By label" if len(result.labels) <= _LABELS_SHOWN else "The most frequent labels"
    print_table(columns, result.labels[:_LABELS_SHOWN], title=title)
