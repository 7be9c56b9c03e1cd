"""Each document's closeness to a concept, or its place on an axis, and the means of groups."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from wvtui.engine.common.display import named
from wvtui.engine.common.errors import UsageError, WvtuiError
from wvtui.engine.common.options import option
from wvtui.engine.common.progress import Progress
from wvtui.engine.corpus.documents import Documents
from wvtui.engine.corpus.grouping import Bins, Grouping, group_documents
from wvtui.engine.corpus.stream import BREAK, Stream
from wvtui.engine.io.word_pairs import word_pairs
from wvtui.engine.library.model_sets import ModelSet
from wvtui.engine.search.concepts import (
    Concept,
    concept_of_pairs,
    concept_of_words,
    pairs_option,
    words_option,
)
from wvtui.engine.search.lookup import MissingWords, find_word
from wvtui.engine.search.text_vectors import TextVectors
from wvtui.engine.storage.records import Record
from wvtui.engine.studies import replicates
from wvtui.engine.studies.embedded_corpus import EmbeddedCorpus, EmbeddingOptions
from wvtui.engine.studies.report import (
    Column,
    ColumnRows,
    Dots,
    Estimate,
    Figure,
    In,
    Lines,
    Report,
    Row,
    Scale,
    Table,
    remarks,
)
from wvtui.engine.studies.study import Study, given_settings, k_option
from wvtui.engine.vectors.model import Model, unit_rows

_COSINES = (-1.0, 1.0)
_MOST_GROUPS_SHOWN, _MANY_GROUPS = 500, 50
_FIELDS_SHOWN, _TOKENS_SHOWN = 3, 40
_LONGEST_FIELD, _LONGEST_DESCRIPTION, _SHOWN_CHARACTERS = 24, 240, 60


@dataclass(frozen=True)
class ScoreOptions(EmbeddingOptions):
    words: str | None = words_option(
        "The concept: words with commas between them, or a file.", unset="a concept"
    )
    pairs: str | None = pairs_option(unset="or an axis")
    by: str | None = option(
        str,
        None,
        "A field, such as party or year: gives its groups' means.",
        metavar="FIELD",
        unset="no groups",
    )
    bins: str | None = option(
        str,
        None,
        "With --by: bounds between ranges of numbers or dates, as in 1900,1950; "
        "or their width, as in every:10 or every:month.",
        unset="no ranges",
    )
    k: int = k_option(
        5, "How many of the highest and of the lowest documents are shown.", maximum=1000
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if bool(self.words) == bool(self.pairs):
            raise UsageError("Give either --words, for a concept, or --pairs, for an axis.")
        if self.bins and not self.by:
            raise UsageError("--bins divides a field into ranges. Name that field with --by.")
        if self.bins:
            Bins.parse(self.bins)


@dataclass(frozen=True, eq=False)
class _Scored:
    """One model's scores."""

    concept: Concept
    corpus: EmbeddedCorpus
    grouping: Grouping | None
    scores: np.ndarray
    """NaN for a document without a vector."""

    @property
    def notes(self) -> list[str]:
        grouped = self.grouping.notices if self.grouping else []
        return [*self.concept.notes, *self.corpus.notes(), *grouped]

    @property
    def scale(self) -> Scale:
        if self.concept.pairs:
            return Scale("Cosine with the axis", *self.concept.sides)
        words = self.concept.words
        listed = named(words) if len(words) <= 3 else f"a list of {len(words):,} words"
        return Scale(f"Cosine with {listed}")


def check(options: ScoreOptions) -> None:
    if options.pairs:
        word_pairs(options.pairs, given_settings(options).get("encoding"))


def run(model: Model, options: ScoreOptions, progress: Progress) -> Report:
    scored = _score(model, options, progress)
    report = _report(scored, {"score": scored.scores}, _group_means(scored), options)
    return replace(report, details=report.details | remarks(model))


