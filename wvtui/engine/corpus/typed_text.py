"""Typed text, through the same tokeniser and phrases as a corpus."""

from collections.abc import Sequence
from pathlib import Path

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.limits import MAX_QUERY_CHARACTERS, MAX_TOKEN_CHARACTERS
from wvtui.engine.corpus.options import TextOptions
from wvtui.engine.corpus.phrases import PhraseTable, phrase_tables
from wvtui.engine.corpus.saved_with_model import model_phrases
from wvtui.engine.corpus.stream import Stream, model_options
from wvtui.engine.corpus.tokenizer import Tokenizer, tokenizer
from wvtui.engine.storage.about import About


def stream_tokenizer(stream: Stream) -> Tokenizer:
    """Gives a text the tokens that it would have had as one line of this corpus."""
    return _tokenizer(stream.options, phrase_tables(stream))


def model_tokenizer(about: About, snapshot: Path | None) -> Tokenizer:
    """The same, from a model's description. An imported model has the default tokeniser."""
    return _tokenizer(model_options(about), model_phrases(about, snapshot))


def refuse_long(text: str) -> None:
    if len(text) > MAX_QUERY_CHARACTERS:
        raise WvtuiError(f"The text has over {MAX_QUERY_CHARACTERS:,} characters. Shorten it.")


def _tokenizer(options: TextOptions, tables: Sequence[PhraseTable]) -> Tokenizer:
    split = tokenizer(options)

    def tokenize(text: str) -> list[str]:
        tokens = [token for token in split(text) if len(token) <= MAX_TOKEN_CHARACTERS]
        for table in tables:
            tokens = table.join(tokens)
        return tokens

    return tokenize
