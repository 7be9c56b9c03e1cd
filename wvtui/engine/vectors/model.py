"""A model: words, and a vector for each."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from wvtui.engine.workspace.records import Record
from wvtui.engine.workspace.words import WordTable

_BLOCK_VALUES = 1 << 19


@dataclass(frozen=True, eq=False)
class Model:
    """The arrays are usually mapped files, so a model costs nothing until it is asked."""

    name: str
    words: WordTable
    vectors: np.ndarray
    """One row a word, as trained or published: float32 or float16, not scaled to unit length."""
    norms: np.ndarray
    counts: np.ndarray | None = None
    """How often each word occurs in the corpus, where that is known."""
    about: Record = field(default_factory=dict)
    """How the model was made. docs/storage.md lists the fields."""
    folder: Path | None = None
    """The snapshot that the arrays are mapped from."""

    def __len__(self) -> int:
        return len(self.words)

    @property
    def dim(self) -> int:
        return int(self.vectors.shape[1])

    @property
    def fingerprint(self) -> str:
        """Names these very vectors: every snapshot that is written gets a new one."""
        return str(self.about["fingerprint"])

    @property
    def progress(self) -> float:
        """How far training had come. Below 1, this is a snapshot of an unfinished run."""
        return float(self.about.get("progress", 1.0))

    @property
    def caveat(self) -> str | None:
        """What every answer from an unfinished run has to say."""
        if self.progress >= 1:
            return None
        return f"{self.name} is unfinished: this is its snapshot at {int(self.progress * 100)}%."

    def vector(self, row: int) -> np.ndarray:
        return self.vectors[row].astype(np.float32)

    def unit_vectors(self, rows: np.ndarray | list[int] | slice) -> np.ndarray:
        """These rows at unit length. A zero row stays zero."""
        norms = self.norms[rows]
        unit: np.ndarray = self.vectors[rows] / np.where(norms > 0, norms, 1)[:, None]
        return unit


def row_blocks(table: np.ndarray) -> Iterator[slice]:
    """Slices that cover all rows, each small enough to copy within the CPU's cache."""
    rows = max(1, _BLOCK_VALUES // max(1, table[:1].size))
    return (slice(start, min(start + rows, len(table))) for start in range(0, len(table), rows))


def row_norms(vectors: np.ndarray) -> np.ndarray:
    vectors = vectors.astype(np.float32, copy=False)
    norms: np.ndarray = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return norms
