"""The n-gram language model's command."""

import math
import os
from dataclasses import asdict
from typing import Annotated, Any

import typer

from wvtui.cli.arguments import AsJson, given, with_options
from wvtui.cli.corpora import prepared
from wvtui.cli.printing import Column, notify, print_fields, print_json, print_table, progress_bar
from wvtui.engine.common.errors import UsageError
from wvtui.engine.corpus.ngrams.counts import NgramOptions, prepare_counts
from wvtui.engine.corpus.ngrams.language_model import (
    LanguageModel,
    Perplexity,
    Scored,
    perplexity,
    score_text,
)
from wvtui.engine.corpus.text_options import TextOptions

_WORD, _PROBABILITY = Column("word", last=True), Column("probability", ".3g")
_SMOOTHING_HELPS = "Maximum likelihood gives an unseen n-gram no probability; Kneser-Ney does."


@with_options([*NgramOptions.declared(), *TextOptions.declared()])
def ngram(
    arguments: Annotated[
        list[str],
        typer.Argument(
            metavar="CORPUS... TEXT",
            help="Files and folders, a sample's name or -; then the text, in quotes.",
        ),
    ],
    held_out: Annotated[
        list[str] | None,
        typer.Option(
            "--perplexity",
            metavar="FILE",
            help="Measure the perplexity of this held-out file or folder. TEXT may be left out.",
        ),
    ] = None,
    k: Annotated[int, typer.Option("-k", min=0, help="How many next words to list.")] = 10,
    as_json: AsJson = False,
    **values: Any,
) -> None:
    """Score and complete a text with an n-gram language model of a corpus."""
    corpus, text = _corpus_and_text(arguments, text_is_needed=not held_out)
    options = NgramOptions.among(given(values))
    stream = prepared(corpus, values)
    with progress_bar() as progress:
        model = LanguageModel(stream, options, prepare_counts(stream, options, progress))
        measured = perplexity(model, held_out, progress) if held_out else None
    scored = None if text is None else score_text(model, text, k)
    notify(*(measured.notices if measured else []), *_notes(scored, measured))
    if as_json:
        report = {"order": options.order, "smoothing": options.smoothing}
        for part in (scored, measured):
            report |= asdict(part) if part else {}
        print_json(report)
        return
    if scored:
        _print_scored(scored)
    if measured:
        print_fields(asdict(measured) | {"notices": None})


def _corpus_and_text(arguments: list[str], *, text_is_needed: bool) -> tuple[list[str], str | None]:
    *corpus, last = arguments
    if not text_is_needed and (not corpus or os.path.exists(last)):  # noqa: PTH110 (may be long)
        return arguments, None
    if not corpus:
        raise UsageError('Give a corpus and a text: `wvtui ngram sample-en "the capital of"`.')
    return corpus, last


def _notes(scored: Scored | None, measured: Perplexity | None) -> list[str]:
    notes = []
    if scored and scored.half_typed:
        notes.append(f"Took '{scored.half_typed}' as half typed. End with a space to score it.")
    if scored and (unknown := [score.word for score in scored.words if not score.known]):
        notes.append(f"Scored as the unknown word: {', '.join(dict.fromkeys(unknown))}.")
    if (scored and math.isinf(scored.log_probability)) or (measured and measured.impossible):
        notes.append(_SMOOTHING_HELPS)
    return notes


def _print_scored(scored: Scored) -> None:
    report = asdict(scored)
    print_fields({name: report[name] for name in ("log_probability", "end_probability")})
    for title, columns, rows in (
        ("Word by word", [_WORD, _PROBABILITY, Column("order")], report["words"]),
        ("Next", [_WORD, _PROBABILITY], report["next"]),
    ):
        if rows:
            print_table(columns, rows, title=title)
