"""A text's probability, its next word, and held-out perplexity, by an n-gram language model."""

import math
from dataclasses import asdict, dataclass

from wvtui.engine.common.errors import UsageError
from wvtui.engine.common.options import Options, argument, option
from wvtui.engine.common.progress import Progress
from wvtui.engine.corpus.ngrams.counts import NgramOptions, prepare_counts
from wvtui.engine.corpus.ngrams.language_model import (
    LanguageModel,
    Perplexity,
    Scored,
    held_out_perplexity,
    open_ngrams,
    perplexity,
    score_text,
)
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.studies.report import Column, Dots, Report, Scale, Table, Values
from wvtui.engine.studies.stats import CORPUS_HELP, read_corpus
from wvtui.engine.studies.study import (
    OWN_PROCESS,
    Study,
    Subject,
    given_settings,
    k_option,
    with_settings,
)

_WORD, _PROBABILITY = Column("word", last=True), Column("probability", ".3g")


@with_settings([*NgramOptions.declared(), *TextOptions.declared()])
@dataclass(frozen=True)
class NgramStudyOptions(Options):
    corpus: tuple[str, ...] = argument(str, CORPUS_HELP, many=True)
    text: str | None = argument(
        str, "The text to score and complete.", required=False, may_be_empty=True
    )
    perplexity: tuple[str, ...] = option(
        str,
        (),
        "Measure the perplexity of this held-out file or folder. TEXT may be left out.",
        many=True,
        metavar="FILE",
    )
    k: int = k_option(10, "How many next words to list.", minimum=0)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.text is None and not self.perplexity:
            raise UsageError('Give a corpus and a text: `wvtui ngram sample-en "the capital of"`.')


def run(_: None, options: NgramStudyOptions, progress: Progress) -> Report:
    settings = NgramOptions.from_values(given_settings(options))
    stream = read_corpus(options.corpus, options, progress)
    if OWN_PROCESS.get():
        model = LanguageModel(stream, settings, prepare_counts(stream, settings, progress))
    else:
        model = open_ngrams(stream, settings, progress)
    measure = perplexity if OWN_PROCESS.get() else held_out_perplexity
    measured = measure(model, options.perplexity, progress) if options.perplexity else None
    scored = None if options.text is None else score_text(model, options.text, options.k)
    return ngram_report(model, scored, measured)


def ngram_report(
    model: LanguageModel, scored: Scored | None, measured: Perplexity | None = None
) -> Report:
    parts: list[Table | Values] = []
    figures = []
    if scored:
        record = asdict(scored)
        words = Table(
            "words", "Word by word", [_WORD, _PROBABILITY, Column("order")], record["words"]
        )
        following = Table("next", "Next", [_WORD, _PROBABILITY], record["next"])
        totals = [Column("log_probability", ".6g"), Column("end_probability", ".6g")]
        parts += [Values(totals, record), words, following]
        if scored.next:
            figures.append(
                Dots(
                    "next", following, "word", "probability", Scale("Probability of the next word")
                )
            )
    if measured:
        columns = [Column("perplexity", ".6g"), Column("known_perplexity", ".6g")]
        columns += [Column(name, ",") for name in ("tokens", "unknown", "impossible")]
        parts.append(Values(columns, asdict(measured), "perplexity"))
    details = {"order": model.options.order, "smoothing": model.options.smoothing}
    return Report(parts, figures, [*model.stream.notices, *_notes(scored, measured)], details)


def _notes(scored: Scored | None, measured: Perplexity | None) -> list[str]:
    notes = list(measured.notices) if measured else []
    if scored and scored.half_typed:
        notes.append(f"Took '{scored.half_typed}' as half typed. End with a space to score it.")
    if scored and (unknown := [score.word for score in scored.words if not score.known]):
        notes.append(f"Scored as the unknown word: {', '.join(dict.fromkeys(unknown))}.")
    if (scored and math.isinf(scored.log_probability)) or (measured and measured.impossible):
        notes.append("Maximum likelihood gives an unseen n-gram no probability; Kneser-Ney does.")
    return notes


STUDY = Study(
    question="What comes next?",
    help="Score and complete a text with an n-gram language model of a corpus.",
    options=NgramStudyOptions,
    run=run,
    subject=Subject.NONE,
    is_listed=False,
)
