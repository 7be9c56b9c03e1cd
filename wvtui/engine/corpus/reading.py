"""A corpus as blocks of text that never end inside a word."""

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TextIO

from wvtui.engine.corpus.files import CorpusFile
from wvtui.engine.corpus.options import TextOptions
from wvtui.engine.corpus.records import field_texts, refuse_records
from wvtui.engine.workspace.decoding import open_text
from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.limits import MAX_UNBROKEN_CHARACTERS
from wvtui.engine.workspace.progress import Progress
from wvtui.engine.workspace.sources import Source, open_source, sources_in

END_OF_FILE = ""
"""Follows the last block of each file."""

_BLOCK = 1 << 18
_WIKIEXTRACTOR_TAG = re.compile(r"^(?:<doc id=.*>|</doc>)$", re.MULTILINE)


@dataclass
class Findings:
    """What reading met that the user should hear about."""

    encodings: set[str] = field(default_factory=set)
    skipped: list[Source] = field(default_factory=list)
    unreadable: int = 0

    def notices(self) -> list[str]:
        notices = []
        if self.skipped:
            names = ", ".join(map(str, self.skipped[:3])) + (", …" if self.skipped[3:] else "")
            notices.append(f"Skipped {len(self.skipped):,} file(s) that hold no text: {names}")
        if self.unreadable:
            notices.append(f"{self.unreadable:,} byte sequence(s) do not fit the given encoding.")
        return notices


def read_blocks(
    files: Sequence[CorpusFile], options: TextOptions, findings: Findings, progress: Progress
) -> Iterator[str]:
    sizes = [file.path.stat().st_size for file in files]
    before, total = 0.0, max(sum(sizes), 1)
    for file, size in zip(files, sizes, strict=True):
        sources = sources_in(file.path)
        for source in sources:
            if (source.member or not file.named) and _is_binary(source, options):
                findings.skipped.append(source)
                continue
            with open_text(source, options.encoding) as opened:
                findings.encodings.add(opened.text.encoding.replace("_", "-"))
                for block in _blocks(source, opened.text, options):
                    if options.encoding:
                        findings.unreadable += block.count("\ufffd")
                    progress("reading", (before + opened.done() * size / len(sources)) / total)
                    yield block
            before += size / len(sources)
            yield END_OF_FILE


def _is_binary(source: Source, options: TextOptions) -> bool:
    """Git's rule: text has no NUL bytes, unless it is UTF-16."""
    with open_source(source) as opened:
        beginning = opened.stream.read(8000)
    marked = beginning.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    wide = marked or b"\0" in " ".encode(options.encoding or "utf-8")
    return beginning.startswith(b"%PDF-") or (b"\0" in beginning and not wide)


def _blocks(source: Source, text: TextIO, options: TextOptions) -> Iterator[str]:
    if options.text_field:
        yield from _record_blocks(field_texts(source, text, options.text_field))
        return
    block = text.read(_BLOCK).removeprefix("\ufeff")
    if "\0" in block:
        raise WvtuiError(
            f"{source} holds NUL bytes, so it is not plain text. Unpack or convert it or, "
            "if it is UTF-16, add --encoding utf-16-le."
        )
    refuse_records(source, block)
    has_tags = block.startswith("<doc id=")
    while block:
        block += text.readline(_BLOCK) if has_tags else ""
        following = text.read(_BLOCK)
        cut = max(map(block.rfind, "\n \t")) + 1 if following else len(block)
        if len(block) - cut > MAX_UNBROKEN_CHARACTERS:
            raise WvtuiError(
                f"{source} has over {MAX_UNBROKEN_CHARACTERS:,} characters without a space. "
                "Text written without spaces needs segmentation into words first."
            )
        if whole := _WIKIEXTRACTOR_TAG.sub("", block[:cut]) if has_tags else block[:cut]:
            yield whole
        block = block[cut:] + following


def _record_blocks(texts: Iterable[str]) -> Iterator[str]:
    """Each record is one line and one paragraph, whatever line ends it holds."""
    batch: list[str] = []
    length = 0
    for text in texts:
        batch.append(text.replace("\n", " ") + "\n\n")
        length += len(text) + 2
        if length >= _BLOCK:
            yield "".join(batch)
            batch, length = [], 0
    if batch:
        yield "".join(batch)
