"""A corpus's n-grams: counted one length after the other, and cached as mapped arrays.

The symbols are the kept words' ids, then `unknown`, then `boundary`. As the last symbol of an
n-gram the boundary is a line's end; before that it is the start, repeated as often as needed.

The n-grams of each length are numbered in alphabetical order of their symbols. A unigram's number
is its symbol, and a longer n-gram's key is its first symbol with the number of all the rest. So
the n-grams that share a context have consecutive numbers, and running totals give their sum.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wvtui.engine.common.display import size
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.options import Options, option
from wvtui.engine.common.progress import Progress, silent
from wvtui.engine.common.resources import permitted_memory
from wvtui.engine.corpus.external_sort import first_of, pair_keys, second_of
from wvtui.engine.corpus.stream import BREAK, Stream
from wvtui.engine.storage.arrays import ArrayWriter, map_array, save_array
from wvtui.engine.storage.atomic import building
from wvtui.engine.storage.checksums import is_intact, write_checksums
from wvtui.engine.storage.digests import digest
from wvtui.engine.storage.home import find_cache, own_cache
from wvtui.engine.storage.records import read_record, write_record

MAX_ORDER = 5

CACHE = "ngrams"

_OCCURRENCES, _CONTINUATIONS = "occurrences", "continuations"
"""How often an n-gram occurs, and after how many different symbols."""

BLOCK = 1 << 18

_BYTES_PER_TOKEN, _PROCESS_BYTES = 24, 60_000_000
_MOST_TOKENS = 2**32 - 2
_USUAL_DISCOUNT = 0.75


@dataclass(frozen=True)
class NgramOptions(Options):
    order: int = option(
        int,
        3,
        "Words in an n-gram: at 3, a word depends on the two before it.",
        minimum=1,
        maximum=MAX_ORDER,
    )
    smoothing: str = option(
        str,
        "kneser-ney",
        "kneser-ney: every text has a probability. mle: plain counts, so what is unseen has none.",
        choices=("kneser-ney", "mle"),
    )
    min_count: int = option(
        int, 1, "Words that occur less often count as one unknown word.", minimum=1, maximum=10**15
    )
    discount: float | None = option(
        float,
        None,
        "What Kneser-Ney takes from every count. Default: estimated for each order.",
        minimum=0.001,
        maximum=1,
    )


@dataclass(frozen=True, eq=False)
class Level:
    """The n-grams of one length."""

    keys: np.ndarray
    totals: np.ndarray
    """N-gram i has the count `totals[i + 1] - totals[i]`."""
    discount: float


def prepare_counts(stream: Stream, options: NgramOptions, progress: Progress = silent) -> Path:
    """The folder of the cached counts, which are made first if need be."""
    if cached := find_counts(stream, options):
        return cached
    words = stream.words_kept(options.min_count)
    _refuse_impossible(stream, words, options)
    target = own_cache(CACHE, _cache_key(stream, words, options.order))
    with building(target, any_copy_serves=True) as folder:
        counter = _NgramCounter(stream.ids, words)
        for length in range(1, options.order + 1):
            progress(f"counting {length}-grams", (length - 1) / options.order)
            counter.write_level(folder, length)
        del counter
        totals = (*folder.glob(f"{_OCCURRENCES}-*"), *folder.glob(f"{_CONTINUATIONS}-*"))
        discounts = {path.stem: _discount(map_array(path)) for path in sorted(totals)}
        about = {"stream": stream.key, "words": words, "order": options.order}
        write_record(folder / "ngrams.json", about | {"discounts": discounts})
        write_checksums(folder)
    return target


def find_counts(stream: Stream, options: NgramOptions) -> Path | None:
    """The cached counts. Those of a higher order serve too."""
    words = stream.words_kept(options.min_count)
    keys = (_cache_key(stream, words, order) for order in range(options.order, MAX_ORDER + 1))
    folders = filter(None, (find_cache(CACHE, key) for key in keys))
    return next(filter(is_intact, folders), None)


def open_levels(folder: Path, options: NgramOptions) -> list[Level]:
    """From unigrams up. Below the highest order, Kneser-Ney counts continuations."""
    discounts, levels = read_record(folder / "ngrams.json")["discounts"], []
    for length in range(1, options.order + 1):
        is_plain = length == options.order or options.smoothing == "mle"
        name = f"{_OCCURRENCES if is_plain else _CONTINUATIONS}-{length}"
        keys, totals = map_array(folder / f"keys-{length}.npy"), map_array(folder / f"{name}.npy")
        levels.append(Level(keys, totals, options.discount or discounts[name]))
    return levels


def memory_needed(stream: Stream) -> int:
    """The bytes that counting takes, whatever the order. Using the counts takes next to none."""
    return _PROCESS_BYTES + _BYTES_PER_TOKEN * len(stream.ids)


def _cache_key(stream: Stream, words: int, order: int) -> str:
    return digest(stream.key, words, order)


class _NgramCounter:
    """Holds the n-gram that ends at each token, sorted: where it starts, and its number."""

    def __init__(self, ids: np.ndarray, words: int) -> None:
        self._boundary = self._distinct = words + 1
        self._symbols = np.full(len(ids) + 1, self._boundary, np.uint32)
        np.minimum(ids, words, out=self._symbols[1:], where=ids != BREAK)
        self._starts = np.arange(2, len(ids) + 2, dtype=np.uint32)  # of the empty n-grams
        self._numbers = np.zeros(len(ids), np.uint32)

    def write_level(self, folder: Path, length: int) -> None:
        keys = self._lengthen(stop_at_boundary=length > 2)
        if length == 1:
            self._write_unigrams(folder, keys)
            return
        continuations = np.zeros(self._distinct + 1, np.uint32)
        with (
            ArrayWriter(folder / f"keys-{length}.npy", np.uint64) as distinct,
            ArrayWriter(folder / f"{_OCCURRENCES}-{length}.npy", np.uint32) as occurrences,
        ):
            for part in blocks(len(keys)):
                is_new = np.diff(keys[part], prepend=keys[part.start - 1]) != 0
                is_new[0] |= not part.start
                self._numbers[part] = np.cumsum(is_new) + (distinct.rows - 1)
                firsts = part.start + np.flatnonzero(is_new)
                distinct.append(keys[firsts])
                occurrences.append(firsts)
                np.add.at(continuations[1:], second_of(keys[firsts]), np.uint32(1))
            occurrences.append(np.array([len(keys)]))
        self._distinct = distinct.rows
        np.cumsum(continuations, dtype=np.uint32, out=continuations)
        save_array(folder / f"{_CONTINUATIONS}-{length - 1}.npy", continuations)

    def _write_unigrams(self, folder: Path, keys: np.ndarray) -> None:
        """Every symbol has a number, even the unknown word of a corpus that has none."""
        self._distinct = self._boundary + 1
        symbols = np.arange(self._distinct + 1)
        bounds = pair_keys(symbols, np.zeros_like(symbols))
        save_array(folder / "keys-1.npy", bounds[:-1])
        save_array(folder / f"{_OCCURRENCES}-1.npy", keys.searchsorted(bounds).astype(np.uint32))
        for part in blocks(len(keys)):
            self._numbers[part] = first_of(keys[part])

    def _lengthen(self, *, stop_at_boundary: bool) -> np.ndarray:
        """Put one more symbol in front of each n-gram, and return the sorted keys.

        The rests are in order already, so sorting by (symbol, place) needs no slow argsort.
        """
        keys = np.empty(len(self._starts), np.uint64)
        for part in blocks(len(keys)):
            starts = self._starts[part]
            starts -= self._symbols.take(starts) != self._boundary if stop_at_boundary else True
            keys[part] = pair_keys(self._symbols.take(starts), np.arange(part.start, part.stop))
        keys.sort()
        moved = np.empty_like(self._starts)
        for part in blocks(len(keys)):
            places = second_of(keys[part])
            moved[part] = self._starts.take(places)
            keys[part] = pair_keys(first_of(keys[part]), self._numbers.take(places))
        self._starts = moved
        return keys


def blocks(length: int) -> list[slice]:
    return [slice(start, min(start + BLOCK, length)) for start in range(0, length, BLOCK)]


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
