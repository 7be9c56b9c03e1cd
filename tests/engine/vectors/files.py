"""Helpers for the tests of vector files. They convert in this process, without a job."""

import io
import itertools
import os
import struct

import numpy as np
import safetensors.numpy

from tests.support import store_model
from wvtui.engine.storage.home import home, own_folder
from wvtui.engine.vectors import writer
from wvtui.engine.vectors.importing import convert
from wvtui.engine.vectors.store import open_store

_numbers = itertools.count()


def saved(content, name=None):
    folder = home().parent / "files"
    folder.mkdir(exist_ok=True)
    path = folder / (name or f"{next(_numbers)}.bin")
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def imported(content, **options):
    """The model of a file, or of a file's content."""
    path = content if isinstance(content, os.PathLike) else saved(content)
    folder = own_folder(f"imported-{next(_numbers)}")
    convert(str(path), str(folder), **options)
    return open_store(folder)


def exported(model, format, name=None):
    path = saved(b"", name)
    return path, writer.export_job(model.address, str(path), format, replace=True)["notes"]


def words_of(model):
    return model.words.between(0, len(model))


def as_dict(model):
    return dict(zip(words_of(model), model.vectors.tolist(), strict=True))


def binary(vectors, ending=b"", count=None):
    """word2vec's binary format, from {key as bytes: numbers}."""
    dim = len(next(iter(vectors.values())))
    rows = (key + b" " + struct.pack(f"<{dim}f", *row) + ending for key, row in vectors.items())
    return b"%d %d\n" % (len(vectors) if count is None else count, dim) + b"".join(rows)


def keyed_vectors(vectors):
    from gensim.models import KeyedVectors

    result = KeyedVectors(len(next(iter(vectors.values()))))
    result.add_vectors(list(vectors), np.array(list(vectors.values()), np.float32))
    return result


def assert_same(model, oracle, atol=0):
    """`oracle` is gensim's KeyedVectors."""
    assert words_of(model) == list(oracle.index_to_key)
    np.testing.assert_allclose(model.vectors, oracle.vectors, rtol=0, atol=atol)


def content_in(format, rows):
    if format != "gensim":
        return exported(store_model(rows), format)[0].read_bytes()
    vectors, path = keyed_vectors(rows), saved(b"")
    vectors.lifecycle_events = None  # no dates, so that every run damages the same bytes
    vectors.save(str(path))
    return path.read_bytes()


def bare_matrix(format, rows, dtype=np.float32, order="C"):
    matrix = np.array(rows, dtype, order=order)
    if format == "safetensors":
        return safetensors.numpy.save({"embeddings": matrix})
    buffer = io.BytesIO()
    (np.save if format == "npy" else np.savetxt)(buffer, matrix)
    return buffer.getvalue()
