"""Reads a corpus into a stream's folder."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from wvtui.engine.corpus.encoder import Encoder
from wvtui.engine.corpus.files import CorpusFile
from wvtui.engine.corpus.kernels import SKIPPED
from wvtui.engine.corpus.options import TextOptions
from wvtui.engine.corpus.ranking import finish_stream
from wvtui.engine.corpus.reading import Findings, read_blocks
from wvtui.engine.corpus.segmentation import check_segmentation
from wvtui.engine.corpus.tokenizer import VERSION
from wvtui.engine.workspace.arrays import ArrayWriter
from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.progress import Progress


def write_stream(
    folder: Path,
    files: Sequence[CorpusFile],
    options: TextOptions,
    content: str,
    progress: Progress,
) -> None:
    encoder, findings = Encoder(options), Findings()
    with ArrayWriter(folder / "ids.npy", np.uint32) as ids:
        for block in encoder.encode(read_blocks(files, options, findings, progress)):
            ids.append(block)

    counts, words = encoder.counts, list(encoder.words)
    del encoder
    too_long, counts[SKIPPED] = int(counts[SKIPPED]), 0
    notices = findings.notices() + check_segmentation(words, counts, too_long)
    if not counts.any():
        others = " or the files after it" * (len(files) > 1)
        raise WvtuiError(" ".join([f"There are no words in {files[0].path}{others}.", *notices]))
    about = {
        "content": content,
        "tokenizer_version": VERSION,
        "options": options.values(),
        "encodings": sorted(findings.encodings),
        "hard_wrapped": findings.hard_wrapped,
        "notices": notices,
    }
    finish_stream(folder, words, counts, about, progress)
