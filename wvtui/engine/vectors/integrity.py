"""Checking a snapshot's numbers before they are used: by checksums or, in format 1, by norms."""

from pathlib import Path

import numpy as np

from wvtui.engine.common.progress import Progress, silent
from wvtui.engine.storage.arrays import map_array
from wvtui.engine.storage.checksums import Checksums, DamagedData, FileCheck
from wvtui.engine.vectors.model import Checks, RowIndex, row_blocks, row_norms

_NORM_TOLERANCE = 1e-5
"""Another CPU adds the squares in another order."""
_LARGEST = np.float32(2e19)
"""The square of a larger number is not finite, and training would have ended there."""
_MANY_ROWS_SHARE = 1 / 8


class ChecksumChecks(Checks):
    method = "checksums"

    def __init__(self, snapshot: Path, arrays: dict[str, np.ndarray]) -> None:
        """`arrays` are mapped already, and so stay checkable when a run deletes the snapshot."""
        self._sums = Checksums(snapshot)
        self._sums.file("model.json").whole()
        files = {name: self._sums.file(f"{name}.npy", array) for name, array in arrays.items()}
        self._offsets, self._keys = arrays["word-offsets"], files["words"]
        self._bounds = files["word-offsets"]
        self._by_word = [files[name] for name in ("vectors", "norms", "counts") if name in files]

    def words(self, rows: RowIndex) -> None:
        count = len(self._offsets) - 1
        if isinstance(rows, slice):
            spans = [rows.indices(count)[:2]]
        elif len(rows) > _MANY_ROWS_SHARE * count:
            spans = [(0, count)]
        else:
            spans = [(row, row + 1) for row in np.ravel(rows).tolist()]
        for start, stop in spans:
            for file in self._by_word:
                file.span(start, stop)
            self._bounds.span(start, stop + 1)
            self._keys.span(self._offsets.item(start), self._offsets.item(stop))

    def table(self, name: str, array: np.ndarray | None = None) -> None:
        self._file(name, array).whole()

    def table_rows(self, name: str, rows: np.ndarray) -> None:
        if len(rows) > 10_000:
            self.table(name)  # which is quicker, and is remembered
        self._file(name).rows(rows.tolist())

    def everything(self, progress: Progress = silent) -> None:
        self._sums.check_all(progress)

    def _file(self, name: str, array: np.ndarray | None = None) -> FileCheck:
        return self._sums.file(f"{name}.npy", array)


class NormChecks(Checks):
    """A vector must have its stored length. Of other tables, only gross damage shows."""

    method = "norms"

    def __init__(self, snapshot: Path, arrays: dict[str, np.ndarray]) -> None:
        self._snapshot, self._arrays = snapshot, arrays
        self._passed = np.zeros(len(arrays["norms"]), bool)
        self._sound: set[str] = set()

    def words(self, rows: RowIndex) -> None:
        if self._passed[rows].all():
            return
        vectors, norms = self._arrays["vectors"][rows], self._arrays["norms"][rows]
        for block in row_blocks(vectors):
            with np.errstate(all="ignore"):
                excess = np.abs(row_norms(vectors[block]) - norms[block])
                is_sound = np.isfinite(excess) & (excess <= _NORM_TOLERANCE * norms[block] + 1e-18)
            if not is_sound.all():
                how = "a vector does not have the length that norms.npy gives it"
                raise DamagedData(self._snapshot / "vectors.npy", how)
        self._passed[rows] = True

    def table(self, name: str, array: np.ndarray | None = None) -> None:
        if name == "vectors":
            self.words(slice(None))
        elif name not in self._sound:
            array = self._arrays.get(name) if array is None else array
            array = map_array(self._snapshot / f"{name}.npy") if array is None else array
            self._require_plausible(name, array)
            self._sound.add(name)

    def table_rows(self, name: str, rows: np.ndarray) -> None:
        self._require_plausible(name, self._arrays[name][rows])

    def everything(self, progress: Progress = silent) -> None:
        for path in sorted(self._snapshot.glob("*.npy")):
            progress(f"checking {path.stem}", None)
            self.table(path.stem)

    def _require_plausible(self, name: str, array: np.ndarray) -> None:
        if name == "word-offsets":
            is_sound = (array[1:] >= array[:-1]).all() and array[-1] == len(self._arrays["words"])
        elif name == "word-order":
            is_sound = (np.sort(array) == np.arange(len(array))).all()
        else:
            blocks = (array[rows] for rows in row_blocks(array) if array.dtype.kind == "f")
            is_sound = all((np.abs(block) < _LARGEST).all() for block in blocks)
        if not is_sound:
            raise DamagedData(self._snapshot / f"{name}.npy", "it holds impossible values")
