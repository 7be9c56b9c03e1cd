"""SubRip, WebVTT and SubStation subtitles: a line for each cue."""

import html
import re
from collections.abc import Iterator
from itertools import pairwise

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.corpus.readers.base import Document, ReadingLog
from wvtui.engine.corpus.text_options import TextOptions
from wvtui.engine.io.decoding import Text

MAX_CHARACTERS = 200_000_000

_BEGINNING = re.compile(
    r"\s*+(?:WEBVTT\b|\[Script Info\]|(?:.*+\n++){0,3}?\d+:\d\d:\d\d[,.]\d+ *--> *\d+:\d\d)"
)
# pysubs2 would take WebVTT's notes, cue names and word timings for speech.
_VTT_ASIDES = re.compile(
    r"(?<=\n\n)(?:(?:NOTE|STYLE|REGION)\b.*(?:\n.+)*|.+\n(?=.*-->))|<\d+:[\d:.]+>"
)


def recognises(text: Text) -> bool:
    return bool(_BEGINNING.match(text.beginning, 0, 300))


def read(text: Text, options: TextOptions, log: ReadingLog) -> Iterator[Document]:
    import pysubs2

    content = text.whole(MAX_CHARACTERS).lstrip()
    is_vtt = content.startswith("WEBVTT")
    format = "vtt" if is_vtt else None if content.startswith("[Script Info]") else "srt"
    try:
        cues = pysubs2.SSAFile.from_string(
            _VTT_ASIDES.sub("", content) if is_vtt else content, format
        )
    except (pysubs2.Pysubs2Error, ValueError) as error:
        raise WvtuiError(f"Cannot read the subtitles in {text.source} ({error}).") from error
    spoken = [html.unescape(cue.plaintext).strip().split("\n") for cue in cues if cue.is_text]
    if is_vtt:  # YouTube's captions roll: each begins with the last line of the one before
        spoken = [cue[cue[0] == before[-1] :] for before, cue in pairwise([[""], *spoken])]
    yield Document("".join(" ".join(cue) + "\n" for cue in spoken))
