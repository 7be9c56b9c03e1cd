"""Whether a job is long enough to repay the start of a GPU. Finding out imports no torch.

The costs are rough ones, of a server's core. They need only tell seconds from minutes: near the
break-even point, both devices take about as long.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from wvtui.engine.corpus.files import files_in
from wvtui.engine.corpus.stream import Stream
from wvtui.engine.corpus.unigram import keep_probabilities
from wvtui.engine.training.settings import Settings

START_SECONDS = 5.0
"""Allowed for importing torch and Triton, opening a context, and checking the kernel."""
_CONTEXT_SECONDS = 1.0

_THREAD_POWER = 0.85
"""Two threads are 1.8 times as fast as one."""

_USUAL_LETTERS = 6
_BYTES_PER_TOKEN = 8
_PACKED = {".gz", ".bz2", ".xz", ".zst", ".zip", ".parquet"}
_PACKING = 2.5


@dataclass(frozen=True)
class Workload:
    """One epoch."""

    tokens: int
    centres: float
    """The tokens that are left after min-count and subsampling."""
    words: int

    @classmethod
    def of(cls, stream: Stream, settings: Settings) -> Self:
        counts = stream.counts[: stream.words_kept(settings.min_count)]
        centres = float(counts @ keep_probabilities(counts, settings.sample or 0))
        return cls(stream.tokens, centres, len(counts))

    @classmethod
    def guessed(cls, corpus: Sequence[str], settings: Settings) -> Self:
        """From the files' sizes alone. It errs low, so that a short job is not taken for long."""
        files = [file.path for file in files_in(list(map(Path, corpus))) if file.is_file]
        text = sum(f.stat().st_size * (_PACKING if f.suffix in _PACKED else 1) for f in files)
        tokens = 0 if settings.where else int(text / _BYTES_PER_TOKEN)  # a filter may keep nothing
        tokens = max(min(tokens, settings.max_tokens or tokens), 1)
        kept = 0.9 if settings.sample == 0 else 0.35
        return cls(tokens, kept * tokens, int(3 * tokens**0.5))


def start_seconds(settings: Settings) -> float:
    """The full softmax imports torch on the CPU too, so a GPU only adds its context."""
    return _CONTEXT_SECONDS if settings.method.needs_torch else START_SECONDS


def cpu_seconds(work: Workload, settings: Settings) -> float:
    """About how long the CPU would take for all epochs."""
    assert settings.epochs and settings.threads, "settings must be resolved"
    speedup: float = settings.threads**_THREAD_POWER
    return settings.epochs * _epoch_nanoseconds(work, settings) / speedup / 1e9


def _epoch_nanoseconds(work: Workload, settings: Settings) -> float:
    assert settings.window
    dim, contexts = settings.dim, settings.window + 1
    if settings.method.counts_pairs:
        # Distinct pairs grow more slowly than the text does.
        pairs: float = min(6 * (work.tokens * settings.window) ** 0.8, work.words**2 / 2)
        return pairs * (30 + 1.5 * dim)
    if settings.method.needs_torch:
        return work.centres * work.words * (2 + 0.1 * dim)
    outputs = 1 + (settings.negative or 0)
    # Products of two rows. A row that is only read and written costs as much as two or three.
    products = 2 * (contexts + outputs) if settings.method.averages_context else contexts * outputs
    if settings.method.has_subwords:
        products += 3 * _USUAL_LETTERS * (settings.max_n - settings.min_n + 1)
    return work.centres * (150 + 0.13 * dim * products)
