"""The documents that are nearest in meaning to a text, or to one of them."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace

from wvtui.engine.common.errors import UsageError, WvtuiError
from wvtui.engine.common.options import Options, argument, option
from wvtui.engine.common.progress import Progress
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.corpus.tokenizer import refuse_long
from wvtui.engine.search.documents import (
    Document,
    DocumentAnswer,
    documents_like,
    has_documents,
    nearest_documents,
)
from wvtui.engine.search.passage_search import SearchableCorpus
from wvtui.engine.search.text_vectors import plain_option
from wvtui.engine.studies.model_corpus import check_settings
from wvtui.engine.studies.nearest import COSINE_BOUNDS
from wvtui.engine.studies.report import Column, Estimate, In, Report, Row, Scale, Table, remarks
from wvtui.engine.studies.searchable import open_searchable
from wvtui.engine.studies.study import Study, given_settings, k_option, with_settings
from wvtui.engine.vectors.model import Model

_TITLE_CHARACTERS, _TEXT_CHARACTERS, _FIELD_CHARACTERS, _EXCERPT_CHARACTERS = 160, 320, 80, 48
_OWN_KEYS = ("number", "id", "similarity", "text")


@with_settings(TextOptions.declared())
@dataclass(frozen=True)
class DocumentsOptions(Options):
    text: str | None = argument(
        str, "The text to search for.", required=False, may_be_empty=True, is_words=True
    )
    corpus: tuple[str, ...] = option(
        str,
        (),
        "Search this text, and not the model's own. The settings apply to it.",
        many=True,
        unset="its own",
    )
    number: int | None = option(
        int, None, "Instead of a text, the document of this number.", unset="none"
    )
    k: int = k_option(10, "How many documents.")
    whole: bool = option(bool, False, "Rank by a document's own vector, and not its best passage.")
    plain: bool = plain_option()
    approximate: bool = option(bool, False, "Use an Annoy index; builds it if need be.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.text is None) == (self.number is None):
            raise UsageError("Give either a text or --number.")
        check_settings(self.corpus, given_settings(self))


def searchable(
    model: Model, options: DocumentsOptions, progress: Progress
) -> SearchableCorpus | None:
    """None where a doc2vec model's learnt vectors serve."""
    given = given_settings(options)
    if options.corpus or not has_documents(model):
        return open_searchable(model, options.corpus, given, options.plain, progress)
    if given or options.plain:
        raise UsageError(
            f"{model.name} searches the document vectors that it learnt. "
            "For --where or --plain, name its text with --corpus FILE."
        )
    return None


def run(model: Model, options: DocumentsOptions, progress: Progress) -> Report:
    text, number, k = options.text or "", options.number, options.k
    refuse_long(text)  # before a corpus is read for it
    if not (corpus := searchable(model, options, progress)):
        if number is None:
            return _report(model, nearest_documents(model, text, k))
        return _report(model, documents_like(model, number, k))
    notices = corpus.stream.notices if options.corpus else []
    if number is not None:
        return _report(model, corpus.like(model, number, k)).with_notices(notices)
    approximate = options.approximate and not options.whole
    if approximate and (reason := _why_no_index(model, corpus, progress)):
        approximate, notices = False, [*notices, reason, "Searching exactly instead."]
    answer = corpus.nearest(model, text, k, whole=options.whole, approximate=approximate)
    return _report(model, answer).with_notices(notices)


def _why_no_index(model: Model, corpus: SearchableCorpus, progress: Progress) -> str | None:
    from wvtui.engine.library.indexing import index_passages  # an exact search needs none of it

    try:
        report = index_passages(model, corpus, progress)
    except WvtuiError as error:
        return str(error)
    if report.is_accurate:
        return None
    return f"The index finds only {report.recall:.0%} of the nearest passages."


def _report(model: Model, answer: DocumentAnswer) -> Report:
    hits = answer.documents
    has_ids = any(one.id != str(one.number) for one in hits)
    columns = [
        Column("number"),
        Column("id", shown=~In.PIPE if has_ids else In.FILE),
        Column("similarity", ".4f"),
        Column("text"),
    ]
    title = _cut(answer.query, _TITLE_CHARACTERS) + ("" if answer.exact else "  (approximate)")
    table = Table("documents", title, columns, list(map(vars, hits)), In.JSON | In.PIPE)
    cited = [vars(one) | {"text": _cited(one)} for one in hits]
    estimate = Estimate(
        replace(table, rows=_with_excerpts(hits), shown=In.ALL),
        "similarity",
        Scale("Cosine with the text", reach=1),
        ("number",),
        COSINE_BOUNDS,
        lambda numbers: _with_excerpts(answer.measure(numbers)),
        remark="excerpt",
    )
    return Report(
        [_with_field_columns(table, hits), table, replace(table, rows=cited, shown=In.SCREEN)],
        notes=answer.notes,
        details={"query": answer.query, "exact": answer.exact} | remarks(model),
        estimates=[estimate],
    )


def _with_field_columns(table: Table, hits: Sequence[Document]) -> Table:
    """For a file. A field may be called as one of the table's own columns is."""
    names = list(hits[0].fields) if hits else []
    keys = {name: name for name in names}
    for name in set(names).intersection(_OWN_KEYS):
        while keys[name] in names:
            keys[name] = f"field_{keys[name]}"
    rows = [
        {key: vars(one)[key] for key in _OWN_KEYS} | {keys[n]: v for n, v in one.fields.items()}
        for one in hits
    ]
    columns = [*table.columns, *map(Column, keys.values())]
    return replace(table, columns=columns, rows=rows, shown=In.FILE)


def _cited(hit: Document) -> str:
    """A terminal has no room for a column of each field beside the text."""
    fields = _cut(" · ".join(filter(None, hit.fields.values())), _FIELD_CHARACTERS)
    return _cut(hit.text, _TEXT_CHARACTERS) + (f" ({fields})" if fields else "")


def _with_excerpts(hits: Sequence[Document]) -> list[Row]:
    """Where groups stand side by side, a hit has one line."""

    def excerpt(hit: Document) -> str:
        name = hit.id if hit.id != str(hit.number) else next(iter(hit.fields.values()), "")
        return _cut(f"{name}: {hit.text}" if name else hit.text, _EXCERPT_CHARACTERS)

    return [vars(one) | {"excerpt": excerpt(one)} for one in hits]


def _cut(text: str, characters: int) -> str:
    if len(text) <= characters:
        return " ".join(text.split())
    return textwrap.shorten(text[: 2 * characters], characters, placeholder=" …")


STUDY = Study(
    question="Which texts are alike?",
    help="Search documents by meaning: those nearest to a text, or to one of them.",
    options=DocumentsOptions,
    run=run,
)
