"""Each word's probability in subsampling, and in the unigram distribution of the negatives."""

import numpy as np

WORD2VEC_EXPONENT = 0.75


def keep_probabilities(counts: np.ndarray, sample: float) -> np.ndarray:
    """√(t/f) + t/f for a word of frequency f, as word2vec's code has it (not its paper)."""
    if not sample:
        return np.ones(len(counts))
    ratio = sample * counts.sum() / np.maximum(counts, 1)
    return np.asarray(np.minimum(np.sqrt(ratio) + ratio, 1))


def noise_distribution(counts: np.ndarray, exponent: float) -> np.ndarray:
    weights = counts**exponent
    return np.asarray(weights / weights.sum())
