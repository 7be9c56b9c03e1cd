"""Embedding regression (Rodriguez, Spirling and Stewart 2023): who uses a word how?

Each occurrence is embedded à la carte, and these vectors are regressed on their documents' fields.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import groupby
from operator import itemgetter

import numpy as np

from wvtui.engine.common.display import named
from wvtui.engine.common.errors import UsageError, WvtuiError
from wvtui.engine.common.options import Options, option
from wvtui.engine.common.progress import Progress
from wvtui.engine.corpus.documents import Documents
from wvtui.engine.corpus.spans import Spans
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.evaluation.regression import Clusters, Coefficient, holm, regress
from wvtui.engine.search.a_la_carte import Fit, embed, unit
from wvtui.engine.search.exact import best_rows
from wvtui.engine.search.floor import Floor, floor_of
from wvtui.engine.storage.records import Record
from wvtui.engine.storage.vocabulary import fold
from wvtui.engine.studies.covariates import (
    FEWEST_OCCURRENCES,
    Covariate,
    Design,
    Term,
    covariate,
    design_of,
)
from wvtui.engine.studies.min_count import stating_floor
from wvtui.engine.studies.report import (
    Column,
    Concordance,
    Dots,
    Estimate,
    In,
    Report,
    Scale,
    Table,
    remarks,
)
from wvtui.engine.studies.study import Study, given_settings, k_option, with_settings
from wvtui.engine.studies.usage import (
    MatrixOptions,
    Usage,
    UsageOptions,
    best_words,
    check_files,
    check_set,
    find_usage,
    fit_record,
    given_transform,
    open_text,
    transform_for,
    word_cosines,
)
from wvtui.engine.vectors.model import Model

_LEVEL = 0.05
_FIELDS_TRIED, _NESTED = 10, 3 / 4
_CANDIDATES = 100
"""The words that tell a group apart are sought among so many of its nearest."""


@dataclass(frozen=True)
class InferenceOptions(Options):
    reference: str | None = option(
        str,
        None,
        "The value that a field's others are compared with. Default: the first in the alphabet.",
        metavar="FIELD=VALUE",
        joined_by=";",
        unset="the first",
    )
    categorical: str | None = option(
        str,
        None,
        "Treat this field's numbers as categories, not as amounts.",
        metavar="FIELD",
        joined_by=";",
        unset="none",
    )
    cluster: str | None = option(
        str,
        None,
        "Take the documents that share a value of this field, such as speaker, as one observation.",
        metavar="FIELD",
        unset="documents",
    )
    permutations: int = option(int, 999, "For the p-values.", minimum=19, maximum=1_000_000)
    seed: int = option(int, 1, "The seed of the random permutations.", minimum=0)


@with_settings([*InferenceOptions.declared(), *MatrixOptions.declared(), *TextOptions.declared()])
@dataclass(frozen=True)
class RegressOptions(UsageOptions):
    on: tuple[str, ...] = option(
        str,
        (),
        "A field of the documents, such as party or year. Several are adjusted for each other.",
        many=True,
        required=True,
        metavar="FIELD",
        unset="a field, such as party",
    )
    k: int = k_option(5, "How many words of each group.")
    lines: int | None = option(
        int, None, "Typical lines of each group. Default: 2 for two groups, or else 1.", minimum=0
    )


@dataclass(frozen=True, eq=False)
class Group:
    """A level of a field, or the low or the high end of a number."""

    field: str
    value: str
    label: str
    members: np.ndarray
    vector: np.ndarray
    others: np.ndarray
    """The mean of the field's other groups."""


