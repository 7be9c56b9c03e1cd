"""Bytes to text."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import TextIO

from wvtui.engine.io.mojibake import misread_utf8
from wvtui.engine.io.signatures import Unreadable, refuse_known
from wvtui.engine.io.sources import Opened, Source, naming_damage, open_source
from wvtui.engine.workspace.errors import UsageError, WvtuiError

ENCODINGS = (
    *("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("iso8859-2", "koi8-r", "mac-roman", "cp932", "euc-jp", "gb18030", "big5", "cp949"),
)
"""Those that are recognised. Given all that it knows, chardet misreads more short texts."""

MAX_LINE_CHARACTERS = 200_000_000
"""For the formats that are read by the line. Plain text is not."""

_WESTERN_PRIOR = 0.05
"""A few words are weak evidence. From this lead on, no Windows-1252 list was misread in trials."""

_UNREADABLE = "\udfff"
"""Stands for each byte that does not fit the encoding. Unlike U+FFFD, no real text holds it."""

_BEGINNING = 1 << 18
_MISREAD_SHARE = 0.1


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
        guesses, key=lambda g: g["confidence"] + _WESTERN_PRIOR * (g["encoding"] == "cp1252")
    )
    return "utf-8" if best["encoding"] in (None, "ascii", "utf-8-sig") else str(best["encoding"])


def require_encoding(name: str | None) -> None:
    try:
        "".encode(name or "utf-8")
    except (LookupError, ValueError) as error:
        raise UsageError(
            f"--encoding does not know '{name}'. Try a name such as latin-1 or cp1251."
        ) from error


class Text:
    """A decoded file, to be read once. Every kind of line end is a newline."""

    def __init__(self, source: Source, encoding: str, beginning: str, rest: TextIO | None) -> None:
        self.source, self.encoding, self._rest = source, encoding, rest
        self.unreadable = 0
        """How many bytes did not fit the encoding, so far."""
        self.beginning = self._cleaned(beginning).removeprefix("\ufeff")
        self.is_whole = rest is None
        """Whether the beginning is all there is."""
        self.is_preview = False

    def pieces(self) -> Iterator[str]:
        yield self.beginning
        with _naming_faults(self.source, self.encoding):
            while self._rest and (piece := self._rest.read(_BEGINNING)):
                yield self._cleaned(piece)

    def lines(self, longest: int = MAX_LINE_CHARACTERS) -> Iterator[str]:
        longest = min(longest, MAX_LINE_CHARACTERS)
        with _naming_faults(self.source, self.encoding):
            rest = iter(partial(self._rest.readline, longest), "") if self._rest else iter(())
            first = io.StringIO(self.beginning + self._cleaned(next(rest, "")), newline="\n")
            for line in chain(first, map(self._cleaned, rest)):
                if len(line) >= longest:
                    raise WvtuiError(f"{self.source} has a line of over {longest:,} characters.")
                yield line

    def preview(self) -> "Text":
        """The beginning by itself, to try a reader on. It may break off inside a quoted cell."""
        beginning = self.beginning if self.is_whole else self.beginning.rpartition("\n")[0]
        text = Text(self.source, self.encoding, beginning, None)
        text.is_whole = self.is_whole
        text.is_preview = True
        return text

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

    def _cleaned(self, piece: str) -> str:
        if _UNREADABLE not in piece:
            return piece
        self.unreadable += piece.count(_UNREADABLE)
        return piece.replace(_UNREADABLE, "\ufffd")


def decoded(opened: Opened, encoding: str | None = None) -> Text:
    """Under a given encoding, bytes that do not fit are counted. Else they end the reading."""
    source = opened.source
    refuse_known(source, opened.beginning)
    chosen = encoding or detect_encoding(opened.beginning)
    if "\0" in opened.beginning[:8000].decode(chosen, "replace"):
        raise Unreadable(
            source, "binary data", "Convert it to text or, if it is text, name its --encoding."
        )
    if not encoding and not chosen.startswith("utf"):
        words = set(opened.beginning.decode(chosen, "replace").split())
        if (misread := misread_utf8(words, chosen)).share > _MISREAD_SHARE:
            raise misread_error(source, misread.example)
    with _naming_faults(source, chosen):
        stream = io.TextIOWrapper(opened.stream, chosen, f"wvtui-mark{'' if encoding else '-end'}")
        beginning = stream.read(_BEGINNING)
    return Text(source, chosen, beginning, stream if len(beginning) == _BEGINNING else None)


@contextmanager
def _naming_faults(source: Source, encoding: str) -> Iterator[None]:
    try:
        with naming_damage(source):
            yield
    except UnicodeError as error:
        place = first_bad_byte(source, encoding) or "its start"
        raise WvtuiError(
            f"{source} stops being {encoding} at {place}. "
            f"Mend it, or name its encoding. --encoding {encoding} reads past such bytes."
        ) from error


def misread_error(source: Source, example: str) -> WvtuiError:
    return WvtuiError(
        f"{source} is UTF-8 but for {first_bad_byte(source, 'utf-8')}, so words would come out "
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
    return f"Read {names} as {encoding}, since it is not UTF-8. --encoding names another."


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
