"""The tokenisers, for a corpus and for typed text that must match one."""

import html
import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from pathlib import Path

import regex

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.limits import MAX_QUERY_CHARACTERS, MAX_TOKEN_CHARACTERS
from wvtui.engine.corpus import languages
from wvtui.engine.corpus.phrases import PhraseTable, phrase_tables
from wvtui.engine.corpus.saved_with_model import model_phrases
from wvtui.engine.corpus.stream import Stream, model_options
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.storage.about import About
from wvtui.engine.storage.vocabulary import lower_case

VERSION = 3
"""Part of a cached stream's key. Raise it whenever the same text would give other tokens."""

GIVEN = "\0"
"""Stands before a token that its file has set apart, such as a basket's item. It stays whole."""
LEMMA = GIVEN * 2
"""The same, for one that is a lemma already."""

Tokenizer = Callable[[str], list[str]]

# Vowel signs (marks) and joiners belong to the word: without them Hindi and Persian fall apart.
_PART = r"[\p{L}\p{N}][\p{L}\p{N}\p{M}\u200c\u200d]*"
_LINK = r"['\-·׳״]|_+|(?<=\d)[.,](?=\d)"
_SIMPLE_WORD = rf"{_PART}(?:(?:{_LINK}){_PART})*"

_ID_LINK = r"(?<=\p{L}):(?=[A-Za-z]?\d)"  # GO:0008150
_CODE_END = r"(?<=[A-Za-z])\+\+\d*|(?<=\b[A-Za-z])\#"  # C++, C#
_WORD = rf"{_PART}(?:(?:{_LINK}|{_ID_LINK}){_PART})*(?:(?:{_CODE_END})(?![\p{{L}}\p{{N}}]))?"
# Signs such as © and ↔ count as pictographs, but are written as punctuation.
_PICTURE = r"[\p{Emoji_Presentation}[\p{ExtPict}--[\0-\u25ff〰〽]]]\p{Emoji_Modifier}?"
_EMOJI = rf"\p{{RI}}{{2}}|{_PICTURE}(?:\u200d\p{{ExtPict}}\p{{Emoji_Modifier}}?)*"
_TOKEN = rf"{_WORD}|{_EMOJI}"
# Scraped text is full of these. A chunk ends at the blank in `<br />`.
_HTML = re.compile(r"</?(?:br|p|b|i|u|a|em|strong|[uo]l|li|div|span|h\d)/?>|<br\b|&#?\w+;", re.I)
_USUAL_PUNCTUATION = ".,;:!?\"'()„“”«»"