def run(model: Model, options: RegressOptions, progress: Progress) -> Report:
    inference = InferenceOptions.from_values(given_settings(options))
    floor = floor_of(model, options.min_count)
    given_transform(model, options)  # a slip should not cost the reading of a corpus
    stream = open_text(model, options, progress)
    documents = Documents(stream)
    covariates, grouping = _covariates(documents, options.on, inference), None
    if name := inference.cluster:
        grouping = covariate(name, documents.values(name), is_categorical=True)
    usage = find_usage(model, stream, options, progress)
    if len(usage.spans) < FEWEST_OCCURRENCES:
        raise WvtuiError(
            f"'{usage.word}' has {len(usage.spans)} usable occurrence(s), and a regression takes "
            f"{FEWEST_OCCURRENCES}. Add variants with commas between them, or use more text."
        )
    design = design_of(covariates, usage.spans.documents, grouping, f"'{usage.word}'")
    spans = usage.spans[design.is_kept]
    nesting = [] if grouping else _nesting(documents, covariates, spans, len(design.matrix))

    transform, notes = transform_for(model, stream, options, progress)
    vectors = embed(model, spans, options.window, transform, progress)
    if np.ptp(vectors, axis=0).max() <= 1e-9 * abs(vectors[0]).max():
        raise WvtuiError(f"'{usage.word}' has the same context each time, so nothing can differ.")
    clusters = Clusters.of(vectors, design.clusters)
    found = regress(clusters, design.matrix, inference.permutations, inference.seed, progress)

    count = len(np.unique(spans.documents))
    title = f"{usage.word}: {len(spans):,} occurrences in {count:,} documents"
    table = _coefficient_table(title, design, found, usage.word, inference)
    groups = list(_groups(covariates, spans, vectors))
    words = _word_tables(model, groups, usage, floor, options.k, transform.fit)
    usual = 2 if len(groups) == 2 else 1
    most = usual if options.lines is None else options.lines
    lines = _line_table(groups, spans, vectors, documents, most)
    scale = Scale(
        f"Difference in the use of '{usage.word}': debiased squared norm, "
        f"95% CI by {inference.cluster or 'document'}",
        marks_zero=True,
    )
    details = {
        "word": usage.word,
        "occurrences": len(spans),
        "documents": count,
        "clusters": len(design.matrix),
        "window": options.window,
        "permutations": inference.permutations,
        "seed": inference.seed,
        "fit": fit_record(transform),
        "min_count": floor.min_count,
    }
    return Report(
        [table, *words, lines],
        [Dots("coefficients", table, "contrast", "estimate", scale, "low", "high")],
        [*usage.notes, *design.notes, *nesting, *notes],
        details | remarks(model),
        estimates=[Estimate(table, "estimate", scale, ("field", "value"))],
    ).with_notices(stream.notices if options.corpus else [])


def _covariates(
    documents: Documents, on: Sequence[str], inference: InferenceOptions
) -> list[Covariate]:
    known = {fold(field.name): field.name for field in documents.fields}

    def names(typed: Sequence[str]) -> list[str]:
        """Commas stand between fields, unless they are part of a name."""
        parts = (p for one in typed for p in ([one] if fold(one) in known else one.split(",")))
        exact = {field.name for field in documents.fields}
        stripped = filter(None, map(str.strip, parts))
        return list(dict.fromkeys(p if p in exact else known.get(fold(p), p) for p in stripped))

    if not (fields := names(on)):
        raise UsageError("--on is missing. Name a field of the documents, such as party.")
    categorical, references = names((inference.categorical or "").split(";")), {}
    for one in filter(str.strip, (inference.reference or "").split(";")):
        field, is_named, value = one.partition("=")
        if not is_named and len(fields) > 1:
            raise UsageError(f"With several fields, write --reference FIELD={one}.")
        references[next(iter(names([field])), "") if is_named else fields[0]] = (
            value if is_named else one
        )
    cells = {name: documents.values(name) for name in fields}
    if stray := [name for name in (*categorical, *references) if name not in fields]:
        raise UsageError(f"'{stray[0]}' is not among the fields of --on: {', '.join(fields)}.")
    return [
        covariate(name, own, is_categorical=name in categorical, reference=references.get(name))
        for name, own in cells.items()
    ]


