"""numpy's .npy: a bare matrix."""

from collections.abc import Iterator
from io import BytesIO

import numpy as np

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.io.sources import seekable_file
from wvtui.engine.storage.arrays import NPY_MARK, map_array
from wvtui.engine.vectors.formats.key_files import keyed, write_with_keys
from wvtui.engine.vectors.model import row_blocks
from wvtui.engine.vectors.reader import Rows, VectorReader
from wvtui.engine.vectors.writer import VectorWriter


def recognises(beginning: bytes) -> bool:
    """Not an array of strings, which beside a matrix holds its keys."""
    return beginning.startswith(NPY_MARK) and beginning[22:23] not in (b"U", b"S", b"O")


def read(reader: VectorReader) -> Iterator[Rows]:
    with seekable_file(reader.opened, reader.snapshot) as path:
        matrix = map_array(path)
        if matrix.ndim != 2 or matrix.dtype.kind not in "fiu":
            raise WvtuiError(
                f"{reader.source} holds {matrix.dtype} in the shape {matrix.shape}. "
                "Word vectors are a matrix of numbers, with a row for each word."
            )
        reader.expect(*matrix.shape)
        blocks = (matrix[rows] for rows in reader.reported(row_blocks(matrix), len(matrix)))
        yield from keyed(reader, blocks, lambda: len(matrix))


def write(writer: VectorWriter) -> None:
    layout = {"descr": "<f4", "fortran_order": False, "shape": writer.model.vectors.shape}
    np.lib.format.write_array_header_1_0(header := BytesIO(), layout)
    write_with_keys(writer, header.getvalue())
