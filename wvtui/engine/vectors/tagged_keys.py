"""Keys that wrap a word, such as `cat_NOUN` and `/c/en/cat`, found by the plain word."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from wvtui.engine.workspace.words import WordTable, fold

_TAG = re.compile(r"(.+)([_|])[A-Z][A-Z_$]{0,11}")
# SentencePiece and byte-level BPE put a mark before a token that begins a word.
_PREFIX = re.compile(r"/c/[a-z-]{2,12}/|/?[a-z]{2}/|[▁Ġ]")
_SAMPLED, _MOST_TAGGED = 200, 100_000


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
