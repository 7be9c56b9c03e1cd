"""A corpus's files as one row of text blocks, and what was met on the way."""

import codecs
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from wvtui.engine.corpus.blocks import text_blocks
from wvtui.engine.corpus.files import CorpusFile
from wvtui.engine.corpus.options import TextOptions
from wvtui.engine.corpus.wrapping import is_hard_wrapped
from wvtui.engine.workspace.decoding import UNREADABLE, open_text
from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.progress import Progress
from wvtui.engine.workspace.sources import Source, open_source, sources_in

END_OF_FILE = ""
"""Follows the last block of each file."""

_OFFICE_MEMBERS = {"[Content_Types].xml", "mimetype"}
_DOCUMENT_MARKS = (b"%PDF-", b"{\\rtf")
_FILES_CHECKED_FOR_WRAPPING = 200


@dataclass
class Findings:
    """What reading met that the user should hear about."""

    encodings: set[str] = field(default_factory=set)
    skipped: list[Source] = field(default_factory=list)
    unreadable: int = 0
    wrapped: list[bool] = field(default_factory=list)
    """For the first files, whether each is hard-wrapped."""

    @property
    def hard_wrapped(self) -> bool:
        return sum(self.wrapped) > len(self.wrapped) / 4

    def notices(self) -> list[str]:
        notices = []
        if self.skipped:
            names = ", ".join(map(str, self.skipped[:3])) + (", …" if self.skipped[3:] else "")
            notices.append(f"Skipped {len(self.skipped):,} file(s) that hold no text: {names}")
        if self.unreadable:
            notices.append(
                f"Could not read {self.unreadable:,} byte(s) in the given encoding. "
                "Check --encoding."
            )
        if self.hard_wrapped:
            notices.append(
                "The text looks hard-wrapped, and no window crosses a line end. "
                "--unit paragraph joins the lines."
            )
        return notices


def read_blocks(
    files: Sequence[CorpusFile], options: TextOptions, findings: Findings, progress: Progress
) -> Iterator[str]:
    sizes = [file.path.stat().st_size for file in files]
    before, total = 0, max(sum(sizes), 1)
    for file, size in zip(files, sizes, strict=True):
        sources = _text_sources(file, options, findings)
        for number, source in enumerate(sources):
            for block, done in _read_source(source, options, findings):
                progress("reading", (before + size * (number + done) / len(sources)) / total)
                yield block
            yield END_OF_FILE
        before += size


def _read_source(
    source: Source, options: TextOptions, findings: Findings
) -> Iterator[tuple[str, float]]:
    with open_text(source, options.encoding) as opened:
        findings.encodings.add(opened.text.encoding.replace("_", "-"))
        check = options.unit == "line" and len(findings.wrapped) < _FILES_CHECKED_FOR_WRAPPING
        for number, block in enumerate(text_blocks(source, opened.text, options.text_field)):
            if check and not number:
                findings.wrapped.append(is_hard_wrapped(block))
            if options.encoding and (unreadable := block.count(UNREADABLE)):
                findings.unreadable += unreadable
                block = block.replace(UNREADABLE, "\ufffd")
            yield block, opened.done()


def _text_sources(file: CorpusFile, options: TextOptions, findings: Findings) -> list[Source]:
    """What comes with a folder or an archive may be no text. What was named has to be."""
    whole, sources = Source(file.path), sources_in(file.path)
    is_office_file = any(source.member in _OFFICE_MEMBERS for source in sources)
    if file.named and (is_office_file or _beginning(whole).startswith(_DOCUMENT_MARKS)):
        raise WvtuiError(
            f"{whole} is a formatted document, not plain text. Save it as text, or a table as CSV."
        )
    if is_office_file:
        findings.skipped.append(whole)
        return []
    if file.named and sources == [whole]:
        return sources
    texts: list[Source] = []
    for source in sources:
        (findings.skipped if _is_binary(source, options) else texts).append(source)
    return texts


def _is_binary(source: Source, options: TextOptions) -> bool:
    """Git's rule: text has no NUL bytes, unless it is UTF-16."""
    beginning = _beginning(source)
    marked = beginning.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    wide = marked or b"\0" in " ".encode(options.encoding or "utf-8")
    return beginning.startswith(_DOCUMENT_MARKS) or (b"\0" in beginning and not wide)


def _beginning(source: Source) -> bytes:
    with open_source(source) as opened:
        return opened.stream.read(8000)
