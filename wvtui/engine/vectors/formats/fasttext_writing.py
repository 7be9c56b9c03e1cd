"""Writes fastText's .bin, so that fastText itself gives this model's vectors."""

import re

import numpy as np

from wvtui.engine.vectors.formats import fasttext_layout as layout
from wvtui.engine.vectors.formats.fasttext_layout import Arguments
from wvtui.engine.vectors.model import Model, Side, row_blocks
from wvtui.engine.vectors.outlet import Outlet
from wvtui.engine.vectors.sides import sides_of, with_side
from wvtui.engine.vectors.subwords import Ngrams
from wvtui.engine.workspace.records import Record
from wvtui.engine.workspace.words import to_bytes

_ENDS_A_KEY = re.compile("\0")
_NOT_QUANTISED = b"\0"


def write(outlet: Outlet) -> None:
    model, subwords = outlet.model, outlet.model.subwords
    given = _arguments(model)
    keys = [key for words, _ in outlet.blocks(_ENDS_A_KEY) for key in words]
    # Loaders expect counts that fall with the rank.
    counts = np.arange(len(model), 0, -1) if model.counts is None else model.counts
    with outlet.file() as file:
        file.write(layout.SIGNATURE.pack(layout.MAGIC, layout.VERSION))
        file.write(layout.ARGUMENTS.pack(*given))
        file.write(layout.DICTIONARY.pack(len(model), len(model), 0, int(counts.sum())))
        file.write(layout.PRUNED.pack(-1))
        for key, count in zip(keys, counts.tolist(), strict=True):
            file.write(to_bytes(key) + b"\0" + layout.ENTRY.pack(count, 0))

        file.write(_NOT_QUANTISED + layout.SHAPE.pack(len(model) + given.buckets, model.dim))
        for rows in row_blocks(model.vectors):
            outlet.progress("writing words", rows.start / len(model))
            vectors = model.vectors[rows].astype("<f4")
            file.write((subwords.own_rows(keys[rows], vectors) if subwords else vectors).tobytes())
        for rows in row_blocks(_zeros(given.buckets, model.dim)):
            assert subwords
            outlet.progress("writing subwords", rows.start / given.buckets)
            file.write(subwords.rows(np.arange(rows.start, rows.stop)).tobytes())

        file.write(_NOT_QUANTISED + layout.SHAPE.pack(len(model), model.dim))
        has_output = model.side == Side.WORD and Side.CONTEXT in sides_of(model)
        output = (
            with_side(model, Side.CONTEXT).vectors if has_output else _zeros(*model.vectors.shape)
        )
        for rows in row_blocks(output):
            file.write(output[rows].astype("<f4").tobytes())
    if not subwords:
        outlet.notes.append(f"{model.name} has no subwords: fastText gives unknown words zeros.")


def _arguments(model: Model) -> Arguments:
    """fastText's own defaults stand in for what the model does not know about itself."""
    usual: Record = {"window": 5, "epochs": 5, "negative": 5, "sample": 1e-4}
    settings = model.about.get("settings", {})
    known = {name: settings[name] for name in usual if settings.get(name) is not None}
    ngrams = model.subwords.ngrams if model.subwords else Ngrams(0, 0, 0)
    return Arguments(
        dim=model.dim,
        min_count=1,
        word_ngrams=1,
        loss=layout.NEGATIVE_SAMPLING,
        model=layout.SKIPGRAM,
        buckets=ngrams.buckets,
        min_n=ngrams.min_n,
        max_n=ngrams.max_n,
        lr_update_rate=100,
        **usual | known,
    )


def _zeros(rows: int, dim: int) -> np.ndarray:
    return np.broadcast_to(np.float32(0), (rows, dim))
