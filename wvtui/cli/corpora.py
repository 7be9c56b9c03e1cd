"""Commands about a corpus."""

from dataclasses import asdict
from typing import Annotated, Any

import typer

from wvtui.cli.arguments import AsJson, Corpus, with_options
from wvtui.cli.printing import Column, notify, print_fields, print_json, print_table, progress_bar
from wvtui.engine.corpus.options import TextOptions
from wvtui.engine.corpus.preparing import prepare_stream
from wvtui.engine.corpus.statistics import statistics


@with_options(TextOptions.declared())
def stats(
    corpus: Corpus,
    top: Annotated[int, typer.Option(min=0, help="How many frequent words to list.")] = 20,
    as_json: AsJson = False,
    **values: Any,
) -> None:
    """Count a corpus's tokens, words and lines."""
    with progress_bar() as progress:
        found = statistics(prepare_stream(corpus, TextOptions(**values), progress), top)
    notify(*found.notices)
    report = asdict(found)
    if as_json:
        print_json(report)
        return
    totals = ("tokens", "types", "lines", "seen_once", "median_line", "longest_line")
    print_fields({name: report[name] for name in totals} | {"encoding": ", ".join(found.encodings)})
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
