"""TensorFlow's Embedding Projector: a TSV file of vectors, and one of their labels."""

import re

from wvtui.engine.vectors.formats.decimals import decimal_rows
from wvtui.engine.vectors.outlet import COMPRESSIONS, Outlet
from wvtui.engine.workspace.words import to_bytes

# The Projector skips blank lines, which would shift every later label.
_UNFIT = re.compile(r"[\t\n\r]|\A[\s\ufeff]*\Z")


def write(outlet: Outlet) -> None:
    path = outlet.path
    stem = (path.with_suffix("") if path.suffix in COMPRESSIONS else path).stem
    with outlet.file() as numbers, outlet.file(path.with_name(f"{stem}.metadata.tsv")) as labels:
        # A single column of labels has no header.
        for words, vectors in outlet.blocks(_UNFIT):
            numbers.write(b"".join(row + b"\n" for row in decimal_rows(vectors, b"\t")))
            labels.write(b"".join(to_bytes(word) + b"\n" for word in words))
