"""Why two words are close: the contexts in which both occur more often than by chance."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from wvtui.engine.common.errors import UsageError, WvtuiError
from wvtui.engine.common.options import Options, argument, option
from wvtui.engine.common.progress import Progress, silent
from wvtui.engine.corpus.concordance import Line, Occurrences, find_id, find_occurrences
from wvtui.engine.corpus.files import as_files, content_digest, files_in
from wvtui.engine.corpus.stream import Stream, checked_stream, model_options, model_stream
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.search.exact import best_rows, similarity
from wvtui.engine.search.lookup import find_word
from wvtui.engine.search.query import sum_words
from wvtui.engine.storage.home import workspaces
from wvtui.engine.storage.permissions import is_readable
from wvtui.engine.storage.records import Record
from wvtui.engine.studies.nearest import COSINE_BOUNDS
from wvtui.engine.studies.report import (
    Column,
    Concordance,
    Dots,
    Estimate,
    In,
    Report,
    Scale,
    Table,
    Values,
    remarks,
)
from wvtui.engine.studies.study import Study, given_settings, k_option, with_settings
from wvtui.engine.vectors.model import Model


class NoCorpus(WvtuiError):
    """The model's own text cannot be had. `cause` lacks the way out, for the app to add its own."""

    def __init__(self, cause: str) -> None:
        self.cause = cause
        super().__init__(f"{cause} Name a text to look in with --corpus FILE.")


def own_corpus(model: Model, progress: Progress = silent) -> Stream:
    """The cached stream that the model learnt from, whatever has become of the files."""
    from wvtui.engine.corpus.preparing import open_corpus  # the workbench starts without these
    from wvtui.engine.corpus.subsets import own_part

    corpus = model.about.corpus
    if corpus.stream is None:
        raise NoCorpus(f"{model.name} was not trained here, and came without its corpus.")
    if stream := model_stream(model.about):
        return checked_stream(stream.folder)
    paths = [Path(path) for path in corpus.paths or []]
    is_shared = model.folder and model.folder.parents[3] in workspaces()[1:]
    if is_shared and not all(map(is_readable, paths)):
        raise NoCorpus(
            f"The text of {model.name} is not shared. "
            f"Its owner can run `wvtui share {model.name} --text`."
        )
    lost = f"The cached corpus of {model.name} is gone"
    if not paths or not all(path.exists() for path in paths):
        absent = next((path for path in paths if not path.exists()), "its text")
        raise NoCorpus(f"{lost}, and so is {absent}.")
    if content_digest(files_in(paths), progress) != corpus.content:
        others = " or a file after it" if len(paths) > 1 else ""
        raise NoCorpus(f"{lost}, and {paths[0]}{others} has changed since the training.")
    return own_part(open_corpus(paths, model_options(model.about), progress), corpus, progress)


def named_corpus(
    model: Model, corpus: Sequence[str], values: Record, progress: Progress = silent
) -> Stream:
    """Another text, through the model's tokeniser unless `values` say otherwise."""
    from wvtui.engine.corpus.preparing import open_corpus

    options = model_options(model.about).tokenising
    with as_files(corpus) as paths:
        return open_corpus(paths, TextOptions.from_values(options.values() | values), progress)


MAX_WINDOW = 100
_USUAL_WINDOW = 5
_STANDARD_ERRORS = 2


@dataclass(frozen=True)
class Context:
    word: str
    association: float
    """In bits: a cautious PMI, with whichever of the words it is lower."""
    counts: list[int]
    """How often it stands in each word's window."""
    lifts: list[float]
    """How many times more often than by chance that is."""


@dataclass(frozen=True, eq=False)
class Explanation:
    words: list[Occurrences]
    similarity: float | None
    window: int
    contexts: list[Context]
    notes: list[str]

    def lines(self, most: int, context: str | None = None) -> list[list[Line]]:
        """Of each word; with a `context`, only those that have it in the window."""
        near = None if context is None else find_id(self.words[0].stream, context)
        if context is not None and near is None:
            raise WvtuiError(f"'{context}' does not occur in this corpus.")
        return [word.lines(most, near=near, window=self.window) for word in self.words]


def explain(
    model: Model,
    stream: Stream,
    words: Sequence[str],
    k: int = 15,
    window: int | None = None,
    progress: Progress = silent,
) -> Explanation:
    """The contexts typical of one word, or of two. The window defaults to the model's."""
    queries = [sum_words(model, word, [(1, word)], raw=False) for word in words]
    trained = model.about.settings.get("window")
    window = min(window or trained or _USUAL_WINDOW, MAX_WINDOW)
    keys = dict.fromkeys(query.terms[0].found.word for query in queries)
    found = [find_occurrences(stream, key, progress) for key in keys]
    absent = [f"'{one.word}' does not occur in this corpus." for one in found if not one.count]
    if len(absent) == len(found):
        raise WvtuiError(" ".join(absent))
    notes = [note for query in queries for note in query.notes] + absent
    notes += [
        f"Counted around {len(one.places):,} of the {one.count:,} occurrences of '{one.word}'."
        for one in found
        if len(one.places) < one.count
    ]
    notes += filter(None, [_foreign(model, stream), model.caveat])
    contexts = [] if absent else _contexts(found, window, k, progress)
    cosine = similarity(*queries).similarity if len(queries) == 2 else None
    return Explanation(found, cosine, window, contexts, notes)


