import numpy as np
import pytest

from wvtui.engine.training.joining import WHITENING, joined, linear_map

GENERATOR = np.random.default_rng(0)
COUNTS = 100_000 // np.arange(1, 3001)
TABLES = [(GENERATOR.normal(3, np.arange(1, 7), (3000, 6))).astype(np.float32) for _ in range(2)]


def cosines(vectors):
    unit = vectors[:50] / np.linalg.norm(vectors[:50], axis=1, keepdims=True)
    return unit @ unit.T


def test_it_is_the_weighted_pca_of_the_centred_unit_rows():
    weights = np.sqrt(COUNTS) / np.sqrt(COUNTS).sum()
    centred = [table - weights @ table for table in TABLES]
    units = [part / np.linalg.norm(part, axis=1, keepdims=True) for part in centred]
    rows = np.hstack([units[0], 0.5 * units[1]])
    rows -= weights @ rows
    _, values, axes = np.linalg.svd(rows * np.sqrt(weights)[:, None], full_matrices=False)
    expected = rows @ axes[:8].T * values[:8] ** (-2 * WHITENING)
    found = joined(TABLES, (1, 0.5), COUNTS, 8)
    assert cosines(found) == pytest.approx(cosines(expected), abs=1e-3)


def test_a_small_change_of_the_tables_flips_no_axis():
    moved = [table + GENERATOR.normal(0, 1e-3, table.shape).astype(np.float32) for table in TABLES]
    before, after = (joined(tables, (1, 0.5), COUNTS, 4) for tables in (TABLES, moved))
    assert after == pytest.approx(before, abs=0.05)


def test_a_linear_relation_is_recovered():
    matrix = GENERATOR.normal(size=(6, 9)).astype(np.float32)
    assert linear_map(TABLES[0], TABLES[0] @ matrix, COUNTS) == pytest.approx(matrix, abs=1e-3)
