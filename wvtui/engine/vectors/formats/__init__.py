"""Other tools' vector files. A new format is one module here, and one line in a table below.

A reader has `recognises(beginning: bytes) -> bool` and `read(VectorReader) -> Iterator[Rows]`.
A writer is a function of a `VectorWriter`. The tables name them without importing them.
"""

import importlib
from typing import Any

READERS = {
    "fasttext": "fasttext",
    "gensim": "gensim",
    "npy": "npy",
    "safetensors": "safetensors",
    "torch": "torch",
    "word2vec-binary": "binary",
    "text": "text",
    "table": "vector_table",
}
"""The first that recognises a file reads it, so the least particular comes last."""

WITHOUT_KEYS = ("npy", "safetensors", "torch", "table")
"""The formats that may hold a bare matrix."""

WRITERS = {
    "word2vec-text": "text:write_word2vec",
    "word2vec-binary": "binary:write",
    "glove": "text:write_glove",
    "fasttext": "fasttext:write",
    "torch": "torch:write",
    "projector": "vector_table:write_projector",
    "csv": "vector_table:write_csv",
    "npy": "npy:write",
    "safetensors": "safetensors:write",
}


def implementation(place: str) -> Any:
    """The module or function that a table names."""
    name, _, function = place.partition(":")
    module = importlib.import_module(f"{__name__}.{name}")
    return getattr(module, function) if function else module
