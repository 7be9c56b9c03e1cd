"""TensorFlow's Embedding Projector: a TSV file of vectors, and one of their labels."""

import re
from pathlib import PurePath

from wvtui.engine.storage.vocabulary import to_bytes
from wvtui.engine.vectors.writer import Outlet, decimal_rows

# The Projector skips blank lines, which would shift every later label.
_UNFIT = re.compile(r"[\t\n\r]|\A[\s\ufeff]*\Z")


def write(outlet: Outlet) -> None:
    labels: list[bytes] = []
    with outlet.file() as file:
        for words, vectors in outlet.blocks(_UNFIT):
            file.write(b"".join(row + b"\n" for row in decimal_rows(vectors, b"\t")))
            labels.append(b"".join(to_bytes(word) + b"\n" for word in words))
    with outlet.file(f"{PurePath(outlet.name).stem}.metadata.tsv") as file:
        file.writelines(labels)  # a single column has no header
