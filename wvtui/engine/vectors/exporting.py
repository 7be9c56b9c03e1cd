"""From a stored model to another tool's file."""

from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from wvtui.engine.common.progress import Progress, silent
from wvtui.engine.storage.records import Record
from wvtui.engine.vectors.formats import WRITERS, implementation
from wvtui.engine.vectors.procrustes import Alignment, align, rotated, shared_rows
from wvtui.engine.vectors.store import open_address
from wvtui.engine.vectors.writer import VectorWriter, require_free


def write(
    address: Record,
    file: str,
    format: str,
    *,
    replace: bool,
    align_to: Record | None = None,
    progress: Progress = silent,
) -> Record:
    """Returns the files written, and what the user should know about them."""
    model, path, notes = open_address(address), Path(file), []
    model.check.everything(progress)
    with ExitStack() as pending:
        if align_to:
            target = open_address(align_to)
            alignment = align(model, target, shared_rows((model, target), progress), progress)
            # Beside the file, since /tmp is often small, or memory.
            scratch = TemporaryDirectory(".partial", ".aligned-", path.parent)
            folder = Path(pending.enter_context(scratch))
            model = rotated(alignment, folder, whole=format == "fasttext", progress=progress)
            notes = _remarks(alignment)
        writer = VectorWriter(model, path, replace, progress, pending, notes=notes)
        implementation(WRITERS[format])(writer)
        for path in writer.files:  # one may have appeared meanwhile
            require_free(path, replace=replace)
    return {"files": list(map(str, writer.files)), "notes": writer.notes}


def _remarks(alignment: Alignment) -> list[str]:
    source, target = alignment.source, alignment.target
    median = np.median(alignment.distances(np.arange(alignment.anchors)))
    fit = (
        f"Aligned to {target.name} on {alignment.anchors:,} shared words, "
        f"whose median cosine distance is {median:.3f}."
    )
    loss = f"{source.dim} dimensions were projected onto {target.dim}, which changes similarities."
    return list(filter(None, [fit, loss if target.dim < source.dim else None, alignment.caveat]))
