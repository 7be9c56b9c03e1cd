"""Bytes to text."""

import codecs
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import charset_normalizer

from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.sources import Source, open_source

UNREADABLE = "\udfff"
"""Stands for each byte that does not fit a given encoding. Unlike U+FFFD, no real text holds it."""

_SAMPLE_BYTES = 1 << 20


def _mark_unreadable(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return UNREADABLE * (error.end - error.start), error.end


codecs.register_error("wvtui-mark", _mark_unreadable)


@dataclass(frozen=True)
class OpenedText:
    text: io.TextIOWrapper
    """Every kind of line end reads as a newline. A byte order mark may remain, as U+FEFF."""
    done: Callable[[], float]


def detect_encoding(source: Source) -> str | None:
    """UTF-8, UTF-16 or Windows-1252; None if the content is no text in any of them."""
    with open_source(source) as opened:
        sample = opened.stream.read(_SAMPLE_BYTES)
    if len(sample) == _SAMPLE_BYTES:
        # End on a whole character: before a blank, at an even length for UTF-16.
        cut = max(sample.rfind(b"\n"), sample.rfind(b" "), 0) or len(sample)
        sample = sample[: cut + cut % 2] if b"\0" not in sample else sample[: cut - cut % 2]
    # Given all encodings, the library misreads German and damaged UTF-8.
    match = charset_normalizer.from_bytes(
        sample, cp_isolation=["utf_8", "utf_16", "cp1252"], preemptive_behaviour=False
    ).best()
    return match.encoding if match else None


@contextmanager
def open_text(source: Source, encoding: str | None = None) -> Iterator[OpenedText]:
    """Open a source as text. Under a given encoding, bytes that do not fit become UNREADABLE."""
    chosen = encoding or detect_encoding(source)
    if chosen is None:
        raise WvtuiError(
            f"{source} is not text in UTF-8, UTF-16 or Windows-1252. "
            "Save it as UTF-8 or, for a corpus, name its encoding with --encoding."
        )
    try:
        with open_source(source) as opened:
            errors = "wvtui-mark" if encoding else "strict"
            yield OpenedText(io.TextIOWrapper(opened.stream, chosen, errors), opened.done)
    except UnicodeError as error:
        raise WvtuiError(
            f"{source} is not {chosen} throughout ({error}). "
            "Save it as UTF-8 or, for a corpus, name its encoding with --encoding."
        ) from error
