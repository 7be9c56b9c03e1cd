"""Streams that are a part of another, and are made without reading the text again."""

import shutil
from collections import Counter
from dataclasses import asdict
from pathlib import Path

import numpy as np

from wvtui.engine.corpus import documents as stored
from wvtui.engine.corpus.conditions import Condition, matches, parse_conditions
from wvtui.engine.corpus.documents import Documents, Field, column_bytes, field_file
from wvtui.engine.corpus.ranking import finish_stream
from wvtui.engine.corpus.stream import BREAK, Stream
from wvtui.engine.workspace.arrays import ArrayWriter, save_array
from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.progress import Progress
from wvtui.engine.workspace.records import Record

_BLOCK = 1 << 20
_LISTED = 12


def write_filtered(folder: Path, whole: Stream, where: str, progress: Progress) -> None:
    """The documents for which all conditions hold."""
    documents = Documents(whole)
    chosen = np.ones(documents.count, bool)
    for condition in parse_conditions(where):
        chosen &= _holding(condition, documents.values(condition.field))
    if not chosen[documents.line_documents].any():
        among = " among the tokens that --max-tokens allows" if whole.options.max_tokens else ""
        raise WvtuiError(f"No document with any words has {where}{among}.")
    _write_view(folder, whole, chosen, len(whole.words), {"where": where}, progress)


def write_frequent(folder: Path, whole: Stream, words: int, progress: Progress) -> None:
    """The text without all but its most frequent words."""
    for phrases in whole.folder.glob("phrases*/"):
        shutil.copytree(phrases, folder / phrases.name, copy_function=shutil.copyfile)
    chosen = np.ones(Documents(whole).count, bool)
    _write_view(folder, whole, chosen, words, {"max_words": words}, progress)


def _holding(condition: Condition, values: list[str]) -> np.ndarray:
    tally = Counter(values)
    # A mistyped value would silently leave a group out.
    if condition.relation in ("=", "!=") and ", ".join(condition.values) not in tally:
        for wanted in condition.values:
            if not any(matches(value, wanted) for value in tally):
                known = ", ".join(f"'{value[:40]}'" for value, _ in tally.most_common(_LISTED))
                more = ", …" if len(tally) > _LISTED else ""
                raise WvtuiError(
                    f"No document has '{wanted}' in {condition.field}. Its values: {known}{more}."
                )
    verdicts = {value: condition.holds(value) for value in tally}
    return np.fromiter(map(verdicts.__getitem__, values), bool, len(values))


def _write_view(
    folder: Path, whole: Stream, chosen: np.ndarray, words: int, options: Record, progress: Progress
) -> None:
    documents, words = Documents(whole), min(words, len(whole.words))
    wanted, is_kept = chosen[documents.line_documents], np.zeros(whole.lines, bool)
    counts, line = np.zeros(words, np.int64), 0
    with ArrayWriter(folder / "ids.npy", np.uint32) as written:
        for start in range(0, len(whole.ids), _BLOCK):
            progress("selecting", start / len(whole.ids))
            ids = whole.ids[start : start + _BLOCK]
            is_break = ids == BREAK
            lines = line + np.cumsum(is_break) - is_break
            is_token = wanted[lines] & (ids < words)
            is_kept[lines[is_token]] = True  # a line that loses all its tokens loses its break
            written.append(ids[is_token | (is_break & is_kept[lines])])
            np.add.at(counts, ids[is_token], 1)
            line += int(is_break.sum())
    about = _write_documents(folder / stored.FOLDER, documents, chosen, is_kept)
    about["options"] = whole.about["options"] | options
    finish_stream(folder, whole.words.between(0, words), counts, whole.about | about, progress)


def _write_documents(
    folder: Path, documents: Documents, chosen: np.ndarray, lines: np.ndarray
) -> Record:
    def saved(path: Path, values: list[str]) -> set[str]:
        kept = [values[row] for row in np.flatnonzero(chosen).tolist()]
        save_array(path, column_bytes(kept))
        return set(kept) - {""}

    folder.mkdir()
    save_array(folder / stored.LINE_NUMBERS, documents.line_numbers[lines])
    if documents.have_own_ids or not chosen.all():
        places = np.cumsum(chosen) - 1
        save_array(folder / stored.LINE_DOCUMENTS, places[documents.line_documents[lines]])
        saved(folder / stored.IDS, documents.ids())
    fields = [
        Field(field.name, len(saved(field_file(folder, number), documents.values(field.name))))
        for number, field in enumerate(documents.fields)
    ]
    return {"documents": int(chosen.sum()), "fields": list(map(asdict, fields))}