def _contexts(found: list[Occurrences], window: int, k: int, progress: Progress) -> list[Context]:
    stream = found[0].stream
    counts = np.array([one.contexts(window, progress) for one in found])
    slots = counts.sum(axis=1, keepdims=True)
    for one in found:
        counts[:, stream.ids[one.places[0]]] = 0
    shared = np.flatnonzero((counts > 1).all(axis=0))
    counts = counts[:, shared]
    lifts = counts / (slots * (stream.counts[shared] / stream.tokens))
    # Plain PMI would put flukes first. ln(count) has a standard error of 1 / √count.
    cautious = (np.log(lifts) - _STANDARD_ERRORS / np.sqrt(counts)).min(axis=0) / np.log(2)
    return [
        Context(
            stream.words[int(shared[place])],
            float(cautious[place]),
            counts[:, place].tolist(),
            lifts[:, place].tolist(),
        )
        for place in best_rows(cautious, k)
        if cautious[place] > 0
    ]


def _foreign(model: Model, stream: Stream) -> str | None:
    own = model.about.corpus
    # The same text, packed in another way, has another hash but as many tokens.
    if own.content == stream.about["content"] or own.tokens == stream.tokens:
        return None
    return (
        f"{model.name} {'did not learn' if own.content else 'may not have learnt'} from this text."
    )


@with_settings(TextOptions.declared())
@dataclass(frozen=True)
class WhyOptions(Options):
    a: str = argument(str, "A word.", is_words=True)
    b: str | None = argument(
        str,
        "A word to compare it with.",
        required=False,
        unset="none",
        may_be_empty=True,
        is_words=True,
    )
    corpus: tuple[str, ...] = option(
        str,
        (),
        "Look in this text, and not the model's own. The settings apply to it.",
        many=True,
        unset="its own",
    )
    k: int = k_option(10, "How many contexts.")
    lines: int = option(int, 5, "How many lines of each word.", minimum=0, maximum=10_000)
    near: str | None = option(
        str,
        None,
        "Only lines with this word in the window.",
        metavar="WORD",
        unset="any",
        may_be_empty=True,
        is_words=True,
    )
    window: int | None = option(
        int, None, "Tokens on each side. Default: the model's, or 5.", minimum=1, maximum=MAX_WINDOW
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if given_settings(self) and not self.corpus:
            raise UsageError("The text settings apply to --corpus. Name a text, or leave them out.")


def run(model: Model, options: WhyOptions, progress: Progress) -> Report:
    words = [options.a] if options.b is None else [options.a, options.b]
    for word in words:
        find_word(model, word)  # a slip should not cost the reading of a corpus
    if options.corpus:
        stream = named_corpus(model, options.corpus, given_settings(options), progress)
    else:
        stream = own_corpus(model, progress)
    explanation = explain(model, stream, words, options.k, options.window, progress)
    report = explanation_report(model, explanation, options.lines, options.near)
    return report.with_notices(stream.notices if options.corpus else [])


def explanation_report(
    model: Model, explanation: Explanation, lines: int, near: str | None = None
) -> Report:
    quoted = [
        [
            {"before": " ".join(one.before), "word": one.word, "after": " ".join(one.after)}
            for one in own
        ]
        for own in explanation.lines(lines, near)
    ]
    words = list(zip(explanation.words, quoted, strict=True))
    columns = [Column("before"), Column("word"), Column("after")]
    marked = {near} if near else {context.word for context in explanation.contexts}
    contexts = _context_table(explanation)
    parts = [
        contexts,
        Table("lines", "Corpus lines", columns, [row for rows in quoted for row in rows], In.FILE),
        *(
            Concordance(
                "lines",
                f"{one.word}, {one.count:,} times",
                columns,
                rows,
                In.SCREEN | In.PIPE,
                marked=marked,
            )
            for one, rows in words
        ),
    ]
    details = {
        "similarity": explanation.similarity,
        "window": explanation.window,
        "contexts": list(map(asdict, explanation.contexts)),
        "words": [{"word": one.word, "count": one.count, "lines": rows} for one, rows in words],
    }
    asked = " and ".join(one.word for one in explanation.words)
    scale = Scale(f"Association with {asked} (PMI, in bits)")
    figure = Dots("contexts", contexts, "context", "association", scale)
    report = Report(parts, [figure], explanation.notes, details | remarks(model))
    if explanation.similarity is None:
        return report
    cosine = Values([Column("similarity", ".4f")], {"similarity": explanation.similarity})
    estimate = Estimate(cosine, "similarity", Scale(f"Cosine of {asked}"), bounds=COSINE_BOUNDS)
    return replace(report, estimates=[estimate])


def _context_table(explanation: Explanation) -> Table:
    words = [one.word for one in explanation.words]
    title = f"Contexts of {' and '.join(words)}, within {explanation.window} tokens"
    if explanation.similarity is not None:
        title += f" (cosine {explanation.similarity:.3f})"
    columns = [Column("context", last=True), Column("association", ".1f")]
    rows: list[Record] = [
        {"context": one.word, "association": one.association} for one in explanation.contexts
    ]
    for number, word in enumerate(words):
        count, lift = f"near {word}", f"lift near {word}"
        columns += [Column(count, ",", title=count), Column(lift, ",.0f", title="× chance")]
        for row, context in zip(rows, explanation.contexts, strict=True):
            row |= {count: context.counts[number], lift: context.lifts[number]}
    none = f"No context stands near {' and '.join(words)} clearly more often than by chance."
    return Table("contexts", title, columns, rows, ~In.JSON, caption="" if rows else none)


STUDY = Study(
    question="Why are they close?",
    help="Show the contexts that two words share, and their corpus lines.",
    options=WhyOptions,
    run=run,
    takes_model_options=False,
)
