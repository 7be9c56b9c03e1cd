"""What a model keeps of its corpus, in its own folder: phrases and document ids, but no text."""

from pathlib import Path

from wvtui.engine.corpus.documents import Documents, column_bytes, read_column
from wvtui.engine.corpus.phrases import PASSES, PhraseTable, phrase_tables, table_folder
from wvtui.engine.corpus.stream import Stream, find_stream, model_options, model_stream
from wvtui.engine.workspace.arrays import save_array
from wvtui.engine.workspace.checksums import Checksums, write_checksums
from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.records import Record
from wvtui.engine.workspace.writing import building

FOLDER = "corpus"
_IDS = "document-ids.npy"


def keep_with_model(stream: Stream, model_folder: Path, *, with_ids: bool) -> None:
    """Once is enough, since all snapshots of a run have the same corpus."""
    target = model_folder / FOLDER
    with_ids = with_ids and Documents(stream).have_own_ids
    if target.exists() or not (with_ids or stream.options.phrases):
        return
    text = find_stream(stream.text_key) or stream  # a renumbered stream has no phrase tables
    with building(target, any_copy_serves=True, like_parent=True) as folder:
        for number, table in enumerate(phrase_tables(text)):
            table.save(table_folder(folder, number))
        if with_ids:
            ids = Documents(stream).ids_of_lines(slice(None))
            save_array(folder / _IDS, column_bytes(ids))
        write_checksums(folder)


def model_phrases(about: Record, snapshot: Path | None) -> list[PhraseTable]:
    """One table for each pass. A model of format 1 has them only in its cached stream."""
    if not model_options(about).phrases:
        return []
    if kept := checked_folder(snapshot):
        return [PhraseTable.open(table_folder(kept, number)) for number in range(PASSES)]
    if stream := model_stream(about):
        return phrase_tables(stream)
    raise WvtuiError(
        "This model has storage format 1, whose phrases lie with its corpus, and that is not in "
        "this workspace. Where it was trained, `wvtui share` and `wvtui export --format wvtui` "
        "add them to the model. Or run `wvtui stats` on the corpus with the model's text options."
    )


def document_ids(snapshot: Path | None) -> list[str] | None:
    """One for each document vector, unless the documents' numbers are their ids."""
    kept = checked_folder(snapshot)
    return read_column(kept / _IDS) if kept and (kept / _IDS).exists() else None


def checked_folder(snapshot: Path | None) -> Path | None:
    if not snapshot or not (kept := snapshot.parents[1] / FOLDER).exists():
        return None
    Checksums(kept).check_all()
    return kept