def _nesting(
    documents: Documents, covariates: Sequence[Covariate], spans: Spans, count: int
) -> list[str]:
    """A note on a field, such as the speaker, that may make documents depend on each other."""
    used = [one.name for one in covariates]
    others = [
        f for f in documents.fields if f.name not in used and 1 < f.distinct < documents.count
    ]
    for field in sorted(others, key=lambda field: field.distinct)[:_FIELDS_TRIED]:
        grouping = covariate(field.name, documents.values(field.name), is_categorical=True)
        with suppress(WvtuiError):
            design = design_of(covariates, spans.documents, grouping, "")
            if len(design.matrix) <= _NESTED * count and design.is_kept.mean() >= _NESTED:
                return [
                    f"Documents of one {field.name} share their {' and '.join(used)}, and may be "
                    f"alike. --cluster {field.name} allows for that."
                ]
    return []


def _coefficient_table(
    title: str, design: Design, found: list[Coefficient], word: str, inference: InferenceOptions
) -> Table:
    has_several = len({term.field for term in design.terms}) > 1
    adjusted = holm([one.p_value for one in found])
    rows: list[Record] = [
        asdict(term) | asdict(one) | {"p_holm": p, "contrast": _contrast(term, has_several)}
        for term, one, p in zip(design.terms, found, adjusted, strict=True)
    ]
    data, figure = In.PIPE | In.FILE, _figures(max(abs(row["high"]) for row in rows))
    # With one reference, the heading names it, which leaves a narrow screen room for the p-value.
    reference = None if has_several else rows[0]["reference"]
    columns = [
        Column("contrast", shown=In.JSON if reference else In.SCREEN),
        *([Column("value", title=f"vs {reference}", shown=In.SCREEN)] if reference else []),
        *(Column(key, shown=data) for key in ("field", "value", "reference")),
        *(Column(key, figure, shown=data) for key in ("norm", "debiased")),
        *(Column(key, figure) for key in ("estimate", "low", "high")),
        Column("p_value", ".3f", "p", floor=0.001),
        Column("p_holm", ".3f", "p (Holm)", In.FILE, floor=0.001),
    ]
    return Table("coefficients", title, columns, rows, caption=_verdict(word, rows, inference))


def _figures(largest: float) -> str:
    """The unit is that of the model's vectors, which may be of any size."""
    return ".2f" if largest >= 1 else ".3f" if largest >= 0.1 else ".2g"


def _contrast(term: Term, names_field: bool) -> str:
    if term.reference is None:
        return f"{term.field}, {term.value}"
    return f"{f'{term.field}: ' if names_field else ''}{term.value} vs {term.reference}"


def _verdict(word: str, rows: list[Record], inference: InferenceOptions) -> str:
    if len(rows) / (inference.permutations + 1) > _LEVEL:
        return f"{len(rows)} tests need more --permutations for a verdict."
    level = f"at 5%, allowing for {len(rows)} tests" if len(rows) > 1 else "at 5%"
    differing, findings = (row for row in rows if row["p_holm"] <= _LEVEL), []
    for (field, reference), own in groupby(differing, itemgetter("field", "reference")):
        values = [row["value"] for row in own]
        others = values[0] if len(values) == 1 else f"each of {named(values, 4)}"
        findings.append(f"between {reference} and {others}" if reference else f"with {field}")
    if not findings:
        return f"No clear difference in the use of '{word}' ({level})."
    return f"The use of '{word}' differs {', and '.join(findings)} ({level})."


def _groups(covariates: Sequence[Covariate], spans: Spans, vectors: np.ndarray) -> Iterator[Group]:
    for one in covariates:
        values = one.values[spans.documents]
        if one.levels:
            chosen = {one.levels[int(code)]: values == code for code in np.unique(values)}
        else:
            chosen = _ends(values, ".1f" if one.is_date else ".6g")
        sums = {value: has @ vectors for value, has in chosen.items()}
        total, count = sum(sums.values()), sum(map(np.count_nonzero, chosen.values()))
        for value, has in chosen.items():
            members = np.flatnonzero(has)
            label = f"{one.name} {value}" if len(covariates) > 1 or not one.levels else value
            others = (total - sums[value]) / (count - len(members))
            yield Group(one.name, value, label, members, sums[value] / len(members), others)


