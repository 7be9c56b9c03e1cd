"""A corpus's n-grams as mapped arrays, and the options that they are counted with.

The symbols are the kept words' ids, then `unknown`, then `boundary`. As the last symbol of an
n-gram the boundary is a line's end; before that it is the start, repeated as often as needed.

The n-grams of each length are numbered in alphabetical order of their symbols. A unigram's number
is its symbol, and a longer n-gram's key is its first symbol with the number of all the rest. So
the n-grams that share a context have consecutive numbers, and running totals give their sum.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wvtui.engine.common.options import Options, option
from wvtui.engine.corpus.stream import Stream
from wvtui.engine.storage.arrays import map_array
from wvtui.engine.storage.checksums import is_intact
from wvtui.engine.storage.digests import digest
from wvtui.engine.storage.home import find_cache
from wvtui.engine.storage.records import read_record

MAX_ORDER = 5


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


CACHE = "ngrams"

OCCURRENCES, CONTINUATIONS = "occurrences", "continuations"
"""How often an n-gram occurs, and after how many different symbols."""


@dataclass(frozen=True, eq=False)
class Level:
    """The n-grams of one length."""

    keys: np.ndarray
    totals: np.ndarray
    """N-gram i has the count `totals[i + 1] - totals[i]`."""
    discount: float


def cache_key(stream: Stream, words: int, order: int) -> str:
    return digest(stream.key, words, order)


def find_counts(stream: Stream, options: NgramOptions) -> Path | None:
    """The cached counts. Those of a higher order serve too."""
    words = stream.words_kept(options.min_count)
    keys = (cache_key(stream, words, order) for order in range(options.order, MAX_ORDER + 1))
    folders = filter(None, (find_cache(CACHE, key) for key in keys))
    return next(filter(is_intact, folders), None)


def open_levels(folder: Path, options: NgramOptions) -> list[Level]:
    """From unigrams up. Below the highest order, Kneser-Ney counts continuations."""
    discounts, levels = read_record(folder / "ngrams.json")["discounts"], []
    for length in range(1, options.order + 1):
        is_plain = length == options.order or options.smoothing == "mle"
        name = f"{OCCURRENCES if is_plain else CONTINUATIONS}-{length}"
        keys, totals = map_array(folder / f"keys-{length}.npy"), map_array(folder / f"{name}.npy")
        levels.append(Level(keys, totals, options.discount or discounts[name]))
    return levels
