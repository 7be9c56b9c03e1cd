"""What a corpus holds: its tokens, words, lines and documents."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from wvtui.engine.common.options import Options, argument, option
from wvtui.engine.common.progress import Progress
from wvtui.engine.corpus.files import as_files
from wvtui.engine.corpus.phrases import learned_phrases
from wvtui.engine.corpus.preparing import open_corpus, prepare_stream
from wvtui.engine.corpus.statistics import Statistics, statistics, zipf_curve
from wvtui.engine.corpus.stream import Stream
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.studies.report import Column, In, Lines, Report, Scale, Table, Values
from wvtui.engine.studies.study import OWN_PROCESS, Study, Subject, given_settings, with_settings

CORPUS_HELP = "Files and folders, a sample's or a download's name, or - for standard input."


@with_settings(TextOptions.declared())
@dataclass(frozen=True)
class StatsOptions(Options):
    corpus: tuple[str, ...] = argument(str, CORPUS_HELP, many=True)
    top: int = option(int, 20, "How many frequent words to list.", minimum=0)


def read_corpus(corpus: Sequence[str], options: Options, progress: Progress) -> Stream:
    """The corpus's stream, under the text settings among a study's options."""
    text = TextOptions.from_values(given_settings(options))
    if OWN_PROCESS.get():
        return prepare_stream(corpus, text, progress)
    with as_files(corpus) as paths:
        return open_corpus(paths, text, progress)


def run(_: None, options: StatsOptions, progress: Progress) -> Report:
    return stats_report(read_corpus(options.corpus, options, progress), options.top)


def stats_report(stream: Stream, top: int = 20) -> Report:
    found = statistics(stream, top)
    record, count = asdict(found), Column("count", ",")
    kept = [Column("min_count"), Column("words", ","), Column("token_share", ".1%")]
    lengths = [Column("shortest", ","), Column("longest", ","), Column("lines", ",")]
    ranks, counts = (array.tolist() for array in zipf_curve(stream))
    curve = [{"rank": rank, "count": n} for rank, n in zip(ranks, counts, strict=True)]
    zipf = Table("zipf", "Count by rank", [Column("rank", ","), count], curve, In.FILE)
    parts: list[Table | Values] = [
        _totals(found, stream),
        Table("min_counts", "What each min-count keeps", kept, record["min_counts"]),
        Table("top", "Most frequent", [Column("word", last=True), count], record["top"]),
        Table(
            "top_phrases",
            "Most frequent phrases",
            [Column("phrase", last=True), count, Column("score", ".2f")],
            list(map(asdict, learned_phrases(stream, "", top))),
        ),
        Table("line_lengths", "Lines by their tokens", lengths, record["line_lengths"], In.FILE),
        zipf,
    ]
    scales = Scale("Rank", is_log=True), Scale("Count", is_log=True)
    return Report(parts, [Lines("zipf", zipf, "rank", "count", *scales)], stream.notices, record)


def _totals(found: Statistics, stream: Stream) -> Values:
    counted = ["tokens", "types", "lines", "documents", "seen_once", "median_line", "longest_line"]
    if stream.options.phrases:
        counted.append("phrases")
    reading = {
        "encoding": ", ".join(found.encodings),
        "language": found.language,
        "fields": ", ".join(f"{field.name} ({field.distinct:,})" for field in found.fields),
    }
    columns = [*(Column(name, ",") for name in counted), *map(Column, reading)]
    return Values(
        columns, {name: getattr(found, name) for name in counted} | reading, shown=~In.JSON
    )


STUDY = Study(
    question="What is in a corpus?",
    help="Count a corpus's tokens, words, lines and documents.",
    options=StatsOptions,
    run=run,
    subject=Subject.NONE,
    is_listed=False,
)