def _ends(values: np.ndarray, spec: str) -> dict[str, np.ndarray]:
    """About the lowest and the highest third of the occurrences, which share no value."""
    low, high = np.quantile(values, [1 / 3, 2 / 3], method="nearest")
    if low == high and high < values.max():
        high = values[values > high].min()
    elif low == high:
        low = values[values < low].max()
    return {f"≤ {low:{spec}}": values <= low, f"≥ {high:{spec}}": values >= high}


def _word_tables(
    model: Model, groups: Sequence[Group], usage: Usage, floor: Floor, k: int, fit: Fit | None
) -> list[Table]:
    rows = []
    for group in groups:
        own, others = word_cosines(model, np.stack([group.vector, group.others]), usage, floor)
        candidates, leads = best_rows(own, max(_CANDIDATES, k)), np.full_like(own, np.nan)
        leads[candidates] = (own - others)[candidates]
        nearest = best_words(model, own, k)
        rows.append(
            {
                "field": group.field,
                "value": group.value,
                "group": group.label,
                "occurrences": len(group.members),
                "nearest": [one.word for one in nearest],
                "similarities": [one.similarity for one in nearest],
                "distinctive": [w.word for w in best_words(model, leads, k) if w.similarity > 0],
            }
        )
    columns = [*map(Column, ("field", "value", "occurrences", "nearest", "distinctive"))]
    saved = Table("groups", "Nearest words", columns, rows, In.FILE | In.JSON)
    # On a screen, the two lists stand one below the other, so that each has the whole width.
    stacked = [
        {"group": label, "words": row[key]}
        for row in rows
        for label, key in ((row["group"], "nearest"), ("  distinctive", "distinctive"))
    ]
    quality = f" (matrix's fit {fit.cosine:.2f}, chance {fit.chance:.2f})" if fit else ""
    columns = [Column("group"), Column("words")]
    shown = Table("groups", f"Nearest words{quality}", columns, stacked, In.SCREEN)
    return [stating_floor(saved, floor, "nearest"), stating_floor(shown, floor, "words")]


def _line_table(
    groups: Sequence[Group], spans: Spans, vectors: np.ndarray, documents: Documents, most: int
) -> Concordance:
    """The occurrences nearest to their group's mean, each from another document."""
    ids, norms, rows = documents.ids(), np.linalg.norm(vectors, axis=1).clip(1e-30), []
    for group in groups:
        cosines = vectors @ unit(group.vector) / norms
        ranked = group.members[np.argsort(-cosines[group.members], kind="stable")]
        firsts = np.unique(spans.documents[ranked], return_index=True)[1]
        for number in ranked[np.sort(firsts)[:most]].tolist():
            line = spans.line(number)
            rows.append(
                {
                    "field": group.field,
                    "value": group.value,
                    "group": group.label,
                    "document": ids[spans.documents[number]],
                    "similarity": float(cosines[number]),
                    # With their blanks, so that the three parts join into the line.
                    "before": " ".join([*line.before, ""]),
                    "word": line.word,
                    "after": " ".join(["", *line.after]),
                }
            )
    columns = [
        Column("group", shown=In.SCREEN),
        *(Column(key, shown=In.FILE) for key in ("field", "value")),
        Column("document", title="id"),
        Column("similarity", ".3f", shown=In.FILE),
        *map(Column, ("before", "word", "after")),
    ]
    return Concordance("lines", "Most typical lines" if rows else "", columns, rows, ~In.PIPE)


STUDY = Study(
    question="Do groups differ?",
    help="Test whether the use of a word depends on fields, such as party or year.",
    options=RegressOptions,
    run=run,
    check=check_files,
    check_set=check_set,
    needs_one_space=True,
)
