"""Arrays on disk, as .npy files that are mapped and never loaded."""

from pathlib import Path
from tokenize import TokenError
from types import TracebackType
from typing import Self

import numpy as np
from numpy.typing import DTypeLike

from wvtui.engine.common.errors import WvtuiError

NPY_MARK = b"\x93NUMPY"
NPY_DAMAGE = (ValueError, TypeError, EOFError, SyntaxError, TokenError)
"""What numpy raises on a bad header, which it reads as Python source."""


def map_array(path: Path) -> np.ndarray:
    try:
        # A plain view: the memmap subclass makes every small slice several times slower.
        return np.asarray(np.load(path, mmap_mode="r"))
    except NPY_DAMAGE as error:
        raise WvtuiError(f"{path} is cut off or damaged. Restore it, or make it anew.") from error


def save_array(path: Path, array: np.ndarray) -> None:
    """Like `np.save`, which however reports a full disk without its cause."""
    with ArrayWriter(path, array.dtype, array.shape[1:]) as writer:
        writer.append(array)


class ArrayWriter:
    """Writes a .npy file piece by piece, when its length is not known beforehand."""

    def __init__(self, path: Path, dtype: DTypeLike, row_shape: tuple[int, ...] = ()) -> None:
        self.rows = 0
        self._dtype = np.dtype(dtype)
        self._row_shape = row_shape
        self._file = path.open("wb")
        self._write_header()

    def append(self, rows: np.ndarray) -> None:
        self._file.write(np.ascontiguousarray(rows, self._dtype).reshape(-1).data)
        self.rows += len(rows)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        with self._file:
            # numpy pads the header so that the first axis can grow in place.
            self._file.seek(0)
            self._write_header()

    def _write_header(self) -> None:
        shape = (self.rows, *self._row_shape)
        header = {"descr": self._dtype.str, "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(self._file, header)
