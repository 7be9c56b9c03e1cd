"""What the formats without keys have in common."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from wvtui.engine.vectors.companions import companion_of
from wvtui.engine.vectors.intake import Intake, Rows
from wvtui.engine.vectors.key_files import read_keys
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