def run_set(models: ModelSet, options: ScoreOptions, progress: Progress) -> Report:
    """Replicates are pooled as arrays, since a row for each document of each would not fit."""
    if models.has_groups:
        raise WvtuiError(
            f"The models of {models.name} differ in their settings, and so do their scores' "
            f"scales. Score all documents with one model, such as {models.models[0].name}."
        )
    every, lacking = list[_Scored](), list[MissingWords]()
    for model in models.models:
        try:
            named, earlier = replace(model, name=models.name), every[0] if every else None
            every.append(_score(named, options, progress, earlier))
        except MissingWords as missing:
            lacking.append(missing)
    if not every:
        raise lacking[0]
    pooled = replicates.intervals([one.scores for one in every], _COSINES)
    tables = (Table("groups", "", [], _group_means(one)) for one in every)
    estimates = [Estimate(table, "score", every[0].scale, ("group",), _COSINES) for table in tables]
    columns = dict(zip(("score", "low", "high"), pooled, strict=True))
    report = _report(every[0], columns, replicates.pooled_rows(estimates), options)
    notes = [models.caveat, replicates.coverage_note(models)]
    if options.by and models.has_replicates:
        notes.append("A group's interval also covers the spread of its documents.")
    if len({np.count_nonzero(np.isnan(one.scores)) for one in every}) > 1:
        notes.append(
            f"Of the {len(every[0].scores):,} documents, each replicate scores a different "
            "number, so the counts here do not add up."
        )
    if lacking:
        notes.append(f"{len(lacking)} of {len(models.models)} replicates lack the words.")
    details = {"set": models.name, "interval": models.varying, "replicates": len(every)}
    details |= report.details | {"partial": models.is_partial}
    return replace(report, notes=[*filter(None, notes), *report.notes], details=details)


def _score(
    model: Model, options: ScoreOptions, progress: Progress, replicate: _Scored | None = None
) -> _Scored:
    encoding = given_settings(options).get("encoding")
    if options.pairs:
        concept = concept_of_pairs(model, options.pairs, encoding)
    else:
        concept = concept_of_words(model, options.words or "", encoding)
    corpus = EmbeddedCorpus(
        model, options, progress, replicate.corpus.stream if replicate else None
    )
    documents, grouping = Documents(corpus.stream), replicate.grouping if replicate else None
    if options.by and not grouping:
        grouping = group_documents(options.by, documents.values(options.by), options.bins)
    direction, scores = _direction(corpus.texts, concept), np.empty(documents.count)
    for block in corpus.blocks():
        scores[block.places] = (unit_rows(block.vectors) @ direction).clip(*_COSINES)
    return _Scored(concept, corpus, grouping, scores)


def _direction(texts: TextVectors, concept: Concept) -> np.ndarray:
    """Made anew from whitened words: a cosine between two different spaces would mean nothing."""

    def words(keys: Sequence[str]) -> np.ndarray:
        vectors = np.array([find_word(texts.model, key).vector for key in keys])
        return unit_rows(texts.whitened(vectors))

    if concept.pairs:
        first, second = map(words, zip(*concept.pairs, strict=True))
        parts = unit_rows(second - first)
    else:
        parts = words(concept.words)
    return unit_rows(parts.mean(axis=0, keepdims=True)).ravel()


def _group_means(scored: _Scored) -> list[Record]:
    """Each document counts once, whatever its length. The interval is Student's, of the mean."""
    from scipy.special import stdtrit

    rows = []
    for label, places in scored.grouping.rows.items() if scored.grouping else ():
        scores = scored.scores[places]
        count = len(scores := scores[~np.isnan(scores)])
        mean, low, high = float(scores.mean()) if count else None, None, None
        if mean is not None and count > 1:
            error = float(scores.std(ddof=1)) / count**0.5
            margin = float(stdtrit(count - 1, (1 + replicates.LEVEL) / 2)) * error
            low, high = max(mean - margin, -1), min(mean + margin, 1)
        rows.append({"group": label, "score": mean, "low": low, "high": high, "documents": count})
    return rows


