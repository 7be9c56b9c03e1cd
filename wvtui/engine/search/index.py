"""Approximate search in a model's Annoy index, which is a cache entry named by its fingerprint.

Annoy searches on one core, so the frequent third of the words and the rest each get a forest. Two
cores then find as many true neighbours from as many candidates as one would. Split into odd and
even rows, they would need a quarter more.

An Annoy file records neither its dimension nor its metric, and loads happily when cut off. So a
record beside the files says what they were built from, and how long they are.
"""

import math
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.search import exact
from wvtui.engine.search.exact import Answer, compose_answer
from wvtui.engine.search.floor import MinCount, floor_of
from wvtui.engine.search.query import Query
from wvtui.engine.storage.home import workspaces
from wvtui.engine.storage.records import Record, read_record
from wvtui.engine.vectors.model import Model

FILES = ("frequent.ann", "rare.ann")

CACHE = "indexes"
RECORD = "index.json"
TUNED_K = 10
WANTED_RECALL = 0.95
_LEAST_RECALL = 0.9
_LEAST_SPEEDUP = 1.5
_SPARE = 3
"""Words below a floor can take more than their share of the nearest places."""


@dataclass(frozen=True)
class IndexReport:
    trees: int
    search_k: int
    """How many candidates a search for ten neighbours looks at."""
    recall: float
    """The share of the ten true neighbours that it finds, on words that tuning did not use."""
    speedup: float
    """Over the exact scan, on the machine that built it."""
    bytes: int
    seconds: float

    @property
    def is_accurate(self) -> bool:
        return self.recall >= _LEAST_RECALL

    @property
    def is_worthwhile(self) -> bool:
        return self.is_accurate and self.speedup >= _LEAST_SPEEDUP


@dataclass(frozen=True)
class Forest:
    file: str
    rows: range
    annoy: Any

    def nearest(self, unit: list[float], count: int, search_k: int) -> list[tuple[float, int]]:
        items, distances = self.annoy.get_nns_by_vector(unit, count, search_k, True)
        return [(far, self.rows[item]) for far, item in zip(distances, items, strict=True)]


class Forests:
    def __init__(self, words: int, dim: int) -> None:
        # Compiled for one CPU, so `library.indexing` tries it in a child first.
        from annoy import AnnoyIndex

        cut = max(1, words // 3)
        # Unit vectors are in the same order by either metric, and this one is quicker than angular.
        self.parts = [
            Forest(file, rows, AnnoyIndex(dim, "euclidean"))
            for file, rows in zip(FILES, (range(cut), range(cut, words)), strict=True)
            if rows
        ]
        self._thread = ThreadPoolExecutor(1, "index")

    def nearest(
        self, unit: np.ndarray, count: int, search_k: int, end: int | None = None
    ) -> list[int]:
        """The nearest rows among `search_k` candidates. There may be fewer than `count`.

        A forest that begins at the row `end` or later is not searched.
        """
        first, *others = (one for one in self.parts if end is None or one.rows.start < end)
        asked = (unit.tolist(), count, max(1, search_k // len(self.parts)))
        pending = [self._thread.submit(forest.nearest, *asked) for forest in others]
        found = first.nearest(*asked) + [pair for rest in pending for pair in rest.result()]
        return [row for _, row in sorted(found)[:count]]


@dataclass(frozen=True, eq=False)
class Index:
    model: Model
    folder: Path
    report: IndexReport

    def nearest(
        self, query: Query, k: int = 10, *, keep_inputs: bool = False, min_count: MinCount = None
    ) -> Answer:
        """By 3CosAdd. If Annoy finds too few, or in a wrong order, the exact scan answers.

        It also does where a floor leaves so few rows that scanning them is as quick.
        """
        model, wanted = self.model, k + len(query.rows)
        floor = floor_of(model, min_count)
        is_scan_quick = floor.is_cutting and floor.end * self.report.speedup <= len(model)
        if wanted < floor.words and not is_scan_quick:
            # A longer list needs a wider search, though far from in proportion. So does a floor.
            thinning = len(model) / floor.words
            search_k = int(self.report.search_k * math.sqrt(max(1, k * thinning / TUNED_K)))
            count = math.ceil(_SPARE * wanted * thinning) if floor.is_cutting else wanted
            found = self._forests.nearest(query.direction, count, search_k, floor.end)
            is_answer = floor.admits(model, found) & (model.norms[found] > 0)
            ranked = list(compress(found, is_answer))[:wanted]
            if len(ranked) == wanted and self._is_in_order(ranked, query):
                return compose_answer(
                    model, query, ranked, k, floor, exact=False, keep_inputs=keep_inputs
                )
        return exact.nearest(model, query, k, keep_inputs=keep_inputs, min_count=min_count)

    def _is_in_order(self, rows: list[int], query: Query) -> bool:
        """Whether the checked vectors confirm Annoy's order, as they do not for a damaged file."""
        return bool((np.diff(self.model.unit_vectors(rows) @ query.direction) < 1e-4).all())

    def load(self) -> None:
        """Map the files now, so that they serve on even if the cache is cleaned."""
        self._forests  # noqa: B018

    @cached_property
    def _forests(self) -> Forests:
        forests = Forests(len(self.model), self.model.dim)
        for forest in forests.parts:
            forest.annoy.load(str(self.folder / forest.file))
        return forests


def find_index(model: Model) -> Index | None:
    """The first whole index of these very vectors in any workspace. It does not run Annoy."""
    for workspace in workspaces():
        folder = workspace / "cache" / CACHE / model.fingerprint
        with suppress(OSError, WvtuiError, KeyError):  # then it is built anew
            record = read_record(folder / RECORD)
            report = IndexReport(
                **{field.name: record[field.name] for field in fields(IndexReport)}
            )
            whole = forest_bytes(folder) == report.bytes
            if whole and identity(model).items() <= record.items():
                return Index(model, folder, report)
    return None


def forest_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.iterdir() if path.name in FILES)


def identity(model: Model) -> Record:
    return {"fingerprint": model.fingerprint, "words": len(model), "dim": model.dim}
