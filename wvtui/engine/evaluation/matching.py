"""Which rows of a model stand for a benchmark's words."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain

import numpy as np

from wvtui.engine.search.lookup import KeyStyle, is_turkic, key_style, spellings_of, tagged_rows
from wvtui.engine.storage.vocabulary import WordTable, fold
from wvtui.engine.vectors.model import Model

CASE_RULE = "Letter case is ignored: a word's most frequent spelling stands for all."

# One search of the table costs about as much as reading this many of its words in order.
_WORDS_PER_SEARCH = 100


def spellings(
    table: WordTable, words: Iterable[str], limit: int, *, turkic: bool = False
) -> dict[str, list[int]]:
    """Each word's rows below `limit` in any letter case, the most frequent first."""
    folded = {word: list(map(fold, spellings_of(word, turkic))) for word in dict.fromkeys(words)}
    keys = set(chain.from_iterable(folded.values()))
    if limit > _WORDS_PER_SEARCH * len(keys):
        found = {key: [row for row in table.rows_like(key) if row < limit] for key in keys}
    else:
        found = {key: [] for key in keys}
        for row, key in enumerate(map(fold, table.between(0, limit))):
            if key in found:
                found[key].append(row)
    rows = {word: next(filter(None, map(found.get, own)), []) for word, own in folded.items()}
    if unknown := [word for word, own in rows.items() if not own]:
        prefix = language_prefix(table, unknown)
        rows |= {w: [r for r in tagged_rows(table, w, prefix) if r < limit] for w in unknown}
    return rows


def language_prefix(table: WordTable, words: list[str]) -> str | None:
    """Of a multilingual model's languages, the one that has the most of these words."""
    sample, prefixes = words[:: len(words) // 50 + 1], key_style(table).prefixes
    known = {p: sum(bool(tagged_rows(table, word, p)) for word in sample) for p in prefixes}
    return max(known, key=known.__getitem__, default=None)


def candidates_for(model: Model, words: Iterable[str], limit: int) -> tuple[Model, int]:
    """The model and the number of its first words among which analogies are answered.

    ConceptNet's keys are in the order of the alphabet, so there it is all of one language.
    """
    if not key_style(model.words).is_multilingual:
        return model, min(limit or len(model), len(model))
    prefix = language_prefix(model.words, list(dict.fromkeys(words)))
    rows, norms = model.words.rows_starting(prefix or "", len(model)), np.zeros_like(model.norms)
    norms[rows] = model.norms[rows]
    return replace(model, norms=norms), max(rows, default=0) + 1


def matching_notes(model: Model, known: dict[str, list[int]]) -> list[str]:
    style = key_style(model.words)
    keys = ((word, model.words[rows[0]]) for word, rows in known.items() if style != KeyStyle())
    word, key = next(((w, k) for w, k in keys if len(k) > len(w)), ("", ""))
    return (
        [CASE_RULE, f"Words stand for keys as '{word}' does for '{key}'."] if key else [CASE_RULE]
    )


def usable_rows(model: Model, words: Iterable[str], limit: int) -> dict[str, list[int]]:
    """Like `spellings`, for words with a direction. As in gensim, subwords do not count."""
    model.check.vocabulary()
    found = spellings(model.words, words, limit, turkic=is_turkic(model))
    usable = {word: [row for row in rows if model.norms[row] > 0] for word, rows in found.items()}
    return {word: rows for word, rows in usable.items() if rows}


def missing_words(words: Iterable[str], known: dict[str, list[int]]) -> list[str]:
    """Those that cost the most items first."""
    return [word for word, _ in Counter(word for word in words if word not in known).most_common()]
