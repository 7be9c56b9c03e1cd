"""Learns a stream's phrases, and writes the stream in which they are single tokens."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from wvtui.engine.common.progress import Progress
from wvtui.engine.corpus import external_sort
from wvtui.engine.corpus.documents import copy_documents
from wvtui.engine.corpus.frequency_order import finish_stream
from wvtui.engine.corpus.options import TextOptions
from wvtui.engine.corpus.phrases import LISTING, PASSES, Joiner, PhraseTable, table_folder
from wvtui.engine.corpus.stream import BREAK, Stream
from wvtui.engine.storage.arrays import ArrayWriter, map_array
from wvtui.engine.storage.vocabulary import WordTable

FEWEST_OCCURRENCES = 10
COMMON_SHARE, COMMON_COUNT = 0.002, 200
"""Words above both, about fifty in a language, mostly serve its grammar."""


def write_phrased_stream(
    folder: Path,
    plain: Stream,
    options: TextOptions,
    given: Sequence[PhraseTable],
    progress: Progress,
) -> None:
    """`given` are the phrases of each pass, unless they are to be learnt from this text."""
    words = {word: row for row, word in enumerate(plain.words.between(0, len(plain.words)))}
    ids, counts = plain.ids, plain.counts
    scores: dict[str, float] = {}
    for number in range(PASSES):
        if given:
            table = given[number]
        else:
            phase = f"finding phrases, pass {number + 1} of {PASSES}"
            batches = _neighbours(ids, counts, phase, progress)
            candidates = external_sort.count_keys(batches, folder / "pairs")
            table = _choose(candidates, list(words), counts, options.phrase_threshold)
        table.save(table_folder(folder, number))
        for row, pair in enumerate(table.phrases.between(0, len(table.phrases))):
            scores.setdefault(pair.replace(" ", "_"), table.scores[row])

        joiner = Joiner(table, words)
        counts, written = np.zeros(len(words), np.int64), folder / f"pass-{number}.npy"
        with ArrayWriter(written, np.uint32) as joined:
            for block in joiner.blocks(ids):
                joined.append(block)
                np.add.at(counts, block[block != BREAK], 1)
                progress("joining phrases", joined.rows / len(ids))
        ids = map_array(written)
    # NFS keeps a deleted file for as long as it is mapped, so the mapping goes first.
    del ids
    written.rename(folder / "ids.npy")
    for earlier in folder.glob("pass-*.npy"):
        earlier.unlink()
    loss_sums = {
        phrase: count for phrase in scores if phrase in words and (count := counts[words[phrase]])
    }
    used = sorted(loss_sums, key=lambda phrase: -loss_sums[phrase])
    PhraseTable(
        WordTable.of(used),
        np.array([loss_sums[phrase] for phrase in used], np.int64),
        np.array([scores[phrase] for phrase in used], np.float32),
    ).save(folder / LISTING)
    copy_documents(plain, folder)
    learnt = {"phrases": True, "phrase_threshold": options.phrase_threshold}
    about = {
        "options": plain.about["options"] | learnt,
        "phrase_passes": PASSES,
        "phrases": len(used),
    }
    finish_stream(folder, list(words), counts, plain.about | about, progress)


def _neighbours(
    ids: np.ndarray, counts: np.ndarray, phase: str, progress: Progress
) -> Iterator[np.ndarray]:
    """The keys of adjacent tokens, where both are frequent enough to form a phrase."""
    is_frequent = np.append(counts >= FEWEST_OCCURRENCES, False)  # clipping sends BREAK there
    for start in range(0, len(ids), external_sort.BATCH):
        progress(phase, start / len(ids))
        window = ids[start : start + external_sort.BATCH + 1]
        frequent = is_frequent.take(window, mode="clip")
        yield external_sort.pair_keys(window[:-1], window[1:])[frequent[:-1] & frequent[1:]]


def _choose(
    candidates: Iterator[tuple[np.ndarray, np.ndarray]],
    words: list[str],
    counts: np.ndarray,
    threshold: float,
) -> PhraseTable:
    """Normalised PMI (Bouma 2009) is  ln(p(ab) / p(a) p(b)) / −ln p(ab)."""
    tokens, chosen = counts.sum(), []
    common = max(COMMON_SHARE * tokens, COMMON_COUNT)
    for keys, together in candidates:
        enough = together >= FEWEST_OCCURRENCES
        left, right = external_sort.first_of(keys[enough]), external_sort.second_of(keys[enough])
        share = together[enough] / tokens
        by_chance = counts[left] / tokens * counts[right] / tokens
        scores = (np.log(share / by_chance) / -np.log(share)).astype(np.float32)
        # The higher bar stops `such as` and `had been`, and lets `vor allem` through.
        has_common_part = np.maximum(counts[left], counts[right]) > common
        good = (scores >= np.where(has_common_part, threshold**0.5, threshold)) & (left != right)
        chosen.append([column[good] for column in (left, right, together[enough], scores)])
    left, right, together, scores = map(np.concatenate, zip(*chosen, strict=True))
    order = np.argsort(-together, kind="stable")
    spelled = [f"{words[left[row]]} {words[right[row]]}" for row in order]
    return PhraseTable(WordTable.of(spelled), together[order], scores[order])
