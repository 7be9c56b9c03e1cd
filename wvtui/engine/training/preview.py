"""What word2vec would make of a typed sentence, sampled by the same rules as in training."""

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.corpus.stream import BREAK, Stream
from wvtui.engine.corpus.tokenizer import refuse_long, stream_tokenizer
from wvtui.engine.training.algorithms.word2vec import examples
from wvtui.engine.training.sampling import ALWAYS, Sampling
from wvtui.engine.training.schedule import Schedule
from wvtui.engine.training.settings import Settings


class TokenStatus(StrEnum):
    KEPT = "kept"
    SUBSAMPLED = "subsampled"
    """Dropped this time, for being frequent."""
    RARE = "rare"
    """Below the min-count."""
    UNKNOWN = "unknown"
    """Not in the corpus at all."""


@dataclass(frozen=True)
class Token:
    word: str
    count: int
    keep_probability: float
    status: TokenStatus


@dataclass(frozen=True)
class Window:
    """The centre and each context word are a pair. All its pairs share the negatives."""

    place: int
    """Of the centre, among the tokens."""
    centre: str
    contexts: list[str]
    negatives: list[str]


@dataclass(frozen=True)
class Preview:
    tokens: list[Token]
    windows: list[Window]

    @property
    def pairs(self) -> int:
        return sum(len(window.contexts) for window in self.windows)


class Previewer:
    """Building one takes time in proportion to the vocabulary. Each preview is then quick."""

    def __init__(self, stream: Stream, settings: Settings) -> None:
        self.settings = settings = settings.resolved(stream.tokens)
        if not settings.applies("sample"):
            raise WvtuiError(
                f"{settings.algorithm} counts all pairs at once and samples nothing. "
                "Choose skipgram to see a sentence's pairs."
            )
        self._stream, self._tokenize = stream, stream_tokenizer(stream)
        if not stream.words_kept(settings.min_count):
            raise WvtuiError(f"No word reaches --min-count {settings.min_count}. Lower it.")
        self._sampling = Sampling.under(settings, stream)
        if not settings.applies("negative"):
            self._sampling = replace(self._sampling, negative=0)

    def preview(self, text: str, draw: int = 0) -> Preview:
        """The text as the corpus's first line, in the epoch `draw` (from 0)."""
        refuse_long(text)
        table, words = self._stream.words, self._tokenize(text)
        rows = [table.row(word) for word in words]
        ids = np.array([*(len(table) if row is None else row for row in rows), BREAK], np.uint32)
        key = int(Schedule(1, draw + 1, 1, self.settings.seed).spans(draw, draw + 1).keys[0])
        centres = list(examples(ids, self._sampling, 0, len(words), key, keep_isolated=True))
        windows = [
            Window(
                example.position,
                words[example.position],
                [table[row] for row in example.contexts],
                [table[row] for row in example.targets[1:]],
            )
            for example in centres
            if example.contexts
        ]
        kept = np.isin(range(len(words)), [example.position for example in centres]).tolist()
        return Preview(list(map(self._token, words, rows, kept)), windows)

    def _token(self, word: str, row: int | None, kept: bool) -> Token:
        if row is None:
            return Token(word, 0, 0, TokenStatus.UNKNOWN)
        count = int(self._stream.counts[row])
        if row >= self._sampling.words:
            return Token(word, count, 0, TokenStatus.RARE)
        status = TokenStatus.KEPT if kept else TokenStatus.SUBSAMPLED
        return Token(word, count, int(self._sampling.keep[row]) / ALWAYS, status)
