"""What a model keeps of its corpus, in its own folder: phrases and document ids, but no text."""

from pathlib import Path

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.corpus.documents import Documents, column_bytes, read_column
from wvtui.engine.corpus.phrases import PASSES, PhraseTable, phrase_tables, table_folder
from wvtui.engine.corpus.stream import (
    CACHE,
    Stream,
    find_stream,
    model_options,
    model_stream,
    open_stream,
)
from wvtui.engine.storage.about import About
from wvtui.engine.storage.arrays import save_array
from wvtui.engine.storage.atomic import building
from wvtui.engine.storage.checksums import Checksums, write_checksums
from wvtui.engine.storage.permissions import is_readable

FOLDER = "corpus"
_IDS = "document-ids.npy"
_LOST = (
    "This model has storage format 1, whose phrases lie with its corpus, and that is not in this "
    "workspace. So it cannot tokenise new text. Where it was trained, `wvtui share` and `wvtui "
    "export --format wvtui` add them. Or run `wvtui stats` on the corpus with its text options."
)


def keep_with_model(stream: Stream, model_folder: Path, *, with_ids: bool) -> None:
    """Save the phrases and document ids, once: all snapshots of a run have the same corpus."""
    target = model_folder / FOLDER
    if target.exists() or not (with_ids or stream.options.phrases):
        return
    # A renumbered stream has no phrase tables.
    text = stream if stream.key == stream.text_key else find_stream(stream.text_key) or stream
    with building(target, any_copy_serves=True, like_parent=True) as folder:
        for number, table in enumerate(phrase_tables(text)):
            table.save(table_folder(folder, number))
        if with_ids and (documents := Documents(stream)).have_own_ids:
            save_array(folder / _IDS, column_bytes(documents.line_ids()))
        write_checksums(folder)


def add_to_format_1(about: About, snapshot: Path, model_folder: Path) -> None:
    """Copy such a model's phrases from its cached stream into a folder, if they can be found."""
    if _is_format_1(about) and (stream := _stream(about, snapshot)):
        keep_with_model(stream, model_folder, with_ids=False)


def model_phrases(about: About, snapshot: Path | None) -> list[PhraseTable]:
    """One table for each pass. A model of format 1 has them only in its cached stream."""
    if not model_options(about).phrases:
        return []
    require_present(about, snapshot)
    if kept := checked_folder(snapshot):
        return [PhraseTable.open(table_folder(kept, number)) for number in range(PASSES)]
    if stream := _stream(about, snapshot):
        return phrase_tables(stream)
    raise WvtuiError(_LOST)


def lost_phrases(about: About, snapshot: Path) -> str | None:
    """A warning for a model of format 1 whose phrases were in a cache that is not here."""
    is_kept = not model_options(about).phrases or (snapshot.parents[1] / FOLDER).exists()
    return None if is_kept or _stream(about, snapshot) else _LOST


def document_ids(snapshot: Path | None) -> list[str] | None:
    """One for each document vector, unless the documents' numbers are their ids."""
    kept = checked_folder(snapshot)
    return read_column(kept / _IDS) if kept and (kept / _IDS).exists() else None


def require_present(about: About, snapshot: Path | None) -> None:
    has_documents = about.has_table("documents")
    is_needed = (has_documents or model_options(about).phrases) and not _is_format_1(about)
    if snapshot and is_needed and not (kept := snapshot.parents[1] / FOLDER).exists():
        raise WvtuiError(f"This model is damaged: {kept} is missing. Copy its whole folder.")


def checked_folder(snapshot: Path | None) -> Path | None:
    if not snapshot or not (kept := snapshot.parents[1] / FOLDER).exists():
        return None
    Checksums(kept).check_all()
    return kept


def _is_format_1(about: About) -> bool:
    return about.corpus.options is None


def _stream(about: About, snapshot: Path | None) -> Stream | None:
    """The model's stream. For a model opened by its path, its own workspace is searched too."""
    key = about.corpus.stream
    if stream := model_stream(about):
        return stream
    beside = snapshot.parents[1].parent.parent / "cache" / CACHE / key if snapshot and key else None
    return open_stream(beside) if beside and is_readable(beside) else None
