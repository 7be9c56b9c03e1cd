"""A whole model in one file: its folder as a tar or zip archive, without the text."""

import json
import re
import tarfile
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from wvtui.engine.common.errors import WvtuiError
from wvtui.engine.common.progress import Progress
from wvtui.engine.corpus import saved_with_model
from wvtui.engine.io.archives import open_member
from wvtui.engine.io.sources import Source, naming_damage, sources_in
from wvtui.engine.jobs.processes import NOBODY
from wvtui.engine.library.listing import verify
from wvtui.engine.runs.events import Log, rewind_logs
from wvtui.engine.runs.run import BENCHMARKS_FILE, Run, is_run
from wvtui.engine.runs.status import State, write_status
from wvtui.engine.storage.atomic import require_disk_space
from wvtui.engine.storage.checksums import checksum_files, has_checksums
from wvtui.engine.vectors.model import Model
from wvtui.engine.vectors.store import open_store
from wvtui.engine.vectors.writer import VectorWriter, require_free

FORMAT_NAME = "wvtui"

_RUN_FILES = ("run.json", "status.json", BENCHMARKS_FILE, *(f"{log}.jsonl" for log in Log))
_SUMS = "run-checksums.json"
_ARRAY_OR_RECORD = r"[\w-]+\.(?:npy|json)"
_MODEL_FILE = re.compile(
    rf"current|{'|'.join(map(re.escape, (_SUMS, *_RUN_FILES)))}"
    rf"|snapshots/\d{{6,12}}/{_ARRAY_OR_RECORD}"
    rf"|{saved_with_model.FOLDER}/(?:phrases-\d/)?{_ARRAY_OR_RECORD}"
)
"""Nothing else is taken from an archive, so no member's name can lead out of the folder."""
_BLOCK_BYTES = 1 << 22

Content = tuple[BinaryIO, int]
"""A file's bytes, and their number."""


def write_archive(model: Model, path: Path, progress: Progress, *, replace: bool) -> list[str]:
    """Returns what the user should know."""
    with ExitStack() as pending:
        writer = VectorWriter(model, path, replace, progress, pending)
        with _contents(model, progress) as contents:
            if path.suffix.lower() == ".zip":
                for name, content in contents.items():
                    with writer.file(name) as member:
                        member.writelines(_blocks(content, "writing", progress))
            else:
                with writer.file() as file:
                    file.writelines(_tar(contents, progress))
        require_free(path, replace=replace)  # it may have appeared meanwhile
    assert model.folder
    return list(
        filter(None, [saved_with_model.lost_phrases(model.about, model.folder), _piped_note(model)])
    )


def _piped_note(model: Model) -> str | None:
    assert model.folder
    run = Run(model.folder.parents[1])
    if model.caveat and is_run(run.folder) and run.recipe().piped:
        return "Its text was piped, so elsewhere it resumes only once `wvtui stats` has read that."
    return None


def copy_model(model: Model, draft: Path, progress: Progress) -> None:
    """Fill a new folder with a model, from wherever it lies."""
    with _contents(model, progress) as contents:
        require_disk_space(draft, sum(length for _, length in contents.values()), model.name)
        for name, content in contents.items():
            _save(draft / name, content, progress)
    _settle(draft, model.name, progress)


def model_members(source: Source) -> dict[str, str]:
    """If the file is an archive of one model's folder, its members by their places in that."""
    names = [] if source.member else [s.member or "" for s in sources_in(source.path, source.label)]
    tops = [name.removesuffix("current") for name in names if re.fullmatch("(.*/)?current", name)]
    if len(tops) != 1:
        return {}
    inside = {name.removeprefix(tops[0]): name for name in names if name.startswith(tops[0])}
    members = {place: name for place, name in inside.items() if _MODEL_FILE.fullmatch(place)}
    return members if len(members) > 1 else {}


def restore(source: Source, members: Mapping[str, str], draft: Path, progress: Progress) -> None:
    """Fill a new folder from an archive, and check all its numbers."""
    with naming_damage(source):
        for place, name in members.items():
            with open_member(source.path, name) as content:
                require_disk_space(draft, content[1], str(source))
                _save(draft / place, content, progress)
    _settle(draft, source, progress)


