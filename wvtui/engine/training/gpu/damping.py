"""Keeps thousands of simultaneous steps from overshooting on frequent words.

Lanes that read the same stale row all push it the same way, where one after the other would each
push less. So every update is added atomically, and scaled by

    1 / (1 + rate · (lanes − 1) · heat[row])

A row's heat is the number of pair updates that it expects per centre word, times STIFFNESS.
Rare words, whose rows are seldom in two lanes at once, take their full step.
"""

import numpy as np

from wvtui.engine.training.gpu.sizes import TILE
from wvtui.engine.training.sampling import ALWAYS, Sampling

STIFFNESS = 0.5


def word2vec_updates(sampling: Sampling, *, pooled: bool) -> dict[str, np.ndarray]:
    """Pair updates per centre word, by table and row. `pooled` inputs meet outputs as one mean."""
    noise = _noise_chances(sampling)
    kept = noise ** (4 / 3) * sampling.keep[:-1]
    centre, contexts = kept / kept.sum(), min(sampling.window + 1, TILE)
    return {
        "vectors": contexts * (1 + sampling.negative) * centre,
        "context": (1 if pooled else contexts) * (centre + sampling.negative * noise),
    }


def kept_share(sampling: Sampling) -> float:
    """Centre words per token of the vocabulary."""
    counts = _noise_chances(sampling) ** (4 / 3)
    return float(counts @ sampling.keep[:-1] / (counts.sum() * ALWAYS))


def _noise_chances(sampling: Sampling) -> np.ndarray:
    own, other = sampling.alias[:, 0] / 2**32, sampling.alias[:, 1]
    return np.asarray((own + np.bincount(other, 1 - own, sampling.words)) / sampling.words)
