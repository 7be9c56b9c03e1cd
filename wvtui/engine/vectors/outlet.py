"""What a format's writer is given."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import numpy as np
from xopen import xopen

from wvtui.engine.vectors.model import Model, row_blocks
from wvtui.engine.vectors.screening import examples
from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.progress import Progress
from wvtui.engine.workspace.writing import replacing

SEPARATORS = re.compile(r"[ \t\n\r\v\f\0]|\A\Z")
"""What ends a key for word2vec, GloVe and fastText; and the empty key."""

COMPRESSIONS = {".gz": "gz", ".bz2": "bz2", ".xz": "xz"}


@dataclass
class Outlet:
    model: Model
    path: Path
    replace: bool
    progress: Progress
    pending: ExitStack
    """Puts all files in their places at the end, or none."""
    files: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @contextmanager
    def file(self, path: Path | None = None) -> Iterator[BinaryIO]:
        """The file to write. It is compressed if its name asks for that."""
        path = path or self.path
        require_free(path, replace=self.replace)
        self.files.append(path)
        file = self.pending.enter_context(replacing(path.resolve()))
        if compression := COMPRESSIONS.get(path.suffix):
            with xopen(file, "wb", format=compression, threads=0) as packing:
                yield packing
        else:
            yield file

    def blocks(self, unfit: re.Pattern[str] = SEPARATORS) -> Iterator[tuple[list[str], np.ndarray]]:
        """Keys and float32 vectors. What a key may not hold in this format becomes `_`."""
        renamed: dict[str, str] = {}
        taken: set[str] = set()
        for rows in row_blocks(self.model.vectors):
            self.progress("writing", rows.start / len(self.model))
            words = self.model.words.between(rows.start, rows.stop)
            for word in filter(unfit.search, words):
                key = unfit.sub("_", word)
                while key in taken or self.model.words.row(key) is not None:
                    key += "_"
                renamed[word] = key
                taken.add(key)
            yield (
                [renamed.get(word, word) for word in words],
                self.model.vectors[rows].astype("<f4"),
            )
        if renamed:
            self.notes.append(
                f"This format cannot hold blanks in keys, so {len(renamed):,} key(s) were renamed: "
                f"{examples(list(renamed), len(renamed))} became "
                f"{examples(list(renamed.values()), len(renamed))}."
            )


def require_free(path: Path, *, replace: bool) -> None:
    if not path.parent.is_dir():
        raise WvtuiError(f"There is no folder {path.parent}. Create it first.")
    if path.exists() and not path.is_file():
        raise WvtuiError(f"{path} is a folder or a device. Name a file to write.")
    if path.exists() and not replace:
        raise WvtuiError(f"{path} exists already. Choose another name, or replace it with --force.")
