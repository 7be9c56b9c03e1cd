"""Counts 64-bit keys in bounded memory, by sorting on disk."""

import shutil
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from wvtui.engine.storage.arrays import ArrayWriter, map_array

BATCH = 1 << 21
"""About how many keys are in memory at a time."""

_HALF = np.uint64(32)


def pair_keys(firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """Two 32-bit numbers as one key, which sorts by the first."""
    keys = firsts.astype(np.uint64)
    keys <<= _HALF
    keys |= seconds.astype(np.uint32, copy=False)
    return keys


def first_of(keys: np.ndarray) -> np.ndarray:
    return (keys >> _HALF).astype(np.uint32)


def second_of(keys: np.ndarray) -> np.ndarray:
    return keys.astype(np.uint32)


def count_keys(
    batches: Iterable[np.ndarray], scratch: Path
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The distinct keys in rising order and their counts, a portion at a time.

    Each batch is sorted into a run in the folder `scratch`. A portion then takes the same range
    of keys from every run.
    """
    scratch.mkdir()
    try:
        runs = _write_runs(batches, scratch)
        keys, counts = map_array(scratch / "keys.npy"), map_array(scratch / "counts.npy")
        # Evenly spaced samples of sorted runs bound each portion, however the keys are spread.
        spacing = max(BATCH // (8 * len(runs) + 1), 1)
        bounds = np.sort(keys[::spacing])[BATCH // spacing :: BATCH // spacing]
        cuts = [[low, *(low + np.searchsorted(keys[low:high], bounds)), high] for low, high in runs]
        for lows, highs in pairwise(np.array(cuts).T):
            parts = list(map(slice, lows, highs))
            portion = np.concatenate([keys[part] for part in parts])
            order = np.argsort(portion, kind="stable")  # which merges the sorted parts
            portion, firsts = portion[order], run_starts(portion[order])
            run_counts = np.concatenate([counts[part] for part in parts], dtype=np.int64)[order]
            yield portion[firsts], np.add.reduceat(run_counts, firsts)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def run_starts(values: np.ndarray) -> np.ndarray:
    """The places where a sorted array takes a new value."""
    is_new = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=is_new[1:])
    return np.flatnonzero(is_new)


def _write_runs(batches: Iterable[np.ndarray], folder: Path) -> list[tuple[int, int]]:
    ends = [0]
    with (
        ArrayWriter(folder / "keys.npy", np.uint64) as keys,
        ArrayWriter(folder / "counts.npy", np.uint32) as counts,
    ):
        for batch in batches:
            batch = np.sort(batch)
            firsts = run_starts(batch)
            keys.append(batch[firsts])
            counts.append(np.diff(firsts, append=len(batch)))
            ends.append(keys.rows)
    return list(pairwise(ends))
