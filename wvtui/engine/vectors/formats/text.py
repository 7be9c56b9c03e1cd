"""word2vec text, fastText's .vec and GloVe: a line for each word, with or without a header."""

import codecs
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain

import numpy as np

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.resources import permitted_cpus
from wvtui.engine.io.decoding import guess_notice
from wvtui.engine.io.sources import BEGINNING_BYTES
from wvtui.engine.storage.vocabulary import from_bytes, to_bytes
from wvtui.engine.vectors.formats.lines import (
    BadLine,
    header_of,
    is_table,
    parse_line,
    sample,
    usual_numbers,
)
from wvtui.engine.vectors.reader import BLOCK_BYTES, Rows, VectorReader
from wvtui.engine.vectors.writer import VectorWriter, decimal_rows

_WORTH_COMPILING_BYTES = 1 << 20
_MOST_THREADS = 4
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def recognises(beginning: bytes) -> bool:
    text = next(_plain(iter([beginning]), beginning))
    header = header_of(text)
    rows = text[header[2] if header else 0 :]
    is_numeric = header or usual_numbers(sample(rows))
    return bool(is_numeric) and not is_table(rows, has_count=bool(header))


def read(reader: VectorReader) -> Iterator[Rows]:
    blocks = _whole_lines(reader)
    first = next(blocks)
    promised, dim, end = header_of(first) or (None, usual_numbers(sample(first)), 0)
    reader.format = "glove" if promised is None else "word2vec-text"
    reader.expect(promised or 0, dim)
    if reader.beginning.startswith(_UTF16_MARKS):
        reader.notices.append(guess_notice(reader.source.name, "utf-16"))
    if (fewest := min((usual_numbers([row]) for row in sample(first[end:])), default=0)) > dim:
        raise reader.miscounted(dim, fewest, "dimensions")
    line, compiled = 1 + first.count(b"\n", 0, end), len(first) > _WORTH_COMPILING_BYTES
    for block in chain([first[end:]], blocks):
        line = yield from _parsed(reader, block, dim, line, compiled=compiled)
    if promised not in (None, reader.found):
        raise reader.miscounted(promised, reader.found)


def _plain(blocks: Iterator[bytes], beginning: bytes) -> Iterator[bytes]:
    """The blocks in UTF-8, without a byte order mark, and with line feeds."""
    if beginning.startswith(_UTF16_MARKS):
        blocks = map(str.encode, codecs.iterdecode(blocks, "utf-16", "replace"))
    blocks = chain([next(blocks, b"").removeprefix(codecs.BOM_UTF8)], blocks)
    return blocks if b"\n" in beginning else (block.replace(b"\r", b"\n") for block in blocks)


def _whole_lines(reader: VectorReader) -> Iterator[bytes]:
    rest = b""
    for block in _plain(iter(reader.read, b""), reader.beginning):
        if len(rest) > BLOCK_BYTES:
            raise reader.damaged(f"a line is longer than {BLOCK_BYTES:,} bytes")
        block = rest + block
        cut = block.rfind(b"\n") + 1
        rest = block[cut:]
        if cut:
            yield block[:cut]
    yield rest + b"\n"


def _parsed(
    reader: VectorReader, block: bytes, dim: int, line: int, *, compiled: bool
) -> Generator[Rows, None, int]:
    """The block's rows. It returns the number of the line that follows."""
    text = np.frombuffer(block, np.uint8)
    bounds = np.concatenate(([0], np.flatnonzero(text == ord("\n")) + 1))
    step = BLOCK_BYTES // dim  # a block of blank lines must not allocate a row for each at once
    for begin in range(0, len(bounds) - 1, step):
        starts = bounds[:-1][begin : begin + step]
        vectors, key_ends = np.empty((len(starts), dim), np.float32), np.full(len(starts), -1)
        if compiled:
            _parse_ordinary_lines(text, starts, vectors, key_ends)
        spans = zip(starts.tolist(), key_ends.tolist(), strict=True)
        if key_ends.min() >= 0:
            keys = b"\n".join([block[start:end] for start, end in spans])
            yield Rows(from_bytes(keys).split("\n"), vectors)
            continue
        words: list[str] = []
        kept: list[int] = []
        for row, (start, end) in enumerate(spans):
            if end >= 0:
                key = block[start:end]
            elif (content := block[start : block.index(b"\n", start)]).strip():
                try:
                    key, vectors[row] = parse_line(content, dim)
                except BadLine as error:
                    yield Rows(words, vectors[kept])  # they may be all that --limit asks for
                    raise reader.bad_line(line + begin + row, str(error)) from error
            else:
                continue
            words.append(from_bytes(key))
            kept.append(row)
        yield Rows(words, vectors[kept])
    return line + len(bounds) - 1


def _parse_ordinary_lines(text: np.ndarray, *by_line: np.ndarray) -> None:
    from wvtui.engine.vectors.formats.text_kernel import parse_lines  # brings numba

    threads = min(permitted_cpus(), _MOST_THREADS)
    shares = (np.array_split(array, threads) for array in by_line)
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(partial(parse_lines, text), *shares))


def write_word2vec(writer: VectorWriter) -> None:
    with writer.file() as file:
        file.write(b"%d %d\n" % writer.model.vectors.shape)
        file.writelines(_blocks(writer))


def write_glove(writer: VectorWriter) -> None:
    first = next(blocks := _blocks(writer))
    if header_of(first) or not recognises(first[:BEGINNING_BYTES]):
        raise WvtuiError(
            f"Without a header, the keys of {writer.model.name} would be read back as something "
            "else, such as numbers. Use --format word2vec-text."
        )
    with writer.file() as file:
        file.writelines(chain([first], blocks))


def _blocks(writer: VectorWriter) -> Iterator[bytes]:
    for words, vectors in writer.blocks():
        rows = zip(map(to_bytes, words), decimal_rows(vectors, b" "), strict=True)
        yield b"".join(b"%b %b\n" % row for row in rows)
