"""Text to token ids.

Compiled code splits at blanks and numbers the distinct chunks, so that the slow, Unicode-correct
tokeniser runs once per distinct chunk instead of once per token.
"""

import sys
from array import array
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, count

import numpy as np

from wvtui.engine.corpus.chunks import ChunkTable, Numbered, at_least
from wvtui.engine.corpus.kernels import SKIPPED, expand_chunks
from wvtui.engine.corpus.options import TextOptions
from wvtui.engine.corpus.reading import END_OF_FILE
from wvtui.engine.corpus.stream import BREAK
from wvtui.engine.corpus.tokenizer import tokenizer
from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.limits import MAX_TOKEN_CHARACTERS, MAX_WORDS

_NEWLINES_PER_BREAK = {"line": 1, "paragraph": 2, "file": sys.maxsize}
_BLOCKS_AHEAD = 3


class Encoder:
    """Gives words provisional ids, in the order in which they first appear."""

    def __init__(self, options: TextOptions) -> None:
        self.words = defaultdict(count(SKIPPED + 1).__next__, {"": SKIPPED})
        self._allowed = options.max_tokens or sys.maxsize
        self._counts = np.zeros(1, np.int64)
        self._tokenize = tokenizer(options)
        self._chunks = ChunkTable()
        self._lone, self._firsts, self._tokens = array("I"), array("q", [0]), array("I")
        self._newlines_per_break = _NEWLINES_PER_BREAK[options.unit]
        self._newlines = self._unit_length = 0

    @property
    def counts(self) -> np.ndarray:
        return self._counts[: len(self.words)]

    def encode(self, blocks: Iterable[str]) -> Iterator[np.ndarray]:
        """The ids of the blocks, as far as --max-tokens allows."""
        for block, (chunks, new) in self._numbered(blocks):
            self._learn(new)
            yield self._expand(chunks, len(block))
            if self._unit_length and (block == END_OF_FILE or not self._allowed):
                self._unit_length = 0
                yield np.array([BREAK], np.uint32)
            if not self._allowed:
                return

    def _numbered(self, blocks: Iterable[str]) -> Iterator[tuple[str, Numbered]]:
        """A second thread numbers chunks, while this one reads on and tokenises."""
        ahead: deque[tuple[str, Future[Numbered]]] = deque()
        with ThreadPoolExecutor(1) as thread:
            for block in blocks:
                ahead.append(
                    (block, thread.submit(self._chunks.number, block.encode(errors="replace")))
                )
                if len(ahead) > _BLOCKS_AHEAD:
                    earlier, numbered = ahead.popleft()
                    yield earlier, numbered.result()
            yield from ((block, numbered.result()) for block, numbered in ahead)

    def _expand(self, chunks: np.ndarray, characters: int) -> np.ndarray:
        ids = np.empty(characters + 1, np.uint32)
        length, self._newlines, self._unit_length, self._allowed = expand_chunks(
            chunks,
            np.frombuffer(self._lone, np.uint32),
            np.frombuffer(self._firsts, np.int64),
            np.frombuffer(self._tokens, np.uint32),
            self._counts,
            ids,
            self._newlines_per_break,
            self._newlines,
            self._unit_length,
            self._allowed,
        )
        return ids[:length]

    def _learn(self, chunks: list[str]) -> None:
        """Tokenise new chunks. No loop here is Python's own, which would take twice as long."""
        split = list(map(self._tokenize, chunks))
        words = list(chain.from_iterable(split))
        if max(map(len, words), default=0) > MAX_TOKEN_CHARACTERS:
            words = [word if len(word) <= MAX_TOKEN_CHARACTERS else "" for word in words]
        tokens = np.fromiter(map(self.words.__getitem__, chain(words, [""])), np.uint32)
        lengths = np.fromiter(map(len, split), np.int64)
        ends = lengths.cumsum()
        self._lone.frombytes(tokens[np.where(lengths == 1, ends - 1, -1)].tobytes())
        self._firsts.frombytes((len(self._tokens) + ends).tobytes())
        self._tokens.frombytes(tokens[:-1].tobytes())
        if len(self._firsts) > MAX_WORDS:
            raise WvtuiError(f"The corpus has over {MAX_WORDS:,} distinct words. Use --max-tokens.")
        self._counts = at_least(self._counts, len(self.words))