@contextmanager
def _contents(model: Model, progress: Progress) -> Iterator[dict[str, Content]]:
    """All are opened at once, since a run that goes on deletes its earlier snapshots.

    The snapshot comes last, and its checksums first in it. A reader takes a tar that is cut off
    or has a bad header for one that ends there, and a missing array is what gets noticed.
    """
    assert model.folder
    snapshot, folder = model.folder, model.folder.parents[1]
    with ExitStack() as stack:
        if not (corpus := folder / saved_with_model.FOLDER).exists():
            corpus = Path(stack.enter_context(TemporaryDirectory())) / saved_with_model.FOLDER
            saved_with_model.add_to_format_1(model.about, snapshot, corpus.parent)
        small = _run_files(folder)  # read at once, since a trainer may still be writing them
        small = {"current": f"{int(snapshot.name)}\n".encode(), _SUMS: _sums_of(small), **small}
        contents = {name: _in_memory(data) for name, data in small.items()}
        inside = f"snapshots/{snapshot.name}"
        paths = {
            f"{saved_with_model.FOLDER}/{p.relative_to(corpus)}": p
            for p in sorted(corpus.rglob("*"))
        }
        paths |= {f"{inside}/{path.name}": path for path in sorted(snapshot.iterdir())}
        if not has_checksums(snapshot):  # format 1 gets them, so that damage on the way is noticed
            added = checksum_files(snapshot).items()
            contents |= {f"{inside}/{name}": _in_memory(data) for name, data in added}
        for name, path in paths.items():
            if _MODEL_FILE.fullmatch(name):
                contents[name] = stack.enter_context(path.open("rb")), path.stat().st_size
        verify(model, progress)
        yield contents


def _run_files(folder: Path) -> dict[str, bytes]:
    return {name: (folder / name).read_bytes() for name in _RUN_FILES if (folder / name).exists()}


def _sums_of(run_files: Mapping[str, bytes]) -> bytes:
    """Checksums for the archive only, since in a workspace these files keep changing."""
    return json.dumps({name: zlib.crc32(data) for name, data in run_files.items()}).encode()


def _in_memory(data: bytes) -> Content:
    return BytesIO(data), len(data)


def _blocks(content: Content, phase: str, progress: Progress) -> Iterator[bytes]:
    (file, length), done = content, 0
    while block := file.read(_BLOCK_BYTES):
        progress(phase, min(1.0, (done := done + len(block)) / (length or 1)))
        yield block


def _tar(contents: Mapping[str, Content], progress: Progress) -> Iterable[bytes]:
    """In blocks, since `TarFile.addfile` reports no progress and cannot be cancelled."""
    for name, content in contents.items():
        entry = tarfile.TarInfo(name)
        entry.size, entry.mtime = content[1], int(time.time())
        yield entry.tobuf(tarfile.GNU_FORMAT)
        yield from _blocks(content, "writing", progress)
        yield bytes(-entry.size % tarfile.BLOCKSIZE)
    yield bytes(2 * tarfile.BLOCKSIZE)


def _save(path: Path, content: Content, progress: Progress) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.writelines(_blocks(content, "copying", progress))


def _settle(draft: Path, origin: object, progress: Progress) -> None:
    """Check the copy, and detach it from the process and the sweep that it came from."""
    try:
        model = open_store(draft, str(origin))
        verify(model, progress)
        if (sums := draft / _SUMS).exists():  # the user's own archive has none
            if sums.read_bytes() != _sums_of(_run_files(draft)):
                raise WvtuiError("Its run's records or curves are damaged. Copy it again.")
            sums.unlink()
        if is_run(draft):
            _detach(Run(draft), model)
    except (WvtuiError, FileNotFoundError) as error:
        cause = str(error).replace(str(draft), str(origin))
        raise WvtuiError(f"{origin} was not imported. {cause}") from error


def _detach(run: Run, model: Model) -> None:
    run.write_recipe(replace(run.recipe(), sweep=None))
    state = State.FINISHED if model.progress == 1 else State.STOPPED
    status = replace(run.status(), state=state, process=NOBODY, progress=model.progress)
    write_status(run.folder, replace(status, phase="", phase_done=None, error=None))
    if state == State.STOPPED:
        rewind_logs(run.folder, model.about.run.logs if model.about.run else {})
