"""Commands that explain a word's neighbours: by the corpus, and by its senses."""

import sys
from dataclasses import asdict
from typing import Annotated, Any

import typer

from wvtui.cli.answers import remarks
from wvtui.cli.arguments import (
    AsJson,
    Encoding,
    Limit,
    ModelName,
    Vectors,
    confirmed,
    given,
    opened,
    with_options,
)
from wvtui.cli.printing import Column, notify, print_json, print_table, progress_bar
from wvtui.engine.common.display import visible
from wvtui.engine.common.errors import UsageError
from wvtui.engine.corpus.concordance import Line
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.search.lookup import find_word
from wvtui.engine.search.query import parse_query
from wvtui.engine.studies.concordance import (
    MAX_WINDOW,
    Explanation,
    explain,
    named_corpus,
    own_corpus,
)
from wvtui.engine.studies.senses import FAINT, find_senses

_MOST_LINES = 10_000


@with_options(TextOptions.declared())
def why(
    model: ModelName,
    a: Annotated[str, typer.Argument(help="A word.")],
    b: Annotated[str | None, typer.Argument(help="A word to compare it with.")] = None,
    corpus: Annotated[
        list[str] | None,
        typer.Option(help="Look in this text, and not the model's own. The settings apply to it."),
    ] = None,
    k: Annotated[int, typer.Option("-k", min=1, help="How many contexts.")] = 10,
    lines: Annotated[
        int, typer.Option(min=0, max=_MOST_LINES, help="How many lines of each word.")
    ] = 5,
    near: Annotated[
        str | None, typer.Option(metavar="WORD", help="Only lines with this word in the window.")
    ] = None,
    window: Annotated[
        int | None,
        typer.Option(
            min=1, max=MAX_WINDOW, help="Tokens on each side. Default: the model's, or 5."
        ),
    ] = None,
    as_json: AsJson = False,
    **values: Any,
) -> None:
    """Show the contexts that two words share, and their corpus lines."""
    if given(values) and not corpus:
        raise UsageError("The text settings apply to --corpus. Name a text, or leave them out.")
    found, words = opened(model), [a] if b is None else [a, b]
    for word in words:
        find_word(found, word)  # a slip should not cost the reading of a corpus

    def attempt() -> Explanation:
        with progress_bar() as progress:
            if corpus:
                stream = named_corpus(found, corpus, given(values), progress)
                notify(*stream.notices)
            else:
                stream = own_corpus(found, progress)
            return explain(found, stream, words, k, window, progress)

    explanation = confirmed(attempt)
    quoted = explanation.lines(lines, near)
    notify(*explanation.notes)
    if as_json:
        print_json(_report(explanation, quoted) | remarks(found, explanation.notes))
    else:
        _print_contexts(explanation)
        _print_lines(explanation, quoted, near)


def senses(
    model: ModelName,
    word: Annotated[str, typer.Argument(help="A word, or a sum.")],
    k: Annotated[int, typer.Option("-k", min=1, help="How many words of each sense.")] = 8,
    limit: Limit = None,
    vectors: Vectors = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Group a word's neighbours into senses."""
    found = opened(model, limit, vectors, encoding)
    query = parse_query(found, word)
    grouped = find_senses(found, query)
    notes = list(filter(None, [*query.notes, found.caveat]))
    notify(*notes)
    rows = [
        {
            "sense": number,
            "strength": sense.strength,
            "neighbours": [{"word": n.word, "similarity": n.similarity} for n in near],
            "words": " ".join(n.word for n in near),
        }
        for number, sense in enumerate(grouped, 1)
        if (near := sense.neighbours[:k])
    ]
    if as_json:
        kept = [{key: row[key] for key in ("strength", "neighbours")} for row in rows]
        print_json({"word": word, "senses": kept} | remarks(found, notes))
    else:
        print_table([Column("sense"), Column("strength", ".2f"), Column("words")], rows, title=word)
        if any(sense.strength < FAINT for sense in grouped):
            notify(f"A sense weaker than {FAINT} may be a rare use of the word, or chance.")


def _report(explanation: Explanation, quoted: list[list[Line]]) -> dict[str, Any]:
    return {
        "similarity": explanation.similarity,
        "window": explanation.window,
        "contexts": list(map(asdict, explanation.contexts)),
        "words": [
            {"word": one.word, "count": one.count, "lines": list(map(_spelled, lines))}
            for one, lines in zip(explanation.words, quoted, strict=True)
        ],
    }


def _print_contexts(explanation: Explanation) -> None:
    words = [one.word for one in explanation.words]
    title = f"Contexts of {' and '.join(words)}, within {explanation.window} tokens"
    if explanation.similarity is not None:
        title += f" (cosine {explanation.similarity:.3f})"
    columns = [Column("context", last=True), Column("association", ".1f")]
    rows: list[dict[str, Any]] = [
        {"context": one.word, "association": one.association} for one in explanation.contexts
    ]
    for number, word in enumerate(words):
        columns += [
            Column(count := f"near {word}", ","),
            Column(lift := "× chance" + " " * number, ",.0f"),
        ]
        for row, context in zip(rows, explanation.contexts, strict=True):
            row |= {count: context.counts[number], lift: context.lifts[number]}
    if rows:
        print_table(columns, rows, title=title)
    else:
        notify(f"No context stands near {' and '.join(words)} clearly more often than by chance.")


def _print_lines(explanation: Explanation, quoted: list[list[Line]], near: str | None) -> None:
    if not sys.stdout.isatty():
        for lines in filter(None, quoted):
            print()
            print_table([Column("before"), Column("word"), Column("after")], map(_spelled, lines))
        return

    from rich.console import Console
    from rich.text import Text

    from wvtui.render.corpus_line import centred

    console = Console()
    marked = {near} if near else {context.word for context in explanation.contexts}
    for one, lines in zip(explanation.words, quoted, strict=True):
        console.print(Text(f"\n{visible(one.word)}, {one.count:,} times", "bold"))
        for line in lines:
            console.print(centred(line, console.width, marked), end="\n")


def _spelled(line: Line) -> dict[str, str]:
    return {"before": " ".join(line.before), "word": line.word, "after": " ".join(line.after)}
