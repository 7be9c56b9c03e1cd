"""The kinds of text file. A new one is one module here, one line below, and its name in options.

A reader has `recognises(text: Text) -> bool`, which looks at the beginning and must be quick to
say no, and `read(text, options, log) -> Iterator[Document]`.
"""

from typing import Any

from wvtui.engine.corpus.readers import (
    baskets,
    conllu,
    document_table,
    markup,
    numbered,
    plain,
    subtitles,
)
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.io.decoding import Text

READERS: dict[str, Any] = {
    "tei": markup.TEI,
    "html": markup.HTML,
    "subtitles": subtitles,
    "conllu": conllu,
    "baskets": baskets,
    "numbered": numbered,
    "table": document_table,
    "text": plain,
}
"""The first that recognises a file reads it, so the least particular comes last."""


def reader_for(text: Text, options: TextOptions, *, is_alone: bool = True) -> str:
    if options.text_field and options.reader in (None, "baskets"):
        return "table"
    if options.reader:
        return options.reader
    name = next(name for name, reader in READERS.items() if reader.recognises(text))
    # Among other files, one with numbered paragraphs is a document like them, title and all.
    return "text" if name == "numbered" and not is_alone and numbered.is_prose(text) else name
