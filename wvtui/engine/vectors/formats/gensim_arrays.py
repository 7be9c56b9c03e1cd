"""A matrix of a gensim file, whether inside the pickle or in a companion file beside it."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any

import numpy as np

from wvtui.engine.io.compression import SUFFIXES
from wvtui.engine.io.sources import Source, open_source
from wvtui.engine.vectors.formats.unpickling import Array
from wvtui.engine.vectors.intake import Intake
from wvtui.engine.vectors.model import row_blocks
from wvtui.engine.workspace.arrays import NPY_DAMAGE
from wvtui.engine.workspace.errors import WvtuiError


@dataclass(frozen=True)
class Table:
    length: int
    dim: int
    blocks: Iterator[np.ndarray]


def open_table(
    intake: Intake, files: ExitStack, holder: dict[str, Any], prefix: str, name: str
) -> Table | None:
    if isinstance(inline := holder.get(name), Array):
        values = inline.values()
        length, dim = values.shape
        return Table(length, dim, (values[rows] for rows in row_blocks(values)))
    if name not in holder.get("__numpys", ()):
        return None
    companion = _companion(intake.source, prefix + name)
    stream = files.enter_context(open_source(companion)).stream
    try:
        np.lib.format.read_magic(stream)
        (length, dim), is_fortran, dtype = np.lib.format.read_array_header_1_0(stream)
    except NPY_DAMAGE as error:
        raise WvtuiError(
            f"{companion} is no numpy matrix: it is damaged, or a Git LFS pointer. Copy it again."
        ) from error
    if is_fortran or dtype.kind != "f" or dim < 1:
        raise WvtuiError(f"{companion} does not hold rows of numbers, as gensim writes them.")
    blocks = replace(intake, source=companion).matrix(stream.read, length, dim, dtype)
    return Table(length, dim, blocks)


def _companion(source: Source, attribute: str) -> Source:
    """gensim writes `x.NAME.npy`, or `x.gz.NAME.npz`. People also compress each file afterwards."""
    own = PurePath(source.member or source.path)
    wanted = f"{own.name}.{attribute}.npy"
    packed = [f"{own.stem}.{attribute}.npy{own.suffix}", f"{own.stem}.{attribute}.npy"]
    for name in (wanted, *packed * (own.suffix in SUFFIXES)):
        if found := source.beside(name):
            return found
    if (archive := source.path.with_name(f"{own.name}.{attribute}.npz")).is_file():
        return Source(archive, "val.npy")
    raise WvtuiError(
        f"{source} keeps its vectors in the companion file {wanted}, which is missing. "
        "Put that file beside it."
    )
