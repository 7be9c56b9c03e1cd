"""Typed text, through the same tokeniser and phrases as a corpus."""

from collections.abc import Sequence

from wvtui.engine.corpus.options import TextOptions
from wvtui.engine.corpus.phrases import PhraseTable, phrase_tables
from wvtui.engine.corpus.stream import Stream, model_options, model_stream
from wvtui.engine.corpus.tokenizer import Tokenizer, tokenizer
from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.limits import MAX_QUERY_CHARACTERS, MAX_TOKEN_CHARACTERS
from wvtui.engine.workspace.records import Record


def stream_tokenizer(stream: Stream) -> Tokenizer:
    """Gives a text the tokens that it would have had as one line of this corpus."""
    return _tokenizer(stream.options, phrase_tables(stream))


def model_tokenizer(about: Record) -> Tokenizer:
    """The same, from a model's description. An imported model has the default tokeniser."""
    options = model_options(about)
    tables = phrase_tables(with_phrases(model_stream(about))) if options.phrases else []
    return _tokenizer(options, tables)


def with_phrases(stream: Stream | None) -> Stream:
    """The stream that holds a model's phrases, if it was found."""
    if stream:
        return stream
    raise WvtuiError(
        "This model's phrases are kept with its corpus, which is not in this workspace. "
        "Add the workspace that trained it to WVTUI_PATH, or run `wvtui stats` on the corpus "
        "with the model's text options."
    )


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
