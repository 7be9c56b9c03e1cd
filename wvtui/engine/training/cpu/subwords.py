"""A word as the mean of its subwords' rows, for the fastText kernel and for saving a model."""

import numpy as np
from numba import int64

from wvtui.engine.common.jit import array, kernel, step
from wvtui.engine.training.cpu.mean import average
from wvtui.engine.training.cpu.simd import row_width
from wvtui.engine.training.tables import copied_table, is_laid_out, zero_table


def word_means(inputs: np.ndarray, members: np.ndarray, starts: np.ndarray) -> np.ndarray:
    inputs, dim = inputs if is_laid_out(inputs) else copied_table(inputs), inputs.shape[1]
    means = zero_table(len(starts), dim)  # one spare row, for the copy behind the last mean
    rows = np.zeros(1 + np.diff(starts).max(), np.int64)
    layout = (inputs.ctypes.data, inputs.strides[0], row_width(dim))
    _average_all(members, starts, rows, *layout, means.ctypes.data)
    return means[:-1]


@step
def list_rows(
    members: np.ndarray, starts: np.ndarray, word: int, table: int, stride: int, rows: np.ndarray
) -> int:
    first, count = starts[word], starts[word + 1] - starts[word]
    for n in range(count):
        rows[np.uint64(n + 1)] = table + stride * int64(members[np.uint64(first + n)])
    return int64(count)


@kernel(array("uint32"), array("int64"), array("int64", writable=True), *[int64] * 4)
def _average_all(
    members: np.ndarray,
    starts: np.ndarray,
    rows: np.ndarray,
    table: int,
    stride: int,
    width: int,
    means: int,
) -> None:
    for word in range(len(starts) - 1):
        rows[0] = means + word * stride
        average(rows, list_rows(members, starts, word, table, stride, rows), 0, stride, width)
