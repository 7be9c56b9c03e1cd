"""A corpus's co-occurrence counts, which are counted once and kept."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.progress import Progress, silent
from wvtui.engine.corpus.stream import Stream
from wvtui.engine.storage.atomic import building
from wvtui.engine.storage.checksums import is_intact, write_checksums
from wvtui.engine.storage.digests import digest
from wvtui.engine.storage.home import find_cache, own_cache
from wvtui.engine.storage.records import read_record, write_record
from wvtui.engine.training.cooccurrence import PAIR
from wvtui.engine.training.settings import Settings

CACHE = "pairs"


COUNTING_BYTES_PER_WORD = 100

_PROCESS_BYTES = 320_000_000
_LEAST_WORKING_BYTES = 30_000_000


@dataclass(frozen=True)
class Pairs:
    """The pairs, in an order that is as good as random, and the same under any memory limit."""

    path: Path
    length: int
    words: int

    def __len__(self) -> int:
        return self.length

    def read(self, start: int, stop: int) -> np.ndarray:
        """Read, not mapped: mapped pages would count against a job's memory limit."""
        count = min(stop, self.length) - start
        return np.fromfile(self.path, PAIR, count, offset=start * PAIR.itemsize)


def prepare_pairs(stream: Stream, settings: Settings, progress: Progress = silent) -> Pairs:
    assert settings.window and settings.memory, "settings must be resolved"
    words = stream.words_kept(settings.min_count)
    key = digest(stream.key, words, settings.window)
    if not ((found := find_cache(CACHE, key)) and is_intact(found)):
        from wvtui.engine.training.cooccurrence.counting import count_pairs  # brings numba

        spare = settings.memory * 1e9 - _PROCESS_BYTES - words * COUNTING_BYTES_PER_WORD
        working = int(max(spare, _LEAST_WORKING_BYTES))
        with building(own_cache(CACHE, key), any_copy_serves=True) as scratch:
            target = scratch / "pairs.bin"
            length = count_pairs(stream.ids, words, settings.window, target, working, progress)
            if not length:
                raise WvtuiError(
                    f"No two words that reach --min-count {settings.min_count} share a "
                    f"{settings.unit}, so there are no co-occurrences. Lower it, or use more text."
                )
            write_record(scratch / "pairs.json", {"stream": stream.key, "pairs": length})
            write_checksums(scratch)
    folder = find_cache(CACHE, key) or own_cache(CACHE, key)
    pairs = Pairs(folder / "pairs.bin", read_record(folder / "pairs.json")["pairs"], words)
    if pairs.path.stat().st_size != len(pairs) * PAIR.itemsize:
        raise WvtuiError(f"{pairs.path} is cut off. Delete its folder, and it is counted anew.")
    return pairs
