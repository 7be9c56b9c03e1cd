"""The way from a stream to its cached n-gram counts."""

from pathlib import Path

import numpy as np

from wvtui.engine.corpus.ngrams.counter import NgramCounter, blocks
from wvtui.engine.corpus.ngrams.counts import (
    CACHE,
    CONTINUATIONS,
    OCCURRENCES,
    cache_key,
    find_counts,
)
from wvtui.engine.corpus.ngrams.options import NgramOptions
from wvtui.engine.corpus.stream import Stream
from wvtui.engine.workspace.arrays import map_array
from wvtui.engine.workspace.checksums import write_checksums
from wvtui.engine.workspace.display import size
from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.home import own_cache
from wvtui.engine.workspace.progress import Progress, silent
from wvtui.engine.workspace.records import write_record
from wvtui.engine.workspace.resources import permitted_memory
from wvtui.engine.workspace.writing import building

_BYTES_PER_TOKEN, _PROCESS_BYTES = 24, 60_000_000
_MOST_TOKENS = 2**32 - 2
_USUAL_DISCOUNT = 0.75


def memory_needed(stream: Stream) -> int:
    """The bytes that counting takes, whatever the order. Using the counts takes next to none."""
    return _PROCESS_BYTES + _BYTES_PER_TOKEN * len(stream.ids)


def prepare_counts(stream: Stream, options: NgramOptions, progress: Progress = silent) -> Path:
    """The folder of the cached counts, which are made first if need be."""
    if cached := find_counts(stream, options):
        return cached
    words = stream.words_kept(options.min_count)
    _refuse_impossible(stream, words, options)
    target = own_cache(CACHE, cache_key(stream, words, options.order))
    with building(target, any_copy_serves=True) as folder:
        counter = NgramCounter(stream.ids, words)
        for length in range(1, options.order + 1):
            progress(f"counting {length}-grams", (length - 1) / options.order)
            counter.write_level(folder, length)
        del counter
        totals = (*folder.glob(f"{OCCURRENCES}-*"), *folder.glob(f"{CONTINUATIONS}-*"))
        discounts = {path.stem: _discount(map_array(path)) for path in sorted(totals)}
        about = {"stream": stream.key, "words": words, "order": options.order}
        write_record(folder / "ngrams.json", about | {"discounts": discounts})
        write_checksums(folder)
    return target


def _refuse_impossible(stream: Stream, words: int, options: NgramOptions) -> None:
    if not words:
        raise WvtuiError(
            f"No word reaches --min-count {options.min_count}: the highest count is "
            f"{stream.counts[0]}. Lower --min-count."
        )
    if len(stream.ids) > _MOST_TOKENS:
        raise WvtuiError("N-gram models take up to 4 billion tokens. Use --max-tokens.")
    if (needed := memory_needed(stream)) > (permitted := permitted_memory()):
        raise WvtuiError(
            f"Counting the n-grams of {stream.tokens:,} tokens needs {size(needed)} of memory, "
            f"and this process may use {size(permitted)}. Use --max-tokens."
        )


def _discount(totals: np.ndarray) -> float:
    """n₁ / (n₁ + 2 n₂), from the n-grams counted once and twice (Ney, Essen and Kneser 1994)."""
    once = twice = 0
    for part in blocks(len(totals)):
        counts = np.diff(totals[part.start : part.stop + 1])
        once, twice = once + int((counts == 1).sum()), twice + int((counts == 2).sum())
    return once / (once + 2 * twice) if once and twice else _USUAL_DISCOUNT
