"""Completes a stream's folder: its provisional ids become ranks by frequency."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from wvtui.engine.common.progress import Progress
from wvtui.engine.corpus.stream import BREAK
from wvtui.engine.storage.arrays import ArrayWriter, save_array
from wvtui.engine.storage.atomic import flush_to_disk
from wvtui.engine.storage.records import Record, write_record
from wvtui.engine.storage.vocabulary import WordTable

_BLOCK = 1 << 18


def finish_stream(
    folder: Path, words: Sequence[str], counts: np.ndarray, about: Record, progress: Progress
) -> None:
    """`words` and `counts` are by the ids in the folder's ids.npy. Words that never occur go."""
    by_frequency = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    ranks = np.full(len(counts) + 1, BREAK, np.uint32)
    ranks[by_frequency] = np.arange(len(by_frequency))
    lengths = _renumber(folder, ranks, progress)
    with ThreadPoolExecutor(1) as thread:  # the disk works while the words are sorted
        flushed = thread.submit(flush_to_disk, folder / "ids.npy")
        WordTable.of([words[number] for number in by_frequency.tolist()]).save(folder)
        flushed.result()
    save_array(folder / "counts.npy", counts[by_frequency])
    save_array(folder / "line-lengths.npy", np.array(sorted(lengths.items()), np.int64))
    totals = {"tokens": int(counts.sum()), "lines": lengths.total()}
    write_record(folder / "stream.json", about | totals)


def _renumber(folder: Path, ranks: np.ndarray, progress: Progress) -> Counter[int]:
    """Replace provisional ids by ranks, in place. Returns how many lines have each length."""
    path = folder / "ids.npy"
    lengths: Counter[int] = Counter()
    total, done, last_break = path.stat().st_size, 0, -1
    with path.open("r+b") as file, ArrayWriter(folder / "line-ends.npy", np.int64) as ends:
        np.lib.format.read_magic(file)
        np.lib.format.read_array_header_1_0(file)
        while block := file.read(4 * _BLOCK):
            # Clipping sends BREAK to the last rank, which is BREAK again.
            ids = ranks.take(np.frombuffer(block, np.uint32), mode="clip")
            file.seek(-len(block), 1)
            file.write(ids.data)
            breaks = np.concatenate(([last_break], done + np.flatnonzero(ids == BREAK)))
            ends.append(breaks[1:])
            lengths.update((np.diff(breaks) - 1).tolist())
            done, last_break = done + len(ids), breaks[-1]
            progress("counting", file.tell() / total)
    return lengths