def _report(
    scored: _Scored, columns: dict[str, np.ndarray], groups: Sequence[Row], options: ScoreOptions
) -> Report:
    """A file gets the documents. With groups, a pipe gets those, since it holds one table."""
    concept, stream = scored.concept, scored.corpus.stream
    form = "+.3f" if concept.pairs else ".3f"
    rows = ColumnRows({"id": Documents(stream).ids(), **columns})
    own = [Column("id"), *(Column(key, form) for key in columns)]
    shown = In.FILE | In.JSON if options.by else ~In.SCREEN
    ends = _ends(stream, rows, columns["score"], own, options.k)
    parts, figures = [Table("documents", "Documents", own, rows, shown)], list[Figure]()
    notes, hints = scored.notes, []
    if scored.grouping:
        table, figures = _groups(scored, groups, form, options)
        parts.append(table)
        if In.SCREEN not in table.shown:
            notes.append(f"{len(groups):,} groups are too many to show. Save the table 'groups'.")
        if scored.grouping.proposed_bins and len(groups) > _MANY_GROUPS:
            hints.append(f"--bins {scored.grouping.proposed_bins} gives fewer groups.")
    # Bars from 0 would only repeat the order, so the screen has none.
    figures.append(Dots("ends", replace(ends, shown=In.FILE), "id", "score", scored.scale))
    details: Record = {"concept": concept.name, "words": concept.words, "missing": concept.missing}
    details |= {"by": options.by, "groups": groups} | scored.corpus.summary()
    return Report([*parts, ends], figures, notes, details, hints)


def _groups(
    scored: _Scored, rows: Sequence[Row], form: str, options: ScoreOptions
) -> tuple[Table, list[Figure]]:
    assert scored.grouping and options.by
    columns = [Column("group", title=options.by)]
    columns += [*(Column(key, form) for key in ("score", "low", "high")), Column("documents", ",")]
    shown = In.ALL if len(rows) <= _MOST_GROUPS_SHOWN else ~In.SCREEN
    table = Table("groups", f"Mean by {options.by}", columns, rows, shown)
    has_ends = any(row["low"] is not None for row in rows)
    low, high, covering = ("low", "high", " (95% interval)") if has_ends else (None, None, "")
    scale = replace(scored.scale, title=scored.scale.title + covering)
    if not (options.bins or scored.grouping.proposed_bins):
        return table, [Dots("groups", table, "group", "score", scale, low, high)]
    across = Scale(options.by + covering)
    line = Lines("groups", table, "group", "score", across, scored.scale, None, low, high)
    return table, [line, Dots("groups-dots", table, "group", "score", scale, low, high)]


def _ends(
    stream: Stream, rows: ColumnRows, scores: np.ndarray, columns: list[Column], k: int
) -> Table:
    order = np.argsort(-scores, kind="stable")[: np.count_nonzero(~np.isnan(scores))]
    is_all = len(order) <= 2 * k
    places = (order if is_all else np.r_[order[:k], order[-k:]]).tolist()
    described = zip(places, _descriptions(stream, places), strict=True)
    return Table(
        "ends",
        "Documents"
        if is_all
        else f"The {k} highest and the {k} lowest of {len(order):,} documents",
        [
            *columns,
            Column("document", last=True, spell=partial(_shortened, most=_SHOWN_CHARACTERS)),
        ],
        [{**rows[place], "document": text} for place, text in described],
        In.SCREEN | In.FILE,
    )


def _descriptions(stream: Stream, places: list[int]) -> list[str]:
    """A document's first fields, and its first tokens."""
    documents = Documents(stream)
    names = [f.name for f in documents.fields if f.name.lower() != "id"][:_FIELDS_SHOWN]
    fields = [[values[place] for place in places] for values in map(documents.values, names)]
    texts = []
    for number, place in enumerate(places):
        start, stop = documents.token_bounds(place, place + 1)
        ids = stream.ids[start : min(stop, start + _TOKENS_SHOWN)].tolist()
        opening = " ".join(stream.words[one] for one in ids if one != BREAK)
        own = [_shortened(field[number], _LONGEST_FIELD) for field in fields if field[number]]
        texts.append(_shortened(" · ".join([*own, opening]), _LONGEST_DESCRIPTION))
    return texts


def _shortened(text: str, most: int) -> str:
    return f"{text[: most - 1]}…" if len(text) > most else text


STUDY = Study(
    question="Score documents",
    help="Score each document against a word list or an axis, with means for groups.",
    options=ScoreOptions,
    run=run,
    run_set=run_set,
    check=check,
    needs_one_space=True,
)
