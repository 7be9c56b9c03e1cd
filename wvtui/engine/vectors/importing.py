"""From a foreign file to a stored model, one block at a time."""

from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path

import numpy as np

from wvtui.engine.vectors.choosing import beginning_of, choose_source, format_of, unrecognised
from wvtui.engine.vectors.formats import READERS, implementation
from wvtui.engine.vectors.intake import Intake, Rows
from wvtui.engine.vectors.screening import Screening
from wvtui.engine.vectors.store import describe, new_snapshot, write_vectors
from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.progress import Progress, silent
from wvtui.engine.workspace.sources import Source, open_source
from wvtui.engine.workspace.words import WordTable


def convert(
    file: str,
    folder: str,
    *,
    member: str | None = None,
    limit: int | None = None,
    label: str | None = None,
    progress: Progress = silent,
) -> None:
    """Store a file's model in `folder`. `label` stands for the file where that is a download."""
    source = choose_source(Source(Path(file), member, label))
    beginning = beginning_of(source)
    if not (name := format_of(beginning)):
        raise unrecognised(source, beginning)
    with (
        new_snapshot(Path(folder)) as snapshot,
        open_source(source) as opened,
        np.errstate(all="ignore"),  # the screening names what is not finite
    ):
        intake = Intake(source, opened, beginning, snapshot, limit, progress, name)
        with closing(implementation(READERS[name]).read(intake)) as blocks:
            try:
                _store(intake, blocks)
            except EOFError as error:  # compressed data that ends too soon
                message = f"{source} is cut off.{intake.shortfall} Copy it again."
                raise WvtuiError(message) from error
        progress("saving", None)


def _store(intake: Intake, blocks: Iterator[Rows]) -> None:
    screening = Screening(intake.source, intake.limit)
    kept = screening.passed(map(intake.counted, blocks))
    if (first := next(kept, None)) is None:
        raise WvtuiError(f"{intake.source} holds no vectors.")
    write_vectors(intake.snapshot, chain([first], kept), first.shape[1])
    intake.progress("sorting the words", None)
    about = intake.about | {
        "source": {"file": str(intake.source), "format": intake.format, "limit": intake.limit},
        "findings": screening.findings(),
        "notices": intake.notices + screening.notices(),
    }
    describe(intake.snapshot, WordTable.of(screening.words), screening.counts(), about)
