"""The keys of a bare matrix: where their file lies, and how it is read."""

import codecs
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePath
from typing import Any

import numpy as np

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.io import tables
from wvtui.engine.io.compression import SUFFIXES
from wvtui.engine.io.decoding import decoded
from wvtui.engine.io.signatures import refuse_known
from wvtui.engine.io.sources import Opened, Source, open_source
from wvtui.engine.io.tables.json_records import MAX_DOCUMENT_CHARACTERS, json_document
from wvtui.engine.io.tables.rows import Hints, number
from wvtui.engine.storage.arrays import NPY_DAMAGE, NPY_MARK
from wvtui.engine.storage.vocabulary import fold, from_bytes
from wvtui.engine.vectors.formats import unpickling
from wvtui.engine.vectors.model import row_blocks
from wvtui.engine.vectors.reader import Rows, VectorReader
from wvtui.engine.vectors.writer import VectorWriter

_OWN_ENDING = ".vocab.json"
"""What `export` adds to a matrix's whole name, so that two formats of one model do not collide."""

_ENDINGS = ("vocab", "vocab.txt", "vocab.json", "vocab.pkl", "words.txt", "words.npy", "keys.txt")
_GENERAL = ("tokenizer.json", "vocab.json", "vocab.txt", "vocab.npy", "words.txt", "words.npy")

KEY_HEADING = re.compile(r"(word|wort|token|term|key|label|name|node|item|vocab|lemma|id)s?|x|0")

_COUNTED = re.compile(r"(\S+)[ \t]\d+")
_JSON = re.compile(rb'\s*(\{\s*"[^"\n]*"\s*:|\[\s*"[^\n]*",)')
_HALF_PAIR = re.compile("[\ud800-\udc7f\udd00-\udfff]")
"""Lone surrogates, but for those that stand for stray bytes."""
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)

_HEADER_HINT = " If its first numbers are the keys, put word2vec's line `WORDS DIM` above them."


def keyed(
    reader: VectorReader, blocks: Iterable[np.ndarray], count: Callable[[], int]
) -> Iterator[Rows]:
    """The blocks of a matrix with their keys. `count` gives its rows, and may be slow."""
    if not (source := reader.words or companion_of(reader.source)):
        is_gensims = ".vectors" in reader.source.name or ".syn" in reader.source.name
        raise WvtuiError(
            f"{reader.source} is a matrix of numbers without words. Import it with --words FILE, "
            "which lists a key for each row."
            + (" Or name the gensim file that it belongs to." if is_gensims else "")
            + (_HEADER_HINT if reader.format == "table" else "")
        )
    keys, start = _read_keys(source, count, reader.encoding), 0

    def mismatch() -> WvtuiError:
        return WvtuiError(
            f"{reader.source} has {count():,} rows, but {source} has {len(keys):,} keys. "
            "--words must name a file with one key for each row."
        )

    if (reader.promised or reader.limit) and count() != len(keys):
        raise mismatch()
    if not reader.words:
        reader.notices.append(f"Took the keys from {source.name}.")
    for block in blocks:
        if start + len(block) > len(keys):
            raise mismatch()
        yield Rows(keys[start : (start := start + len(block))], block.astype(np.float32))
    if start != len(keys):
        raise mismatch()


def write_with_keys(writer: VectorWriter, header: bytes) -> None:
    """The matrix as raw float32 behind a header, and beside it a JSON list of its keys."""
    model = writer.model
    with writer.file() as file:
        file.write(header)
        for rows in row_blocks(model.vectors):
            writer.progress("writing", rows.start / len(model))
            file.write(model.vectors[rows].astype("<f4").tobytes())
    with writer.file(writer.name + _OWN_ENDING) as file:
        file.write(json.dumps(model.words.between(0, len(model)), indent=0).encode())


def projector_labels(matrix: Source) -> Source | None:
    """The file that `export --format projector` writes beside the vectors."""
    return matrix.beside(f"{_stem(matrix)}.metadata.tsv")


def companion_of(matrix: Source) -> Source | None:
    stem = _stem(matrix)
    names = [f"{stem}{joint}{ending}" for joint in "._-" for ending in _ENDINGS]
    if stem.endswith("-w"):  # HistWords
        names.insert(0, f"{stem[:-2]}-vocab.pkl")
    if stem in ("model", "vectors", "embeddings", "tensor", "tensors"):
        names += [*_GENERAL, "metadata.tsv"]
    own = matrix.beside(_unpacked(matrix).name + _OWN_ENDING)
    return own or projector_labels(matrix) or next(filter(None, map(matrix.beside, names)), None)


def _stem(matrix: Source) -> str:
    return _unpacked(matrix).stem


def _unpacked(matrix: Source) -> PurePath:
    path = PurePath(matrix.name)
    return path.with_suffix("") if path.suffix.lower() in SUFFIXES else path


def _read_keys(source: Source, count_rows: Callable[[], int], encoding: str | None) -> list[str]:
    """In the order of the rows. A first line such as `word` is a heading if it is one too many."""
    with open_source(source) as opened:
        refuse_known(source, opened.beginning)
        keys = _keys_in(opened, encoding)
    has_heading = keys and KEY_HEADING.fullmatch(fold(keys[0])) and len(keys) == count_rows() + 1
    return keys[1:] if has_heading else keys


