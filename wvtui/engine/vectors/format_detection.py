"""Which file a path or an archive stands for, and which format its content has."""

import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.io.signatures import Unreadable, refuse_known
from wvtui.engine.io.sources import Source, open_source, sources_in
from wvtui.engine.storage.digests import digest
from wvtui.engine.vectors.formats import READERS, implementation
from wvtui.engine.vectors.formats.key_files import companion_of

_LISTED = 12
_WEB_PAGE = re.compile(rb"\s*<(!doctype html|html)", re.IGNORECASE)
_MODEL2VEC = ("model.safetensors", "0_StaticEmbedding/model.safetensors")
"""Where such a folder has its matrix, in its own layout and in that of sentence-transformers."""


class SeveralFiles(WvtuiError):
    """An archive holds more than one set of vectors, and the user has to pick."""

    def __init__(self, archive: Source, members: list[str]) -> None:
        self.path, self.members = archive.path, members
        names = ", ".join(members[:_LISTED]) + (", …" if members[_LISTED:] else "")
        way = f"--member {members[0]}" if archive.label else replace(archive, member=members[0])
        super().__init__(f"{archive} holds several vector files: {names}. Name one, as in {way}")


def source_at(text: str) -> Source | None:
    """The file at a path, which may lead into an archive, as in `glove.6B.zip/glove.6B.50d.txt`."""
    path = Path(os.path.expanduser(text)).absolute()  # noqa: PTH111 (Path's raises on `~typo`)
    if matrix := next(filter(os.path.isfile, (path / name for name in _MODEL2VEC)), None):
        return Source(matrix) if text else None
    file = next(filter(os.path.isfile, (path, *path.parents)), None)
    if file is None:
        return None
    return Source(file, None if file == path else path.relative_to(file).as_posix())


def choose_source(source: Source) -> Source:
    """The source itself or, for an archive, the one member that holds the vectors."""
    inside = sources_in(source.path, source.label)
    if source in inside:
        return source
    whole = replace(source, member=None)
    if inside == [whole]:
        raise WvtuiError(f"{whole} is no archive, so there is no {source.member} in it.")
    formats = {found: format_of(beginning_of(found)) for found in inside}
    candidates = [found for found in inside if formats[found]]
    if source.member is not None:
        names = ", ".join(str(found.member) for found in candidates[:_LISTED]) or "none"
        raise WvtuiError(f"{whole} holds no {source.member}. Its vector files: {names}.")
    # NLPL's archives hold one model in several formats, beside a meta.json.
    if any(_name(found).name == "meta.json" for found in inside):
        same = [found for found in candidates if _name(found).stem == "model"]
        if same and len({_name(found).parent for found in same}) == 1:
            return min(same, key=lambda found: list(READERS).index(str(formats[found])))
    # Beside a matrix, its keys may look like a pickled model or a table.
    companions = [companion_of(found) for found in candidates]
    candidates = [found for found in candidates if found not in companions]
    if len(candidates) > 1:
        raise SeveralFiles(source, [str(found.member) for found in candidates])
    if not candidates and len(inside) != 1:
        raise WvtuiError(f"None of the {len(inside):,} files in {source} holds word vectors.")
    return (candidates or inside)[0]


def beginning_of(source: Source) -> bytes:
    with open_source(source) as opened:
        return opened.beginning


def format_of(beginning: bytes) -> str | None:
    with suppress(Unreadable):
        refuse_known("", beginning)
        readers = ((name, implementation(place)) for name, place in READERS.items())
        return next((name for name, reader in readers if reader.recognises(beginning)), None)
    return None


def unrecognised(source: Source, beginning: bytes) -> WvtuiError:
    refuse_known(source, beginning)
    if not beginning.strip():
        return WvtuiError(f"{source} is empty. Copy it again.")
    if _WEB_PAGE.match(beginning):
        return WvtuiError(f"{source} is a web page, not the vectors. Download what it links to.")
    return WvtuiError(
        f"{source} is no word2vec, GloVe, fastText or gensim file, and no matrix or table of "
        f"vectors: it begins with {beginning[:50].decode(errors='replace')!r}. In a text file, "
        "each line is a word and its numbers. To make vectors from a corpus, use `wvtui train`."
    )


def _name(source: Source) -> PurePosixPath:
    return PurePosixPath(str(source.member))


def place_digest(source: Source) -> str:
    """What the names of all conversions of this file begin with."""
    return digest(str(source.path.resolve()), source.member)
