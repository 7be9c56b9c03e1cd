"""From a foreign file to a stored model, one block at a time."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.progress import Progress, silent
from wvtui.engine.io.sources import Source, only_source, open_source
from wvtui.engine.storage.about import About, SourceInfo
from wvtui.engine.storage.vocabulary import WordTable, to_bytes
from wvtui.engine.vectors.format_detection import (
    beginning_of,
    choose_source,
    format_of,
    source_at,
    unrecognised,
)
from wvtui.engine.vectors.formats import READERS, WITHOUT_KEYS, implementation
from wvtui.engine.vectors.key_files import projector_labels
from wvtui.engine.vectors.reader import Intake, Rows
from wvtui.engine.vectors.store import describe, new_snapshot, write_vectors
from wvtui.engine.vectors.validation import STRAY_BYTE, Screening


def convert(
    file: str,
    folder: str,
    *,
    member: str | None = None,
    limit: int | None = None,
    label: str | None = None,
    words: str | None = None,
    encoding: str | None = None,
    progress: Progress = silent,
) -> None:
    """Store a file's model in `folder`. `label` stands for the file where that is a download."""
    source = choose_source(Source(Path(file), member, label))
    beginning = beginning_of(source)
    name, keys = format_of(beginning), _key_file(source, words)
    if keys and name in (None, "text", "word2vec-binary") and _holds_only_numbers(beginning):
        name = "table"  # whole numbers would pass for keys, or for word2vec's first line
    elif not words:
        keys = None
    if not name:
        raise unrecognised(source, beginning)
    with (
        new_snapshot(Path(folder)) as snapshot,
        open_source(source) as opened,
        np.errstate(all="ignore"),  # the screening names what is not finite
    ):
        intake = Intake(source, opened, snapshot, limit, progress, name, keys, encoding)
        if name not in WITHOUT_KEYS:
            intake.refuse_words()
        with closing(implementation(READERS[name]).read(intake)) as blocks:
            try:
                _store(intake, blocks)
            except EOFError as error:  # compressed data that ends too soon
                message = f"{source} is cut off.{intake.shortfall} Copy it again."
                raise WvtuiError(message) from error
        progress("saving", None)


def _key_file(source: Source, words: str | None) -> Source | None:
    if not words:
        return projector_labels(source)
    if keys := source_at(words):
        return keys if keys.member else only_source(keys.path)
    raise WvtuiError(f"There is no file '{words}' for --words.")


def _holds_only_numbers(beginning: bytes) -> bool:
    return not beginning.translate(None, b"0123456789+-.eE \t\r\n")


def _recoded(blocks: Iterator[Rows], encoding: str | None) -> Iterator[Rows]:
    """Keys in the given encoding, once one has shown that they are not UTF-8."""
    is_foreign = False
    for rows in blocks:
        is_foreign = is_foreign or bool(encoding and STRAY_BYTE.search("".join(rows.words)))
        if is_foreign and encoding:
            words = [to_bytes(word).decode(encoding, "replace") for word in rows.words]
            rows = replace(rows, words=words)
        yield rows


def _store(intake: Intake, blocks: Iterator[Rows]) -> None:
    screening = Screening(intake.source, intake.limit)
    kept = screening.passed(map(intake.counted, _recoded(blocks, intake.encoding)))
    if (first := next(kept, None)) is None:
        raise WvtuiError(f"{intake.source} holds no vectors.")
    write_vectors(intake.snapshot, chain([first], kept), first.shape[1])
    intake.progress("sorting the words", None)
    about = About(
        subwords=intake.subwords,
        source=SourceInfo(str(intake.source), intake.format, intake.limit),
        findings=screening.findings(),
        notices=intake.notices + screening.notices(),
    )
    describe(intake.snapshot, WordTable.of(screening.words), screening.counts(), about)
