"""One file's text in blocks of bounded size that never end inside a word."""

import re
from collections.abc import Iterable, Iterator
from typing import TextIO

from wvtui.engine.corpus.records import field_texts, refuse_records
from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.limits import MAX_UNBROKEN_CHARACTERS
from wvtui.engine.workspace.sources import Source

BLOCK = 1 << 18

# WikiExtractor wraps each article in a tag, and lets a few of the wiki's own slip through.
_WIKI_TAG = re.compile(r"^(?:<doc id=.*>|</doc>)$|</?(?:br|dl|poem|ref|span)\b[^<>\n]*>", re.M)


def text_blocks(source: Source, text: TextIO, field: str | None) -> Iterator[str]:
    pieces = _record_pieces(field_texts(source, text, field)) if field else _pieces(source, text)
    rest = ""
    for piece in pieces:
        block = rest + piece
        cut = 0
        for blank in " \n\t":  # each only behind the last, or an absent one would cost a whole scan
            cut = max(cut, block.rfind(blank, cut) + 1)
        if len(rest := block[cut:]) > MAX_UNBROKEN_CHARACTERS:
            raise WvtuiError(
                f"{source} has over {MAX_UNBROKEN_CHARACTERS:,} characters without a space. "
                "Text written without spaces needs segmentation into words first."
            )
        if cut:
            yield block[:cut]
    if rest:
        yield rest


def _pieces(source: Source, text: TextIO) -> Iterator[str]:
    piece = text.read(BLOCK + 1).removeprefix("\ufeff")
    if "\0" in piece:
        raise WvtuiError(
            f"{source} holds NUL bytes, so it is not plain text. Unpack or convert it or, "
            "if it is UTF-16, add --encoding utf-16-le."
        )
    refuse_records(source, piece)
    has_tags = piece.lstrip().startswith("<doc id=")
    while piece:
        yield _WIKI_TAG.sub(" ", piece + text.readline(1 << 20)) if has_tags else piece
        piece = text.read(BLOCK)


def _record_pieces(texts: Iterable[str]) -> Iterator[str]:
    """Each record is one line and one paragraph, whatever line ends it holds."""
    batch: list[str] = []
    length = 0
    for text in texts:
        batch.append(text.replace("\n", " ") + "\n\n")
        length += len(text) + 2
        if length >= BLOCK:
            joined, batch, length = "".join(batch), [], 0
            yield from (joined[start : start + BLOCK] for start in range(0, len(joined), BLOCK))
    yield "".join(batch)
