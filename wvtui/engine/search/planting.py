"""Building an Annoy index on disk. These are jobs: `runs.indexing` runs them in a child."""

import shutil
import statistics
import threading
import time
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from wvtui.engine.search import exact
from wvtui.engine.search.index import (
    CACHE,
    FOREST,
    RECORD,
    TUNED_K,
    IndexReport,
    identity,
    new_forest,
)
from wvtui.engine.search.recall import Trial
from wvtui.engine.vectors.model import Model, row_blocks, row_norms
from wvtui.engine.vectors.store import open_address
from wvtui.engine.workspace.display import size
from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.home import own_cache
from wvtui.engine.workspace.progress import Progress, silent
from wvtui.engine.workspace.records import Record, write_record
from wvtui.engine.workspace.resources import permitted_cpus
from wvtui.engine.workspace.words import WordTable
from wvtui.engine.workspace.writing import building

_ASKED_AMONG = 100_000
"""Recall is tuned for the words that people search for, which are the frequent ones."""
_MOST_THREADS = 8
_NODES_PER_FULL_LEAF = 3
"""Leaves end up about two thirds full, and each comes with one split."""


def build_job(address: Record, trees: int | None, progress: Progress) -> None:
    model, began = open_address(address), time.monotonic()
    trees = trees or int(np.clip(3e10 / (len(model) * (model.dim + 100)), 16, 64))
    with building(own_cache(CACHE, model.fingerprint), any_copy_serves=True) as folder:
        forest = _plant(model, trees, folder / FOREST, progress)
        rows = _sample(model)
        trial, split = Trial(model, rows, progress), max(1, 2 * len(rows) // 3)
        search_k = trial.narrowest_search(forest, max(len(model) // 4, 100_000), slice(split))
        unseen = slice(min(split, len(rows) - 1), None)
        units = model.unit_vectors(rows[-15:])
        scan = _typical_seconds(
            lambda unit: exact.best_rows(exact.cosines(model, unit), TUNED_K), units
        )
        search = _typical_seconds(
            lambda unit: forest.get_nns_by_vector(unit.tolist(), TUNED_K, search_k), units
        )
        report = IndexReport(
            trees,
            search_k,
            recall=round(float(trial.recalls(forest, search_k, unseen).mean()), 4),
            speedup=round(scan / search, 1),
            bytes=(folder / FOREST).stat().st_size,
            seconds=round(time.monotonic() - began, 1),
        )
        source = {"snapshot": address["snapshot"]}
        write_record(folder / RECORD, identity(model) | source | asdict(report), durable=False)
        progress("saving the index", None)


def check_job(progress: Progress) -> float:
    """Annoy's recall in a search so wide that a sound build of it misses nothing."""
    vectors = np.random.default_rng(0).standard_normal((1000, 40), np.float32)
    model = Model("check", WordTable.of(list(map(str, range(1000)))), vectors, row_norms(vectors))
    forest = new_forest(model.dim)
    for row, vector in enumerate(vectors.tolist()):
        forest.add_item(row, vector)
    forest.build(4, 1)
    return float(Trial(model, np.arange(20), silent).recalls(forest, 4000, slice(None)).mean())


def _plant(model: Model, trees: int, path: Path, progress: Progress) -> Any:
    node = 12 + 4 * model.dim
    items = node * len(model)
    branches = node * trees * (2 + _NODES_PER_FULL_LEAF * len(model) // (model.dim + 2))
    # Annoy writes through a mapping, so a full disk would be a crash and not an error.
    if (free := shutil.disk_usage(path.parent).free) < (needed := 1.1 * (items + branches)):
        raise WvtuiError(
            f"An index of {model.name} needs about {size(needed)}, and the disk has {size(free)} "
            "free. Free some space, or set WVTUI_HOME to a folder on another disk."
        )
    path.touch()  # Annoy would create it for its owner only
    forest = new_forest(model.dim)
    forest.on_disk_build(str(path))
    for rows in row_blocks(model.vectors):
        progress("copying vectors", rows.start / len(model))
        for row, vector in enumerate(model.unit_vectors(rows).tolist(), rows.start):
            forest.add_item(row, vector)
    # In a thread, so that this one can report, and can take the signal that cancels.
    threads = min(permitted_cpus(), _MOST_THREADS, trees)
    grower = threading.Thread(target=forest.build, args=(trees, threads), daemon=True)
    grower.start()
    while grower.is_alive():
        grown = (512 * path.stat().st_blocks - items) / branches
        progress("growing trees", min(max(grown, 0), 0.99))
        grower.join(0.1)
    if forest.get_n_trees() != trees:
        raise WvtuiError(f"Annoy could not finish the index of {model.name}. Is the disk full?")
    return forest


def _sample(model: Model) -> np.ndarray:
    """Fewer words for a huge model, where each costs a long scan."""
    rows = np.flatnonzero(model.norms[:_ASKED_AMONG] > 0)
    if not len(rows):
        raise WvtuiError(f"The vectors of {model.name} are zeros, so there is nothing to index.")
    count = int(np.clip(4e11 / model.vectors.size, 450, 1500))
    return np.random.default_rng(0).permutation(rows)[:count]


def _typical_seconds(search: Callable[[np.ndarray], object], units: np.ndarray) -> float:
    def seconds(unit: np.ndarray) -> float:
        began = time.perf_counter()
        search(unit)
        return time.perf_counter() - began

    return statistics.median(map(seconds, units))
