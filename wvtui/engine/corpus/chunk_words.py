"""New chunks to their words. This runs in worker processes too, so it does without numba."""

from functools import lru_cache
from itertools import chain

import numpy as np

from wvtui.engine.common.limits import MAX_TOKEN_CHARACTERS
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.corpus.tokenizer import GIVEN, Tokenizer, chunk_tokenizer, tokenizer


def words_of_chunks(chunks: bytes, options: TextOptions) -> tuple[bytes, np.ndarray]:
    """The words, and how many each chunk has. A newline ends each chunk and each word.

    A word that is too long is empty. No loop here is Python's own, which would take twice as long.
    """
    text, (plain, marked) = chunks.decode(), tokenizers(options)
    split = list(map(marked if GIVEN in text else plain, text.split("\n")[:-1]))
    words = list(chain.from_iterable(split))
    if max(map(len, words), default=0) > MAX_TOKEN_CHARACTERS:
        words = [word if len(word) <= MAX_TOKEN_CHARACTERS else "" for word in words]
    return "\n".join([*words, ""]).encode(), np.fromiter(map(len, split), np.int32, len(split))


@lru_cache(1)
def tokenizers(options: TextOptions) -> tuple[Tokenizer, Tokenizer]:
    return tokenizer(options), chunk_tokenizer(options)
