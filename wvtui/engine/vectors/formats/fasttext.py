"""fastText's .bin, read and written as `FastText::saveModel` lays it out."""

import re
import struct
from collections.abc import Iterator
from struct import Struct
from typing import Any, NamedTuple

import numpy as np

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.limits import MAX_DIM
from wvtui.engine.storage.arrays import ArrayWriter, map_array
from wvtui.engine.storage.records import Record
from wvtui.engine.storage.vocabulary import from_bytes, to_bytes
from wvtui.engine.vectors.model import Model, Side, row_blocks, sides_of, with_side
from wvtui.engine.vectors.reader import BLOCK_BYTES, Rows, VectorReader
from wvtui.engine.vectors.subwords import Ngrams
from wvtui.engine.vectors.writer import VectorWriter

_MAGIC = struct.pack("<i", 793712314)
_VERSION = 12
_SIGNATURE = struct.Struct("<4si")
"""Files from before May 2017 have none, and lack the pruning table and quantisation flags too."""

_ARGUMENTS = struct.Struct("<12id")
_DICTIONARY = struct.Struct("<3iq")
"""Entries, words, labels and tokens."""
_PRUNED = struct.Struct("<q")
_ENTRY = struct.Struct("<qb")
"""Behind each key and its NUL: the count, and whether it is a label."""
_SHAPE = struct.Struct("<2q")

_NEGATIVE_SAMPLING, _SKIPGRAM, _CLASSIFIER = 2, 2, 3

_ENDS_A_KEY = re.compile("\0")
_NOT_QUANTISED = b"\0"


class _Arguments(NamedTuple):
    dim: int
    window: int
    epochs: int
    min_count: int
    negative: int
    word_ngrams: int
    loss: int
    model: int
    buckets: int
    min_n: int
    max_n: int
    lr_update_rate: int
    sample: float


def recognises(beginning: bytes) -> bool:
    if beginning.startswith(_MAGIC):
        return True
    if len(beginning) < _ARGUMENTS.size + _DICTIONARY.size:
        return False
    early = _Arguments(*_ARGUMENTS.unpack_from(beginning))
    entries, words, labels, _ = _DICTIONARY.unpack_from(beginning, _ARGUMENTS.size)
    known = 0 < early.dim <= MAX_DIM and early.loss in (1, 2, 3) and early.model in (1, 2, 3)
    return known and entries == words + labels


def read(reader: VectorReader) -> Iterator[Rows]:
    file = _Cursor(reader)
    version = file.take(_SIGNATURE)[1] if reader.beginning.startswith(_MAGIC) else 0
    if version > _VERSION:
        raise WvtuiError(f"{reader.source} has fastText's format {version}. Use its .vec file.")
    given = _Arguments(*file.take(_ARGUMENTS))
    entries, count, _, _ = file.take(_DICTIONARY)
    pruned = file.take(_PRUNED)[0] if version else -1
    reader.expect(count, given.dim, other_rows=given.buckets)
    words, counts = file.dictionary(entries)
    if pruned >= 0 or (version and file.read(1) == b"\1"):
        raise WvtuiError(
            f"{reader.source} is a quantised fastText model (.ftz), which keeps only rough codes "
            "for its vectors. Use the .bin file that it was made from."
        )
    if len(words) != count or file.take(_SHAPE) != (count + given.buckets, given.dim):
        raise reader.damaged("its dictionary and its vectors do not match")
    if given.model == _CLASSIFIER:
        reader.notices.append("This is a fastText classifier: only its word vectors were taken.")

    # The words' own rows come first, and have to wait for the n-grams'.
    waiting = reader.snapshot / "own.npy"
    with ArrayWriter(waiting, np.float32, (given.dim,)) as writer:
        for block in reader.matrix(file.read, count, given.dim):
            writer.append(block)
    own_rows = map_array(waiting)
    table, subwords = reader.matrix(file.read, given.buckets, given.dim), None
    old_classifier = given.model == _CLASSIFIER and version == 11  # these ignore max_n
    if given.buckets > 0 and given.max_n > 0 and not old_classifier:
        ngrams = Ngrams(given.min_n, given.max_n, given.buckets)
        subwords = reader.keep_subwords(ngrams, table, given.dim)
    _skip(table)
    file.read(1 if version else 0)
    _skip(reader.matrix(file.read, file.take(_SHAPE)[0], given.dim))  # a cut-off file ends here
    try:
        for rows in row_blocks(own_rows):
            reader.progress("adding subwords", rows.start / min(count, reader.limit or count))
            some, own = words[rows], own_rows[rows]
            yield Rows(some, subwords.composed(some, own) if subwords else own, counts[rows])
    finally:
        waiting.unlink()


