"""Which file a path or an archive stands for, and which format its content has."""

import os
from dataclasses import replace
from pathlib import Path, PurePosixPath

from wvtui.engine.vectors.formats import READERS, implementation
from wvtui.engine.workspace.errors import WvtuiError
from wvtui.engine.workspace.sources import Source, open_source, read_intact, sources_in

_BEGINNING_BYTES = 1 << 19
_LISTED = 12
_SOMETHING_ELSE = {
    (0, b"version https://git-lfs"): "a Git LFS pointer, not the vectors. `git lfs pull` gets them",
    (0, b"/annex/objects/"): "a git-annex pointer, not the vectors. `git annex get` gets them",
    (0, b"<!doctype html"): "a web page, not the vectors. Download the file that it links to",
    (0, b"<html"): "a web page, not the vectors. Download the file that it links to",
    (0, b"\x93numpy"): "a numpy array without words. Name the gensim file that it belongs to",
    (0, b"pk\x03\x04"): "an archive inside an archive. Unpack it first",
    (257, b"ustar"): "a tar archive. Unpack it first",
}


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
    file = next(filter(os.path.isfile, (path, *path.parents)), None)
    if file is None:
        return None
    return Source(file, None if file == path else path.relative_to(file).as_posix())


def choose_source(source: Source) -> Source:
    """The source itself or, for a zip, the one member that holds the vectors."""
    inside = [replace(source, member=found.member) for found in sources_in(source.path)]
    if source in inside:
        return source
    whole = replace(source, member=None)
    if inside == [whole]:
        raise WvtuiError(f"{whole} is no zip archive, so there is no {source.member} in it.")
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
    if len(candidates) > 1:
        raise SeveralFiles(source, [str(found.member) for found in candidates])
    if not candidates and len(inside) != 1:
        raise WvtuiError(f"None of the {len(inside):,} files in {source} holds word vectors.")
    return (candidates or inside)[0]


def beginning_of(source: Source) -> bytes:
    with open_source(source) as opened:
        return read_intact(opened.stream, _BEGINNING_BYTES)


def format_of(beginning: bytes) -> str | None:
    if _something_else(beginning):
        return None
    readers = ((name, implementation(place)) for name, place in READERS.items())
    return next((name for name, reader in readers if reader.recognises(beginning)), None)


def unrecognised(source: Source, beginning: bytes) -> WvtuiError:
    if not beginning.strip():
        return WvtuiError(f"{source} is empty. Copy it again.")
    if what := _something_else(beginning):
        return WvtuiError(f"{source} is {what}.")
    return WvtuiError(
        f"{source} is no word2vec, GloVe, fastText or gensim file: it begins with "
        f"{beginning[:50].decode(errors='replace')!r}. In a text file, each line is a word and its "
        "numbers, with spaces or tabs between them and a point before the decimals. "
        "To make vectors from a corpus, use `wvtui train`."
    )


def _something_else(beginning: bytes) -> str | None:
    start = beginning[:300].lower()
    for (offset, mark), what in _SOMETHING_ELSE.items():
        if start.startswith(mark, offset) and not implementation("text").recognises(beginning):
            return what
    return None


def _name(source: Source) -> PurePosixPath:
    return PurePosixPath(str(source.member))
