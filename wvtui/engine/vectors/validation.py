"""What every import checks, whatever the format: duplicates, odd keys, zeros and broken numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from wvtui.engine.common.display import visible
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.limits import MAX_WORDS
from wvtui.engine.io.sources import Source
from wvtui.engine.vectors.model import row_norms
from wvtui.engine.vectors.reader import Rows

_EXAMPLES = 3
STRAY_BYTE = re.compile("[\udc80-\udcff]")
_BLANK = re.compile(r"[\s\x00-\x1f]|^$")
_FINDINGS = {
    "duplicates": "duplicate key(s) left out, since the first vector wins",
    "keys_with_blanks": "key(s) are empty, or hold blanks or control characters",
    "keys_not_utf8": "key(s) are not UTF-8, and keep their bytes (if they should be text, "
    "name their --encoding)",
    "zero_rows": "vector(s) are all zeros, and will never be a neighbour",
}


class Screening:
    def __init__(self, source: Source, limit: int | None) -> None:
        self.words: list[str] = []
        self._source, self._limit = source, limit or MAX_WORDS + 1
        self._counts: list[np.ndarray] = []
        self._met: Counter[str] = Counter()
        self._examples: dict[str, list[str]] = defaultdict(list)

    def passed(self, blocks: Iterable[Rows]) -> Iterator[np.ndarray]:
        """The vectors to keep. It reads no further than the limit."""
        seen: set[str] = set()
        for rows in blocks:
            if (new := self._new_rows(rows, seen)).words:
                self._inspect(new.words, new.vectors)
                self.words += new.words
                if new.counts is not None:
                    self._counts.append(new.counts)
                yield new.vectors
            if len(self.words) > MAX_WORDS:
                raise WvtuiError(f"{self._source} has over {MAX_WORDS:,} words. Use --limit.")
            if len(self.words) == self._limit:
                return

    def counts(self) -> np.ndarray | None:
        return np.concatenate(self._counts).astype(np.int64) if self._counts else None

    def findings(self) -> dict[str, int]:
        return {kind: self._met[kind] for kind in _FINDINGS}

    def notices(self) -> list[str]:
        return [
            f"{count:,} {_FINDINGS[kind]}: {examples(self._examples[kind], count)}"
            for kind, count in self.findings().items()
            if count
        ]

    def _new_rows(self, rows: Rows, seen: set[str]) -> Rows:
        distinct = set(rows.words)
        if len(distinct) == len(rows.words) <= self._limit - len(seen) and seen.isdisjoint(
            distinct
        ):
            seen |= distinct
            return rows
        places = []
        for place, word in enumerate(rows.words):
            if word in seen:
                self._note("duplicates", [word])
                continue
            seen.add(word)
            places.append(place)
            if len(seen) == self._limit:
                break
        counts = None if rows.counts is None else rows.counts[places]
        return Rows([rows.words[place] for place in places], rows.vectors[places], counts)

    def _inspect(self, words: list[str], vectors: np.ndarray) -> None:
        norms = row_norms(vectors)
        if not (finite := np.isfinite(norms)).all():
            raise WvtuiError(
                f"In {self._source}, the vector of {examples([words[finite.argmin()]], 1)} holds "
                "NaN, infinity or huge numbers. The file is damaged, or its training diverged."
            )
        self._note("zero_rows", [words[row] for row in np.flatnonzero(norms == 0)])
        odd = [word for word in words if not word.isprintable() or " " in word or not word]
        self._note("keys_with_blanks", list(filter(_BLANK.search, odd)))
        self._note("keys_not_utf8", list(filter(STRAY_BYTE.search, odd)))

    def _note(self, kind: str, words: list[str]) -> None:
        self._met[kind] += len(words)
        self._examples[kind] += words[: _EXAMPLES - len(self._examples[kind])]


def examples(words: Sequence[str], total: int) -> str:
    shown = [f"'{visible(word[:60])}'" for word in words[:_EXAMPLES]]
    return ", ".join(shown + ["…"] * (total > len(shown)))
