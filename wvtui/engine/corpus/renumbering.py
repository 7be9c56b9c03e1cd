"""A text as the rows of a given vocabulary, for training that carries a model on."""

from pathlib import Path

import numpy as np

from wvtui.engine.corpus.documents import copy_documents
from wvtui.engine.corpus.stream import BREAK, Stream, cached_stream
from wvtui.engine.workspace.arrays import ArrayWriter, save_array
from wvtui.engine.workspace.digests import digest
from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.progress import Progress, silent
from wvtui.engine.workspace.records import write_record
from wvtui.engine.workspace.words import WordTable

_BLOCK = 1 << 20


def rows_in(vocabulary: WordTable, words: WordTable) -> np.ndarray:
    """The row of each of the words, or the vocabulary's length for one that it lacks."""
    known = {word: row for row, word in enumerate(vocabulary.between(0, len(vocabulary)))}
    rows = (known.get(word, len(known)) for word in words.between(0, len(words)))
    return np.fromiter(rows, np.uint32, len(words))


def renumbered(text: Stream, vocabulary: WordTable, progress: Progress = silent) -> Stream:
    """All words of the vocabulary are kept, even with a count of 0, and no others."""

    def write(folder: Path) -> None:
        rows = rows_in(vocabulary, text.words)
        counts = np.bincount(rows, text.counts, len(vocabulary) + 1)[:-1].astype(np.int64)
        if not counts.any():
            raise WvtuiError(
                "The model knows no word of the new text, and none reaches --min-count. "
                "Lower it, or use more text."
            )
        rows = np.append(rows, np.uint32(BREAK))  # clipping sends BREAK there
        with ArrayWriter(folder / "ids.npy", np.uint32) as ids:
            for start in range(0, len(text.ids), _BLOCK):
                progress("joining the vocabularies", start / len(text.ids))
                ids.append(rows.take(text.ids[start : start + _BLOCK], mode="clip"))
        vocabulary.save(folder)
        copy_documents(text, folder)
        save_array(folder / "counts.npy", counts)
        write_record(folder / "stream.json", text.about | {"stream": text.key})

    return cached_stream(digest(text.key, vocabulary.digest()), write)
