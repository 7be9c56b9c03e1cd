"""The vector that doc2vec would have learnt for a text, with everything else held still."""

import numpy as np

from wvtui.engine.corpus.chances import keep_chances, noise_chances
from wvtui.engine.vectors.model import Model
from wvtui.engine.vectors.trained import table

_EXAMPLES = 4000
"""The text is read this many words long, in steps so small that chance evens out."""

_LARGEST_STEP = 0.1


def infer_vector(model: Model, rows: list[int]) -> np.ndarray:
    """From the rows of the text's known words. The same words always give the same vector."""
    assert model.counts is not None
    model.check.table("counts")
    model.check.words(rows)
    settings, generator = model.about["settings"], np.random.default_rng(0)
    chances = keep_chances(model.counts, settings["sample"])[rows]
    passes = int(np.clip(_EXAMPLES / chances.sum(), settings["epochs"], _EXAMPLES))
    readings, places = np.nonzero(generator.random((passes, len(rows))) < chances)
    words = np.array(rows)[places]
    noise = np.cumsum(noise_chances(model.counts))[:-1]
    negatives = np.searchsorted(noise, generator.random((len(words), settings["negative"])))
    targets, labels = np.column_stack((words, negatives)), np.eye(1 + settings["negative"])[0]

    sums, sizes = np.zeros((len(words), model.dim), np.float32), np.ones(len(words))
    if settings["doc_mode"] == "dm":
        reaches = generator.integers(1, settings["window"], len(words), endpoint=True)
        sums, sizes = _window_sums(model.vectors[words], readings, reaches)

    # All steps together go as far as those of training, whose rate fell linearly to zero.
    rate = settings["lr"] * settings["epochs"] / 2 / passes
    batch, context = max(1, int(_LARGEST_STEP / rate)), table(model, "context")
    vector = np.zeros(model.dim)
    for start in range(0, len(words), batch):
        part = slice(start, start + batch)
        inputs, outputs = (sums[part] + vector) / sizes[part, None], context[targets[part]]
        errors = labels - 0.5 - np.tanh(np.einsum("bd,btd->bt", inputs, outputs) / 2) / 2
        vector += rate * np.tensordot(errors, outputs)
    return vector.astype(np.float32)


def _window_sums(
    vectors: np.ndarray, readings: np.ndarray, reaches: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each word, the sum of its contexts' vectors, and their number with the document."""
    places = np.arange(len(vectors))
    firsts = np.maximum(places - reaches, np.searchsorted(readings, readings))
    ends = np.minimum(places + reaches + 1, np.searchsorted(readings, readings, side="right"))
    running = np.vstack((np.zeros(vectors.shape[1]), np.cumsum(vectors, axis=0, dtype=np.float64)))
    return running[ends] - running[firsts] - vectors, ends - firsts
