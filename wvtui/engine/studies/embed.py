"""A vector for each document of a corpus, streamed to a file."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from wvtui.engine.common.options import option
from wvtui.engine.common.progress import Progress
from wvtui.engine.corpus.documents import Documents
from wvtui.engine.library.model_sets import ModelSet
from wvtui.engine.storage.records import Record
from wvtui.engine.studies.embedded_corpus import EmbeddedCorpus, EmbeddingOptions
from wvtui.engine.studies.outputs import refuse_overwriting, require_writable
from wvtui.engine.studies.report import Column, In, Report, Table, Values, remarks
from wvtui.engine.studies.study import Study, given_settings
from wvtui.engine.vectors.document_files import files_for, write_documents
from wvtui.engine.vectors.model import Model

_COUNTS = [
    Column("documents", ","),
    Column("empty", ",", "without a vector"),
    Column("coverage", ".1%", "tokens known"),
    Column("dim", "d", "dimensions"),
]


@dataclass(frozen=True)
class EmbedOptions(EmbeddingOptions):
    out: str = option(
        str,
        None,
        "The file to write: .npy (with the ids beside it, in NAME.ids.csv), .csv or .parquet.",
        required=True,
        metavar="FILE",
        unset="a name such as vectors.csv",
    )


def check(options: EmbedOptions) -> None:
    for path in files_for(_path(options)):
        require_writable(path)


def written_files(subject: Model | ModelSet, options: EmbedOptions) -> list[Path]:
    return [file for path in _targets(subject, options).values() for file in files_for(path)]


def run(model: Model, options: EmbedOptions, progress: Progress) -> Report:
    _require_safe(model, options)
    row, notes = _embed(model, _path(options), options, progress)
    columns = [*_COUNTS, Column("method"), Column("file"), Column("ids_file", title="ids")]
    return Report([Values(columns, row)], notes=notes, details=remarks(model))


def run_set(models: ModelSet, options: EmbedOptions, progress: Progress) -> Report:
    """Each model has a space of its own, so their vectors cannot be averaged."""
    _require_safe(models, options)
    rows, notes = [], [models.caveat, "Each model has a file: their vectors cannot be compared."]
    for model, path in _targets(models, options).items():
        row, own = _embed(model, path, options, progress)
        rows.append({"model": model.name} | row)
        notes += own
    columns = [Column("model", shown=~In.SCREEN), *_COUNTS[:3], Column("file", last=True)]
    details = {"set": models.name} | remarks(*models.models)
    table = Table("files", "Saved", columns, rows)
    return Report([table], notes=list(dict.fromkeys(filter(None, notes))), details=details)


def _path(options: EmbedOptions) -> Path:
    path = Path(os.path.expanduser(options.out))  # noqa: PTH111 (Path's version raises on `~typo`)
    return files_for(path)[0]


def _targets(subject: Model | ModelSet, options: EmbedOptions) -> dict[Model, Path]:
    path = _path(options)
    if isinstance(subject, Model):
        return {subject: path}
    return {model: path.with_stem(f"{path.stem}.{model.name}") for model in subject.models}


def _require_safe(subject: Model | ModelSet, options: EmbedOptions) -> None:
    inputs, corpus = list(given_settings(options).values()), list(options.corpus)
    for about in (model.about for model in _targets(subject, options)):
        inputs += [about.source and about.source.file, (about.corpus.options or {}).get("metadata")]
        corpus += about.corpus.paths or []
    for path in written_files(subject, options):
        require_writable(path)
        refuse_overwriting(path, filter(None, [*inputs, *corpus]), corpus)


def _embed(
    model: Model, path: Path, options: EmbedOptions, progress: Progress
) -> tuple[Record, list[str]]:
    corpus = EmbeddedCorpus(model, options, progress)
    documents = Documents(corpus.stream)

    def with_ids() -> Iterator[tuple[list[str], np.ndarray]]:
        ids = documents.each_id()
        for block in corpus.blocks():
            yield list(islice(ids, len(block.vectors))), block.vectors

    notes = write_documents(path, (documents.count, model.dim), with_ids())
    files = dict(zip(("file", "ids_file"), map(str, files_for(path)), strict=False))
    row = {"documents": documents.count, "dim": model.dim} | corpus.summary() | files
    return row, [*corpus.notes(), *notes]


STUDY = Study(
    question="Embed documents",
    help="Save a vector for each document of a corpus, with its id.",
    options=EmbedOptions,
    run=run,
    run_set=run_set,
    check=check,
    written_files=written_files,
)
