"""Lists of words, typed or in a file, and which of them a model knows."""

import csv
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wvtui.engine.analysis.user_files import as_file, read_text
from wvtui.engine.search.lookup import Found, UnknownWord, find_row, find_word
from wvtui.engine.vectors.model import Model
from wvtui.engine.workspace.errors import WvtuiError

MAX_LIST_WORDS = 2000
_MAX_CHARACTERS = 1_000_000
_HEADINGS = ("word", "words", "term", "terms")
_FILE_NAME = re.compile(r"[^,]+\.(txt|csv|tsv|json)(:[^,]*)?", re.IGNORECASE)
_JSON = re.compile(r'\s*(\{\s*"|\[\s*")')


@dataclass(frozen=True, eq=False)
class KnownWords:
    words: list[str]
    """The model's keys, each once."""
    units: np.ndarray
    missing: list[str]
    notes: list[str]


def word_list(reference: str) -> list[str]:
    """A file, one list of a JSON file as in `lists.json:math`, or words with commas between."""
    file, _, name = reference.rpartition(":")
    if path := as_file(reference):
        return _from_file(path, None)
    if path := as_file(file):
        return _from_file(path, name)
    if _FILE_NAME.fullmatch(reference):
        raise WvtuiError(f"There is no file '{file or reference}'.")
    return _split([reference])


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


def named(words: list[str], most: int = 20) -> str:
    more = f" and {len(words) - most:,} more" * (len(words) > most)
    return ", ".join(words[:most]) + more


def _notes(found: list[Found]) -> list[str]:
    guessed = [entry.word for entry in found if entry.row is None]
    respelled = [f"{e.word} for {e.typed}" for e in found if e.row is not None and e.note]
    notes = {"From subwords:": guessed, "Used": respelled}
    return [f"{lead} {named(words)}." for lead, words in notes.items() if words]


def _from_file(path: Path, name: str | None) -> list[str]:
    text = read_text(path, _MAX_CHARACTERS)
    if name is not None or _JSON.match(text):
        return _from_json(path, text, name)
    words = _split([line for line in text.splitlines() if not line.lstrip('" ').startswith("# ")])
    return words[1:] if words and words[0].lower() in _HEADINGS else words


def _from_json(path: Path, text: str, name: str | None) -> list[str]:
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise WvtuiError(f"{path} is not valid JSON ({error}).") from error
    if isinstance(content, dict) and name not in content:
        raise WvtuiError(f"Name a list of {path}, as in {path}:NAME. It has: {', '.join(content)}.")
    words = content[name] if isinstance(content, dict) else content
    if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
        raise WvtuiError(f"{path} does not hold a list of words there.")
    return words


def _split(lines: list[str]) -> list[str]:
    """Blanks separate words only where nothing else does, so that `new york` can be one."""
    try:
        rows = [
            next(csv.reader([re.sub(r"[;\t\n\r]", ",", line)], skipinitialspace=True))
            for line in lines
        ]
    except csv.Error as error:
        raise WvtuiError(f"This is not a list of words ({error}).") from error
    cells = [cell for row in rows for cell in row if cell.strip()]
    is_one_run = len(cells) == 1 and all(len(row) <= 1 for row in rows)
    return cells[0].split() if is_one_run else [cell.strip() for cell in cells]
