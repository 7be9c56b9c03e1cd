"""Writes a stream's folder."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from wvtui.engine.corpus.encoder import Encoder
from wvtui.engine.corpus.files import CorpusFile
from wvtui.engine.corpus.kernels import SKIPPED
from wvtui.engine.corpus.options import TextOptions
from wvtui.engine.corpus.reading import END_OF_FILE, Findings, read_blocks
from wvtui.engine.corpus.segmentation import refuse_unsegmented
from wvtui.engine.corpus.stream import BREAK
from wvtui.engine.corpus.tokenizer import VERSION
from wvtui.engine.workspace.arrays import ArrayWriter, save_array
from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.limits import MAX_TOKEN_CHARACTERS
from wvtui.engine.workspace.progress import Progress
from wvtui.engine.workspace.records import write_record
from wvtui.engine.workspace.words import WordTable

_BLOCK = 1 << 18


def write_stream(
    folder: Path,
    files: Sequence[CorpusFile],
    options: TextOptions,
    content: str,
    progress: Progress,
) -> None:
    encoder, findings = Encoder(options), Findings()
    with ArrayWriter(folder / "ids.npy", np.uint32) as ids:
        for block in read_blocks(files, options, findings, progress):
            ids.append(encoder.end_unit() if block == END_OF_FILE else encoder.encode(block))
            if not encoder.allowed:
                ids.append(encoder.end_unit())
                break

    counts, words, notices = encoder.counts, list(encoder.words), findings.notices()
    del encoder
    skipped, counts[SKIPPED] = int(counts[SKIPPED]), 0
    refuse_unsegmented(words, counts, skipped)
    if skipped:
        notices.append(f"Left out {skipped:,} token(s) of over {MAX_TOKEN_CHARACTERS} characters.")
    if not counts.any():
        raise WvtuiError(" ".join([f"There are no words in {files[0].path}.", *notices]))

    by_frequency = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    ranks = np.full(len(counts) + 1, BREAK, np.uint32)
    ranks[by_frequency] = np.arange(len(by_frequency))
    lengths = _renumber(folder / "ids.npy", ranks, progress)
    save_array(folder / "counts.npy", counts[by_frequency])
    save_array(folder / "line-lengths.npy", np.array(sorted(lengths.items()), np.int64))
    WordTable.of([words[number] for number in by_frequency.tolist()]).save(folder)
    about = {
        "tokens": int(counts.sum()),
        "lines": lengths.total(),
        "content": content,
        "tokenizer_version": VERSION,
        "options": options.values(),
        "encodings": sorted(findings.encodings),
        "notices": notices,
    }
    write_record(folder / "stream.json", about)


def _renumber(path: Path, ranks: np.ndarray, progress: Progress) -> Counter[int]:
    """Replace provisional ids by ranks, in place. Returns how many lines have each length."""
    lengths: Counter[int] = Counter()
    total, done, last_break = path.stat().st_size, 0, -1
    with path.open("r+b") as file:
        np.lib.format.read_magic(file)
        np.lib.format.read_array_header_1_0(file)
        while block := file.read(4 * _BLOCK):
            # Clipping sends BREAK to the last rank, which is BREAK again.
            ids = ranks.take(np.frombuffer(block, np.uint32), mode="clip")
            file.seek(-len(block), 1)
            file.write(ids.data)
            breaks = np.concatenate(([last_break], done + np.flatnonzero(ids == BREAK)))
            lengths.update((np.diff(breaks) - 1).tolist())
            done, last_break = done + len(ids), breaks[-1]
            progress("counting", file.tell() / total)
    return lengths
