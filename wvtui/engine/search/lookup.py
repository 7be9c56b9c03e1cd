"""From typed words to their vectors, also where keys wrap a word, as in `cat_NOUN`."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import repeat

import numpy as np

from wvtui.engine.common.display import named
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.storage.vocabulary import (
    TURKIC,
    WordTable,
    fold,
    fold_all,
    lower_case,
    turkish_lower_case,
)
from wvtui.engine.vectors.model import Model

_TAG = re.compile(r"(.+)([_|])[A-Z][A-Z_$]{0,11}")
# SentencePiece and byte-level BPE put a mark before a token that begins a word.
_PREFIX = re.compile(r"/c/[a-z-]{2,12}/|/?[a-z]{2}/|[▁Ġ]")
_SAMPLED, _MOST_TAGGED = 200, 100_000

_SUGGESTED_AMONG = 200_000

# One search of the table costs about as much as reading this many of its words in order.
_WORDS_PER_SEARCH = 100
_SCANNED_WORDS = 1 << 16

MAX_LIST_WORDS = 2000
UNKNOWN = -1


@dataclass(frozen=True, eq=False)
class Found:
    typed: str
    word: str
    """The model's key, which may differ from what was typed in letter case, or by a tag."""
    row: int | None
    """None for a word that is not in the vocabulary, and has a vector all the same."""
    vector: np.ndarray

    @property
    def note(self) -> str | None:
        if self.row is None:
            return f"'{self.word}' is not in the vocabulary: its vector comes from subwords."
        if self.word in (self.typed, self.typed.strip()):
            return None
        return f"Used '{self.word}' for '{self.typed}'."


@dataclass(frozen=True, eq=False)
class KnownWords:
    words: list[str]
    """The model's keys, each once."""
    units: np.ndarray
    missing: list[str]
    notes: list[str]


class MissingWords(WvtuiError):
    """The model lacks what was asked for, which another model of its set may have."""

    @property
    def problem(self) -> str:
        """Without any advice that is particular to the model."""
        return str(self)


class UnknownWord(MissingWords):
    def __init__(self, model: Model, word: str) -> None:
        self.word = word
        self.suggestions = near_spellings(model, word)
        among = f"the first {model.limit:,} words of " if model.limit else ""
        hint = f"Did you mean: {', '.join(self.suggestions)}?" if self.suggestions else None
        if ", " in word:
            hint = "This takes a single word or sum, and no list."
        parts = (f"'{word}' is not in {among}{model.name}.", hint, model.subword_hint, model.caveat)
        super().__init__(" ".join(filter(None, parts)))

    @property
    def problem(self) -> str:
        return f"'{self.word}' is too rare to have a vector."


def find_word(model: Model, typed: str) -> Found:
    row = find_row(model, typed)
    if row is not None:
        return Found(typed, model.words[row], row, model.vector(row))
    model.check.vocabulary()  # damage there would hide the word
    word = subword_spelling(model, typed)
    vector = model.subword_vector(word) if len(word.split()) == 1 else None
    if vector is None:
        raise UnknownWord(model, typed)
    return Found(typed, word, None, vector)


def subword_spelling(model: Model, typed: str) -> str:
    """The n-grams of a model that was trained in lower case know no capitals."""
    settings = model.about.settings
    lowered = settings.get("tokenizer") in ("words", "simple") and not settings.get("keep_case")
    return fold(spellings_of(typed, is_turkic(model))[0]) if lowered else typed.strip()


def find_row(model: Model, typed: str) -> int | None:
    """An exact key always wins. Only on a miss do letter case, `new_york` and tags come in."""
    exact = model.words.row(typed)
    if exact is not None:
        return exact
    for spelling in spellings_of(typed, is_turkic(model)):
        if rows := model.words.rows_like(spelling):
            return next((row for row in rows if model.words[row] == spelling), rows[0])
    return next(iter(tagged_rows(model.words, typed)), None)


def find_rows(model: Model, words: Sequence[str]) -> np.ndarray:
    """`find_row` for many words without blanks, with UNKNOWN in place of None."""
    model.check.vocabulary()
    rows, left = np.full(len(words), UNKNOWN), list(range(len(words)))
    if _WORDS_PER_SEARCH * len(words) > len(model) and key_style(model.words) == KeyStyle():
        rows = _rows_by_key(model.words, words, list)
        left = np.flatnonzero(rows == UNKNOWN).tolist()
        rows[left] = _rows_by_key(model.words, fold_all([words[n] for n in left]), fold_all)
        left = [n for n in left if "I" in words[n] or "İ" in words[n]]
    for place in left:
        rows[place] = UNKNOWN if (found := find_row(model, words[place])) is None else found
    return rows


