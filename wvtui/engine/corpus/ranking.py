"""A stream's last step: provisional ids become ranks by frequency, and the words are stored."""

from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np

from wvtui.engine.common.progress import Progress
from wvtui.engine.corpus.stream import BREAK
from wvtui.engine.corpus.word_lines import WordLines
from wvtui.engine.jobs.workers import Workers
from wvtui.engine.storage.arrays import ArrayWriter, save_array
from wvtui.engine.storage.atomic import flush_to_disk
from wvtui.engine.storage.records import Record, write_record

_BLOCK = 1 << 20


def finish_stream(
    folder: Path, words: WordLines, counts: np.ndarray, about: Record, progress: Progress
) -> None:
    totals = rank_words(folder, words, counts, progress, Workers(1))
    write_record(folder / "stream.json", about | totals)


def rank_words(
    folder: Path, words: WordLines, counts: np.ndarray, progress: Progress, workers: Workers
) -> Record:
    """`words` and `counts` are by the ids in the folder's ids.npy. Words that never occur go.

    Returns the totals for the stream's record.
    """
    by_frequency = _by_frequency(counts)
    saved = workers.submit(lambda: words.table(by_frequency, workers).save(folder))
    ranks = np.full(len(counts) + 1, BREAK, np.uint32)
    ranks[by_frequency] = np.arange(len(by_frequency))
    lengths = _renumber(folder, ranks, progress, workers)
    flush_to_disk(folder / "ids.npy")  # the disk works while the words are sorted
    workers.result(saved)
    save_array(folder / "counts.npy", counts[by_frequency])
    save_array(folder / "line-lengths.npy", np.array(sorted(lengths.items()), np.int64))
    return {"tokens": int(counts.sum()), "lines": lengths.total()}


def _by_frequency(counts: np.ndarray) -> np.ndarray:
    """Stable. numpy sorts numbers of 16 bits by radix, and few counts are larger."""
    most = np.iinfo(np.uint16).max
    order = np.argsort((most - counts.clip(max=most)).astype(np.uint16), kind="stable")
    frequent = order[: np.count_nonzero(counts >= most)]
    frequent[:] = frequent[np.argsort(-counts[frequent], kind="stable")]
    return order[: np.count_nonzero(counts)]


def _renumber(
    folder: Path, ranks: np.ndarray, progress: Progress, workers: Workers
) -> Counter[int]:
    """Replace provisional ids by ranks, in place. Returns how many lines have each length."""
    path = folder / "ids.npy"
    with path.open("rb") as file:
        np.lib.format.read_magic(file)
        (total,), *_ = np.lib.format.read_array_header_1_0(file)
        renumber = partial(_renumber_block, path, file.tell(), ranks)
    lengths: Counter[int] = Counter()
    firsts, last_break = range(0, total, _BLOCK), -1
    with ArrayWriter(folder / "line-ends.npy", np.int64) as ends:
        for first, breaks in zip(firsts, workers.map(renumber, firsts), strict=True):
            ends.append(breaks)
            found, times = np.unique(np.diff(breaks, prepend=last_break) - 1, return_counts=True)
            lengths.update(dict(zip(found.tolist(), times.tolist(), strict=True)))
            last_break = breaks[-1] if len(breaks) else last_break
            progress("counting", min(1.0, (first + _BLOCK) / total))
    return lengths


def _renumber_block(path: Path, header: int, ranks: np.ndarray, first: int) -> np.ndarray:
    """Returns the places of its breaks."""
    with path.open("r+b") as file:
        file.seek(header + 4 * first)
        # Clipping sends BREAK to the last rank, which is BREAK again.
        ids = ranks.take(np.frombuffer(file.read(4 * _BLOCK), np.uint32), mode="clip")
        file.seek(header + 4 * first)
        file.write(ids.data)
    return first + np.flatnonzero(ids == BREAK)
