"""Bytes to text: detecting the encoding, and noticing UTF-8 that was misread."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import filterfalse
from typing import BinaryIO, TextIO

import numpy as np

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.io.signatures import Unreadable, refuse_known
from wvtui.engine.io.sources import Opened, Source, naming_damage, open_source

# These characters come about by chance: in Windows-1252, `ß“` spells a letter of N'Ko.
_BY_CHANCE = re.compile("[\u0180-\u0217\u021c-\u02ff\u0700-\u08ff]")

ENCODINGS = (
    *("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("iso8859-2", "koi8-r", "mac-roman", "cp932", "euc-jp", "gb18030", "big5", "cp949"),
    *("cp850", "cp852", "cp866", "iso8859-5", "iso8859-7", "koi8-u", "iso2022_jp_2"),
)
"""Those that are recognised. Given all that it knows, chardet misreads more short texts."""

MAX_LINE_CHARACTERS = 200_000_000
"""For the formats that are read by the line. Plain text is not."""

_WESTERN_PRIOR = 0.05
"""A bonus for Windows-1252, since a few words are weak evidence. With it, no list was misread."""

_UNREADABLE = "\udfff"
"""Stands for each byte that does not fit the encoding. Unlike U+FFFD, no real text holds it."""

_PIECE = 1 << 18
_MISREAD_SHARE = 0.1
_CONTROL = re.compile("[\0-\x08\x0e-\x1f\ufffd]")


@dataclass(frozen=True)
class Misread:
    count: int
    share: float
    """Of the words that are not ASCII."""
    example: str


def misread_utf8(words: Iterable[str], encoding: str) -> Misread:
    """`words` are distinct, and as written."""
    foreign = list(filterfalse(str.isascii, words))
    found = [word for word in foreign if _is_misread(word, encoding)]
    return Misread(len(found), len(found) / (len(foreign) or 1), min(found, default="")[:40])


def _is_misread(word: str, encoding: str) -> bool:
    try:
        meant = word.encode(encoding).decode()
    except UnicodeError:
        return False
    return not meant.isascii() and not _BY_CHANCE.search(meant)  # ISO 2022 is all ASCII


def _mark(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return _UNREADABLE * (error.end - error.start), error.end


def _mark_end(error: UnicodeError) -> tuple[str, int]:
    """Only half a character at the very end passes, as `head -c` leaves it."""
    if getattr(error, "reason", "") != "unexpected end of data":
        raise error
    return _mark(error)


codecs.register_error("wvtui-mark", _mark)
codecs.register_error("wvtui-mark-end", _mark_end)


def detect_encoding(sample: bytes) -> str:
    import chardet  # slow to import, and a lookup reads no file

    guesses = chardet.detect_all(
        sample,
        ignore_threshold=True,
        max_bytes=len(sample) + 1,
        compat_names=False,
        include_encodings=("ascii", "utf-8-sig", *ENCODINGS),
    )
    best = max(
        guesses,
        key=lambda g: g["confidence"] + (_WESTERN_PRIOR if g["encoding"] == "cp1252" else 0),
    )
    return "utf-8" if best["encoding"] in (None, "ascii", "utf-8-sig") else str(best["encoding"])


class Text:
    """A decoded file, to be read once. Every kind of line end is a newline."""

    def __init__(
        self,
        source: Source,
        encoding: str,
        beginning: str,
        stream: BinaryIO | None = None,
        *,
        errors: str = "strict",
        is_whole: bool = True,
    ) -> None:
        """`stream` has all the bytes, from the first on. Without it, the beginning is the text."""
        self.source, self.encoding, self._stream, self._errors = source, encoding, stream, errors
        beginning = beginning.removeprefix("\ufeff").replace("\0", " ")
        self.beginning = beginning.replace("\r\n", "\n").replace("\r", "\n")
        self.is_whole = is_whole
        """Whether the beginning is all there is."""
        self.unreadable = 0
        """How many bytes did not fit the encoding, so far."""

    @property
    def is_in_memory(self) -> bool:
        return self._stream is None

    def pieces(self) -> Iterator[str]:
        with self._opened() as file:
            yield self._cleaned(file.read(_PIECE)).removeprefix("\ufeff")
            yield from map(self._cleaned, iter(partial(file.read, _PIECE), ""))

    def utf8_pieces(self) -> Iterator[bytes]:
        """Valid UTF-8 is passed on as it is, which saves a fifth of a corpus's reading time."""
        if self.encoding != "utf-8" or self._stream is None:
            yield from (piece.encode(errors="replace") for piece in self.pieces())
            return
        with _naming_faults(self.source, self.encoding):
            rest = self._stream.read(len(codecs.BOM_UTF8)).removeprefix(codecs.BOM_UTF8)
            while (more := self._stream.read(_PIECE)) or rest:
                piece = rest + more
                text, end = codecs.utf_8_decode(piece, self._errors, not more)
                end -= bool(more) and piece.endswith(b"\r")  # its line feed may follow
                piece, rest = piece[:end], piece[end:]
                if _UNREADABLE in text or b"\0" in piece:
                    piece = self._cleaned(piece.decode(errors="wvtui-mark")).encode()
                yield _with_newlines(piece) if b"\r" in piece else piece

    def lines(self, longest: int = MAX_LINE_CHARACTERS) -> Iterator[str]:
        longest = min(longest, MAX_LINE_CHARACTERS)
        with self._opened() as file:
            for line in iter(partial(file.readline, longest), ""):
                if len(line) >= longest:
                    raise long_line_error(self.source, longest)
                yield self._cleaned(line).removeprefix("\ufeff")

    def preview(self) -> "Text":
        """The beginning by itself, to try a reader on. It may break off inside a quoted cell."""
        beginning = self.beginning if self.is_whole else self.beginning.rpartition("\n")[0]
        return Text(self.source, self.encoding, beginning, is_whole=self.is_whole)

    def whole(self, most: int, remedy: str = "Use a part of it.") -> str:
        pieces, length = [], 0
        for piece in self.pieces():
            if (length := length + len(piece)) > most:
                raise WvtuiError(f"{self.source} has over {most:,} characters. {remedy}")
            pieces.append(piece)
        return "".join(pieces)

    def first_lines(self, most: int) -> list[str]:
        """Those that are not blank, and are known to their end."""
        lines = self.beginning.split("\n", 3 * most)
        if len(lines) > 3 * most or (len(lines) > 1 and not self.is_whole):
            lines.pop()
        return list(filter(str.strip, lines))[:most]

    @contextmanager
    def _opened(self) -> Iterator[TextIO]:
        with _naming_faults(self.source, self.encoding):
            if self._stream is None:
                yield io.StringIO(self.beginning)
            else:
                yield io.TextIOWrapper(self._stream, self.encoding, self._errors)

    def _cleaned(self, piece: str) -> str:
        if _UNREADABLE not in piece and "\0" not in piece:
            return piece
        self.unreadable += piece.count(_UNREADABLE)
        return piece.replace(_UNREADABLE, "\ufffd").replace("\0", " ")