def write(writer: VectorWriter) -> None:
    model, subwords = writer.model, writer.model.subwords
    given = _arguments(model)
    keys = [key for words, _ in writer.blocks(_ENDS_A_KEY) for key in words]
    # Loaders expect counts that fall with the rank.
    counts = np.arange(len(model), 0, -1) if model.counts is None else model.counts
    with writer.file() as file:
        file.write(_SIGNATURE.pack(_MAGIC, _VERSION))
        file.write(_ARGUMENTS.pack(*given))
        file.write(_DICTIONARY.pack(len(model), len(model), 0, int(counts.sum())))
        file.write(_PRUNED.pack(-1))
        for key, count in zip(keys, counts.tolist(), strict=True):
            file.write(to_bytes(key) + b"\0" + _ENTRY.pack(count, 0))

        file.write(_NOT_QUANTISED + _SHAPE.pack(len(model) + given.buckets, model.dim))
        for rows in row_blocks(model.vectors):
            writer.progress("writing words", rows.start / len(model))
            vectors = model.vectors[rows].astype("<f4")
            file.write((subwords.own_rows(keys[rows], vectors) if subwords else vectors).tobytes())
        for rows in row_blocks(_zeros(given.buckets, model.dim)):
            assert subwords
            writer.progress("writing subwords", rows.start / given.buckets)
            file.write(subwords.rows(np.arange(rows.start, rows.stop)).tobytes())

        file.write(_NOT_QUANTISED + _SHAPE.pack(len(model), model.dim))
        has_output = model.side == Side.WORD and Side.CONTEXT in sides_of(model)
        output = (
            with_side(model, Side.CONTEXT).vectors if has_output else _zeros(*model.vectors.shape)
        )
        for rows in row_blocks(output):
            file.write(output[rows].astype("<f4").tobytes())
    if not subwords:
        writer.notes.append(f"{model.name} has no subwords: fastText gives unknown words zeros.")


def _skip(blocks: Iterator[np.ndarray]) -> None:
    for _ in blocks:
        pass


class _Cursor:
    """Reads records of unknown length from a stream that cannot go back."""

    def __init__(self, reader: VectorReader) -> None:
        self._intake, self._data, self._at = reader, b"", 0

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
            if self._data.find(b"\0", self._at, len(self._data) - _ENTRY.size) < 0:
                self._refill()
            end = self._data.find(b"\0", self._at, len(self._data) - _ENTRY.size)
            if end < 0:
                raise self._intake.miscounted(entries, found)
            key = self.read(end + 1 - self._at)[:-1]
            count, is_label = self.take(_ENTRY)
            if not is_label:
                words.append(from_bytes(key))
                counts.append(count)
        return words, np.array(counts, np.int64)

    def _refill(self) -> None:
        self._data, self._at = self._data[self._at :] + self._intake.read(BLOCK_BYTES), 0


def _arguments(model: Model) -> _Arguments:
    """fastText's own defaults stand in for what the model does not know about itself."""
    usual: Record = {"window": 5, "epochs": 5, "negative": 5, "sample": 1e-4}
    settings = model.about.settings
    known = {name: settings[name] for name in usual if settings.get(name) is not None}
    ngrams = model.subwords.ngrams if model.subwords else Ngrams(0, 0, 0)
    return _Arguments(
        dim=model.dim,
        min_count=1,
        word_ngrams=1,
        loss=_NEGATIVE_SAMPLING,
        model=_SKIPGRAM,
        buckets=ngrams.buckets,
        min_n=ngrams.min_n,
        max_n=ngrams.max_n,
        lr_update_rate=100,
        **usual | known,
    )


def _zeros(rows: int, dim: int) -> np.ndarray:
    return np.broadcast_to(np.float32(0), (rows, dim))
