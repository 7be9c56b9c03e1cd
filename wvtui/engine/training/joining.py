"""Joins several tables of the same words into one: centred, normalised, concatenated, and PCA."""

import math
from collections.abc import Sequence

import numpy as np

from wvtui.engine.vectors.model import row_blocks

WHITENING = 0.15
"""Each component is divided by its variance to this power. Full whitening, 0.5, scores worse."""

_FITTED_WORDS = 30_000
_USUAL_NORM = 3.0
"""About that of trained vectors, so that fine-tuning's learning rate suits these too."""
_NEGLIGIBLE = 1e-4


def joined(
    tables: Sequence[np.ndarray], shares: Sequence[float], counts: np.ndarray, dim: int
) -> np.ndarray:
    """The first `dim` principal components, once each table's rows have its share as length."""
    weights = _weights(counts)
    means = [weights @ table[: len(weights)] for table in tables]
    shape = (len(tables), tables[0].shape[1])

    def concatenated(rows: slice) -> np.ndarray:
        parts = np.empty((rows.stop - rows.start, *shape), np.float32)
        for number, (table, mean) in enumerate(zip(tables, means, strict=True)):
            np.subtract(table[rows], mean, out=parts[:, number])
        norms = np.sqrt(np.einsum("wtd,wtd->wt", parts, parts))
        parts *= (np.array(shares, np.float32) / np.where(norms > 0, norms, 1))[..., None]
        return parts.reshape(len(parts), -1)

    width = math.prod(shape)
    centre, moments = np.zeros(width), np.zeros((width, width))
    for rows in row_blocks(tables[0][: len(weights)]):
        roots, scaled = np.sqrt(weights[rows]), concatenated(rows)
        scaled *= roots[:, None]
        centre += roots @ scaled
        moments += scaled.T @ scaled
    axes = _whitened_axes(moments - np.outer(centre, centre), dim)
    vectors = np.empty((len(counts), dim), np.float32)
    for rows in row_blocks(tables[0]):
        np.matmul(concatenated(rows), axes, out=vectors[rows])
    vectors -= centre.astype(np.float32) @ axes
    return vectors


def linear_map(source: np.ndarray, target: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The matrix that takes each word's row in `source` nearest to its row in `target`."""
    weights = _weights(counts)
    squares = np.zeros((source.shape[1], source.shape[1]))
    products = np.zeros((source.shape[1], target.shape[1]))
    for rows in row_blocks(source[: len(weights)]):
        weighted = source[rows] * weights[rows, None]
        squares += weighted.T @ source[rows]
        products += weighted.T @ target[rows]
    inverse = np.linalg.pinv(np.nan_to_num(squares), _NEGLIGIBLE**1.5, hermitian=True)
    return np.asarray(inverse @ products, np.float32)


def _weights(counts: np.ndarray) -> np.ndarray:
    """Of the first words. With equal weights, the many rare words' noise would decide."""
    roots = np.sqrt(counts[:_FITTED_WORDS])
    return np.asarray(roots / roots.sum(), np.float32)


def _whitened_axes(covariance: np.ndarray, dim: int) -> np.ndarray:
    # A diverged table stays not finite in the result, and is reported when that is saved.
    variances, axes = np.linalg.eigh(np.nan_to_num(covariance))
    variances, axes = variances[::-1][:dim], axes[:, ::-1][:, :dim]
    # With fewer words than dimensions, the last components hold nothing but rounding.
    variances = np.maximum(variances, _NEGLIGIBLE * max(variances[0], _NEGLIGIBLE))
    scales = variances**-WHITENING
    scales *= _USUAL_NORM / np.sqrt(variances @ scales**2)
    # An axis's sign is arbitrary, and should not flip from one snapshot to the next.
    signs = np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(dim)])
    return np.asarray(axes * (signs * scales), np.float32)
