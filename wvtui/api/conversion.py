"""A model as an object of torch's or gensim's. Each library is imported when it is asked for."""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.vectors.model import Model

if TYPE_CHECKING:
    from torch import nn

PAD, UNK = "<pad>", "<unk>"


class MissingPackage(WvtuiError, ImportError):
    """An optional package is not installed."""


def optional_package(name: str, needed_by: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        raise MissingPackage(
            f"{needed_by} needs {name}. Install it with `pip install {name}`."
        ) from error


def keyed_vectors(model: Model) -> Any:
    """A copy, since gensim normalises and extends its vectors in place."""
    gensim = optional_package("gensim", "to_gensim()")
    model.check.words(slice(len(model)))
    keyed = gensim.models.KeyedVectors(model.dim)
    keyed.vectors = np.array(model.vectors, np.float32)
    keyed.index_to_key = model.words.between(0, len(model))
    keyed.key_to_index = {word: row for row, word in enumerate(keyed.index_to_key)}
    keyed.next_index = len(model)
    if model.counts is not None:
        keyed.expandos["count"] = np.array(model.counts, np.int64)
    return keyed


def embedding(
    model: Model, *, pad: bool, unk: bool, freeze: bool
) -> tuple["nn.Embedding", dict[str, int]]:
    """A model's own <pad> or <unk> gives way to the one asked for, so each word has one row."""
    import torch

    model.check.words(slice(len(model)))
    special = [token for token, is_wanted in ((PAD, pad), (UNK, unk)) if is_wanted]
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
