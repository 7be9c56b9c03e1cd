"""What the tokeniser does for particular languages, and how they are noticed."""

from collections.abc import Callable

import numpy as np
import regex

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.corpus.word_lines import WordLines
from wvtui.engine.storage.vocabulary import TURKIC, lower_case, turkish_lower_case

UNSPACED = ("zh", "ja", "th", "lo", "km", "my")
ELIDING = (None, "fr", "it", "ca")

# A vowel must follow, which leaves English `don't`, `all's` and `d'you` whole.
ELIDED = (
    r"(?i:[cdjlmnstv]|(?:jus|lors|puis|quoi)?qu|(?:d[ae]|a|ne|su|co|que|be)ll|(?:ness|alc|cias)?un"
    r"|quest|tutt|anch|senz|com|cos|dov|quand|sant|mezz|gl)"
    r"(?='(?i:[aeiouhàâäæèéêëìíîïòóôöœùúûü\d]|y(?!ou|e\b)))"
)

_SCRIPTS = {
    "ja": r"\p{Hiragana}",
    "zh": r"\p{Han}",
    "th": r"\p{Thai}",
    "lo": r"\p{Lao}",
    "km": r"\p{Khmer}",
    "my": r"\p{Myanmar}",
}
_UNSPACED_RUN = regex.compile(rf"(?:[{''.join(_SCRIPTS.values())}\p{{Katakana}}ー]\p{{M}}*)+")
_UNSPACED_SHARE = 0.01
# Segmented text has words of under 2 characters on average, or of about 4 in Thai.
_MEAN_HAN_RUN, _MEAN_THAI_RUN = 3.5, 9
_TURKIC_SHARE = 0.08
"""About a third of Turkish tokens hold ı or ğ."""
_LEMMA_CODES = {"no": "nb", "hr": "hbs", "sr": "hbs", "bs": "hbs"}
_KNOWN_SHARE = 0.6


def lower_casing(language: str | None) -> Callable[[str], str]:
    return turkish_lower_case if language in TURKIC else lower_case


def has_unspaced(text: str) -> bool:
    return bool(_UNSPACED_RUN.search(text))


def segmenter(language: str | None) -> Callable[[str], str]:
    """Puts blanks between the words of scripts that have none."""
    if language not in UNSPACED:
        return str
    from icu4py.breakers import WordBreaker  # compiled, and other text needs none of it

    def spaced(run: regex.Match[str]) -> str:
        return f" {' '.join(WordBreaker(run[0], str(language)))} "

    return lambda text: _UNSPACED_RUN.sub(spaced, text)


def lemmatizer(language: str) -> Callable[[str], str]:
    import simplemma

    if not _has_lemmas(code := _LEMMA_CODES.get(language, language)):
        raise WvtuiError(f"There are no lemmas for the language '{language}'. Leave out --lemmas.")
    # Its dictionaries turn `1990s` into words, and `don't` into `do`.
    return lambda word: simplemma.lemmatize(word, code) if word.replace("-", "").isalpha() else word


def language_for_lemmas(text: str) -> str:
    import chardet
    import simplemma

    sample = text[:20_000]
    language = chardet.detect(sample.encode(errors="replace"))["language"] or ""
    code = _LEMMA_CODES.get(language, language)
    if not _has_lemmas(code) or simplemma.in_target_language(sample, code) < _KNOWN_SHARE:
        raise WvtuiError("Lemmas need the text's language. Name it, as in --language en.")
    return language


def unspaced_language(words: WordLines, counts: np.ndarray) -> tuple[str | None, float]:
    """The language of tokens that are whole clauses, and their share of all characters."""
    # Thai comes first, at U+0E00. In UTF-8, that is E0 B8 80.
    first, second = words.data[:-1], words.data[1:]
    rows = words.rows_at((first > 0xE0) | ((first == 0xE0) & (second >= 0xB8)))
    if not len(rows):
        return None, 0
    total = words.characters(counts)
    if (words.ends - words.begins)[rows] @ counts[rows] <= _UNSPACED_SHARE * total:
        return None, 0
    in_words = list(map(_UNSPACED_RUN.findall, words.words(rows)))
    runs = [max(found, key=len) for found in in_words if found]
    lengths = np.fromiter(map(len, runs), np.int64)
    weights = counts[rows[np.fromiter(map(bool, in_words), bool)]]
    share = lengths @ weights / total
    if share < _UNSPACED_SHARE:
        return None, 0
    sample = "".join(runs[:: len(runs) // 1000 + 1])
    found = {code: len(regex.findall(script, sample)) for code, script in _SCRIPTS.items()}
    found["ja"] *= 5  # Japanese is largely written in Han characters too
    language = max(found, key=found.__getitem__)
    usual = _MEAN_HAN_RUN if language in ("zh", "ja") else _MEAN_THAI_RUN
    is_unspaced = found[language] and lengths @ weights > usual * weights.sum()
    return (language, float(share)) if is_unspaced else (None, 0)


def is_turkic(words: WordLines, counts: np.ndarray) -> bool:
    first, second = words.data[:-1], words.data[1:]
    (lead, dotless_i), (_, soft_g) = "ı".encode(), "ğ".encode()
    telling = words.rows_at((first == lead) & ((second == dotless_i) | (second == soft_g)))
    return bool(counts[telling].sum() > _TURKIC_SHARE * counts.sum())


def _has_lemmas(code: str) -> bool:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return code in SUPPORTED_LANGUAGES
