"""The tokenisers."""

import unicodedata
from collections.abc import Callable

import regex

from wvtui.engine.corpus.options import TextOptions

VERSION = 2
"""Part of a cached stream's key. Raise it whenever the same text would give other tokens."""

Tokenizer = Callable[[str], list[str]]

# Vowel signs (marks) and joiners belong to the word: without them Hindi and Persian fall apart.
_PART = r"[\p{L}\p{N}][\p{L}\p{N}\p{M}\u200c\u200d]*"
_LINK = r"['\-·׳״]|_+|(?<=\d)[.,](?=\d)"
_WORD = regex.compile(rf"{_PART}(?:(?:{_LINK}){_PART})*")

_PLAIN_FORMS = str.maketrans(
    dict.fromkeys("’‘ʼ´", "'")
    | dict.fromkeys("\u2010\u2011", "-")
    | dict.fromkeys("\u00ad\u200e\u200f\u2060\ufeff", "")  # soft hyphens, and other unseen marks
    | {ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆ"}
)


def tokenizer(options: TextOptions) -> Tokenizer:
    if options.tokenizer == "whitespace":
        return str.split
    return _words if options.keep_case else lambda text: _words(text.lower())


def _words(text: str) -> list[str]:
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_PLAIN_FORMS))
    elif text.isalnum():
        return [text]
    return _WORD.findall(text)
