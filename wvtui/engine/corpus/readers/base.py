"""What a reader gives: documents, and a log of what the user should hear about."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from wvtui.engine.common.display import named
from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.io.decoding import Text, decoded, guess_notice, unreadable_notice
from wvtui.engine.io.sources import Source, open_source

Pieces = Iterable[str | bytes]
"""Bytes are UTF-8."""

_FILES_CHECKED = 200
_MOST_REMARKS = 9
NAMED_FILES = 3
"""A notice names this many files, and counts the rest."""

_READ_AS = {
    "baskets": "baskets, with each item as one token",
    "numbered": "numbered sentences, without their numbers",
}
"""The readers that go by the look of a text, and so may be wrong."""


@dataclass(slots=True)
class Document:
    text: str | Pieces
    """Whole or, for a file of any length, in pieces."""
    row: int = 0
    """From 1, if it is one of its file's rows or sentences. Else it is the whole file."""
    id: str = ""
    """Where the file gives none, the row's number or the file's name is filled in."""
    fields: Mapping[str, str] = field(default_factory=dict)
    name: str = ""
    """The name of its file."""
    skipped_rows: int = 0
    """Empty rows just before it, which are no documents, but count for the numbers."""


@dataclass(slots=True)
class RowRun(Document):
    """Many rows that follow each other, by column.

    `row` is the first one's number, and `id` what stands before a number that serves as an id.
    """

    count: int = 0
    lines: bytes = b""
    """In place of `text`: UTF-8, with a line for each row."""
    ids: bytes | None = None
    columns: Mapping[str, bytes] = field(default_factory=dict)
    """The fields. As with the ids, a NUL ends each value."""


@dataclass
class _BadBytes:
    first_source: Source
    encoding: str
    count: int


class ReadingLog:
    """What reading a corpus has found: encodings, skipped files, titles and hard wrapping."""

    def __init__(self, options: TextOptions, wrapped: Iterable[bool] = ()) -> None:
        self._options, self.unit = options, options.unit
        self.encodings: set[str] = set()
        self.guessed: dict[str, list[Source]] = defaultdict(list)
        """The files that are not UTF-8, by the encoding that they were taken for."""
        self.skipped: dict[str, list[str]] = defaultdict(list)
        """Files' names, by what they are."""
        self.remarks: list[str] = []
        self.wrapped = list(wrapped)
        """For the first files, whether each is hard-wrapped."""
        self._first_texts: list[Source] = []
        self._readers: Counter[str] = Counter()
        self._bad_bytes: _BadBytes | None = None

    @property
    def checks_wrapping(self) -> bool:
        return self.unit == "line" and len(self.wrapped) < _FILES_CHECKED

    @property
    def hard_wrapped(self) -> bool:
        return sum(self.wrapped) > len(self.wrapped) / 4

    def note(self, text: Text, reader: str) -> None:
        """Record a text's encoding and reader, once the reading of it has ended."""
        self.encodings.add(text.encoding)
        self._readers[reader] += 1
        if len(self._first_texts) < _FILES_CHECKED:
            self._first_texts.append(text.source)
        if text.encoding != "utf-8" and not self._options.encoding:
            self.guessed[text.encoding].append(text.source)
        if text.unreadable:
            self._add_bad_bytes(_BadBytes(text.source, text.encoding, text.unreadable))

    def extend(self, later: "ReadingLog", *, checked_before: int) -> None:
        """Add the log of the next files, which began with so many entries of `wrapped`."""
        self.encodings |= later.encodings
        for encoding, sources in later.guessed.items():
            self.guessed[encoding] += sources
        for kind, names in later.skipped.items():
            self.skipped[kind] += names
        self.remarks += later.remarks
        self.wrapped = (self.wrapped + later.wrapped[checked_before:])[:_FILES_CHECKED]
        self._first_texts = (self._first_texts + later._first_texts)[:_FILES_CHECKED]
        self._readers += later._readers
        if later._bad_bytes:
            self._add_bad_bytes(later._bad_bytes)

    def _add_bad_bytes(self, found: _BadBytes) -> None:
        if self._bad_bytes:
            self._bad_bytes.count += found.count
        else:
            self._bad_bytes = found

    def place_of(self, word: str) -> str:
        """As in ` (line 3 of a.txt)`, if it is in one of the first files."""
        for source in self._first_texts:
            with suppress(WvtuiError), open_source(source) as opened:
                for number, line in enumerate(decoded(opened).lines(), 1):
                    if word in line:
                        return f" (line {number:,} of {source})"
        return ""

    def notices(self) -> list[str]:
        notices = [
            guess_notice(named([source.name for source in sources], NAMED_FILES), encoding)
            for encoding, sources in self.guessed.items()
        ]
        if bad := self._bad_bytes:
            notices.append(unreadable_notice(bad.first_source, bad.encoding, bad.count))
        if count := sum(map(len, self.skipped.values())):
            kinds = "; ".join(
                f"{named(names, NAMED_FILES)} ({kind})" for kind, names in self.skipped.items()
            )
            notices.append(f"Skipped {count:,} file(s) that cannot be read as text: {kinds}.")
        for reader, how in _READ_AS.items():
            if self._readers[reader] and not self._options.reader:
                notices.append(f"Read the lines as {how}. --reader text reads them as they are.")
        if self.hard_wrapped:
            notices.append(
                "The text looks hard-wrapped, and no window crosses a line end. "
                "--unit paragraph joins the lines."
            )
        return notices + list(dict.fromkeys(self.remarks))[:_MOST_REMARKS]
