"""What the formats without keys have in common."""

import json
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from wvtui.engine.vectors.companions import OWN_ENDING, companion_of
from wvtui.engine.vectors.intake import Intake, Rows
from wvtui.engine.vectors.key_files import read_keys
from wvtui.engine.vectors.model import row_blocks
from wvtui.engine.vectors.outlet import Outlet
from wvtui.engine.workspace.errors import WvtuiError

_HEADER_HINT = " If its first numbers are the keys, put word2vec's line `WORDS DIM` above them."


def keyed(intake: Intake, blocks: Iterable[np.ndarray], count: Callable[[], int]) -> Iterator[Rows]:
    """The blocks of a matrix with their keys. `count` gives its rows, and may be slow."""
    if not (source := intake.words or companion_of(intake.source)):
        is_gensims = ".vectors" in intake.source.name or ".syn" in intake.source.name
        raise WvtuiError(
            f"{intake.source} is a matrix of numbers without words. Import it with --words FILE, "
            "which lists a key for each row."
            + (" Or name the gensim file that it belongs to." if is_gensims else "")
            + (_HEADER_HINT if intake.format == "table" else "")
        )
    keys, start = read_keys(source, count, intake.encoding), 0

    def mismatch() -> WvtuiError:
        return WvtuiError(
            f"{intake.source} has {count():,} rows, but {source} has {len(keys):,} keys. "
            "--words must name a file with one key for each row."
        )

    if (intake.promised or intake.limit) and count() != len(keys):
        raise mismatch()
    if not intake.words:
        intake.notices.append(f"Took the keys from {source.name}.")
    for block in blocks:
        if start + len(block) > len(keys):
            raise mismatch()
        yield Rows(keys[start : (start := start + len(block))], block.astype(np.float32))
    if start != len(keys):
        raise mismatch()


def write_with_keys(outlet: Outlet, header: bytes) -> None:
    """The matrix as raw float32 behind a header, and beside it a JSON list of its keys."""
    model = outlet.model
    with outlet.file() as file:
        file.write(header)
        for rows in row_blocks(model.vectors):
            outlet.progress("writing", rows.start / len(model))
            file.write(model.vectors[rows].astype("<f4").tobytes())
    with outlet.file(outlet.name + OWN_ENDING) as file:
        file.write(json.dumps(model.words.between(0, len(model)), indent=0).encode())
