"""Commands about a corpus."""

from dataclasses import asdict
from typing import Annotated, Any

import typer

from wvtui.cli.arguments import AsJson, Corpus, confirmed, given, with_options
from wvtui.cli.printing import Column, notify, print_fields, print_json, print_table, progress_bar
from wvtui.engine.corpus.phrases import learned_phrases
from wvtui.engine.corpus.preparing import prepare_stream
from wvtui.engine.corpus.statistics import statistics
from wvtui.engine.corpus.stream import Stream
from wvtui.engine.corpus.text_options import TextOptions


@with_options(TextOptions.declared())
def stats(
    corpus: Corpus,
    top: Annotated[int, typer.Option(min=0, help="How many frequent words to list.")] = 20,
    as_json: AsJson = False,
    **values: Any,
) -> None:
    """Count a corpus's tokens, words, lines and documents."""
    stream = prepared(corpus, values)
    found = statistics(stream, top)
    report = asdict(found) | {"top_phrases": list(map(asdict, learned_phrases(stream, "", top)))}
    if as_json:
        print_json(report)
        return
    totals = ["tokens", "types", "lines", "documents", "seen_once", "median_line", "longest_line"]
    totals += ["phrases"] * stream.options.phrases
    fields = ", ".join(f"{field.name} ({field.distinct:,})" for field in found.fields)
    reading = {"encoding": ", ".join(found.encodings), "language": found.language, "fields": fields}
    print_fields({name: report[name] for name in totals} | reading)
    print_table(
        [Column("min_count"), Column("words", ","), Column("token_share", ".1%")],
        report["min_counts"],
        title="What each min-count keeps",
    )
    print_table(
        [Column("word", last=True), Column("count", ",")],
        report["top"],
        title="Most frequent",
    )
    if report["top_phrases"]:
        print_table(
            [Column("phrase", last=True), Column("count", ","), Column("score", ".2f")],
            report["top_phrases"],
            title="Most frequent phrases",
        )


def prepared(corpus: list[str], values: dict[str, Any]) -> Stream:
    """The corpus's stream under the text options among `values`, with its notices printed."""
    options = TextOptions.among(given(values))

    def attempt() -> Stream:
        with progress_bar() as progress:
            return prepare_stream(corpus, options, progress)

    stream = confirmed(attempt)
    notify(*stream.notices)
    return stream