def _keys_in(opened: Opened, encoding: str | None) -> list[str]:
    source, start = opened.source, opened.beginning
    if start.startswith(NPY_MARK):
        return _listed(source, _from_numpy(opened))
    if source.suffix in (".pkl", ".pickle") or start[:2] in unpickling.MARKS:
        try:
            return _listed(source, unpickling.load(opened.stream)[0])
        except unpickling.MALFORMED as error:
            raise WvtuiError(f"{source} is a damaged pickle. Copy it again.") from error
    if source.suffix == ".json" or (source.suffix != ".tsv" and _JSON.match(start)):
        documents = json_document(decoded(opened, encoding), MAX_DOCUMENT_CHARACTERS)
        return _listed(source, _vocabulary(documents[0]) if len(documents) == 1 else None)
    is_wide = all(b"\t" in line for line in start.splitlines()[:2])
    if tables.is_binary_table(start) or source.suffix == ".csv" or is_wide:
        return _from_table(opened, encoding)
    # Line by line and byte by byte, since `,` and `"` are keys too.
    if start.startswith(_UTF16_MARKS):
        text = "".join(decoded(opened).pieces())
    else:
        text = from_bytes(opened.stream.read().removeprefix(codecs.BOM_UTF8))
    lines = list(filter(None, re.split("[\r\n]", text)))
    if source.suffix == ".tsv":  # the Projector takes each line as it is
        return lines
    if lines and all(map(_COUNTED.fullmatch, lines)):  # counts, as in GloVe's, or rows
        keys, numbers = zip(*map(str.split, lines), strict=True)
        return _in_order(list(keys), [list(numbers)])
    is_quoted = len(lines) > 1 and all(re.fullmatch(r'".+"', line) for line in lines)
    return [line[1:-1] for line in lines] if is_quoted else lines


def _from_numpy(opened: Opened) -> object:
    try:
        values = np.load(io.BytesIO(opened.stream.read()), allow_pickle=False)
    except NPY_DAMAGE as error:
        raise WvtuiError(
            f"{opened.source} is damaged, or holds Python objects. Save the keys as lines of text."
        ) from error
    return values.tolist()


def _from_table(opened: Opened, encoding: str | None) -> list[str]:
    """The first column that is not numbers. The Projector's tables have a header."""
    with tables.open_table(opened, Hints(), encoding) as table:
        rows = [row for row in table.rows() if row.cells]
    first, below = (rows[0].cells, rows[1:]) if rows else ([], [])
    texts = [c for c in range(len(first)) if any(number(r.cell(c)) is None for r in below)]
    named = [c for c in texts if KEY_HEADING.fullmatch(fold(first[c]))]
    column = next(iter(named + texts), max(len(first) - 1, 0))
    others = [cell for c, cell in enumerate(first) if c not in texts and c != column]
    has_header = table.has_header or any(number(cell) is None for cell in others)
    body = below if has_header else rows
    numeric = [[row.cell(c) for row in body] for c in range(len(first)) if c != column]
    return _in_order([row.cell(column) for row in body], numeric)


def _in_order(keys: list[str], columns: list[list[str]]) -> list[str]:
    """Where a column holds each row's number from 0, in any order, it says which key is whose."""
    rows = list(map(str, range(len(keys))))
    for column in columns:
        if column != rows and set(column) == set(rows):
            by_row = dict(zip(column, keys, strict=True))
            return [by_row[row] for row in rows]
    return keys


def _vocabulary(document: Any) -> object:
    """Of a `tokenizer.json`, its tokens with their numbers. Anything else stays as it is."""
    if not (isinstance(document, dict) and isinstance(document.get("model"), dict)):
        return document
    try:
        vocabulary = document["model"]["vocab"]
        if isinstance(vocabulary, list):  # Unigram: each token with its score
            vocabulary = {entry[0]: row for row, entry in enumerate(vocabulary)}
        added = {token["content"]: token["id"] for token in document.get("added_tokens") or []}
        return vocabulary | added
    except (LookupError, TypeError):
        return None


def _listed(source: Source, keys: object) -> list[str]:
    """From a list, or from a mapping between keys and rows in either direction."""
    if isinstance(keys, dict) and all(type(row) is int for row in keys.values()):
        rows = {row: key for key, row in keys.items()}
        keys = [rows.get(row) for row in range(len(keys))]
    elif isinstance(keys, dict):
        keys = [keys.get(row, keys.get(str(row))) for row in range(len(keys))]
    if not isinstance(keys, list | tuple) or not all(
        isinstance(k, str | bytes | int) for k in keys
    ):
        raise WvtuiError(
            f"{source} holds no list of keys, and no mapping of keys to the rows from 0 on. "
            "Save the keys as text, one a line."
        )
    return [from_bytes(k) if isinstance(k, bytes) else _HALF_PAIR.sub("?", str(k)) for k in keys]
