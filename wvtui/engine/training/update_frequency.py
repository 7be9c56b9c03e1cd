"""How often training updates each row. Parallel back ends damp or copy the most frequent ones."""

import numpy as np

from wvtui.engine.training.sampling import ALWAYS, Sampling

_MOST_CONTEXTS = 16
"""A wider window is taken in parts, one after the other."""


def word2vec_updates(sampling: Sampling, *, pooled: bool) -> dict[str, np.ndarray]:
    """Pair updates per centre word, by table and row. `pooled` inputs meet outputs as one mean."""
    centre, contexts = centre_probabilities(sampling), usual_contexts(sampling)
    return {
        "vectors": contexts * (1 + sampling.negative) * centre,
        "context": (1 if pooled else contexts) * output_frequencies(sampling),
    }


def fasttext_updates(
    sampling: Sampling, members: np.ndarray, starts: np.ndarray, rows: int
) -> dict[str, np.ndarray]:
    """The same for fastText, whose word w is the mean of `members[starts[w]:starts[w + 1]]`.

    An input row's move shifts a word of n rows by only 1/n, so its updates count for that much.
    In full, they would all but freeze endings such as `ing>`, which analogies rest on. A word
    learns its contexts one after the other, so an output row is stale for one pair at a time.
    """
    sizes, by_word = np.diff(starts), word2vec_updates(sampling, pooled=True)
    shares = np.repeat(by_word["vectors"] / sizes, sizes)
    return {"inputs": np.bincount(members, shares, rows), "context": by_word["context"]}


def usual_contexts(sampling: Sampling) -> int:
    return min(sampling.window + 1, _MOST_CONTEXTS)


def centre_probabilities(sampling: Sampling) -> np.ndarray:
    """Each word's share of the tokens that subsampling keeps."""
    kept = sampling.counts * (sampling.keep[:-1] / ALWAYS)
    return np.asarray(kept / kept.sum())


def output_frequencies(sampling: Sampling) -> np.ndarray:
    """How often a step has each word as its centre or among its negatives."""
    return np.asarray(
        centre_probabilities(sampling) + sampling.negative * _noise_distribution(sampling)
    )


def node_probabilities(sampling: Sampling, tree: np.ndarray) -> np.ndarray:
    """For each inner node, the share of the centre words whose path leads through it."""
    probabilities = centre_probabilities(sampling).tolist() + [0.0] * (sampling.words - 1)
    for node, entry in enumerate(tree.tolist()):  # children come before their parents
        probabilities[sampling.words + entry // 2] += probabilities[node]
    return np.array(probabilities[sampling.words :])


def kept_share(sampling: Sampling) -> float:
    """Centre words per token of the vocabulary."""
    return float(sampling.counts @ (sampling.keep[:-1] / ALWAYS) / sampling.counts.sum())


def _noise_distribution(sampling: Sampling) -> np.ndarray:
    own, other = sampling.alias[:, 0] / 2**32, sampling.alias[:, 1]
    return np.asarray((own + np.bincount(other, 1 - own, sampling.words)) / sampling.words)
