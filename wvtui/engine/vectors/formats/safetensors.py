"""A matrix in a safetensors file, such as a model2vec folder has."""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.io.sources import seekable_file
from wvtui.engine.vectors.formats.key_files import keyed, write_with_keys
from wvtui.engine.vectors.reader import BLOCK_BYTES, Rows, VectorReader
from wvtui.engine.vectors.writer import VectorWriter

_HEADER = re.compile(rb'.{4}\0{4}\{\s*"', re.DOTALL)
_NUMPY_TYPES = ("F16", "F32", "F64", "I8", "I16", "I32", "I64", "U8", "U16", "U32", "U64")


def recognises(beginning: bytes) -> bool:
    return bool(_HEADER.match(beginning))


def read(reader: VectorReader) -> Iterator[Rows]:
    from safetensors import SafetensorError, safe_open

    try:
        with seekable_file(reader.opened, reader.snapshot) as path:
            with safe_open(path, "numpy") as file:
                name = _only_matrix(reader, file)
                is_numpy = file.get_slice(name).get_dtype() in _NUMPY_TYPES
            with safe_open(path, "numpy" if is_numpy else "pt") as file:  # bfloat16 needs torch
                yield from _rows(reader, file, name)
    except (SafetensorError, IndexError) as error:
        raise reader.damaged(f"{error!s:.100}") from error


def _only_matrix(reader: VectorReader, file: Any) -> str:
    names = [name for name in file.keys() if len(file.get_slice(name).get_shape()) == 2]  # noqa: SIM118
    if len(names) != 1:
        raise WvtuiError(
            f"{reader.source} holds {len(names)} matrices, and word vectors are one. "
            "For a BERT or GPT model, use `wvtui context` or `wvtui distill` on its folder."
        )
    return str(names[0])


def _rows(reader: VectorReader, file: Any, name: str) -> Iterator[Rows]:
    """model2vec may map several tokens to one row, and weigh each token."""
    matrix, names = file.get_slice(name), file.keys() if name == "embeddings" else ()
    length, dim = matrix.get_shape()
    mapping = np.asarray(file.get_tensor("mapping")) if "mapping" in names else None
    weights = _floats(file.get_tensor("weights")) if "weights" in names else None
    reader.expect(length := length if mapping is None else len(mapping), dim)
    shared = None if mapping is None else _floats(file.get_tensor(name))
    if weights is not None and weights.shape != (length,):
        raise reader.damaged("its weights do not match its tokens")

    def block(rows: slice) -> np.ndarray:
        vectors = (
            _floats(matrix[rows]) if shared is None or mapping is None else shared[mapping[rows]]
        )
        return vectors if weights is None else vectors * weights[rows, None]

    step = BLOCK_BYTES // (4 * dim)
    slices = (slice(start, min(start + step, length)) for start in range(0, length, step))
    yield from keyed(reader, map(block, reader.reported(slices, length)), lambda: length)


def _floats(values: Any) -> np.ndarray:
    return np.asarray(values if isinstance(values, np.ndarray) else values.float(), np.float32)


def write(writer: VectorWriter) -> None:
    """The library's own writer would hold the whole matrix in memory."""
    vectors = writer.model.vectors
    tensor = {"dtype": "F32", "shape": vectors.shape, "data_offsets": [0, 4 * vectors.size]}
    header = json.dumps({"embeddings": tensor}).encode()
    header += b" " * (-len(header) % 8)
    write_with_keys(writer, len(header).to_bytes(8, "little") + header)
