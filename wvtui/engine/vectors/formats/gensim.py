"""gensim's own files (.model, .kv): a pickle, with its large arrays in files beside it."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from operator import itemgetter
from pathlib import PurePath
from typing import Any

import numpy as np

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.io.compression import SUFFIXES
from wvtui.engine.io.sources import Source, open_source
from wvtui.engine.storage.arrays import NPY_DAMAGE
from wvtui.engine.storage.vocabulary import from_bytes, to_bytes
from wvtui.engine.vectors.formats.unpickling import MALFORMED, MARKS, Array, attributes, load
from wvtui.engine.vectors.model import row_blocks
from wvtui.engine.vectors.reader import Rows, VectorReader
from wvtui.engine.vectors.subwords import Ngrams, Subwords

_NGRAM_SETTINGS = itemgetter("min_n", "max_n", "bucket")


@dataclass(frozen=True)
class _Table:
    length: int
    dim: int
    blocks: Iterator[np.ndarray]


def recognises(beginning: bytes) -> bool:
    return beginning.startswith((*MARKS, b"ccopy_reg\n"))


def read(reader: VectorReader) -> Iterator[Rows]:
    try:
        with ExitStack() as files:
            yield from _read(reader, files)
    except MALFORMED as error:
        raise reader.damaged(f"it is not as gensim writes it ({error!r:.100})") from error


def _read(reader: VectorReader, files: ExitStack) -> Iterator[Rows]:
    reader.progress("reading", None)
    content, ignored = load(reader.opened.stream)
    whole, unrun = attributes(content), f"It names {', '.join(ignored[:3])}. Nothing was run."
    holder, prefix = (attributes(whole["wv"]), "wv.") if "wv" in whole else (whole, "")

    def table(*names: str) -> _Table | None:
        found = (_open_table(reader, files, holder, prefix, name) for name in names)
        return next(filter(None, found), None)

    vectors, subwords = table("vectors", "syn0"), None
    own_rows = None if vectors else table("vectors_vocab")  # gensim 4 keeps fastText's parts only
    keys = next(
        (holder[name] for name in ("index_to_key", "index2word", "index2entity") if name in holder),
        None,
    )
    if keys is None or not (rows := vectors or own_rows):
        empty = f"{reader.source} is a pickle, but holds no word vectors of gensim's."
        raise WvtuiError(f"{empty} {unrun}" if ignored else empty)
    if ignored:
        reader.notices.append(f"Only the model's vectors were taken. {unrun}")
    # Room that was reserved for further keys has None for a key.
    words = [_word(key) for key in keys[: keys.index(None) if None in keys else None]]
    if len(keys) != rows.length:
        raise reader.miscounted(len(keys), rows.length)
    reader.expect(len(words), rows.dim)

    reordered = any(bucket != row for bucket, row in (holder.get("hash2index") or {}).items())
    if (
        holder.get("compatible_hash")
        and not reordered
        and holder.get("bucket")
        and holder["max_n"] > 0
    ):
        ngrams, parts = Ngrams(*map(int, _NGRAM_SETTINGS(holder))), table("vectors_ngrams")
        if parts is None or (parts.length, parts.dim) != (ngrams.buckets, rows.dim):
            raise reader.damaged("its n-grams do not match its settings")
        subwords = reader.keep_subwords(ngrams, parts.blocks, rows.dim)
    elif holder.get("max_n") and holder.get("bucket", True):
        reader.notices.append(
            "Its subwords were left out: early gensim versions stored them otherwise."
        )
    yield from _rows(words, rows, _counts(holder, keys, len(words)), subwords if own_rows else None)


def _open_table(
    reader: VectorReader, files: ExitStack, holder: dict[str, Any], prefix: str, name: str
) -> _Table | None:
    if isinstance(inline := holder.get(name), Array):
        values = inline.values()
        length, dim = values.shape
        return _Table(length, dim, (values[rows] for rows in row_blocks(values)))
    if name not in holder.get("__numpys", ()):
        return None
    companion = _companion(reader.source, prefix + name)
    stream = files.enter_context(open_source(companion)).stream
    try:
        np.lib.format.read_magic(stream)
        (length, dim), is_fortran, dtype = np.lib.format.read_array_header_1_0(stream)
    except NPY_DAMAGE as error:
        raise WvtuiError(
            f"{companion} is no numpy matrix: it is damaged, or a Git LFS pointer. Copy it again."
        ) from error
    if is_fortran or dtype.kind != "f" or dim < 1:
        raise WvtuiError(f"{companion} does not hold rows of numbers, as gensim writes them.")
    blocks = replace(reader, source=companion).matrix(stream.read, length, dim, dtype)
    return _Table(length, dim, blocks)


def _companion(source: Source, attribute: str) -> Source:
    """gensim writes `x.NAME.npy`, or `x.gz.NAME.npz`. People also compress each file afterwards."""
    own = PurePath(source.member or source.path)
    wanted = f"{own.name}.{attribute}.npy"
    packed = [f"{own.stem}.{attribute}.npy{own.suffix}", f"{own.stem}.{attribute}.npy"]
    for name in [wanted, *packed] if own.suffix in SUFFIXES else [wanted]:
        if found := source.beside(name):
            return found
    if (archive := source.path.with_name(f"{own.name}.{attribute}.npz")).is_file():
        return Source(archive, "val.npy")
    raise WvtuiError(
        f"{source} keeps its vectors in the companion file {wanted}, which is missing. "
        "Put that file beside it."
    )


def _rows(
    words: list[str], table: _Table, counts: np.ndarray | None, adding: Subwords | None
) -> Iterator[Rows]:
    start = 0
    for block in table.blocks:
        rows = slice(start, start := start + len(block))
        some = words[rows]
        vectors = block[: len(some)].astype(np.float32)
        known = None if counts is None else counts[rows]
        yield Rows(some, adding.composed(some, vectors) if adding else vectors, known)


def _word(key: object) -> str:
    if not isinstance(key, bytes | str | int):
        raise TypeError("a key is no word")
    return from_bytes(key if isinstance(key, bytes) else to_bytes(str(key)))


def _counts(holder: dict[str, Any], keys: list[Any], words: int) -> np.ndarray | None:
    if "count" in holder.get("expandos", {}):
        counts = holder["expandos"]["count"].values()[:words].astype(np.int64)
    elif holder.get("vocab"):
        listed = [attributes(holder["vocab"][key]).get("count") or 0 for key in keys[:words]]
        counts = np.array(listed, np.int64)
    else:
        return None
    # For a file without counts, gensim makes some up: a countdown, or all the same.
    made_up = len(np.unique(np.diff(counts))) == 1 and counts[0] - counts[1] in (0, 1)
    return counts if counts.shape == (words,) and not made_up else None
