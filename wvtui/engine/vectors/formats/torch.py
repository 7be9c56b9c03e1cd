"""A file for `torch.load`: the `weight` of an `nn.Embedding`, and its `words` in row order."""

import pickle
import re
import warnings
from collections.abc import Iterator

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.io.sources import seekable_file
from wvtui.engine.vectors.formats.key_files import keyed
from wvtui.engine.vectors.model import row_blocks
from wvtui.engine.vectors.reader import Rows, VectorReader
from wvtui.engine.vectors.writer import VectorWriter

_FIRST_MEMBER = re.compile(rb"PK\x03\x04.{26}[^\0]{1,255}/data\.pkl", re.DOTALL)
_MALFORMED = (pickle.UnpicklingError, RuntimeError, ValueError, LookupError, TypeError)


def recognises(beginning: bytes) -> bool:
    return bool(_FIRST_MEMBER.match(beginning))


def read(reader: VectorReader) -> Iterator[Rows]:
    """Also a bare tensor, and an `nn.Embedding`'s state. `weights_only` runs nothing."""
    import torch

    reader.progress("reading", None)
    with seekable_file(reader.opened, reader.snapshot) as path:
        try:
            saved = torch.load(path, map_location="cpu", weights_only=True, mmap=True)
        except _MALFORMED as error:
            raise WvtuiError(
                f"{reader.source} is damaged, or holds more than tensors and lists. Nothing was "
                'run. Save it as {"weight": tensor, "words": list}.'
            ) from error
        parts = saved if isinstance(saved, dict) else {"weight": saved}
        matrices = [p for p in parts.values() if isinstance(p, torch.Tensor) and p.ndim == 2]
        if len(matrices) != 1 or matrices[0].layout != torch.strided:
            raise WvtuiError(
                f"{reader.source} holds {len(matrices)} matrices, and vectors are one."
            )
        reader.expect(*matrices[0].shape)
        matrix, words = matrices[0].detach().float().numpy(), parts.get("words")
        slices = reader.reported(row_blocks(matrix), len(matrix))
        if words is None or reader.words:
            yield from keyed(reader, (matrix[rows] for rows in slices), lambda: len(matrix))
        elif isinstance(words, list) and len(words) == len(matrix):
            yield from (Rows(list(map(str, words[rows])), matrix[rows]) for rows in slices)
        else:
            raise reader.damaged("its words do not match its rows")


def write(writer: VectorWriter) -> None:
    import torch

    model = writer.model
    writer.progress("writing", None)
    # torch warns of the read-only mapping; saving only reads it, and a copy could be gigabytes.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        weight = torch.from_numpy(model.vectors).float()
    with writer.file() as file:
        torch.save({"weight": weight, "words": model.words.between(0, len(model))}, file)
