"""Text to token ids.

Compiled code splits at blanks and numbers the distinct chunks, so that the slow, Unicode-correct
tokeniser runs once per distinct chunk instead of once per token.
"""

import sys
from array import array

import numpy as np

from wvtui.engine.corpus.kernels import SKIPPED, expand_chunks, number_chunks
from wvtui.engine.corpus.options import TextOptions
from wvtui.engine.corpus.stream import BREAK
from wvtui.engine.corpus.tokenizer import tokenizer
from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.limits import MAX_TOKEN_CHARACTERS, MAX_WORDS

_NEWLINES_PER_BREAK = {"line": 1, "paragraph": 2, "file": sys.maxsize}


class Encoder:
    """Gives words provisional ids, in the order in which they first appear."""

    def __init__(self, options: TextOptions) -> None:
        self.words: dict[str, int] = {"": SKIPPED}
        self.allowed = options.max_tokens or sys.maxsize
        self._counts = np.zeros(1, np.int64)
        self._tokenize = tokenizer(options)
        self._chunks = _ChunkTable()
        self._firsts, self._tokens = array("q", [0]), array("I")
        self._newlines_per_break = _NEWLINES_PER_BREAK[options.unit]
        self._newlines = self._unit_length = 0

    @property
    def counts(self) -> np.ndarray:
        return self._counts[: len(self.words)]

    def encode(self, block: str) -> np.ndarray:
        text = np.frombuffer(block.encode(errors="replace") + b" ", np.uint8)
        chunks, new = self._chunks.number(text)
        self._learn(new)
        ids = np.empty(len(text) + 1, np.uint32)
        length, self._newlines, self._unit_length, self.allowed = expand_chunks(
            chunks,
            np.frombuffer(self._firsts, np.int64),
            np.frombuffer(self._tokens, np.uint32),
            self._counts,
            ids,
            self._newlines_per_break,
            self._newlines,
            self._unit_length,
            self.allowed,
        )
        return ids[:length]

    def end_unit(self) -> np.ndarray:
        is_open, self._unit_length = self._unit_length > 0, 0
        return np.full(int(is_open), BREAK, np.uint32)

    def _learn(self, chunks: list[str]) -> None:
        words, tokens = self.words, self._tokens
        for chunk in chunks:
            for word in self._tokenize(chunk):
                too_long = len(word) > MAX_TOKEN_CHARACTERS
                tokens.append(SKIPPED if too_long else words.setdefault(word, len(words)))
            self._firsts.append(len(tokens))
        if len(self._firsts) > MAX_WORDS:
            raise WvtuiError(f"The corpus has over {MAX_WORDS:,} distinct words. Use --max-tokens.")
        self._counts = _at_least(self._counts, len(words))


class _ChunkTable:
    """The arrays behind `number_chunks`, grown before each block so that it cannot run out."""

    def __init__(self) -> None:
        self._slots = np.full(1, -1, np.int32)
        self._pool = np.zeros(0, np.uint8)
        self._starts = np.zeros(1, np.int64)
        self._known = 0

    def number(self, text: np.ndarray) -> tuple[np.ndarray, list[str]]:
        """The numbers of the text's chunks, and the chunks that are new."""
        used, most = self._starts[self._known], self._known + len(text) // 2 + 1
        self._pool = _at_least(self._pool, used + len(text))
        self._starts = _at_least(self._starts, most + 1)
        if len(self._slots) < 2 * most:
            # Reading the pool again fills the larger table, and gives every chunk its old number.
            self._slots, self._known = np.full(2 << most.bit_length(), -1, np.int32), 0
            self._scan(self._pool[:used], most)
        found = self._scan(text, len(text))
        new = self._pool[used : self._starts[self._known]].tobytes().decode()
        return found, new.split(" ")[:-1]

    def _scan(self, text: np.ndarray, most: int) -> np.ndarray:
        found = np.empty(most, np.int32)
        count, self._known = number_chunks(
            text, self._slots, self._pool, self._starts, self._known, found
        )
        return found[:count]


def _at_least(values: np.ndarray, length: int) -> np.ndarray:
    if len(values) >= length:
        return values
    larger = np.zeros(2 * length, values.dtype)
    larger[: len(values)] = values
    return larger