def _rows_by_key(
    table: WordTable, words: Sequence[str], spell: Callable[[list[str]], list[str]]
) -> np.ndarray:
    """For each word, the first row whose key is that word once `spell` has been applied."""
    numbers = dict(zip(words, range(len(words)), strict=True))
    rows = np.full(len(words) + 1, UNKNOWN)  # the last takes the keys that are not wanted
    for start in reversed(range(0, len(table) if words else 0, _SCANNED_WORDS)):
        keys = spell(table.between(start, start + _SCANNED_WORDS))
        found = np.fromiter(map(numbers.get, keys, repeat(len(words))), int, len(keys))
        wanted, firsts = np.unique(found, return_index=True)
        rows[wanted] = start + firsts
    return rows[list(map(numbers.__getitem__, words))] if len(numbers) < len(words) else rows[:-1]


def known_words(model: Model, words: Iterable[str]) -> KnownWords:
    distinct = list(dict.fromkeys(words))
    if len(distinct) > MAX_LIST_WORDS:
        raise WvtuiError(f"A list takes up to {MAX_LIST_WORDS:,} words, not {len(distinct):,}.")
    entries = {word: with_direction(model, word) for word in distinct}
    found = {entry.word: entry for entry in entries.values() if entry}
    vectors = np.array([entry.vector for entry in found.values()], np.float64)
    vectors = vectors.reshape(len(found), model.dim)
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    missing = [word for word, entry in entries.items() if not entry]
    return KnownWords(list(found), units, missing, _notes(list(found.values())))


def with_direction(model: Model, word: str) -> Found | None:
    """Like `find_word`, without its search for near spellings, and not for a vector of zeros."""
    if model.subwords or find_row(model, word) is not None:
        with suppress(UnknownWord):
            return found if np.linalg.norm((found := find_word(model, word)).vector) else None
    return None


@dataclass(frozen=True)
class KeyStyle:
    joint: str = ""
    """What stands between a word and its part of speech."""
    prefixes: tuple[str, ...] = ()
    """English first, and then the more usual."""

    @property
    def is_multilingual(self) -> bool:
        return bool(self.prefixes) and self.prefixes[0].endswith("/")


@lru_cache(maxsize=8)
def key_style(table: WordTable) -> KeyStyle:
    rows = np.unique(np.linspace(0, len(table) - 1, _SAMPLED, dtype=np.int64))
    keys = [table[row] for row in rows.tolist()] if len(table) else []
    joints = Counter(match[2] for match in map(_TAG.fullmatch, keys) if match)
    if 2 * joints.total() > len(keys):
        return KeyStyle(joint=joints.most_common(1)[0][0])
    prefixes = Counter(match[0] for match in map(_PREFIX.match, keys) if match)
    if 4 * prefixes.total() <= len(keys):
        return KeyStyle()
    usual = [prefix for prefix, _ in prefixes.most_common()]
    english = re.sub(r"[a-z-]+/$", "en/", usual[0])
    return KeyStyle(prefixes=tuple(dict.fromkeys([english, *usual])))


def tagged_rows(table: WordTable, word: str, prefix: str | None = None) -> list[int]:
    """The rows of a word under any tag, the most frequent first; or in the first language."""
    style, parts = key_style(table), word.split()
    if style.joint and parts:
        # RusVectōrēs joins the parts of a name by `::`.
        for bare in dict.fromkeys(fold(between.join(parts)) for between in ("_", "::")):
            rows = table.rows_starting(bare + style.joint, _MOST_TAGGED)
            if found := [row for row in rows if _is_tagged(table[row], len(bare))]:
                return found
    for before in style.prefixes if prefix is None else [prefix]:
        if parts and (rows := table.rows_like(before + "_".join(parts))):
            return rows
    return []


def _is_tagged(key: str, length: int) -> bool:
    return bool(re.fullmatch(r"[A-Z$]+|WORK_OF_ART", key[length + 1 :]))


def spellings_of(typed: str, is_turkic: bool) -> list[str]:
    """What to look for, in any letter case. `Irak` is `ırak` first only in a Turkish model."""
    plain = [typed.strip(), "_".join(typed.split())]
    if "I" in typed or "İ" in typed:
        turkish = list(map(turkish_lower_case, plain))
        plain = turkish + plain if is_turkic else [*plain, *map(lower_case, plain), *turkish]
    return list(dict.fromkeys(plain))


def is_turkic(model: Model) -> bool:
    return (model.about.corpus.options or {}).get("language") in TURKIC


def near_spellings(model: Model, word: str, most: int = 5) -> list[str]:
    """Frequent words that are a slip or two of the fingers away."""
    # Training must run without rapidfuzz, and most lookups never miss.
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    matches = process.extract(
        fold(word),
        _frequent_words(model.words),
        scorer=OSA.distance,
        score_cutoff=1 if len(word) < 5 else 2,
        limit=most,
    )
    return [model.words[row] for _, _, row in matches]


@lru_cache(maxsize=1)
def _frequent_words(table: WordTable) -> list[str]:
    """Kept, since in the search box every half-typed word is a miss."""
    return list(map(fold, table.between(0, _SUGGESTED_AMONG)))


def _notes(found: list[Found]) -> list[str]:
    guessed = [entry.word for entry in found if entry.row is None]
    respelled = [f"{e.word} for {e.typed}" for e in found if e.row is not None and e.note]
    notes = {"From subwords:": guessed, "Used": respelled}
    return [f"{lead} {named(words)}." for lead, words in notes.items() if words]
