"""word2vec's binary format: a header, then each key, a space, float32s and perhaps a newline."""

import codecs
import re
from collections.abc import Iterator

import numpy as np

from wvtui.engine.storage.vocabulary import from_bytes, to_bytes
from wvtui.engine.vectors.formats.text import header_of, numbers_in, sample
from wvtui.engine.vectors.reader import Rows, VectorReader
from wvtui.engine.vectors.writer import VectorWriter

_LONGEST_KEY = 10_000
_LARGEST_LIKELY_VALUE = 1e6
_CONTROL = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_FURTHER_WORD = rb"[^\x00-\x20]{0,100} "
_KEY = re.compile(rb"[\r\n]*+([^ ]{0,%d}+) (?=(%b)?)" % (_LONGEST_KEY, _FURTHER_WORD))


def recognises(beginning: bytes) -> bool:
    """The header is that of the text format, so the rows decide."""
    if not (header := header_of(beginning)):
        return False
    _, dim, end = header
    lines = sample(beginning[end:])
    read_as_text = sum(numbers_in(line) >= dim for line in lines)
    return 2 * read_as_text <= len(lines) and not _is_text(beginning[end:], may_go_on=True)


def read(reader: VectorReader) -> Iterator[Rows]:
    header = header_of(reader.beginning)
    assert header
    promised, dim, at = header
    reader.expect(promised, dim)
    data, ended = b"", False
    while not ended:
        block = reader.read()
        ended, data = not block, data + block
        # Until the end, leave enough unread to see the record behind the current one.
        stop = len(data) if ended else len(data) - 2 * (_LONGEST_KEY + 4 * dim)
        words, numbers = [], []
        while at < stop and (key := _KEY.match(data, at)):
            begin = key.end() if key[2] is None else _vector_start(data, key.end(), dim)
            if begin + 4 * dim > len(data):
                break
            at = begin + 4 * dim
            words.append(from_bytes(data[key.start(1) : begin - 1]))
            numbers.append(data[begin:at])
        yield Rows(words, np.frombuffer(b"".join(numbers), "<f4").reshape(-1, dim))
        data, at, stuck = data[at:], 0, at < stop
        if stuck and not ended:
            raise reader.damaged(f"no key follows word {reader.found:,} of {promised:,}")
    if reader.found != promised:
        raise reader.miscounted(promised, reader.found)
    if data.strip():
        raise reader.damaged(f"{len(data):,} stray bytes follow its {promised:,} words")


def _vector_start(data: bytes, first: int, dim: int) -> int:
    """Where the vector begins if text follows the key, as in gensim's `new york`, or by chance."""
    begin, best = first, (_likelihood(data, first, dim), -first)
    while best[0] < 2 and (word := re.compile(_FURTHER_WORD).match(data, begin)):
        if not _is_text(word[0]) or word.end() - first > _LONGEST_KEY:
            break
        begin = word.end()
        best = max(best, (_likelihood(data, begin, dim), -begin))
    return -best[1]


def _likelihood(data: bytes, begin: int, dim: int) -> int:
    """A point for ordinary numbers from here on, and one for a clean key or the end behind them."""
    end = begin + 4 * dim
    if end > len(data):
        return -1
    following = data[end : end + 200].lstrip(b"\r\n").partition(b" ")[0]
    ordinary = np.abs(np.frombuffer(data, "<f4", dim, begin)).max() < _LARGEST_LIKELY_VALUE
    return int(ordinary) + _is_text(following, may_go_on=len(data) > end + 4 * dim)


def _is_text(data: bytes, *, may_go_on: bool = False) -> bool:
    try:
        codecs.utf_8_decode(data, "strict", not may_go_on)
    except UnicodeDecodeError:
        return False
    return not _CONTROL.search(data)


def write(writer: VectorWriter) -> None:
    with writer.file() as file:
        file.write(b"%d %d\n" % writer.model.vectors.shape)
        for words, vectors in writer.blocks():
            rows = zip(map(to_bytes, words), map(np.ndarray.tobytes, vectors), strict=True)
            file.write(b"".join(b"%b %b\n" % row for row in rows))
