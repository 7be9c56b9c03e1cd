"""Where a word occurs in a stream, what stands around it, and its lines."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from wvtui.engine.common.progress import Progress, silent
from wvtui.engine.corpus.stream import BREAK, Stream

MOST_OCCURRENCES = 200_000
"""Of a more frequent word, an even sample serves, which bounds the memory on any corpus."""
_BLOCK = 1 << 22
_LINE_REACH = 15
_EXAMPLE_BLOCK, _PLACES_PER_EXAMPLE = 1 << 16, 3
_ENOUGH_CONTEXT = 4


@dataclass(frozen=True)
class Line:
    """An occurrence between the tokens of its own line."""

    before: list[str]
    word: str
    after: list[str]


@dataclass(frozen=True, eq=False)
class Occurrences:
    stream: Stream
    word: str
    count: int
    """In the whole corpus. `places` may be fewer."""
    places: np.ndarray

    def contexts(self, window: int, progress: Progress = silent) -> np.ndarray:
        """How often each word of the corpus stands within `window` tokens of these places."""
        counts = np.zeros(len(self.stream.counts), np.int64)
        for _, ids in self._around(window):
            progress(f"counting around {self.word}", None)
            np.add.at(counts, ids, 1)
        return counts

    def lines(self, most: int, *, near: int | None = None, window: int = 0) -> list[Line]:
        """Spread evenly over the corpus; with `near`, those that have this id in the window."""
        places = self.places
        if near is not None:
            places = np.unique(
                np.concatenate([at[ids == near] for at, ids in self._around(window)])
            )
        most = min(most, len(places))
        chosen = places[(2 * np.arange(most) + 1) * len(places) // (2 * most or 1)]
        return [self._line(place, max(window, _LINE_REACH)) for place in chosen.tolist()]

    def _around(self, window: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each offset: the places whose line reaches that far, and the ids found there."""
        stream = self.stream.ids
        for step in (-1, 1):
            places = self.places
            for offset in range(step, step * (window + 1), step):
                # Place -1 wraps round to the stream's last id, which is a break.
                ids = stream[places + offset]
                places = places[inside := ids != BREAK]
                yield places, ids[inside]

    def _line(self, place: int, reach: int) -> Line:
        def length(ids: np.ndarray) -> int:
            return int(np.argmax(np.append(ids == BREAK, True)))

        before = length(self.stream.ids[max(place - reach, 0) : place][::-1])
        after = length(self.stream.ids[place + 1 : place + 1 + reach])
        tokens = self.stream.tokens_between(place - before, place + 1 + after)
        return Line(tokens[:before], self.word, tokens[before + 1 :])


def find_id(stream: Stream, word: str) -> int | None:
    """Of exactly this word or, failing that, of its most frequent spelling in another case."""
    exact = stream.words.row(word)
    return exact if exact is not None else next(iter(stream.words.rows_like(word)), None)


def find_occurrences(stream: Stream, word: str, progress: Progress = silent) -> Occurrences:
    if (row := find_id(stream, word)) is None:
        return Occurrences(stream, word, 0, np.zeros(0, np.int64))
    count = int(stream.counts[row])
    stride, seen, places = ceil(count / MOST_OCCURRENCES), 0, []
    for start in range(0, len(stream.ids), _BLOCK):
        progress(f"finding {word}", start / len(stream.ids))
        found = np.flatnonzero(stream.ids[start : start + _BLOCK] == row)
        places.append(start + found[-seen % stride :: stride])
        seen += len(found)
    return Occurrences(stream, stream.words[row], count, np.concatenate(places))


def example_lines(
    stream: Stream,
    words: Sequence[str],
    most: int,
    progress: Progress = silent,
    *,
    most_tokens: int | None = None,
) -> dict[str, list[Line]]:
    """Up to `most` lines of each word, preferring those with context on both sides.

    It reads blocks in a scattered order, and stops once all words have lines to choose from,
    or after `most_tokens`. What it quotes is checked for damage, so the stream need not have been.
    """
    stream.check_words()
    rows = {word: find_id(stream, word) for word in words}
    places = {row: list[int]() for row in rows.values() if row is not None}
    is_wanted = np.zeros(len(stream.counts) + 1, bool)  # the last stands for a break
    is_wanted[list(places)] = True
    starts = np.random.default_rng(0).permutation(range(0, len(stream.ids), _EXAMPLE_BLOCK))
    starts = starts[: most_tokens and ceil(most_tokens / _EXAMPLE_BLOCK)]
    enough, seen = _PLACES_PER_EXAMPLE * most, dict.fromkeys(places, 0)
    per_block = ceil(enough / max(len(starts), 1))  # so that the lines come from all over the text
    for done, start in enumerate(starts.tolist()):
        if not is_wanted.any():
            break
        progress("finding corpus lines", done / len(starts))
        ids = stream.ids[start : start + _EXAMPLE_BLOCK]
        hits = np.flatnonzero(is_wanted[np.minimum(ids, len(stream.counts))])
        for row in np.unique(ids[hits]).tolist():
            own = hits[ids[hits] == row]
            places[row] += (start + own[:: ceil(len(own) / per_block)]).tolist()
            seen[row] += len(own)
            is_wanted[row] = len(places[row]) < enough and seen[row] < stream.counts[row]

    def best(row: int) -> list[Line]:
        found = Occurrences(stream, stream.words[row], len(places[row]), np.array(places[row], int))
        lines = found.lines(found.count)
        lines.sort(key=lambda line: -min(len(line.before), len(line.after), _ENOUGH_CONTEXT))
        return lines[:most]

    return {word: [] if row is None else best(row) for word, row in rows.items()}
