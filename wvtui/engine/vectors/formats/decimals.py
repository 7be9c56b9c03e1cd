"""Numbers as text that reads back exactly, and is no longer than it needs to be."""

import numpy as np


def decimal_rows(vectors: np.ndarray, separator: bytes) -> list[bytes]:
    """Nine digits always name a float32, but 0.418 should not come out as 0.418000013."""
    exact = vectors.astype(np.float64)
    shortest = exact.copy()
    with np.errstate(all="ignore"):  # zeros give NaN here, and so stay as they are
        magnitude = np.floor(np.log10(np.abs(exact)))
        for digits in (8, 7, 6):
            scale = 10.0 ** (digits - 1 - magnitude)
            rounded = np.rint(exact * scale) / scale
            np.copyto(shortest, rounded, where=rounded.astype(np.float32) == vectors)
    pattern = separator.join([b"%.9g"] * vectors.shape[1])
    return [pattern % tuple(row) for row in shortest.tolist()]
