"""What a corpus holds, at a glance."""

from dataclasses import dataclass

import numpy as np

from wvtui.engine.corpus.documents import Documents, Field
from wvtui.engine.corpus.phrases import phrase_count
from wvtui.engine.corpus.stream import Stream
from wvtui.engine.storage.arrays import map_array

_MIN_COUNTS = (1, 2, 3, 5, 10, 20, 50, 100)


@dataclass(frozen=True)
class WordCount:
    word: str
    count: int
    rank: int
    """From 1."""


@dataclass(frozen=True)
class Kept:
    """What a min-count leaves."""

    min_count: int
    words: int
    token_share: float


@dataclass(frozen=True)
class LengthBin:
    shortest: int
    longest: int
    lines: int


@dataclass(frozen=True)
class Statistics:
    tokens: int
    types: int
    lines: int
    documents: int
    """Empty ones too."""
    fields: list[Field]
    language: str | None
    """As given or, where it makes a difference to the tokens, as detected."""
    seen_once: int
    median_line: int
    longest_line: int
    line_lengths: list[LengthBin]
    min_counts: list[Kept]
    top: list[WordCount]
    phrases: int
    """How many were learnt."""
    hard_wrapped: bool
    encodings: list[str]
    notices: list[str]


def statistics(stream: Stream, top: int = 20) -> Statistics:
    lengths, lines = map_array(stream.folder / "line-lengths.npy").T
    documents = Documents(stream)
    return Statistics(
        tokens=stream.tokens,
        types=len(stream.words),
        lines=stream.lines,
        documents=documents.count,
        fields=documents.fields,
        language=stream.options.language,
        seen_once=len(stream.words) - stream.words_kept(2),
        median_line=int(lengths[np.searchsorted(np.cumsum(lines), stream.lines / 2)]),
        longest_line=int(lengths[-1]),
        line_lengths=_doubling_bins(lengths, lines),
        min_counts=[kept(stream, min_count) for min_count in _MIN_COUNTS],
        top=frequent_words(stream, "", top),
        phrases=phrase_count(stream),
        hard_wrapped=stream.hard_wrapped,
        encodings=stream.about["encodings"],
        notices=stream.notices,
    )


def kept(stream: Stream, min_count: int) -> Kept:
    words = stream.words_kept(min_count)
    return Kept(min_count, words, int(stream.counts[:words].sum()) / stream.tokens)


def frequent_words(stream: Stream, prefix: str, most: int) -> list[WordCount]:
    """The most frequent words that begin with `prefix`."""
    rows = stream.words.rows_starting(prefix, most)
    return [WordCount(stream.words[row], int(stream.counts[row]), row + 1) for row in rows]


def zipf_curve(stream: Stream, points: int = 200) -> tuple[np.ndarray, np.ndarray]:
    """Ranks that are evenly spaced on a log axis, and their counts."""
    ranks = np.geomspace(1, len(stream.counts), points).round().astype(np.int64)
    ranks = ranks[np.diff(ranks, prepend=0) > 0]  # np.unique would import numpy.ma
    return ranks, stream.counts[ranks - 1]


def _doubling_bins(lengths: np.ndarray, lines: np.ndarray) -> list[LengthBin]:
    powers = np.log2(lengths).astype(np.int64)
    totals = np.bincount(powers, weights=lines)
    return [
        LengthBin(2**power, 2 ** (power + 1) - 1, int(totals[power]))
        for power in range(powers[0], len(totals))
    ]
