"""What a trained model keeps beside its vectors, such as its output layer."""

import numpy as np

from wvtui.engine.storage.arrays import map_array
from wvtui.engine.vectors.model import Model
from wvtui.engine.vectors.store import open_address


def as_trained(model: Model) -> Model:
    """The same snapshot with all its words, and from its usual side."""
    if model.other_side is None and model.limit is None:
        return model  # with what it has checked so far
    return open_address(model.address | {"side": None, "limit": None})


def has_table(model: Model, name: str) -> bool:
    return model.about.has_table(name)


def table(model: Model, name: str) -> np.ndarray:
    assert model.folder
    model.check.table(name, array := map_array(model.folder / f"{name}.npy"))
    return array
