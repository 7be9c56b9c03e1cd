"""A file for `torch.load`: the `weight` of an `nn.Embedding`, and its `words` in row order."""

import warnings

import torch

from wvtui.engine.vectors.outlet import Outlet


def write(outlet: Outlet) -> None:
    model = outlet.model
    outlet.progress("writing", None)
    # torch warns of the read-only mapping; saving only reads it, and a copy could be gigabytes.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        weight = torch.from_numpy(model.vectors).float()
    with outlet.file() as file:
        torch.save({"weight": weight, "words": model.words.between(0, len(model))}, file)
