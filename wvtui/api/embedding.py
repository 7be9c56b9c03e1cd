"""A model as a torch layer."""

import numpy as np
import torch

from wvtui.engine.vectors.model import Model

PAD, UNK = "<pad>", "<unk>"


def embedding(
    model: Model, *, pad: bool, unk: bool, freeze: bool
) -> tuple[torch.nn.Embedding, dict[str, int]]:
    """A model's own <pad> or <unk> gives way to the one asked for, so each word has one row."""
    model.check.words(slice(len(model)))
    special = [PAD] * pad + [UNK] * unk
    words = model.words.between(0, len(model))
    replaced = sorted(row for row in map(model.words.row, special) if row is not None)
    weight = np.zeros((len(special) + len(model) - len(replaced), model.dim), np.float32)
    if unk:
        weight[special.index(UNK)] = model.vectors.mean(axis=0, dtype=np.float64)
    place, start = len(special), 0
    for stop in (*replaced, len(model)):
        weight[place : place + stop - start] = model.vectors[start:stop]
        place, start = place + stop - start, stop + 1
    keys = special + [word for word in words if word not in special]
    layer = torch.nn.Embedding.from_pretrained(
        torch.from_numpy(weight), freeze=freeze, padding_idx=0 if pad else None
    )
    return layer, {word: row for row, word in enumerate(keys)}
