"""N-gram models for a caller that must stay light and responsive. The slow parts run as jobs."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from wvtui.engine.common.progress import Progress, silent
from wvtui.engine.corpus.files import as_files
from wvtui.engine.corpus.ngrams.counting import prepare_counts
from wvtui.engine.corpus.ngrams.counts import NgramOptions, find_counts
from wvtui.engine.corpus.ngrams.model import LanguageModel
from wvtui.engine.corpus.ngrams.perplexity import Perplexity, perplexity
from wvtui.engine.corpus.stream import Stream, open_stream
from wvtui.engine.jobs.child import run_job


def open_ngrams(
    stream: Stream, options: NgramOptions, progress: Progress = silent
) -> LanguageModel:
    folder = find_counts(stream, options) or run_job(
        f"{__name__}:counting_job", progress, stream=str(stream.folder), options=options.values()
    )
    return LanguageModel(stream, options, Path(folder))


def held_out_perplexity(
    model: LanguageModel, held_out: Sequence[str | Path], progress: Progress = silent
) -> Perplexity:
    with as_files(held_out) as paths:
        found = run_job(
            f"{__name__}:perplexity_job",
            progress,
            stream=str(model.stream.folder),
            options=model.options.values(),
            held_out=list(map(str, paths)),
        )
    return Perplexity(**found)


def counting_job(stream: str, options: dict[str, Any], progress: Progress) -> str:
    return str(prepare_counts(open_stream(Path(stream)), NgramOptions(**options), progress))


def perplexity_job(
    stream: str, options: dict[str, Any], held_out: list[str], progress: Progress
) -> dict[str, Any]:
    folder = Path(counting_job(stream, options, progress))
    model = LanguageModel(open_stream(Path(stream)), NgramOptions(**options), folder)
    return asdict(perplexity(model, held_out, progress))
