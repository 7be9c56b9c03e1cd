"""Commands for BERT and GPT models."""

import shutil
import sys
from dataclasses import asdict
from typing import Annotated, Any

import typer

from wvtui.cli.arguments import AsJson, Corpus, confirmed, given, with_options
from wvtui.cli.models import print_description
from wvtui.cli.printing import Column, notify, print_json, print_table, progress_bar
from wvtui.engine.common.errors import UsageError
from wvtui.engine.common.options import Option
from wvtui.engine.contextual.finding import SUGGESTED, NotFetched, find_transformer, require_extra
from wvtui.engine.contextual.occurrences import Uses, checked_word, typed_passages
from wvtui.engine.contextual.transformer_options import ContextOptions, DistillOptions
from wvtui.engine.corpus.text_options import FILE_SETTINGS, TextOptions
from wvtui.engine.library import transformers
from wvtui.engine.runs.run import require_free_name
from wvtui.engine.vectors.model import Model

_WIDEST_MATRIX = 5
_READING = ("unit", *FILE_SETTINGS)

Transformer = Annotated[
    str,
    typer.Argument(
        metavar="MODEL", help=f"A BERT or GPT model's folder, or a hub name such as {SUGGESTED}."
    ),
]
Fetch = Annotated[bool, typer.Option("--yes", "-y", help="Download the model without asking.")]


def _text_options(*names: str) -> list[Option]:
    return [option for option in TextOptions.declared() if option.name in names]


@with_options([*ContextOptions.declared(), *_text_options(*_READING)])
def context(
    model: Transformer,
    word: Annotated[str, typer.Argument(help="A word or a phrase, in any letter case.")],
    sentences: Annotated[
        list[str] | None, typer.Argument(help="Sentences that hold it, each in quotes.")
    ] = None,
    corpus: Annotated[
        list[str] | None,
        typer.Option(help="Draw sentences from this file, folder or sample; - is standard input."),
    ] = None,
    layer: Annotated[
        int | None,
        typer.Option(min=0, help="0 is the input. Default: high in a BERT, low in a GPT."),
    ] = None,
    yes: Fetch = False,
    as_json: AsJson = False,
    **values: Any,
) -> None:
    """Compare a word's occurrences across sentences, in a BERT or GPT model."""
    require_extra()
    if not (sentences or corpus):
        raise UsageError("Give sentences that hold the word, or a --corpus to draw them from.")
    options, text = ContextOptions.among(given(values)), TextOptions.among(given(values))
    typed_passages(checked_word(word), sentences or [])  # before a download or a long read
    _have_at_hand(model, yes)
    notices: list[str] = []

    def attempt() -> Uses:
        with progress_bar() as progress:
            drawn = []
            if corpus:
                drawn = transformers.draw_sentences(word, corpus, text, options, progress, notices)
            return transformers.compare_uses(
                model, word, sentences or [], drawn, layer=layer, options=options, progress=progress
            )

    uses = confirmed(attempt)
    notify(*notices, *uses.notices)
    if as_json:
        print_json(_report(model, uses, options))
    else:
        _print_uses(uses)


@with_options(
    [*DistillOptions.declared(), *_text_options("tokenizer", "keep_case", "language", *_READING)]
)
def distill(
    model: Transformer,
    corpus: Corpus,
    name: Annotated[str, typer.Option(help="What to call the new model.")],
    yes: Fetch = False,
    as_json: AsJson = False,
    **values: Any,
) -> None:
    """Average a BERT or GPT model's vectors over a corpus, into an ordinary model."""
    options, text = DistillOptions.among(given(values)), TextOptions.among(given(values))
    require_free_name(name)
    _have_at_hand(model, yes)

    def attempt() -> Model:
        with progress_bar() as progress:
            return transformers.distill_model(model, corpus, name, text, options, progress)

    print_description(confirmed(attempt), as_json)


def _have_at_hand(model: str, yes: bool) -> None:
    try:
        find_transformer(model)
    except NotFetched:
        can_ask = sys.stdin.isatty() and sys.stderr.isatty()
        question = f"Download {model} from the Hugging Face hub?"
        if not (yes or (can_ask and typer.confirm(question, err=True))):
            raise
        with progress_bar() as progress:
            transformers.fetch_transformer(model, progress)


def _report(model: str, uses: Uses, options: ContextOptions) -> dict[str, Any]:
    return {
        "model": model,
        "word": uses.word,
        "layer": uses.layer,
        "layers": len(uses.by_layer) - 1,
        "causal": uses.is_causal,
        "raw": options.raw,
        "baseline": uses.baselines[uses.layer],
        "occurrences": list(map(asdict, uses.occurrences)),
        "similarities": uses.by_layer[uses.layer],
    }


def _print_uses(uses: Uses) -> None:
    """All cosines or, on a screen that they would overflow, those with the first occurrence."""
    cosines, on_screen = uses.by_layer[uses.layer], sys.stdout.isatty()
    numbers = range(1, len(cosines) + 1)
    is_crowded = on_screen and len(cosines) > _WIDEST_MATRIX
    figures = [Column(f"to {n}", "z.2f") for n in (numbers[:1] if is_crowded else numbers)]
    figures += [Column("nearest")] * is_crowded
    width = shutil.get_terminal_size().columns - 8 * len(figures) - 11
    rows = []
    for number, occurrence, row in zip(numbers, uses.occurrences, cosines, strict=True):
        before, word, after = occurrence.excerpt(width if on_screen else sys.maxsize)
        nearest = max((n for n in numbers if n != number), key=lambda n: row[n - 1])
        labels = {"#": number, "nearest": nearest, "sentence": f"{before}[{word}]{after}"}
        rows.append(labels | {f"to {n}": row[n - 1] for n in numbers})
    if is_crowded:
        rows.sort(key=lambda row: -cosines[0][row["#"] - 1])  # type: ignore[operator]
    title = (
        f"Cosines in layer {uses.layer} of {len(uses.by_layer) - 1}; "
        f"unrelated words have {uses.baselines[uses.layer]:z.2f}"
    )
    print_table([Column("#"), *figures, Column("sentence")], rows, title=title)
