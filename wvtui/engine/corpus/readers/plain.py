"""Plain text, and the kinds of file that must not pass for it."""

import re
from collections import Counter
from collections.abc import Iterator

from wvtui.engine.corpus.readers.base import Document, ReadingLog
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.io.decoding import Text
from wvtui.engine.io.signatures import Unreadable

# WikiExtractor wraps each article in a tag, and lets a few of the wiki's own slip through.
_WIKI_TAG = re.compile(r"^(?:<doc id=.*>|</doc>)$|</?(?:br|dl|poem|ref|span)\b[^<>\n]*>", re.M)
_WIKI_EXTRACT = re.compile(r"\s*<doc id=")
_AS_IT_IS = "--reader text reads it as it is."
_OTHER_KINDS = {
    r"(?:<\?xml[^>]*>\s*)?<mediawiki\b": (
        "a MediaWiki dump",
        "Its markup would become words: extract the articles with WikiExtractor, and name the "
        "folder that it writes.",
    ),
    r"<\?xml|<(?!(?:doc|s|unk|bos|p|div)\b)[\w:]+[^<>]*>\s*<[\w:]+[^<>]*>"
    r"(?s:.{0,2000}?)</[\w:]+>\s*<": ("XML, but not TEI", f"Extract its text first. {_AS_IT_IS}"),
    r"\(\s*(?:ROOT|TOP)?\s*\([A-Z][-A-Z]*\s+\([A-Z]": (
        "a treebank in brackets",
        f"Convert it to CoNLL-U or to plain text. {_AS_IT_IS}",
    ),
    r"(?:\d+ \d+\s+)?\S+(?:[ \t]-?\d\.\d+(?:e-?\d+)?){8}": (
        "a file of word vectors",
        f"`wvtui import` reads those. {_AS_IT_IS}",
    ),
}
_OTHER_KIND = re.compile(r"\s*(?:" + "|".join(_OTHER_KINDS) + ")")
_TAGGED_LINE = re.compile(r"^\S+(?:[ \t]\S+)?[ \t][A-Z][-A-Z$0-9]*(?:[ \t]\S+){0,12}$", re.M)
_TAG = re.compile(r"[^\sa-z]+|[BIES]-\w+")
_FEWEST_TAGGED_LINES = 8


def recognises(text: Text) -> bool:
    if _OTHER_KIND.match(text.beginning):
        for pattern, (kind, remedy) in _OTHER_KINDS.items():
            if re.match(rf"\s*(?:{pattern})", text.beginning):
                raise Unreadable(text.source, kind, remedy)
    if _is_vertical(text):
        raise Unreadable(
            text.source,
            "tagged text with a word on each line",
            f"Its tags would become words: convert it to CoNLL-U or to plain text. {_AS_IT_IS}",
        )
    return True


def read(text: Text, options: TextOptions, log: ReadingLog) -> Iterator[Document]:
    if _WIKI_EXTRACT.match(text.beginning):
        yield Document(_without_tags(text))
    else:
        yield Document(text.beginning if text.is_in_memory else text.utf8_pieces())


def _without_tags(text: Text) -> Iterator[str]:
    rest = ""
    for piece in text.pieces():
        lines, newline, rest = (rest + piece).rpartition("\n")
        if not newline:  # too long for a tag's line
            lines, rest = rest, ""
        yield _WIKI_TAG.sub(" ", lines + newline)
    yield _WIKI_TAG.sub(" ", rest)


def _is_vertical(text: Text) -> bool:
    """As CoNLL-2003 and TreeTagger have it: lines of equal width, with a column of a few tags."""
    if text.beginning.count("\n", 0, 300) < 3 or not _TAGGED_LINE.search(text.beginning[:300]):
        return False
    rows = [line.split() for line in text.first_lines(200) if line[0] not in "<#"]
    width, count = next(iter(Counter(map(len, rows)).most_common(1)), (0, 0))
    if count < max(_FEWEST_TAGGED_LINES, 0.95 * len(rows)):
        return False
    words, *others = zip(*(row for row in rows if len(row) == width), strict=True)
    has_tags = any(all(map(_TAG.fullmatch, c)) and 2 < len(set(c)) < 0.6 * count for c in others)
    return has_tags and not all(map(_TAG.fullmatch, [*words, *others[0]]))