def _with_newlines(piece: bytes) -> bytes:
    """Removing single bytes is several times as fast as replacing pairs."""
    data, without = np.frombuffer(piece, np.uint8), piece.replace(b"\r", b"")
    pairs = np.count_nonzero((data[:-1] == ord("\r")) & (data[1:] == ord("\n")))
    if pairs == len(piece) - len(without):
        return without
    return piece.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def decoded(opened: Opened, encoding: str | None = None) -> Text:
    """Under a given encoding, bytes that do not fit are counted. Else they end the reading."""
    source = opened.source
    refuse_known(source, opened.beginning)
    chosen = encoding or detect_encoding(opened.beginning)
    beginning = opened.beginning[:_PIECE].decode(chosen, "replace")
    # Text has few control characters, though a database's export may leave a NUL in it.
    if "\0" in beginning and len(_CONTROL.findall(beginning)) > max(1, len(beginning) / 50):
        raise Unreadable(
            source, "binary data", "Convert it to text or, if it is text, name its --encoding."
        )
    if not encoding and not chosen.startswith("utf"):
        words = set(opened.beginning.decode(chosen, "replace").split())
        if (misread := misread_utf8(words, chosen)).share > _MISREAD_SHARE:
            raise misread_error(source, misread.example)
    errors = "wvtui-mark" if encoding else "wvtui-mark-end"
    is_whole = len(opened.beginning) <= _PIECE
    return Text(source, chosen, beginning, opened.stream, errors=errors, is_whole=is_whole)


@contextmanager
def _naming_faults(source: Source, encoding: str) -> Iterator[None]:
    try:
        with naming_damage(source):
            yield
    except UnicodeError as error:
        if not (place := first_bad_byte(source, encoding)):
            raise WvtuiError(
                f"{source} lacks the byte order mark of {encoding}. Try --encoding {encoding}-le."
            ) from error
        raise WvtuiError(
            f"{source} stops being {encoding} at {place}. "
            f"Mend it, or name its encoding. --encoding {encoding} reads past such bytes."
        ) from error


def long_line_error(source: Source, longest: int) -> WvtuiError:
    return WvtuiError(f"{source} has a line of over {longest:,} characters.")


def misread_error(source: Source, example: str) -> WvtuiError:
    return WvtuiError(
        f"{source} is UTF-8 except for {first_bad_byte(source, 'utf-8')}, so words would come out "
        f"like '{example}'. Mend it, or add --encoding utf-8 to read past such bytes."
    )


def first_bad_byte(source: Source, encoding: str) -> str | None:
    """Its place, as in `byte 64 (0xE9, in line 2)`."""
    decoder, line, offset = codecs.getincrementaldecoder(encoding)(), 1, 0
    with open_source(source) as opened:
        while True:
            block = opened.stream.read(1 << 20)
            offset += len(block)
            try:
                line += decoder.decode(block, not block).count("\n")
            except UnicodeDecodeError as error:
                line += error.object[: error.start].decode(encoding, "replace").count("\n")
                place = offset - len(error.object) + error.start + 1
                return f"byte {place:,} (0x{error.object[error.start]:02X}, in line {line:,})"
            except UnicodeError:  # UTF-16 without its mark
                return None
            if not block:
                return None


def guess_notice(names: str, encoding: str) -> str:
    return f"Read {names} as {encoding}, since it is not UTF-8. If that is wrong, set --encoding."


def decoding_notices(text: Text, given: str | None) -> list[str]:
    """What to say of a text that has been read under the encoding that was given, if any."""
    notices = []
    if not given and text.encoding != "utf-8":
        notices.append(guess_notice(text.source.name, text.encoding))
    if text.unreadable:
        notices.append(unreadable_notice(text.source, text.encoding, text.unreadable))
    return notices


def unreadable_notice(first: Source, encoding: str, count: int) -> str:
    return (
        f"Could not read {count:,} byte(s) as {encoding}. "
        f"The first is {first_bad_byte(first, encoding)} of {first.name}."
    )
