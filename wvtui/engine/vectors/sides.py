"""A trained model seen from another side: its word vectors, its context vectors, or their mean."""

from dataclasses import replace

import numpy as np

from wvtui.engine.common.errors import UsageError, WvtuiError
from wvtui.engine.storage.arrays import map_array
from wvtui.engine.vectors.model import Model, Side, row_blocks, row_norms


def with_side(model: Model, side: str | None) -> Model:
    """`model` is as stored. Another side costs one pass, and the mean is held in memory."""
    if side in (None, model.side):
        return model
    if side not in list(Side):
        raise UsageError(f"--vectors takes one of {', '.join(Side)}; not '{side}'.")
    if side == Side.MEAN:
        vectors = np.add(_table(model, Side.WORD), _table(model, Side.CONTEXT), dtype=np.float32)
        vectors /= 2
    else:
        vectors = _table(model, Side(side))
    norms = np.concatenate([row_norms(vectors[rows]) for rows in row_blocks(vectors)])
    # N-grams belong to the word side, so they cannot place an unknown word on another.
    return replace(model, vectors=vectors, norms=norms, other_side=Side(side), subwords=None)


def sides_of(model: Model) -> list[Side]:
    """The sides that can be picked."""
    both = model.folder is not None and (model.folder / "context.npy").exists()
    return list(Side) if both else [model.side]


def _table(model: Model, side: Side) -> np.ndarray:
    if side == model.side:
        model.check.table("vectors")
        return model.vectors
    assert model.folder
    try:
        model.check.table(side, table := map_array(model.folder / f"{side}.npy"))
        return table[: len(model)]
    except FileNotFoundError:
        (model.folder / "model.json").stat()  # raises if the whole snapshot has gone
        raise WvtuiError(
            f"{model.name} has no {side} vectors: it keeps one vector for each word, as imported "
            "files and some methods do. Leave out --vectors."
        ) from None
