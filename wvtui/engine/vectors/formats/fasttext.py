"""fastText's .bin: settings, a dictionary, the words' and n-grams' rows, and the output layer."""

from collections.abc import Iterator
from struct import Struct
from typing import Any

import numpy as np

from wvtui.engine.vectors.formats import fasttext_layout as layout
from wvtui.engine.vectors.formats.fasttext_layout import Arguments
from wvtui.engine.vectors.intake import BLOCK_BYTES, Intake, Rows
from wvtui.engine.vectors.model import row_blocks
from wvtui.engine.vectors.subwords import Ngrams
from wvtui.engine.workspace.arrays import ArrayWriter, map_array
from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.limits import MAX_DIM
from wvtui.engine.workspace.words import from_bytes


def recognises(beginning: bytes) -> bool:
    if beginning.startswith(layout.MAGIC):
        return True
    if len(beginning) < layout.ARGUMENTS.size + layout.DICTIONARY.size:
        return False
    early = Arguments(*layout.ARGUMENTS.unpack_from(beginning))
    entries, words, labels, _ = layout.DICTIONARY.unpack_from(beginning, layout.ARGUMENTS.size)
    known = 0 < early.dim <= MAX_DIM and early.loss in (1, 2, 3) and early.model in (1, 2, 3)
    return known and entries == words + labels


def read(intake: Intake) -> Iterator[Rows]:
    file = _Cursor(intake)
    version = file.take(layout.SIGNATURE)[1] if intake.beginning.startswith(layout.MAGIC) else 0
    if version > layout.VERSION:
        raise WvtuiError(f"{intake.source} has fastText's format {version}. Use its .vec file.")
    given = Arguments(*file.take(layout.ARGUMENTS))
    entries, count, _, _ = file.take(layout.DICTIONARY)
    pruned = file.take(layout.PRUNED)[0] if version else -1
    intake.expect(count, given.dim, other_rows=given.buckets)
    words, counts = file.dictionary(entries)
    if pruned >= 0 or (version and file.read(1) == b"\1"):
        raise WvtuiError(
            f"{intake.source} is a quantised fastText model (.ftz), which keeps only rough codes "
            "for its vectors. Use the .bin file that it was made from."
        )
    if len(words) != count or file.take(layout.SHAPE) != (count + given.buckets, given.dim):
        raise intake.damaged("its dictionary and its vectors do not match")
    if given.model == layout.CLASSIFIER:
        intake.notices.append("This is a fastText classifier: only its word vectors were taken.")

    # The words' own rows come first, and have to wait for the n-grams'.
    waiting = intake.snapshot / "own.npy"
    with ArrayWriter(waiting, np.float32, (given.dim,)) as writer:
        for block in intake.matrix(file.read, count, given.dim):
            writer.append(block)
    own_rows = map_array(waiting)
    table, subwords = intake.matrix(file.read, given.buckets, given.dim), None
    old_classifier = given.model == layout.CLASSIFIER and version == 11  # these ignore max_n
    if given.buckets > 0 and given.max_n > 0 and not old_classifier:
        ngrams = Ngrams(given.min_n, given.max_n, given.buckets)
        subwords = intake.keep_subwords(ngrams, table, given.dim)
    _skip(table)
    file.read(1 if version else 0)
    _skip(
        intake.matrix(file.read, file.take(layout.SHAPE)[0], given.dim)
    )  # a cut-off file ends here
    try:
        for rows in row_blocks(own_rows):
            intake.progress("adding subwords", rows.start / min(count, intake.limit or count))
            some, own = words[rows], own_rows[rows]
            yield Rows(some, subwords.composed(some, own) if subwords else own, counts[rows])
    finally:
        waiting.unlink()


def _skip(blocks: Iterator[np.ndarray]) -> None:
    for _ in blocks:
        pass


class _Cursor:
    """Reads records of unknown length from a stream that cannot go back."""

    def __init__(self, intake: Intake) -> None:
        self._intake, self._data, self._at = intake, b"", 0

    def read(self, count: int) -> bytes:
        if self._at + count > len(self._data):
            self._refill()
        self._at += count
        return self._data[self._at - count : self._at]

    def take(self, record: Struct) -> tuple[Any, ...]:
        if len(data := self.read(record.size)) < record.size:
            raise self._intake.damaged("it ends too soon")
        return record.unpack(data)

    def dictionary(self, entries: int) -> tuple[list[str], np.ndarray]:
        words, counts = [], []
        for found in range(entries):
            if self._data.find(b"\0", self._at, len(self._data) - layout.ENTRY.size) < 0:
                self._refill()
            end = self._data.find(b"\0", self._at, len(self._data) - layout.ENTRY.size)
            if end < 0:
                raise self._intake.miscounted(entries, found)
            key = self.read(end + 1 - self._at)[:-1]
            count, is_label = self.take(layout.ENTRY)
            if not is_label:
                words.append(from_bytes(key))
                counts.append(count)
        return words, np.array(counts, np.int64)

    def _refill(self) -> None:
        self._data, self._at = self._data[self._at :] + self._intake.read(BLOCK_BYTES), 0
