"""Text to token ids. Each distinct chunk between blanks is tokenised only once.

Compiled code splits at blanks and numbers the distinct chunks, so that the slow, Unicode-correct
tokeniser runs once per distinct chunk instead of once per token.
"""

import sys
from array import array
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, count, filterfalse
from typing import NamedTuple

import numpy as np

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.limits import MAX_TOKEN_CHARACTERS, MAX_WORDS
from wvtui.engine.corpus.blocks import Block
from wvtui.engine.corpus.kernels import PADDING, SKIPPED, expand_chunks, number_chunks
from wvtui.engine.corpus.stream import BREAK
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.corpus.tokenizer import GIVEN, chunk_tokenizer, tokenizer

MOST_POOL_BYTES = 1 << 27
"""In text without blanks, every line is a new chunk. Past this size, the table starts again."""

_BLOCKS_AHEAD = 3
_FOREIGN_CHUNKS = 20_000


class _Numbered(NamedTuple):
    numbers: np.ndarray
    new: list[str]
    """The chunks that had not occurred before."""
    first_new: int
    """The number of the first of those."""


class Encoded(NamedTuple):
    block: Block
    ids: np.ndarray
    breaks: np.ndarray
    """For each newline, whether a unit ended there."""


class Encoder:
    """Gives words provisional ids, in the order in which they first appear."""

    def __init__(self, options: TextOptions) -> None:
        self.words = defaultdict(count(SKIPPED + 1).__next__, {"": SKIPPED})
        self.foreign_chunks: list[str] = []
        """The first that are not ASCII, as written, in which a wrong encoding would show."""
        self.chunks_when_sampled = 0
        """How many distinct chunks there were in all, as far as that sample reaches."""
        self._allowed = options.max_tokens or sys.maxsize
        self._counts = np.zeros(1, np.int64)
        self._tokenize, self._tokenize_marked = tokenizer(options), chunk_tokenizer(options)
        self._chunks = _ChunkTable()
        self._forget_chunks()
        self._newlines = self._unit_length = 0

    @property
    def counts(self) -> np.ndarray:
        return self._counts[: len(self.words)]

    def encode(self, blocks: Iterable[Block]) -> Iterator[Encoded]:
        """Each block's ids, until --max-tokens is reached."""
        for block, numbered in self._numbered(blocks):
            if not numbered.first_new:
                self._forget_chunks()
            self._learn(numbered.new, is_marked=GIVEN.encode() in block.text)
            ids, breaks = self._expand(numbered.numbers, block)
            if self._allowed:
                yield Encoded(block, ids, breaks)
                continue
            if self._unit_length:
                ids, breaks = np.append(ids, np.uint32(BREAK)), np.append(breaks, np.uint8(1))
            yield Encoded(block.up_to_line(len(breaks)), ids, breaks)
            return

    def _numbered(self, blocks: Iterable[Block]) -> Iterator[tuple[Block, _Numbered]]:
        """A second thread numbers chunks, while this one reads on and tokenises."""
        ahead: deque[tuple[Block, Future[_Numbered]]] = deque()
        with ThreadPoolExecutor(1) as thread:
            for block in blocks:
                ahead.append((block, thread.submit(self._chunks.number, block.text)))
                if len(ahead) > _BLOCKS_AHEAD:
                    earlier, numbered = ahead.popleft()
                    yield earlier, numbered.result()
            yield from ((block, numbered.result()) for block, numbered in ahead)

    def _expand(self, chunks: np.ndarray, block: Block) -> tuple[np.ndarray, np.ndarray]:
        ids, breaks = np.empty(len(block.text) + 1, np.uint32), np.empty(len(chunks), np.uint8)
        length, lines, self._newlines, self._unit_length, self._allowed = expand_chunks(
            chunks,
            np.frombuffer(self._lone, np.uint32),
            np.frombuffer(self._firsts, np.int64),
            np.frombuffer(self._tokens, np.uint32),
            self._counts,
            ids,
            breaks,
            2 if block.by_paragraph else 1,
            self._newlines,
            self._unit_length,
            self._allowed,
        )
        return ids[:length], breaks[:lines]

    def _forget_chunks(self) -> None:
        self._lone, self._firsts, self._tokens = array("I"), array("q", [0]), array("I")

    def _learn(self, chunks: list[str], *, is_marked: bool) -> None:
        """Tokenise new chunks. No loop here is Python's own, which would take twice as long."""
        if len(self.foreign_chunks) < _FOREIGN_CHUNKS:
            self.foreign_chunks += filterfalse(str.isascii, chunks)
            self.chunks_when_sampled += len(chunks)
        split = list(map(self._tokenize_marked if is_marked else self._tokenize, chunks))
        words = list(chain.from_iterable(split))
        if max(map(len, words), default=0) > MAX_TOKEN_CHARACTERS:
            words = [word if len(word) <= MAX_TOKEN_CHARACTERS else "" for word in words]
        tokens = np.fromiter(map(self.words.__getitem__, chain(words, [""])), np.uint32)
        lengths = np.fromiter(map(len, split), np.int64)
        ends = lengths.cumsum()
        self._lone.frombytes(tokens[np.where(lengths == 1, ends - 1, -1)].tobytes())
        self._firsts.frombytes((len(self._tokens) + ends).tobytes())
        self._tokens.frombytes(tokens[:-1].tobytes())
        if len(self.words) > MAX_WORDS:
            raise WvtuiError(f"The corpus has over {MAX_WORDS:,} distinct words. Use --max-tokens.")
        self._counts = _at_least(self._counts, len(self.words))


class _ChunkTable:
    """The arrays behind `number_chunks`, grown before each block so that it cannot run out."""

    def __init__(self) -> None:
        self._slots = np.zeros((0, 2), np.uint64)
        self._pool = np.zeros(0, np.uint8)
        self._starts = np.zeros(1, np.int64)
        self._known = 0

    def number(self, text: bytes) -> _Numbered:
        if self._starts[self._known] > MOST_POOL_BYTES:
            self._slots[:], self._known = 0, 0
        first_new = self._known
        used, most = self._starts[self._known], self._known + len(text) // 2 + 1
        self._pool = _at_least(self._pool, used + len(text) + 1)
        self._starts = _at_least(self._starts, most + 1)
        if len(self._slots) < 2 * most:
            # Reading the pool again fills the larger table, and gives every chunk its old number.
            self._slots, self._known = np.zeros((2 << most.bit_length(), 2), np.uint64), 0
            self._scan(self._pool[:used].tobytes())
        found = self._scan(text)
        new = self._pool[used : self._starts[self._known]].tobytes().decode()
        return _Numbered(found, new.split(" ")[:-1], first_new)

    def _scan(self, text: bytes) -> np.ndarray:
        padded = np.frombuffer(text + b" " * PADDING, np.uint8)
        blanks, found = np.empty(len(padded), np.uint32), np.empty(len(padded), np.int32)
        length, self._known = number_chunks(
            padded[: len(text) + 1],
            np.ndarray(len(padded) - 7, "<u8", padded, strides=(1,)),
            blanks,
            self._slots,
            self._pool,
            self._starts,
            self._known,
            found,
        )
        return found[:length]


def _at_least(values: np.ndarray, length: int) -> np.ndarray:
    if len(values) >= length:
        return values
    larger = np.zeros(2 * length, values.dtype)
    larger[: len(values)] = values
    return larger
