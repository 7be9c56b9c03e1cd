"""Documents packed into blocks of text, which are of bounded size and never end inside a word."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.limits import MAX_UNBROKEN_CHARACTERS
from wvtui.engine.corpus.readers.base import Document, RowRun

BLOCK = 1 << 18

_BLANKS = (b" ", b"\n", b"\t")
_FULL_STOPS = tuple(stop.encode() for stop in "。！？，")
"""Chinese and Japanese can go on without any blank."""


@dataclass
class Block:
    text: bytes = b""
    """In UTF-8."""
    by_paragraph: bool = False
    """A blank line ends a unit, and not every line."""
    documents: list[Document] = field(default_factory=list)
    """Those that begin here. The rows of a run may go on in later blocks."""
    starts: list[int] | np.ndarray = field(default_factory=list)
    """For each of them, how many of the block's newlines come before it."""

    def up_to_line(self, lines: int) -> "Block":
        kept = sum(start < lines for start in self.starts)
        return replace(self, documents=self.documents[:kept], starts=self.starts[:kept])


def blocks_of(documents: Iterable[Document], unit: str) -> Iterator[Block]:
    """Each row is one line, and under the unit `file` so is each file."""
    packer = _Packer()
    for document in documents:
        by_paragraph = unit == "paragraph" and not document.row
        if by_paragraph != packer.block.by_paragraph:
            yield from packer.flush()
            packer.block.by_paragraph = by_paragraph
        packer.begin(document)
        if isinstance(document, RowRun):
            yield from packer.add_run(document)
            continue
        is_one_line, last = unit == "file" or document.row, b""
        for piece in [document.text] if isinstance(document.text, str) else document.text:
            piece = piece.encode(errors="replace") if isinstance(piece, str) else piece
            last = (piece.replace(b"\n", b" ") if is_one_line else piece) or last
            if piece and packer.add(last):
                yield from packer.flush(document.name)
        if by_paragraph or is_one_line or last[-1:] not in b"\n":
            packer.add(b"\n\n" if by_paragraph else b"\n")
        if packer.length >= BLOCK:
            yield from packer.flush()
    yield from packer.flush()


class _Packer:
    def __init__(self) -> None:
        self.block, self.length = Block(), 0
        self._pieces: list[bytes] = []
        self._starts: list[int] = []
        self._counted = self._newlines = 0

    def begin(self, document: Document) -> None:
        # Newlines are counted only here, so a large file of plain text is spared the scan.
        for piece in self._pieces[self._counted :]:
            self._newlines += piece.count(b"\n")
        self._counted = len(self._pieces)
        self._newlines += document.skipped_rows
        self.add(b"\n" * document.skipped_rows)
        self._counted += 1
        self.block.documents.append(document)
        self._starts.append(self._newlines)

    def add(self, piece: bytes) -> bool:
        """Returns whether the block is full."""
        self._pieces.append(piece)
        self.length += len(piece)
        return self.length >= BLOCK

    def add_run(self, run: RowRun) -> Iterator[Block]:
        """Blocks end where they would if its rows came one by one."""
        lines, done = run.lines, 0
        while (filling := done + max(BLOCK - self.length, 1) - 1) < len(lines):
            newline = lines.index(b"\n", filling)
            end = max(newline, filling + 1)
            self.add(lines[done:end])
            yield from self.flush(run.name if filling < newline else None)
            done = end
        self.add(lines[done:])

    def flush(self, inside: str | None = None) -> Iterator[Block]:
        """`inside` names the document whose last word may go on."""
        text, rest = b"".join(self._pieces), b""
        if inside is not None:
            cut = _last_cut(text, _BLANKS)
            if len(text) - cut > BLOCK:
                cut = _last_cut(text, _FULL_STOPS, cut)
            text, rest = text[:cut], text[cut:]
        if len(rest) > MAX_UNBROKEN_CHARACTERS and len(rest.decode()) > MAX_UNBROKEN_CHARACTERS:
            raise WvtuiError(
                f"{inside} has over {MAX_UNBROKEN_CHARACTERS:,} characters without a space. "
                "Break it into lines."
            )
        if text or self.block.documents:
            yield replace(self.block, text=text, starts=self._starts)
        self.block, self._starts = Block(by_paragraph=self.block.by_paragraph), []
        self._pieces, self.length, self._counted, self._newlines = [rest], len(rest), 0, 0


def _last_cut(text: bytes, marks: Iterable[bytes], cut: int = 0) -> int:
    for mark in marks:  # each only behind the last, or an absent one would cost a whole scan
        cut = place + len(mark) if (place := text.rfind(mark, cut)) >= 0 else cut
    return cut
