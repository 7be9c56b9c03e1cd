"""Which rows of a model stand for a benchmark's words."""

from collections import Counter
from collections.abc import Iterable

from wvtui.engine.vectors.model import Model
from wvtui.engine.workspace.words import WordTable, fold

CASE_RULE = "Letter case is ignored: a word's most frequent spelling stands for all."

# One search of the table costs about as much as reading this many of its words in order.
_WORDS_PER_SEARCH = 100


def spellings(table: WordTable, words: Iterable[str], limit: int) -> dict[str, list[int]]:
    """Each word's rows below `limit` in any letter case, the most frequent first."""
    folded = {word: fold(word) for word in words}
    keys = {*folded.values(), *("_".join(key.split()) for key in folded.values())}
    if limit > _WORDS_PER_SEARCH * len(keys):
        found = {key: [row for row in table.rows_like(key) if row < limit] for key in keys}
    else:
        found = {key: [] for key in keys}
        for row, key in enumerate(map(fold, table.between(0, limit))):
            if key in found:
                found[key].append(row)
    return {word: found[key] or found["_".join(key.split())] for word, key in folded.items()}


def usable_rows(model: Model, words: Iterable[str], limit: int) -> dict[str, list[int]]:
    """Like `spellings`, for words with a direction. As in gensim, subwords do not count."""
    found = spellings(model.words, words, limit)
    usable = {word: [row for row in rows if model.norms[row] > 0] for word, rows in found.items()}
    return {word: rows for word, rows in usable.items() if rows}


def missing_words(words: Iterable[str], known: dict[str, list[int]]) -> list[str]:
    """Those that cost the most items first."""
    return [word for word, _ in Counter(word for word in words if word not in known).most_common()]
