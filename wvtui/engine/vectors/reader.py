"""The state of one import, which a format's `read` is given, and the rows that it yields."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.limits import MAX_DIM, MAX_WORDS
from wvtui.engine.common.progress import Progress
from wvtui.engine.io.compression import read_intact
from wvtui.engine.io.sources import Opened, Source
from wvtui.engine.storage.about import SubwordInfo
from wvtui.engine.storage.arrays import ArrayWriter
from wvtui.engine.storage.atomic import require_disk_space
from wvtui.engine.vectors.store import open_subwords
from wvtui.engine.vectors.subwords import Ngrams, Subwords

BLOCK_BYTES = 1 << 22
_LONGEST_NGRAM = 100


@dataclass(frozen=True, eq=False)
class Rows:
    words: list[str]
    vectors: np.ndarray
    counts: np.ndarray | None = None


@dataclass
class VectorReader:
    source: Source
    opened: Opened
    snapshot: Path
    limit: int | None
    progress: Progress
    format: str
    """A reader may make this more precise."""
    words: Source | None = None
    """The file with the keys of a bare matrix, if the user has named one."""
    encoding: str | None = None
    subwords: SubwordInfo | None = None
    notices: list[str] = field(default_factory=list)
    promised: int = 0
    found: int = 0

    @property
    def beginning(self) -> bytes:
        return self.opened.beginning

    @property
    def shortfall(self) -> str:
        """A further sentence for an error that stopped the reading."""
        told = f" It promises {self.promised:,} words, of which {self.found:,} could be read."
        return told if self.promised else ""

    def read(self, count: int = BLOCK_BYTES) -> bytes:
        self.progress("reading", self.opened.done())
        return read_intact(self.opened.stream, count)

    def reported(self, blocks: Iterable[slice], rows: int) -> Iterator[slice]:
        for block in blocks:
            self.progress("reading", block.start / rows)
            yield block

    def refuse_words(self) -> None:
        if self.words:
            raise WvtuiError(f"{self.source} has keys of its own. Leave out --words.")

    def counted(self, rows: Rows) -> Rows:
        self.found += len(rows.words)
        return rows

    def expect(self, words: int, dim: int, *, other_rows: int = 0) -> None:
        """Note the size that a header states, and refuse one beyond the limits or the disk."""
        self.promised = words
        needed = (min(words, self.limit or words) + other_rows) * dim * 4
        promise = f"{self.source} promises {words:,} words of {dim:,} dimensions"
        if not (0 <= words <= MAX_WORDS and 0 < dim <= MAX_DIM):
            raise WvtuiError(
                f"{promise}. wvtui takes up to {MAX_WORDS:,} words of 1 to {MAX_DIM:,} dimensions. "
                "Check that the file is not damaged."
            )
        require_disk_space(self.snapshot, needed, f"{promise}, which", "Take fewer with --limit")

    def miscounted(self, promised: int, found: int, what: str = "words") -> WvtuiError:
        remedy = "It may be cut off: copy it again" if found < promised else "Correct the header"
        return WvtuiError(
            f"{self.source} promises {promised:,} {what}, but holds {found:,}. {remedy}."
        )

    def bad_line(self, number: int, fault: str) -> WvtuiError:
        return WvtuiError(
            f"In {self.source}, line {number} {fault}.{self.shortfall} "
            "Mend that line or, if the file is cut off there, copy it again."
        )

    def damaged(self, how: str) -> WvtuiError:
        return WvtuiError(f"{self.source} is cut off or damaged: {how}. Copy it again.")

    def matrix(
        self, read: Callable[[int], bytes], rows: int, dim: int, dtype: np.dtype | str = "<f4"
    ) -> Iterator[np.ndarray]:
        """The next `rows` rows of a stream of raw numbers, in blocks."""
        width = dim * np.dtype(dtype).itemsize
        step = max(1, BLOCK_BYTES // width)
        for start in range(0, rows, step):
            self.progress("reading", start / rows)
            wanted = min(step, rows - start)
            data = read(wanted * width)
            if len(data) < wanted * width:
                raise self.miscounted(rows, start + len(data) // width, "rows")
            yield np.frombuffer(data, dtype).reshape(wanted, dim)

    def keep_subwords(self, ngrams: Ngrams, blocks: Iterable[np.ndarray], dim: int) -> Subwords:
        if not (0 <= ngrams.min_n <= _LONGEST_NGRAM and 0 < ngrams.max_n <= _LONGEST_NGRAM):
            raise self.damaged(f"its n-grams have {ngrams.min_n} to {ngrams.max_n} characters")
        with ArrayWriter(self.snapshot / "subwords.npy", np.float32, (dim,)) as table:
            for block in blocks:
                if not np.isfinite(block).all():
                    raise self.damaged("an n-gram's vector is not finite")
                table.append(block)
        self.subwords = SubwordInfo(**asdict(ngrams))
        return open_subwords(self.snapshot, ngrams)
