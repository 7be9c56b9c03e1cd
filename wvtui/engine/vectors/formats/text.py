"""word2vec text, fastText's .vec and GloVe: a line for each word, with or without a header."""

import codecs
import re
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain

import numpy as np

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.resources import permitted_cpus
from wvtui.engine.io.decoding import guess_notice
from wvtui.engine.io.sources import BEGINNING_BYTES
from wvtui.engine.storage.vocabulary import from_bytes, to_bytes
from wvtui.engine.vectors.reader import BLOCK_BYTES, Rows, VectorReader
from wvtui.engine.vectors.writer import VectorWriter, decimal_rows

_WORTH_COMPILING_BYTES = 1 << 20
_MOST_THREADS = 4
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)

_BLANKS = b" \t\r"
"""Only these bytes separate. Unicode's other spaces belong to keys."""

_FIELD = re.compile(rb"[^ \t\r]+")
_NUMBER = re.compile(rb"[-+]?((\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|nan|inf(inity)?)", re.IGNORECASE)
_HEADER = re.compile(rb"\s*(\d{1,30})[ \t]+(\d{1,30})[ \t\r]*(?:\n|\Z)")
_COMMAS = re.compile(rb"\.\d+(e[-+]?\d+)?[ \t]*[,;][ \t]*[-+]?\d*\.\d|[,;] -?[\d.]+[,;] -?\d")
_KEY = re.compile(rb"^[ \t]*+(\S++)[ \t]", re.MULTILINE)
_KEY_NAMES = (b"word", b"words", b"token", b"term", b"key", b"id")
_CLEARLY_A_VALUE = 5
_SAMPLED_LINES = 25


def recognises(beginning: bytes) -> bool:
    text = next(_plain(iter([beginning]), beginning))
    header = header_of(text)
    rows = text[header[2] if header else 0 :]
    is_numeric = header or _usual_numbers(sample(rows))
    return bool(is_numeric) and not _is_table(rows, has_count=bool(header))


def read(reader: VectorReader) -> Iterator[Rows]:
    blocks = _whole_lines(reader)
    first = next(blocks)
    promised, dim, end = header_of(first) or (None, _usual_numbers(sample(first)), 0)
    reader.format = "glove" if promised is None else "word2vec-text"
    reader.expect(promised or 0, dim)
    if reader.beginning.startswith(_UTF16_MARKS):
        reader.notices.append(guess_notice(reader.source.name, "utf-16"))
    if (fewest := min((_usual_numbers([row]) for row in sample(first[end:])), default=0)) > dim:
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
                except _BadLine as error:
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


class _BadLine(ValueError):
    """Its message continues a sentence that begins with the line's number."""


def header_of(beginning: bytes) -> tuple[int, int, int] | None:
    """The words and dimensions that word2vec's first line promises, and where that line ends."""
    match = _HEADER.match(beginning)
    return (int(match[1]), int(match[2]), match.end()) if match else None


def sample(text: bytes) -> list[bytes]:
    """The first whole lines that are not blank."""
    lines = text.split(b"\n", 4 * _SAMPLED_LINES)
    return list(filter(bytes.strip, lines[:-1] or lines))[:_SAMPLED_LINES]


def numbers_in(line: bytes) -> int:
    """How many numbers a line ends in. Its first field is the key, unless the key is blank."""
    fields = _FIELD.findall(line)[0 if line[:1] in _BLANKS else 1 :]
    ends = (count for count, field in enumerate(reversed(fields)) if not _NUMBER.fullmatch(field))
    return next(ends, len(fields))


def _usual_numbers(lines: Iterable[bytes]) -> int:
    """How many numbers most lines end in. In a tie the larger wins, so a mistake is reported."""
    counts = Counter(map(numbers_in, lines))
    return max(counts, key=lambda count: (counts[count], count), default=0)


def _is_table(text: bytes, *, has_count: bool) -> bool:
    """Whether lines that end in numbers have what this format lacks, and the table reader knows.

    That is commas, a header, quoted keys, an index, or no keys. `has_count` says that word2vec's
    first line stood above them, which rules out all but the first.
    """
    lines = sample(text)
    rows = [_FIELD.findall(line) or [b""] for line in lines]
    if 2 * sum(bool(_COMMAS.search(line.split(None, 1)[-1])) for line in lines) > len(lines):
        return True
    if has_count or not rows:
        return False
    keys = [row[0] for row in rows]
    if all(key[1].startswith(b'"') for key in _KEY.finditer(text)) and all(
        b'" ' in x or b'"\t' in x for x in lines
    ):
        return len(keys) > 1 or len(keys[0]) > 2
    if all(_NUMBER.fullmatch(key[1]) for key in _KEY.finditer(text)):
        words = {row[1] for row in rows if len(row) > 2 and not _NUMBER.fullmatch(row[1])}
        are_whole = all(key.removeprefix(b"-").isdigit() for key in keys)
        # A matrix of whole numbers, as quantising gives, has no keys to tell from the rest.
        are_whole &= len(rows) < 3 or bool(words) or any(b"." in line for line in lines)
        is_indexed = len(words) == len(rows) and keys[0] in (b"0", b"1")
        if is_indexed or not (are_whole and 10 * len(set(keys)) >= 9 * len(keys)):
            return is_indexed or not words
    return len(rows) > 1 and _is_heading(rows[0], lines)


def _is_heading(first: list[bytes], lines: list[bytes]) -> bool:
    """A title, names such as `V1 V2`, or pandas's `word 0 1 2`."""
    dim = _usual_numbers(lines[1:])
    values = [float(field) for field in first[-dim:] if _NUMBER.fullmatch(field)]
    has_point = any(b"." in field and _NUMBER.fullmatch(field) for field in first)
    if dim and values in ([float(n) for n in range(low, low + dim)] for low in (0, 1)):
        is_named = len(first) == dim or first[-dim - 1].lower() in _KEY_NAMES
        return (is_named or (dim > 3 and not has_point)) and any(b"." in x for x in lines[1:])
    if has_point:
        return False
    return numbers_in(lines[0]) < dim and (numbers_in(lines[0]) < 2 or len(first) > dim)


def parse_line(line: bytes, dim: int) -> tuple[bytes, list[float]]:
    """Take `dim` numbers from the right. The rest is the key, whatever it holds.

    This is the plain reference that the compiled parser is tested against.
    """
    fields = list(_FIELD.finditer(line))
    if len(fields) < dim or fields[-dim].start() == 0:
        raise _BadLine(f"has {numbers_in(line):,} number(s), where {dim:,} are expected")
    values = [field[0] for field in fields[-dim:]]
    for value in values:
        if not _NUMBER.fullmatch(value):
            raise _no_number(value)
    before = line[: fields[-dim].start()]
    # "route 66" and "web 2.0" are keys. "cat 0.0312" is a row with a number too many.
    telling = min(_CLEARLY_A_VALUE, max(len(value.lstrip(b"-")) for value in values))
    further = _FIELD.findall(before)[1:]
    for field in further:
        if b"." in field and len(field.lstrip(b"-")) >= telling and _NUMBER.fullmatch(field):
            if not _NUMBER.fullmatch(further[-1]):
                raise _no_number(further[-1])
            raise _BadLine(f"has more than the {dim:,} number(s) expected")
    return before.rstrip(_BLANKS) or before[:-1], list(map(float, values))


def _no_number(field: bytes) -> _BadLine:
    return _BadLine(f"has '{field[:40].decode(errors='replace')}' where a number is expected")
