"""From a foreign file to a stored model, validating one block of rows at a time."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from wvtui.engine.common.display import quoted_examples
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.limits import MAX_WORDS
from wvtui.engine.common.progress import Progress, silent
from wvtui.engine.io.sources import Source, only_source, open_source
from wvtui.engine.storage.about import About, SourceInfo
from wvtui.engine.storage.vocabulary import WordTable, to_bytes
from wvtui.engine.vectors.format_detection import (
    beginning_of,
    choose_source,
    format_of,
    source_at,
    unrecognised,
)
from wvtui.engine.vectors.formats import READERS, WITHOUT_KEYS, implementation
from wvtui.engine.vectors.formats.key_files import projector_labels
from wvtui.engine.vectors.model import row_norms
from wvtui.engine.vectors.reader import Rows, VectorReader
from wvtui.engine.vectors.store import describe, new_snapshot, write_vectors

_EXAMPLES = 3
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_BLANK = re.compile(r"[\s\x00-\x1f]|^$")
_FINDINGS = {
    "duplicates": "duplicate key(s) left out, since the first vector wins",
    "keys_with_blanks": "key(s) are empty, or hold blanks or control characters",
    "keys_not_utf8": "key(s) are not UTF-8, and keep their bytes (if they should be text, "
    "name their --encoding)",
    "zero_rows": "vector(s) are all zeros, and will never be a neighbour",
}


def convert(
    file: str,
    folder: str,
    *,
    member: str | None = None,
    limit: int | None = None,
    label: str | None = None,
    words: str | None = None,
    encoding: str | None = None,
    progress: Progress = silent,
) -> None:
    """Store a file's model in `folder`. `label` stands for the file where that is a download."""
    source = choose_source(Source(Path(file), member, label))
    beginning = beginning_of(source)
    name, keys = format_of(beginning), _key_file(source, words)
    if keys and name in (None, "text", "word2vec-binary") and _holds_only_numbers(beginning):
        name = "table"  # whole numbers would pass for keys, or for word2vec's first line
    elif not words:
        keys = None
    if not name:
        raise unrecognised(source, beginning)
    with (
        new_snapshot(Path(folder)) as snapshot,
        open_source(source) as opened,
        np.errstate(all="ignore"),  # the validator names what is not finite
    ):
        reader = VectorReader(source, opened, snapshot, limit, progress, name, keys, encoding)
        if name not in WITHOUT_KEYS:
            reader.refuse_words()
        with closing(implementation(READERS[name]).read(reader)) as blocks:
            try:
                _store(reader, blocks)
            except EOFError as error:  # compressed data that ends too soon
                message = f"{source} is cut off.{reader.shortfall} Copy it again."
                raise WvtuiError(message) from error
        progress("saving", None)


def _key_file(source: Source, words: str | None) -> Source | None:
    if not words:
        return projector_labels(source)
    if keys := source_at(words):
        return keys if keys.member else only_source(keys.path)
    raise WvtuiError(f"There is no file '{words}' for --words.")


def _holds_only_numbers(beginning: bytes) -> bool:
    return not beginning.translate(None, b"0123456789+-.eE \t\r\n")


def _recoded(blocks: Iterator[Rows], encoding: str | None) -> Iterator[Rows]:
    """Keys in the given encoding, once one has shown that they are not UTF-8."""
    is_foreign = False
    for rows in blocks:
        is_foreign = is_foreign or bool(encoding and _STRAY_BYTE.search("".join(rows.words)))
        if is_foreign and encoding:
            words = [to_bytes(word).decode(encoding, "replace") for word in rows.words]
            rows = replace(rows, words=words)
        yield rows


def _store(reader: VectorReader, blocks: Iterator[Rows]) -> None:
    validator = _Validator(reader.source, reader.limit)
    kept = validator.passed(map(reader.counted, _recoded(blocks, reader.encoding)))
    if (first := next(kept, None)) is None:
        raise WvtuiError(f"{reader.source} holds no vectors.")
    write_vectors(reader.snapshot, chain([first], kept), first.shape[1])
    reader.progress("sorting the words", None)
    about = About(
        subwords=reader.subwords,
        source=SourceInfo(str(reader.source), reader.format, reader.limit),
        findings=validator.findings(),
        notices=reader.notices + validator.notices(),
    )
    describe(reader.snapshot, WordTable.of(validator.words), validator.counts(), about)


class _Validator:
    """Checks every import, whatever its format: duplicates, odd keys, zeros and broken numbers."""

    def __init__(self, source: Source, limit: int | None) -> None:
        self.words: list[str] = []
        self._source, self._limit = source, limit or MAX_WORDS + 1
        self._counts: list[np.ndarray] = []
        self._met: Counter[str] = Counter()
        self._examples: dict[str, list[str]] = defaultdict(list)

    def passed(self, blocks: Iterable[Rows]) -> Iterator[np.ndarray]:
        """The vectors to keep. It reads no further than the limit."""
        seen: set[str] = set()
        for rows in blocks:
            if (new := self._new_rows(rows, seen)).words:
                self._inspect(new.words, new.vectors)
                self.words += new.words
                if new.counts is not None:
                    self._counts.append(new.counts)
                yield new.vectors
            if len(self.words) > MAX_WORDS:
                raise WvtuiError(f"{self._source} has over {MAX_WORDS:,} words. Use --limit.")
            if len(self.words) == self._limit:
                return

    def counts(self) -> np.ndarray | None:
        return np.concatenate(self._counts).astype(np.int64) if self._counts else None

    def findings(self) -> dict[str, int]:
        return {kind: self._met[kind] for kind in _FINDINGS}

    def notices(self) -> list[str]:
        return [
            f"{count:,} {_FINDINGS[kind]}: {quoted_examples(self._examples[kind], count)}"
            for kind, count in self.findings().items()
            if count
        ]

    def _new_rows(self, rows: Rows, seen: set[str]) -> Rows:
        distinct = set(rows.words)
        if len(distinct) == len(rows.words) <= self._limit - len(seen) and seen.isdisjoint(
            distinct
        ):
            seen |= distinct
            return rows
        places = []
        for place, word in enumerate(rows.words):
            if word in seen:
                self._note("duplicates", [word])
                continue
            seen.add(word)
            places.append(place)
            if len(seen) == self._limit:
                break
        counts = None if rows.counts is None else rows.counts[places]
        return Rows([rows.words[place] for place in places], rows.vectors[places], counts)

    def _inspect(self, words: list[str], vectors: np.ndarray) -> None:
        norms = row_norms(vectors)
        if not (finite := np.isfinite(norms)).all():
            word = quoted_examples([words[finite.argmin()]], 1)
            raise WvtuiError(
                f"In {self._source}, the vector of {word} holds "
                "NaN, infinity or huge numbers. The file is damaged, or its training diverged."
            )
        self._note("zero_rows", [words[row] for row in np.flatnonzero(norms == 0)])
        odd = [word for word in words if not word.isprintable() or " " in word or not word]
        self._note("keys_with_blanks", list(filter(_BLANK.search, odd)))
        self._note("keys_not_utf8", list(filter(_STRAY_BYTE.search, odd)))

    def _note(self, kind: str, words: list[str]) -> None:
        self._met[kind] += len(words)
        self._examples[kind] += words[: _EXAMPLES - len(self._examples[kind])]