_PLAIN_FORMS = str.maketrans(
    dict.fromkeys("’‘ʼ´", "'")
    | dict.fromkeys("\u2010\u2011", "-")
    | dict.fromkeys("\u00ad\u200e\u200f\u2060\ufeff", "")  # soft hyphens, and other unseen marks
    | {ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆ"}
)
# Selectors choose an emoji's look, and would make two words of one.
_WORD_FORMS = _PLAIN_FORMS | str.maketrans(dict.fromkeys("\ufe0e\ufe0f", ""))
_HAS_OTHER_FORM = re.compile(f"[{''.join(map(chr, _WORD_FORMS))}]")


def tokenizer(options: TextOptions) -> Tokenizer:
    split, refine = _splitter(options), _refiner(options)
    return (lambda text: refine(split(text))) if refine else split


def chunk_tokenizer(options: TextOptions) -> Tokenizer:
    """For text without blanks, which may be marked as GIVEN or as a LEMMA."""
    tokenize, whole = tokenizer(options), partial(_whole, options)
    refine, stopped = _refiner(options) or list, stop_words(options)

    def tokenize_chunk(chunk: str) -> list[str]:
        if chunk.startswith(LEMMA):
            return [token for token in whole(chunk.lstrip(GIVEN)) if token not in stopped]
        return refine(whole(chunk[1:])) if chunk.startswith(GIVEN) else tokenize(chunk)

    return tokenize_chunk


def stream_tokenizer(stream: Stream) -> Tokenizer:
    """Gives a text the tokens that it would have had as one line of this corpus."""
    return _tokenizer(stream.options, phrase_tables(stream))


def model_tokenizer(about: About, snapshot: Path | None) -> Tokenizer:
    """The same, from a model's description. An imported model has the default tokeniser."""
    return _tokenizer(model_options(about), model_phrases(about, snapshot))


def refuse_long(text: str) -> None:
    if len(text) > MAX_QUERY_CHARACTERS:
        raise WvtuiError(f"The text has over {MAX_QUERY_CHARACTERS:,} characters. Shorten it.")


def given_text(tokens: list[str], mark: str = GIVEN) -> str:
    """Tokens as one text. A blank inside one becomes `_`, as in phrases."""
    return " ".join([mark + "_".join(parts) for parts in map(str.split, tokens) if parts])


def stop_words(options: TextOptions) -> frozenset[str]:
    """Each as it is listed, and as the tokeniser would spell it."""
    if not options.stop_words:
        return frozenset()
    from wvtui.engine.io.word_lists import word_list  # a lookup seldom needs the table reader

    listed = word_list(options.stop_words).words
    whole = (_whole(options, "_".join(word.split())) for word in listed)
    spelled = (*whole, *map(_splitter(options), listed))
    return frozenset(tokens[0] for tokens in spelled if len(tokens) == 1)


def _splitter(options: TextOptions) -> Tokenizer:
    if options.tokenizer == "whitespace":
        return str.split
    if options.tokenizer == "simple":
        return _simple_words if options.keep_case else lambda text: _simple_words(text.lower())
    lower = str if options.keep_case else languages.lower_casing(options.language)
    is_plain = lower is lower_case
    find, segment = _finder(_TOKEN), languages.segmenter(options.language)
    elides = options.language in languages.ELIDING
    find_elided = _finder(f"{languages.ELIDED}|{_TOKEN}") if elides else find

    def words(text: str) -> list[str]:
        if "<" in text or "&" in text:
            text = _HTML.sub(_without_html, text)
        if text.isascii() and is_plain:
            if (text := text.lower()).isalnum():
                return [text]
        else:
            if _HAS_OTHER_FORM.search(text := lower(text)):  # translating is slow
                text = text.translate(_WORD_FORMS)
            text = segment(unicodedata.normalize("NFC", text))
        if (bare := text.strip(_USUAL_PUNCTUATION)).isalpha():
            return [bare]
        return find_elided(text) if "'" in text else find(text)

    return words


@cache
def _finder(pattern: str) -> Tokenizer:
    """Compiled on first use, since that takes as long as a lookup."""
    return regex.compile(pattern, regex.V1).findall


def _without_html(match: re.Match[str]) -> str:
    return html.unescape(match[0]) if match[0].startswith("&") else " "


def _simple_words(text: str) -> list[str]:
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_PLAIN_FORMS))
    return _finder(_SIMPLE_WORD)(text)


def _whole(options: TextOptions, token: str) -> list[str]:
    """A token that is not split, in the tokeniser's case. Bare punctuation is none."""
    if options.tokenizer == "whitespace":
        return [token] if token else []
    token = token if options.keep_case else languages.lower_casing(options.language)(token)
    token = unicodedata.normalize("NFC", token.translate(_WORD_FORMS))
    return [token] if _finder(_TOKEN)(token) else []


def _refiner(options: TextOptions) -> Callable[[list[str]], list[str]] | None:
    """Lemmas in place of words, and no stop words."""
    stopped = stop_words(options)
    if not (options.lemmas and options.language):
        return (lambda tokens: [t for t in tokens if t not in stopped]) if stopped else None
    lemma_of = languages.lemmatizer(options.language)

    @lru_cache(1 << 20)
    def refined(token: str) -> list[str]:
        lemma = [] if token in stopped else _whole(options, lemma_of(token))
        return [word for word in lemma if word not in stopped]

    return lambda tokens: [word for token in tokens for word in refined(token)]


def _tokenizer(options: TextOptions, tables: Sequence[PhraseTable]) -> Tokenizer:
    split = tokenizer(options)

    def tokenize(text: str) -> list[str]:
        tokens = [token for token in split(text) if len(token) <= MAX_TOKEN_CHARACTERS]
        for table in tables:
            tokens = table.join(tokens)
        return tokens

    return tokenize
